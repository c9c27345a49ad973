"""Checks the installation, and says how to mend it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from stylebridge.bridge.cli.options import midi_api_option, weights_option
from stylebridge.bridge.doctor import Finding, remedy
from stylebridge.bridge.faults import as_error
from stylebridge.bridge.osc.protocol import DEFAULT_PORT

_COLOURS = {"ok": "green", "note": "yellow", "FAULT": "red"}


@click.command()
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="PORT",
    help=f"The engine's. By default, the one that it has at login, or {DEFAULT_PORT}.",
)
@click.option(
    "--device",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the device is, if not in Live's User Library.",
)
@midi_api_option
@weights_option
def doctor(port: int | None, folder: Path | None, midi_api: str | None, weights: Path) -> None:
    """Check the models, engine, MIDI and device, and say how to mend each."""
    from stylebridge.bridge.console import printable
    from stylebridge.bridge.doctor import device, midi, models, running
    from stylebridge.bridge.login.launchers import find_launcher

    if not port and (start := find_launcher().read_if_sound()):
        port = int(start.option("--port") or DEFAULT_PORT)
    status: dict[str, Any] = {}
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "Install": models.check_files,
        "Models": partial(models.check_models, weights),
        "Styles": models.check_styles,
        "Engine": partial(running.check_engine, port or DEFAULT_PORT, status),
        "MIDI": partial(midi.check_midi, midi_api, status),
        "Device": partial(device.check_device, folder),
        "Login": running.check_login,
    }
    faults = 0
    for topic, check in checks.items():
        for verdict, text in _findings(check):
            faults += verdict == "FAULT"
            click.echo(
                f"{click.style(f'{verdict:6}', _COLOURS[verdict])} {topic:8} {printable(text)}"
            )
    click.echo(f"\nFaults to mend: {faults}." if faults else "\nNo faults.")
    if faults:
        raise click.exceptions.Exit(1)


def _findings(check: Callable[[], Iterator[Finding]]) -> Iterator[Finding]:
    """A check that cannot be done is a fault, and no reason to leave out the others."""
    try:
        yield from check()
    except ImportError as error:
        yield Finding("FAULT", f"A part of Stylebridge cannot load ({error}). {remedy(error)}")
    except Exception as error:
        yield Finding("FAULT", str(as_error(error)))
