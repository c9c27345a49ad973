"""The commands that write new music, and the one that names a style."""

import json
import re
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.cli import clips
from stylebridge.bridge.cli.files import Output, is_folder, reporting, write_each
from stylebridge.bridge.cli.options import json_option, open_engine, style_option
from stylebridge.bridge.osc.shapes import as_sent
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.options import MAX_SEED

_count_option = click.option(
    "-n", "count", type=click.IntRange(1, 10_000), default=1, help="How many, a seed apart."
)


@click.command()
@style_option("--style", required=True, help="A phrase style or a blend, as for `transfer`.")
@clips.together(_count_option, clips.out_option, clips.seed_option, clips.key_option)
@click.option("--metre", default="4/4", show_default=True)
@click.option("--tempo", type=clips.NUMBERS["tempo"], default=100, show_default=True)
@clips.together(clips.temperature_option, clips.loop_option, clips.engine_options)
def generate(count: int, out: str, port: int | None, weights: Path, **options: Any) -> None:
    """Write new 4-bar phrases, in C major unless --key says otherwise.

    \b
    stylebridge generate --style bach --key Gm -n 8 -o phrases
    """
    from stylebridge.engine.midi.file import clip_file
    from stylebridge.engine.music.clip import Clip, Metre, make_notes
    from stylebridge.engine.training.corpus import MIDI_SUFFIXES

    metres, tempo = (Metre.parse(options["metre"]),), as_sent(options["tempo"])
    frame = Clip(make_notes([], 0, 0), 0, tempo, metres, options["key"], loop=options["loop"])
    take, engine = clips.read_take(options), open_engine(port, weights)
    one_file = not is_folder(out, count) and Path(out).suffix.lower() in MIDI_SUFFIXES
    name = re.sub(r"[^\w.-]+", "_", take.style)

    def make(seed: int) -> bytes:
        return clip_file(engine.make("generate", frame, replace(take, seed=seed)))

    outputs = [
        Output(Path(out) if one_file else Path(out, f"{name}-{seed}.mid"), partial(make, seed))
        for seed in _seeds(take.seed, count)
    ]
    write_each([], outputs)


@click.command()
@clips.together(clips.inputs_argument, clips.out_option, _count_option)
@clips.amount_option(0.4, "The share of the tune that is rewritten, from 0 to 1.")
@clips.together(clips.seed_option, clips.temperature_option, clips.reading_options)
@clips.engine_options
def vary(
    inputs: tuple[Path, ...], out: str, count: int, port: int | None, weights: Path, **options: Any
) -> None:
    """Write near or far takes on a clip's tune, over its own accompaniment.

    \b
    stylebridge vary tune.mid --amount 0.2 -n 4 -o takes
    """
    from stylebridge.engine.generate.voice_assignment import seated

    take, engine = clips.read_take(options), open_engine(port, weights)
    in_folder = is_folder(out, count * len(inputs))
    read = lru_cache(1)(partial(clips.read_clip, options=options))

    def make(path: Path, seed: int) -> bytes:
        song, clip = read(path)
        result = engine.make("vary", clip, replace(take, seed=seed))
        if not take.amount:
            return path.read_bytes()
        return song.with_notes(seated(clip.notes, result.notes))

    def target(path: Path, seed: int) -> Path:
        name = f"{path.stem}-{seed}.mid" if count > 1 else path.name
        return Path(out, name) if in_folder else Path(out)

    seeds = _seeds(take.seed, count)
    write_each(
        inputs, (Output(target(p, s), partial(make, p, s), p) for p in inputs for s in seeds)
    )


@click.command()
@click.argument("source", type=clips.FILE)
@click.argument("goal", metavar="TARGET", type=clips.FILE)
@click.option("-o", "--out", required=True, metavar="DIR", help="The folder for the steps.")
@click.option("-n", "--steps", type=click.IntRange(1, 99), default=5, show_default=True)
@clips.together(clips.seed_option, clips.temperature_option, clips.engine_options)
def morph(
    source: Path, goal: Path, out: str, steps: int, port: int | None, weights: Path, **options: Any
) -> None:
    """Write the steps between two clips, in the metre and tempo of the first.

    \b
    stylebridge morph verse.mid chorus.mid --steps 3 -o between
    """
    failed, found = set[Path | None](), []
    for path in (source, goal):
        with reporting(path, failed):
            found.append(clips.read_clip(path, options))
    if failed:
        raise click.exceptions.Exit(1)
    is_folder(out, 2)
    (song, clip), (_, target) = found
    take, engine = replace(clips.read_take(options), target=target), open_engine(port, weights)

    def make(step: int) -> bytes:
        amount = as_sent(step / (steps + 1))
        return song.with_arrangement(engine.make("morph", clip, replace(take, amount=amount)))

    outputs = [
        Output(Path(out, f"{source.stem}-to-{goal.stem}-{step:02}.mid"), partial(make, step))
        for step in range(1, steps + 1)
    ]
    write_each([source, goal], outputs)


@click.command()
@clips.together(clips.inputs_argument, json_option, clips.engine_options)
def classify(inputs: tuple[Path, ...], as_json: bool, port: int | None, weights: Path) -> None:
    """Say which phrase style each clip is most like."""
    engine, failed, found = open_engine(port, weights), set[Path | None](), {}
    for path in inputs:
        with reporting(path, failed):
            name = click.format_filename(path)
            found[name] = shares = engine.classify(clips.read_clip(path, {})[1])
            listed = (f"{style} {share:.0%}" for style, share in shares.items() if share >= 0.005)
            if not as_json:
                click.echo(f"{name}: {', '.join(listed)}")
    if as_json:
        click.echo(json.dumps(found, indent=2))
    if failed:
        raise click.exceptions.Exit(1)


def _seeds(first: int, count: int) -> range:
    if first + count - 1 > MAX_SEED:
        raise StylebridgeError(
            "bad_value", f"The last seed would pass {MAX_SEED:,}. Start from a lower one."
        )
    return range(first, first + count)
