"""Measures the engine on this computer."""

import sys
from pathlib import Path

import click

from stylebridge.bridge.cli.options import json_option, midi_api_option, weights_option
from stylebridge.bridge.cli.tables import Table, show
from stylebridge.bridge.signals import on_quit


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["clips", "live"]), help="By default, both.")
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=60,
    show_default=True,
    help="Short clips for each job. Longer timings get a twentieth as many.",
)
@click.option(
    "--job", "jobs", multiple=True, metavar="TEXT", help="Only jobs with this in their name."
)
@click.option(
    "--notes",
    type=click.IntRange(1, 10_000),
    default=600,
    show_default=True,
    help="Notes for each live timing, played at about 20 a second.",
)
@click.option(
    "--soak",
    type=click.IntRange(0, 10_000_000),
    default=0,
    metavar="COUNT",
    help="Also send this many mixed MIDI messages, at 1,000 a second.",
)
@click.option(
    "--storm",
    type=click.IntRange(0, 10_000_000),
    default=0,
    metavar="COUNT",
    help="Instead, send this many OSC requests over a bad network.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Of the clips that it makes up.")
@midi_api_option
@weights_option
@json_option
def bench(
    files: tuple[Path, ...],
    only: str | None,
    repeats: int,
    jobs: tuple[str, ...],
    notes: int,
    soak: int,
    storm: int,
    seed: int,
    midi_api: str | None,
    weights: Path,
    as_json: bool,
) -> None:
    """Time an engine of its own, on FILES or on clips that it makes up."""
    from stylebridge.bridge.bench import clips, live, material
    from stylebridge.bridge.bench.rig import open_rig

    on_quit(lambda: sys.exit(1))  # so that its engine and JACK server end with it
    if storm:
        from stylebridge.bridge.bench.storm import measure

        return show(measure(weights, storm, seed), as_json)
    music = material.from_files(files) if files else material.made_up(seed, repeats)
    tables: dict[str, Table] = {}
    with open_rig(weights, midi_api) as rig:
        if only != "live":
            tables |= clips.measure(rig, music, repeats, jobs)
        if only != "clips":
            tables |= live.measure(rig, seed, notes, soak)
        tables["Engine"] = rig.footprint()
    show(tables, as_json)
