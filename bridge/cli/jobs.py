"""A command for each job in the table."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.cli import options as shared
from stylebridge.bridge.cli.files import Output, is_folder, reporting, write_each
from stylebridge.bridge.cli.options import FILE, Option, open_engine, style_option, table_option
from stylebridge.bridge.cli.play import midi_out_option, play_clip
from stylebridge.bridge.console import printable
from stylebridge.engine.jobs import JOBS, Job, Runner
from stylebridge.engine.options import MAX_STEPS, MAX_TAKES, Options

_SUFFIXES = (".mid", ".midi")
_INPUTS: dict[int, tuple[Option, ...]] = {
    0: (),
    1: (shared.inputs_argument,),
    2: (click.argument("inputs", metavar="SOURCE TARGET", nargs=2, type=FILE),),
}
_SERIES = {
    "takes": click.option(
        "-n", "count", type=click.IntRange(1, MAX_TAKES), default=1, help="How many, a seed apart."
    ),
    "steps": click.option(
        "-n", "--steps", "count", type=click.IntRange(1, MAX_STEPS), default=5, show_default=True
    ),
}
_OUTPUT = (
    click.option("-o", "--out", metavar="OUT", help="A file; for several, a folder."),
    shared.force_option,
)
_PLAYING = (
    click.option("--play", is_flag=True, help="Send each result to a MIDI port; -o is optional."),
    midi_out_option,
    shared.midi_api_option,
)


def _command(job: Job) -> click.Command:
    options = list(_INPUTS[job.clips])
    if "style" in job.options:
        about = "A style or a blend: see `stylebridge styles`."
        flag = "--to" if job.clips else "--style"
        options.append(style_option(flag, "style", required=True, help=about))
    options += _OUTPUT if job.gives_clip else [shared.json_option]
    options += [_SERIES[job.series]] if job.series else []
    options += [table_option(entry) for name, entry in job.options.items() if name != "style"]
    options += _PLAYING if job.gives_clip else ()
    examples = "".join(f"\nstylebridge {job.name} {example}" for example in job.examples)

    def run(port: int | None, weights: Path, inputs: Sequence[Path] = (), **values: Any) -> None:
        chosen = job.read({name: values.pop(name) for name in job.options})
        do = _write_clips if job.gives_clip else _print_reports
        do(open_engine(port, weights), job, chosen, inputs, **values)

    about = job.about + (f"\n\n\b{examples}" if examples else "")
    return click.command(job.name, help=about)(
        shared.together(*options, shared.engine_options)(run)
    )


def _write_clips(
    engine: Runner,
    job: Job,
    options: Options,
    inputs: Sequence[Path],
    out: str | None,
    force: bool,
    play: bool,
    count: int = 1,
    **port: str | None,
) -> None:
    if out is None and not play:
        raise click.UsageError("Give -o for the result, or --play to hear it.")
    from stylebridge.engine.midi.file import clip_file, parse_clip, read_clip
    from stylebridge.engine.selection import BLANK

    read = lru_cache(2)(read_clip)
    say = lru_cache(1)(_say)  # takes of one file mostly have one line

    def make(source: Path | None, options: Options) -> bytes:
        clip = read(source) if source else BLANK
        result = engine.run(job.name, clip, options)
        say(source, (*clip.repairs, *result.remarks))
        return source.read_bytes() if source and result is clip else clip_file(result)

    if job.clips == 2:
        failed = set[Path | None]()
        for path in inputs:
            with reporting(path, failed):
                read(path).check()
        if failed:
            raise click.exceptions.Exit(1)
        options = replace(options, target=read(inputs[1]))
        _say(inputs[1], read(inputs[1]).repairs)
    outputs = [
        Output(path, partial(make, source, each), source)
        for source, each, path in _plan(job, options, inputs, out or "", count)
    ]

    def hear(data: bytes) -> None:
        play_clip(parse_clip(data), **port)

    write_each(inputs, outputs, force, saves=out is not None, then=hear if play else None)


def _plan(
    job: Job, options: Options, inputs: Sequence[Path], out: str, count: int
) -> Iterator[tuple[Path | None, Options, Path]]:
    """Each result's source, options and place."""
    if job.series == "steps":
        is_folder(out, 2)
        source, target = inputs
        for step, each in enumerate(options.steps(count), 1):
            yield source, each, Path(out, f"{source.stem}-to-{target.stem}-{step:02}.mid")
    elif not inputs:
        in_folder = is_folder(out, count) or Path(out).suffix.lower() not in _SUFFIXES
        name = re.sub(r"[^\w.-]+", "_", options.style)
        for each in options.takes(count):
            yield None, each, Path(out, f"{name}-{each.seed}.mid" if in_folder else "")
    else:
        in_folder, takes = is_folder(out, count * len(inputs)), options.takes(count)
        for source in inputs:
            for each in takes:
                name = f"{source.stem}-{each.seed}.mid" if count > 1 else source.name
                yield source, each, Path(out, name if in_folder else "")


def _print_reports(
    engine: Runner, job: Job, options: Options, inputs: Sequence[Path], as_json: bool
) -> None:
    from stylebridge.engine.midi.file import read_clip

    failed, found = set[Path | None](), {}
    for path in inputs:
        with reporting(path, failed):
            name, clip = click.format_filename(path), read_clip(path)
            found[name] = report = engine.run(job.name, clip, options)
            _say(path, clip.repairs)
            if not as_json:
                click.echo("\n".join(map(printable, _lines(job, name, report, len(inputs) > 1))))
    if as_json:
        click.echo(json.dumps(found, indent=2))
    if failed:
        raise click.exceptions.Exit(1)


def _lines(job: Job, name: str, report: dict[str, Any], several: bool) -> list[str]:
    if job.gives == "report":
        lines: list[str] = job.module.report_lines(report)
        return [f"{name}:", *(f"  {line}" for line in lines)] if several else lines
    shares = (f"{style} {share:.0%}" for style, share in report.items() if share >= 0.005)
    return [f"{name}: {', '.join(shares)}"]


def _say(source: Path | None, remarks: Sequence[str]) -> None:
    """On standard error, so that standard output holds only what a script wants."""
    if remarks:
        name = f"{click.format_filename(source)}: " if source else ""
        click.echo(printable(name + " ".join(remarks)), err=True)


COMMANDS = [_command(job) for job in JOBS.values()]
