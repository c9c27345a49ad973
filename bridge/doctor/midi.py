"""Whether there can be live play. Run as a program, it tries the MIDI system and opens no port."""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from stylebridge.bridge.doctor import REINSTALL, Finding, remedy
from stylebridge.bridge.midi.ports import INPUT_NAME, OUTPUT_NAME, close_clients, open_clients
from stylebridge.engine.errors import StylebridgeError

_TIMEOUT = 30


def check_midi(api: str | None, status: dict[str, Any]) -> Iterator[Finding]:
    """A running engine knows best. `status` is its own, or empty."""
    match status.get("midi"):
        case "open":
            yield Finding("ok", status["sentence"])
        case "feedback":
            yield Finding("FAULT", status["sentence"])
        case "off":
            yield Finding("note", status["sentence"])
        case _:
            found = _in_a_process(api)
            yield Finding("note", status["sentence"]) if status and found[0] == "ok" else found


def _in_a_process(api: str | None) -> Finding:
    """MIDI libraries print pages about servers that they miss, and can hang or crash."""
    command = [sys.executable, "-P", "-m", __name__, api or ""]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_TIMEOUT)
        return Finding(*json.loads(done.stdout.splitlines()[-1]))
    except (subprocess.TimeoutExpired, IndexError, ValueError):
        return Finding("FAULT", f"The MIDI system hung or crashed. Log in afresh, or: {REINSTALL}")


def _try(api: str | None) -> Finding:
    try:
        midi_in, midi_out = open_clients(api, "Stylebridge doctor")
    except StylebridgeError as error:
        if not isinstance(error.__cause__, ImportError):
            return Finding("note", f"{error} On Linux, start JACK or load ALSA's snd-seq.")
        return Finding("FAULT", f"{error} {remedy(error.__cause__)}")
    inputs, outputs = midi_in.get_ports(), midi_out.get_ports()
    close_clients(midi_in, midi_out)
    looped = INPUT_NAME in " ".join(inputs) and OUTPUT_NAME in " ".join(outputs)
    if sys.platform == "win32" and not looped:
        return Finding(
            "note",
            f"For live play, install loopMIDI and add two ports: '{INPUT_NAME}', '{OUTPUT_NAME}'. "
            "If you have, and this is Windows 11, restart Windows MIDI Service in the Services "
            "app while loopMIDI runs, then the engine and your DAW.",
        )
    return Finding("ok", f"The MIDI system answers. Inputs: {', '.join(inputs) or 'none'}.")


if __name__ == "__main__":
    print(json.dumps(_try(sys.argv[1] or None)))
