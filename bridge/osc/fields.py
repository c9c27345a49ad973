"""The addresses and fields that the protocol's messages share."""

from dataclasses import replace

from stylebridge.bridge.osc.shapes import Field, Message

PREFIX = "/stylebridge/"
REPLY_PREFIX = PREFIX + "reply/"
MAX_DATAGRAM_BYTES = 1400
NO_ID = -1

ID = Field("id", "i", "Any number; the reply repeats it")
PORT = Field("port", "i", "Where replies go on the sender's host; 0 is the source port", high=65535)
INSTANCE = Field("instance", "i", "Random, and new at each start of the engine")
PITCH = Field("pitch", "i", "MIDI note number", high=127)
VELOCITY = Field("velocity", "i", "", low=1, high=127)


def flag(name: str, about: str, default: int | None = None) -> Field:
    return Field(name, "i", about, high=1, default=default)


def text(name: str, about: str = "") -> Field:
    return Field(name, "s", about, high=MAX_DATAGRAM_BYTES)


def request(
    name: str,
    reply: str,
    about: str,
    *fields: Field,
    options: tuple[Field, ...] = (),
    row: tuple[Field, ...] = (),
) -> tuple[str, Message]:
    return name, Message(PREFIX + name, about, (ID, PORT, *fields), options, row, reply)


def reply(
    name: str, about: str, *fields: Field, row: tuple[Field, ...] = ()
) -> tuple[str, Message]:
    return name, Message(REPLY_PREFIX + name, about, (replace(ID, low=NO_ID), *fields), row=row)
