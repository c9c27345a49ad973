"""Whether the engine runs, or could, and whether it starts at login."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from stylebridge.bridge.doctor import Finding
from stylebridge.bridge.login.launchers import find_launcher
from stylebridge.bridge.login.start import engine_processes
from stylebridge.bridge.login.switch import last_error, update_entry
from stylebridge.bridge.osc.protocol import VERSION
from stylebridge.engine.errors import StylebridgeError

_RESTART = "Quit it and run `stylebridge serve`, or run `stylebridge login on` again."
_TIMEOUT = 4  # seconds: an engine that is still loading has its port, and is silent


def check_engine(port: int, status: dict[str, Any]) -> Iterator[Finding]:
    """Fills `status` with the engine's, if one of this release answers."""
    from stylebridge.bridge.osc.client import Client
    from stylebridge.engine.music.clip import BEAT, Clip, make_notes
    from stylebridge.engine.options import Options

    with Client(port, patience=_TIMEOUT) as client:
        try:
            hello = client.ask("hello")
        except StylebridgeError:
            yield _without_engine(port)
            return
        if (hello["protocol"], hello["release"]) != (VERSION, version("stylebridge")):
            yield Finding(
                "FAULT",
                f"The engine on port {port} is release {hello['release']!r:.30}, and this is "
                f"{version('stylebridge')}. {_RESTART}",
            )
            return
        try:
            status |= client.ask("status")
            clip = Clip(make_notes([0], BEAT, 60), BEAT)
            client.run("dynamics", clip, Options(client.styles("dynamics")[0]))
        except StylebridgeError as error:
            yield Finding("FAULT", f"The engine on port {port} failed a job: {error} {_RESTART}")
            return
    yield Finding("ok", f"It is running on port {port}, and did a job.")


def _without_engine(port: int) -> Finding:
    """No engine answers there, so there is none to disturb by trying the port."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as trial:
        try:
            trial.bind(("127.0.0.1", port))
        except OSError as error:
            return Finding(
                "FAULT",
                f"Port {port} is {_holder(port) or f'not free ({error.strerror})'}, and no engine "
                "answers there. Quit that program, or give the engine and the device another port: "
                "`stylebridge serve --port PORT`.",
            )
    return Finding(
        "note",
        f"It is not running, and port {port} is free. For Live and live play, run "
        "`stylebridge serve` or `stylebridge login on`.",
    )


def _holder(port: int) -> str | None:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # another user's
            if any(each.laddr[1:] == (port,) for each in process.net_connections("udp")):
                return f"held by {process.name()} (process {process.pid})"
    return None


def check_login() -> Iterator[Finding]:
    again = "Run `stylebridge login on` again."
    if mended := update_entry(launcher := find_launcher()):
        yield Finding("note", mended)
    elif not (start := launcher.read()):
        yield Finding("note", "Off. `stylebridge login on` starts the engine whenever you log in.")
    elif not Path(start.command[0]).exists():
        yield Finding("FAULT", f"It runs {start.command[0]}, which has gone. {again}")
    elif not engine_processes():
        yield Finding("FAULT", f"On, but that engine is not running. {last_error() or again}")
    elif not start.is_ours:
        yield Finding("note", f"On, for another installation: {start.command[0]}. {again}")
    else:
        yield Finding("ok", "The engine starts whenever you log in.")
