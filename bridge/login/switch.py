"""Turns start at login on and off, and the engine with it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from stylebridge.bridge.login.start import Launcher, Start, engine_processes, log_path
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.saving import write_whole

_LAUNCH_SECONDS, _READY_SECONDS, _STOP_SECONDS = 5, 120, 10


def turn_on(launcher: Launcher, start: Start) -> None:
    """Returns when the engine is ready. If it does not start, all is put back as it was."""
    before = launcher.entry.read_bytes() if launcher.entry.exists() else None
    try:
        _install(launcher, launcher.contents(start))
    except BaseException:
        turn_off(launcher)
        if before:
            with suppress(StylebridgeError):
                _install(launcher, before)
        raise


def turn_off(launcher: Launcher) -> None:
    launcher.disable()
    launcher.entry.unlink(missing_ok=True)
    _wait(lambda: not engine_processes(), _STOP_SECONDS)


def update_entry(launcher: Launcher) -> str:
    """Rewrites an entry that an earlier release left in a form that this one cannot run, and says
    so. A running engine is left alone."""
    start = launcher.read()
    if not start or not start.is_ours or start == start.updated():
        return ""
    write_whole(launcher.entry, launcher.contents(start.updated()))
    return (
        "An earlier release set this up, and it would not have started again. That is mended, with "
        "the same options. To start this release now, run `stylebridge login on`."
    )


def last_outcome() -> str:
    """The log's last line that says that the engine is ready, or why it is not."""
    with suppress(OSError, IndexError):
        text = log_path().read_text("utf-8", "replace")
        return re.findall(r"^(?:\S+ \S+  )?((?:Ready|Error): .*)\n", text, re.MULTILINE)[-1]
    return ""


def last_error() -> str:
    return line if (line := last_outcome()).startswith("Error") else ""


def _install(launcher: Launcher, contents: bytes) -> None:
    turn_off(launcher)
    with suppress(FileNotFoundError):
        log_path().replace(f"{log_path()}.1")
    write_whole(launcher.entry, contents)
    launcher.enable()
    _wait(lambda: last_outcome() or engine_processes(), _LAUNCH_SECONDS)
    _wait(lambda: last_outcome() or not engine_processes(), _READY_SECONDS)
    if not (line := last_outcome()).startswith("Ready"):
        cause = line.removeprefix("Error: ") or "`stylebridge serve` shows why."
        raise StylebridgeError(
            "no_engine", f"The engine did not start, so nothing is changed. {cause}"
        )


def _wait(condition: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
