"""The file format of a frozen device: its patcher and its script in one file."""

import struct

MIDI_EFFECT = b"mmmm"
DATE = 3_850_000_000  # seconds since 1904; fixed, so that every build is the same
_FROZEN = 7
_MAIN_PATCHER = 17
_HEADER_BYTES = 16


def _record(tag: bytes, body: bytes | int) -> bytes:
    """Unlike the outer chunks, these are big-endian and count their own header."""
    body = struct.pack(">I", body) if isinstance(body, int) else body
    return tag + struct.pack(">I", 8 + len(body)) + body


def _entry(kind: bytes, name: str, size: int, offset: int, flag: int) -> bytes:
    fields: dict[bytes, bytes | int] = {
        b"type": kind,
        b"fnam": name.encode() + bytes(4 - len(name) % 4),
        b"sz32": size,
        b"of32": offset,
        b"vers": 0,
        b"flag": flag,
        b"mdat": DATE,
    }
    return _record(b"dire", b"".join(_record(*field) for field in fields.items()))


def freeze(name: str, patcher: bytes, script_name: str, script: bytes) -> bytes:
    patcher += b"\0"
    script_offset = _HEADER_BYTES + len(patcher)
    entries = _entry(b"JSON", name, len(patcher), _HEADER_BYTES, _MAIN_PATCHER)
    entries += _entry(b"TEXT", script_name, len(script), script_offset, 0)
    header = b"mx@c" + struct.pack(">III", _HEADER_BYTES, 0, script_offset + len(script))
    chunks = {
        b"ampf": MIDI_EFFECT,
        b"meta": struct.pack("<I", _FROZEN),
        b"ptch": header + patcher + script + _record(b"dlst", entries),
    }
    return b"".join(tag + struct.pack("<I", len(body)) + body for tag, body in chunks.items())
