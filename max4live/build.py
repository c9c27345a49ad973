"""Builds the device from its source: `python -m stylebridge.max4live.build`."""

import json
import zlib
from pathlib import Path

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import DEVICE, amxd, boxes, panel
from stylebridge.max4live.patcher import CLIP_SETTINGS, NAMED, patcher

SOURCES = tuple(
    Path(__file__).with_name("script") / f"{name}.js"
    for name in (
        *("panel", "link", "engine", "request", "menus", "tabs", "track_touch", "live_play"),
        *("live_set", "tracks", "source", "selection", "keys", "music", "slots", "lanes"),
        *("clip_writer", "result", "performance", "takes", "arrangements", "jobs", "redo"),
        *("generate", "morph", "buttons", "main"),
    )
)
# Only what the script uses, so that the device need not change when the protocol grows.
_REQUESTS = (
    *("hello", "status", "styles", "live/set"),
    *("open", "notes", "tracks", "target", "run", "fetch", "summary", "close"),
)
_OPTIONS = (
    *("style", "amount", "bypass", "harmony", "seed", "role", "model", "temperature"),
    *("density", "melody", "bars", "lock", "swing", "pedal_as_lengths"),
    *("tempo", "metre", "key", "loop", "drums", "protocol", "length", "pickup"),
    *("target_metre", "target_length", "target_pickup"),
)


def _protocol() -> dict[str, object]:
    """The table as the script needs it. It fills in each request's id and port itself."""
    requests = {name: protocol.REQUESTS[name] for name in _REQUESTS}
    replies = {"working", "error", *(message.reply for message in requests.values())}
    return {
        "version": protocol.VERSION,
        "defaultPort": protocol.DEFAULT_PORT,
        "ticksPerBeat": protocol.TICKS_PER_BEAT,
        "maxNotes": protocol.MAX_NOTES,
        "maxBeats": protocol.MAX_BEATS,
        "chunkRows": protocol.CHUNK_ROWS,
        "window": protocol.WINDOW,
        "shareParts": protocol.SHARE_PARTS,
        "requests": {
            name: {
                "address": message.address,
                "reply": message.reply,
                "fields": [field.name for field in message.fields[2:]],
                "options": [o for o in _OPTIONS if o in (f.name for f in message.options)],
                "columns": [field.name for field in message.row],
            }
            for name, message in requests.items()
        },
        "replies": {
            message.address: {"name": name, "fields": [field.name for field in message.fields]}
            for name, message in protocol.REPLIES.items()
            if name in replies
        },
    }


def build_script() -> bytes:
    controls = panel.panel()
    constants = {
        "PROTOCOL": _protocol(),
        "FIRST_STYLES": panel.FIRST_STYLES,
        "MENUS": list(panel.MENUS),
        "PAGES": panel.pages(),
        "ROLES": panel.ROLES,
        "HARMONIES": panel.HARMONIES,
        "SWINGS": panel.SWINGS,
        "TONICS": panel.TONICS,
        "KEYS": panel.KEYS,
        "NAMED": NAMED,
        "TRANSITIONS": {"onRise": boxes.ON_RISE, "onAnyChange": boxes.ON_ANY_CHANGE},
        "SETTINGS": {name: boxes.initial_value(controls[name]) for name in CLIP_SETTINGS},
    }
    parts = [
        "// Built by `python -m stylebridge.max4live.build` from max4live/script. Edit there.\n",
        *(f"var {name} = {json.dumps(value, indent=1)};\n" for name, value in constants.items()),
        *(source.read_text("ascii") for source in SOURCES),
    ]
    return "\n".join(parts).encode("ascii")


def build_device() -> bytes:
    script = build_script()
    # Max finds scripts by name, and one Set may hold devices of several releases.
    script_name = f"stylebridge_{zlib.crc32(script):08x}.js"
    text = json.dumps({"patcher": patcher(script_name)}, indent=1) + "\n"
    return amxd.freeze(DEVICE.name, text.encode(), script_name, script)


if __name__ == "__main__":
    DEVICE.write_bytes(build_device())
