"""Builds the device and its script from their source: `python -m stylebridge.max4live.build`."""

import json
import struct
from pathlib import Path

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import DEVICE, SCRIPT
from stylebridge.max4live.panel import FIRST_STYLES, KEYS, ROLES, TONICS, panel
from stylebridge.max4live.patcher import CLIP_SETTINGS, MIDI_EFFECT, NAMED, patcher

SOURCES = tuple(
    Path(__file__).with_name("script") / f"{name}.js"
    for name in (
        *("panel", "link", "engine", "request", "menus", "live_play"),
        *("live_set", "tracks", "source", "selection", "keys", "music", "slots", "result"),
        *("takes", "jobs", "generate", "morph", "buttons", "main"),
    )
)
_REQUESTS = (
    *("hello", "status", "styles", "live/set"),
    *("open", "notes", "target", "run", "fetch", "close"),
)
_REPLIES = ("working", "error", *(protocol.REQUESTS[name].reply for name in _REQUESTS))


def _protocol() -> dict[str, object]:
    """The table as the script needs it. It fills in each request's id and port itself."""
    return {
        "version": protocol.VERSION,
        "defaultPort": protocol.DEFAULT_PORT,
        "ticksPerBeat": protocol.TICKS_PER_BEAT,
        "maxNotes": protocol.MAX_NOTES,
        "maxBeats": protocol.MAX_BEATS,
        "chunkRows": protocol.CHUNK_ROWS,
        "window": protocol.WINDOW,
        "shareParts": protocol.SHARE_PARTS,
        "jobs": protocol.JOBS,
        "roles": ROLES,
        "noteColumns": [field.name for field in protocol.REQUESTS["notes"].row],
        "requests": {
            name: {
                "address": message.address,
                "reply": message.reply,
                "fields": [field.name for field in message.fields[2:]],
                "options": [field.name for field in message.options],
            }
            for name, message in protocol.REQUESTS.items()
            if name in _REQUESTS
        },
        "replies": {
            message.address: {"name": name, "fields": [field.name for field in message.fields]}
            for name, message in protocol.REPLIES.items()
            if name in _REPLIES
        },
    }


def _initial(control: str) -> object:
    return panel()[control]["saved_attribute_attributes"]["valueof"]["parameter_initial"][0]


def build_script() -> bytes:
    constants = {
        "PROTOCOL": _protocol(),
        "FIRST_STYLES": FIRST_STYLES,
        "NAMED": NAMED,
        "TONICS": TONICS,
        "KEYS": KEYS,
        "SETTINGS": {control: _initial(control) for control in CLIP_SETTINGS},
    }
    parts = [
        "// Built by `python -m stylebridge.max4live.build` from max4live/script. Edit there.\n",
        *(f"var {name} = {json.dumps(value, indent=1)};\n" for name, value in constants.items()),
        *(source.read_text("ascii") for source in SOURCES),
    ]
    return "\n".join(parts).encode("ascii")


def build_device() -> bytes:
    """An unfrozen .amxd: three chunks, each a tag, a little-endian length and its content."""
    text = json.dumps({"patcher": patcher()}, indent=1) + "\n\0"
    chunks = {b"ampf": MIDI_EFFECT, b"meta": bytes(4), b"ptch": text.encode()}
    return b"".join(tag + struct.pack("<I", len(body)) + body for tag, body in chunks.items())


if __name__ == "__main__":
    DEVICE.write_bytes(build_device())
    SCRIPT.write_bytes(build_script())
