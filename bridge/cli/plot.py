"""The command that draws MIDI files. It needs the `plot` extra."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stylebridge.bridge.cli.files import Output, write_each
from stylebridge.bridge.cli.options import (
    FILE,
    engine_options,
    force_option,
    inputs_argument,
    open_engine,
    style_option,
    table_option,
    together,
)
from stylebridge.bridge.faults import missing_extra
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.options import OPTIONS, Options
from stylebridge.engine.styles.builtin import plays_drums

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Clip, Ints
    from stylebridge.engine.plots.piano_rolls import Row

_KINDS = ("png", "svg", "pdf")
_MOST_ROWS = 16
_TITLES = {"transfer": "to {}", "dynamics": "{} touch", "perform": "performed as {}"}
_JOB_OPTIONS = ("amount", "seed", "swing", "rubato", "pedal_as_lengths")


def _bars(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([1-9]\d{0,5})(?:-([1-9]\d{0,5}))?", text)
    if not match or int(match[2] or match[1]) < int(match[1]):
        raise click.BadParameter("Give the first and the last bar, such as 9-16.")
    return int(match[1]), int(match[2] or match[1])


@click.command()
@inputs_argument
@click.option("-o", "--out", required=True, type=FILE, help="A .png, .svg or .pdf file.")
@style_option("--to", "styles", multiple=True, help="Add IN in this style.")
@style_option("--touch", multiple=True, help="Add IN with only its touch changed.")
@style_option("--perform", multiple=True, help="Add IN as performed, over its written notes.")
@together(*(table_option(OPTIONS[name]) for name in _JOB_OPTIONS))
@click.option("--bars", metavar="FIRST-LAST", callback=_bars, help="Show only these bars.")
@click.option("--velocities", is_flag=True, help="Draw distributions alone. IN can be a folder.")
@engine_options
@force_option
def plot(
    inputs: tuple[Path, ...], out: Path, bars: tuple[int, int] | None, velocities: bool, **job: Any
) -> None:
    """Draw piano rolls coloured by velocity, or velocity distributions.

    Each IN, --to, --touch and --perform adds a row.

    \b
    stylebridge plot before.mid after.mid -o both.png
    stylebridge plot tune.mid --to bach --to ragtime -o takes.png
    stylebridge plot keys.mid --perform classical --rubato --bars 1-4 -o played.png
    stylebridge plot keys.mid --velocities --touch jazz --touch pop -o touch.svg
    stylebridge plot my-jazz my-ballads --velocities -o folders.pdf
    """
    kind, styles = out.suffix[1:].lower(), (*job["styles"], *job["touch"], *job["perform"])
    drums = any(map(plays_drums, styles))
    for fault, message in (
        (kind not in _KINDS, "-o must end in .png, .svg or .pdf."),
        (len(inputs) + len(styles) > _MOST_ROWS, f"A picture has up to {_MOST_ROWS} rows."),
        (styles and len(inputs) > 1, "--to, --touch and --perform take one file."),
        (drums and not all(map(plays_drums, styles)), "Drum styles need a picture of their own."),
        (bars and velocities, "--bars is for piano rolls, not for --velocities."),
    ):
        if fault:
            raise click.UsageError(message)
    if not find_spec("matplotlib"):
        raise missing_extra("plot", "matplotlib")
    from stylebridge.engine.plots.piano_rolls import Row, piano_rolls
    from stylebridge.engine.plots.velocities import distributions

    titles, files = _titles(inputs), [_files(path) for path in inputs]
    if velocities and not styles:
        sets = map(_velocities, inputs, files)
        picture = distributions(list(zip(titles, sets, strict=True)), kind)
    else:
        rows = [Row(title, _read(path, drums)) for title, path in zip(titles, inputs, strict=True)]
        if styles:
            rows += _results(_read_whole(inputs[0]), drums, job)
        if velocities:
            picture = distributions([(row.title, row.clip.notes["velocity"]) for row in rows], kind)
        else:
            picture = piano_rolls(rows, kind, bars)
    write_each(
        [file for some in files for file in some], [Output(out, lambda: picture)], job["force"]
    )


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


def _read_whole(path: Path) -> "Clip":
    from stylebridge.engine.midi.file import read_clip

    try:
        if path.is_dir():
            raise StylebridgeError(
                "bad_file", "It is a folder. Name a file, or use --velocities alone."
            )
        clip = read_clip(path)
        clip.check(drums=True)
    except StylebridgeError as error:
        raise StylebridgeError(error.code, f"{click.format_filename(path)}: {error}") from error
    return clip


def _read(path: Path, drums: bool = False) -> "Clip":
    return _shown(_read_whole(path), drums)


def _shown(clip: "Clip", drums: bool) -> "Clip":
    """Its pitched notes, or its drums if they are asked for or are all that it has."""
    from stylebridge.engine.music.tracks import drum_part, pitched_part

    return drum_part(clip) if drums or clip.drums else pitched_part(clip)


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


def _results(clip: "Clip", drums: bool, given: dict[str, Any]) -> Iterator["Row"]:
    """What each job would write. For a style that only has a touch, `--to` means `--touch`."""
    from stylebridge.engine.plots.piano_rolls import Row

    engine = open_engine(given["port"], given["weights"])
    options = Options(**{name: given[name] for name in _JOB_OPTIONS})
    touch_only = set(engine.styles("dynamics")) - set(engine.styles("transfer"))
    jobs = [("dynamics" if style in touch_only else "transfer", style) for style in given["styles"]]
    jobs += [("dynamics", style) for style in given["touch"]]
    jobs += [("perform", style) for style in given["perform"]]
    note = "" if options.amount == 1 else f", amount {options.amount:g}"
    for job, style in jobs:
        result = _shown(engine.run(job, clip, replace(options, style=style)), drums)
        written = _shown(clip, drums) if job == "perform" else None
        yield Row(_TITLES[job].format(style) + note, result, written)
