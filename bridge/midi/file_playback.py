"""Sends a whole clip to a port, in time."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from stylebridge.bridge.midi.held import Held
from stylebridge.bridge.midi.messages import Bytes, Send, kind_of
from stylebridge.bridge.midi.ports import OUTPUT_NAME, best_match, close_clients, open_clients
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.music.clip import BEAT, Clip
from stylebridge.engine.music.events import PRESSURE, PROGRAM, SYSEX, in_time_order

_NOTICE_SECONDS = 2.0  # for a DAW to find a new port
_CONNECT_SECONDS = _DRAIN_SECONDS = 0.2


def timed_messages(clip: Clip) -> list[tuple[float, Bytes]]:
    """All that its file would send, each at its time in seconds."""
    saved = parse_clip(clip_file(clip))
    events, (starts, tempos) = saved.events, saved.tempo_map
    table = in_time_order(events.table[events.table["status"] <= SYSEX])
    paces = 60 / tempos / BEAT
    elapsed = np.append(0, (np.diff(starts) * paces[:-1]).cumsum())
    span = np.searchsorted(starts, table["time"], "right") - 1
    seconds = elapsed[span] + (table["time"] - starts[span]) * paces[span]
    messages = [
        (SYSEX, *events.bodies[body])
        if status == SYSEX
        else (status, first, second)[: 2 if status & 0xF0 in (PROGRAM, PRESSURE) else 3]
        for status, first, second, body in table[["status", "first", "second", "body"]].tolist()
    ]
    return list(zip(seconds.tolist(), messages, strict=True))


def send_in_time(messages: Iterable[tuple[float, Bytes]], send: Send) -> None:
    """However it ends, nothing is left sounding."""
    held, started = Held(), time.perf_counter()
    try:
        for seconds, message in messages:
            if (wait := started + seconds - time.perf_counter()) > 0:
                time.sleep(wait)
            if kind := kind_of(message):
                held.hear(kind, message)
            send(message)
    finally:
        for message in held.release():
            send(message)


@contextmanager
def open_output(wanted: str | None, api: str | None, say: Callable[[str], None]) -> Iterator[Send]:
    clients = open_clients(api)

    def send(message: Bytes) -> None:
        with suppress(ValueError):  # a SysEx that its file left unfinished
            clients[1].send_message(message)

    try:
        _open(clients[1], wanted, say)
        yield send
    finally:
        time.sleep(_DRAIN_SECONDS)
        close_clients(*clients)


def _open(client: Any, wanted: str | None, say: Callable[[str], None]) -> None:
    names = client.get_ports()
    there = f"There are: {', '.join(filter(None, names))}." if names else "There are none now."
    if wanted is None:
        with suppress(NotImplementedError):
            client.open_virtual_port(OUTPUT_NAME)
            say(f"Playing on {OUTPUT_NAME}." + f" --midi-out chooses another. {there}" * any(names))
            return time.sleep(_NOTICE_SECONDS)
    # Windows has no virtual ports. Without loopMIDI's, its first output is its own synthesiser.
    number = best_match(wanted or OUTPUT_NAME, names)
    if number is None and (wanted or not names):
        named = f" named like {wanted!r}" if wanted else ""
        raise StylebridgeError("no_midi", f"There is no MIDI output{named}. {there}")
    client.open_port(number or 0, OUTPUT_NAME)
    say(f"Playing on {names[number or 0]}.")
    time.sleep(_CONNECT_SECONDS)
