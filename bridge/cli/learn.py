"""The command that learns a style from the user's own files. It needs the `train` extra."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stylebridge.bridge.cli.models import load_with_extra
from stylebridge.bridge.cli.options import FOLDER, weights_option
from stylebridge.bridge.cli.styles import replace_option
from stylebridge.engine.options import MAX_SEED
from stylebridge.engine.styles.names import style_name

if TYPE_CHECKING:
    from stylebridge.engine.training.fine_tuning.folder import Material
    from stylebridge.engine.training.fine_tuning.learn import Outcome
    from stylebridge.engine.training.fine_tuning.phrase_style import PhraseScore
    from stylebridge.engine.training.fine_tuning.touch import TouchScore

_BAR = "{desc:21}{percentage:3.0f}% |{bar}| {remaining} left"


@click.command()
@click.argument("name")
@click.argument("folder", type=FOLDER, required=False)
@replace_option
@click.option(
    "--role",
    type=click.Choice(["auto", "melody", "chords"]),
    default="auto",
    help="What the files hold: a tune with its accompaniment (melody), or no tune (chords).",
)
@click.option(
    "--effort",
    type=click.IntRange(1, 1000),
    default=100,
    metavar="PERCENT",
    help="How long it trains the touch, as a percentage of the usual.",
)
@click.option("--seed", type=click.IntRange(0, MAX_SEED), default=0, metavar="INTEGER")
@weights_option
def learn(
    name: str, folder: Path | None, replace: bool, role: str, effort: int, seed: int, weights: Path
) -> None:
    """Learn a style from 10 to 200 of your MIDI files.

    With --replace and no FOLDER, learn it again from the passages that were kept of them.

    \b
    stylebridge learn mine ~/Music/Sketches
    stylebridge transfer tune.mid --to mine -o take.mid
    """
    from stylebridge.engine.styles import store

    name = style_name(name)
    if folder is None and not store.passages_path(name).is_file():
        raise click.UsageError(f"Missing argument 'FOLDER': no passages of {name} are kept.")
    store.place_for(name, replace)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a GPU would give another style each time
    try:
        learn_style = load_with_extra(
            "stylebridge.engine.training.fine_tuning.learn", "learn_style"
        )
        from tqdm import tqdm

        from stylebridge.engine.models.melody.finder import MelodyFinder
        from stylebridge.engine.training.fine_tuning.folder import read_folder
        from stylebridge.engine.training.fine_tuning.loop import FineTuning
        from stylebridge.engine.training.fine_tuning.passages import pack, read_packed

        progress = partial(tqdm, bar_format=_BAR, mininterval=1)
        read = read_folder if folder else read_packed
        material = read(folder or store.passages_path(name), MelodyFinder(weights), role, progress)
        for remark in material.remarks:
            click.echo(click.format_filename(remark))
        material.check()
        outcome = learn_style(material, FineTuning(weights, progress, seed, effort / 100))
    except KeyboardInterrupt:
        raise click.ClickException("Interrupted. No style was saved or changed.") from None
    path = store.save(name, outcome.style.to_bytes(), replace, pack(material))
    click.echo("\n".join(_report(material, outcome)))
    click.echo(f"Saved {name} as {click.format_filename(path)}")


def _report(material: "Material", outcome: "Outcome") -> Iterator[str]:
    if outcome.phrasing:
        yield from _phrasing(outcome.phrasing)
    else:
        yield f"No phrase style: too few files ({len(material.accompanied)}) have an accompaniment."
    if outcome.touch:
        yield from _touch(*outcome.touch)
    else:
        yield f"No touch: too few files ({len(material.played)}) have played velocities."


def _phrasing(score: "PhraseScore") -> Iterator[str]:
    if score.voices:
        verdict = f"four parts, written as {score.voices}'s are but with your chords"
    else:
        verdict = "learned well" if score.alike >= 0.75 * score.passages else "partly learned"
    yield f"Phrase style: {verdict}, from {score.files} files. In {score.held_out} held-out files:"
    yield (
        f"  {score.alike} of {score.passages} passages, arranged anew, are nearer to your texture "
        "than to any built-in style's"
    )
    yield (
        f"  under bare tunes it uses chords as you do to {score.chords:.0%} "
        f"(the nearest built-in style, {score.nearest}: {score.nearest_chords:.0%})"
    )


def _touch(clips: "TouchScore", live: "TouchScore") -> Iterator[str]:
    if clips.r < 0.25:
        verdict = "hardly learned"
    elif clips.r < clips.nearest_r + 0.02:
        verdict = f"no nearer to yours than {clips.nearest} is"
    else:
        verdict = "learned well" if clips.r >= 0.5 else "partly learned"
    yield f"Touch: {verdict}, from {clips.files} files. In {clips.held_out} held-out files:"
    for job, score in (("clips", clips), ("live play", live)):
        yield (
            f"  for {job} it correlates with your velocities at {score.r:.2f} "
            f"(the nearest built-in touch, {score.nearest}: {score.nearest_r:.2f})"
        )
