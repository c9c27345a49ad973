"""Datagrams to messages and back.

Runs of numbers go through `struct` in one call. python-osc takes them one at a time, and text a
byte at a time, which costs a short clip more than its model does. And a missing float is 0 to it.
"""

import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pythonosc.parsing.osc_types import write_string

from stylebridge.bridge.osc.shapes import Message, Value
from stylebridge.engine.errors import StylebridgeError

MAX_UDP_BYTES = 65_535
Address = tuple[str, int]

_RUNS = re.compile("[if]+|.", re.DOTALL)
_TAGS = {int: "i", float: "f", str: "s"}
_WIDE = {"d": ">d", "h": ">q"}
_BUNDLE = b"#bundle\0"
_BUNDLE_HEAD = 16  # its name and time tag


@dataclass(frozen=True)
class Received:
    """As much of a message as could be read, so that an error can still find its sender."""

    address: str
    arguments: list[Value]
    flaw: str = ""

    def read(self, message: Message) -> dict[str, Any]:
        if self.flaw:
            raise StylebridgeError("bad_message", self.flaw)
        return message.read(self.arguments)


def encode(message: Message, **values: Any) -> bytes:
    arguments = message.write(values)
    tags = "".join([_TAGS[type(argument)] for argument in arguments])
    parts = [write_string(message.address), write_string(f",{tags}")]
    for run in _RUNS.finditer(tags):
        taken = arguments[run.start() : run.end()]
        parts.append(
            write_string(str(taken[0])) if run[0] == "s" else struct.pack(f">{run[0]}", *taken)
        )
    return b"".join(parts)


def decode(datagram: bytes) -> Iterator[Received]:
    """The message in a datagram, or those of its bundles in order."""
    start, size = 0, len(datagram)
    while start < len(datagram):
        if datagram.startswith(_BUNDLE, start):
            start += _BUNDLE_HEAD
        else:
            yield (received := _decode_message(datagram[start : start + size]))
            if not received.address:
                return
            start += size
        size = int.from_bytes(datagram[start : start + 4])
        start += 4


def _decode_message(data: bytes) -> Received:
    address, arguments = "", list[Value]()
    try:
        if not data.startswith(b"/"):
            return Received("", [], "That packet is not OSC. Start it with an address.")
        address, at = _read_string(data, 0)
        tags, at = _read_string(data, at) if at < len(data) else (",", at)
        for run in _RUNS.findall(tags.removeprefix(",")):
            if run == "s":
                text, at = _read_string(data, at)
                arguments.append(text)
            elif run[0] in "if":
                present = run[: max(len(data) - at, 0) // 4]
                arguments += struct.unpack_from(f">{present}", data, at)
                if present != run:
                    raise ValueError("numbers are missing")
                at += 4 * len(run)
            elif run in _WIDE:
                arguments += struct.unpack_from(_WIDE[run], data, at)
                at += 8
            elif run in "FT":
                arguments.append(int(run == "T"))
            else:
                flaw = f"Send only numbers, booleans and strings, not type {run!r}."
                return Received(address, arguments, flaw)
    except (ValueError, struct.error):
        flaw = "That message is cut short or damaged. Send a value for each type, text as UTF-8."
        return Received(address, arguments, flaw)
    return Received(address, arguments)


def _read_string(data: bytes, start: int) -> tuple[str, int]:
    """The text, and where its padding ends."""
    end = data.index(0, start)
    if (end | 3) >= len(data):
        raise ValueError("the padding is missing")
    return data[start:end].decode(), (end | 3) + 1


def split(values: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
