"""The command that draws MIDI files. It needs the `plot` extra."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stylebridge.bridge.cli import clips
from stylebridge.bridge.cli.files import Output, write_each
from stylebridge.bridge.cli.options import open_engine, style_option
from stylebridge.bridge.faults import missing_extra
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.styles import is_drums

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Clip, Ints

_KINDS = ("png", "svg", "pdf")
_MOST_ROWS = 16


def _bars(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([1-9]\d{0,5})(?:-([1-9]\d{0,5}))?", text)
    if not match or int(match[2] or match[1]) < int(match[1]):
        raise click.BadParameter("Give the first and the last bar, such as 9-16.")
    return int(match[1]), int(match[2] or match[1])


@click.command()
@clips.inputs_argument
@click.option("-o", "--out", required=True, type=clips.FILE, help="A .png, .svg or .pdf file.")
@style_option("--to", "styles", multiple=True, help="Add IN in this style.")
@style_option("--touch", multiple=True, help="Add IN with only its touch changed.")
@clips.amount_option(1.0, "How much --to and --touch change.")
@clips.seed_option
@click.option("--bars", metavar="FIRST-LAST", callback=_bars, help="Show only these bars.")
@click.option("--velocities", is_flag=True, help="Draw distributions alone. IN can be a folder.")
@clips.engine_options
def plot(
    inputs: tuple[Path, ...], out: Path, bars: tuple[int, int] | None, velocities: bool, **job: Any
) -> None:
    """Draw piano rolls coloured by velocity, or velocity distributions.

    Each IN, --to and --touch adds a row.

    \b
    stylebridge plot before.mid after.mid -o both.png
    stylebridge plot tune.mid --to bach --to ragtime -o takes.png
    stylebridge plot keys.mid --velocities --touch jazz --touch pop -o touch.svg
    stylebridge plot my-jazz my-ballads --velocities -o folders.pdf
    """
    kind, styles = out.suffix[1:].lower(), (*job["styles"], *job["touch"])
    drums = any(map(is_drums, styles))
    for fault, sentence in (
        (kind not in _KINDS, "-o must end in .png, .svg or .pdf."),
        (len(inputs) + len(styles) > _MOST_ROWS, f"A picture has up to {_MOST_ROWS} rows."),
        (styles and len(inputs) > 1, "--to and --touch take one file."),
        (drums and not all(map(is_drums, styles)), "Drum styles need a picture of their own."),
        (bars and velocities, "--bars is for piano rolls, not for --velocities."),
    ):
        if fault:
            raise click.UsageError(sentence)
    if not find_spec("matplotlib"):
        raise missing_extra("plot", "matplotlib")
    from stylebridge.engine.plots.piano_rolls import piano_rolls
    from stylebridge.engine.plots.velocities import distributions

    titles, files = _titles(inputs), [_files(path) for path in inputs]
    if velocities and not styles:
        sets = map(_velocities, inputs, files)
        picture = distributions(list(zip(titles, sets, strict=True)), kind)
    else:
        rows = [(title, _read(path, drums)) for title, path in zip(titles, inputs, strict=True)]
        if styles:
            rows += _results(rows[0][1], **job)
        if velocities:
            picture = distributions([(name, clip.notes["velocity"]) for name, clip in rows], kind)
        else:
            picture = piano_rolls(rows, kind, bars)
    write_each([file for some in files for file in some], [Output(out, lambda: picture)])


def _titles(inputs: Sequence[Path]) -> list[str]:
    """The files' names, or their paths where the names alone would not tell them apart."""
    names = [path.name or path.resolve().name for path in inputs]
    return list(map(click.format_filename, names if len(set(names)) == len(names) else inputs))


def _files(path: Path) -> list[Path]:
    """A file itself, or every MIDI file under a folder."""
    from stylebridge.engine.training.corpus import MIDI_SUFFIXES

    if not path.is_dir():
        return [path]
    found = sorted(path.rglob("[!.]*"))  # macOS leaves a "._" file beside each on some disks
    return [file for file in found if file.suffix.lower() in MIDI_SUFFIXES and file.is_file()]


def _read(path: Path, drums: bool = False) -> "Clip":
    """The file's pitched notes, or its drums if they are asked for or are all that it has."""
    try:
        if path.is_dir():
            raise StylebridgeError(
                "bad_file", "It is a folder. Name a file, or use --velocities alone."
            )
        return clips.read_clip(path, {}, drums)[1]
    except StylebridgeError as error:
        if error.code == "drums" and not drums:
            return _read(path, drums=True)
        raise StylebridgeError(error.code, f"{click.format_filename(path)}: {error}") from error


def _velocities(path: Path, files: Sequence[Path]) -> "Ints":
    """In a folder, a bad file is reported and skipped."""
    import numpy as np

    found = []
    for file in files:
        try:
            found.append(_read(file).notes["velocity"].copy())
        except StylebridgeError as error:
            if file == path:
                raise
            click.echo(f"Skipped {error}", err=True)
    if not found:
        raise StylebridgeError(
            "bad_file", f"{path} has no MIDI files with notes. Choose another folder."
        )
    return np.concatenate(found)


def _results(
    clip: "Clip", styles: Sequence[str], touch: Sequence[str], **options: Any
) -> Iterator[tuple[str, "Clip"]]:
    """What `transfer` or `dynamics` would write. `--to` takes the styles of either."""
    engine, take = open_engine(options["port"], options["weights"]), clips.read_take(options)
    touch_only = set(engine.styles("dynamics")) - set(engine.styles("transfer"))
    note = "" if take.amount == 1 else f", amount {take.amount:g}"
    for style, arrange in [(s, s not in touch_only) for s in styles] + [(s, False) for s in touch]:
        if arrange:
            yield f"to {style}{note}", engine.transfer(clip, replace(take, style=style))
        else:
            notes = clip.notes.copy()
            notes["velocity"] = engine.dynamics(clip, style, take.amount)
            yield f"{style} touch{note}", replace(clip, notes=notes)
