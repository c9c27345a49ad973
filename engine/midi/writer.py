"""From events to bytes."""

import struct

import numpy as np
from numpy.typing import NDArray

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Bools, Ints
from stylebridge.engine.music.events import (
    BEND,
    END_OF_TRACK,
    META,
    PROGRAM,
    SYSEX,
    Events,
    is_meta,
)


def encode(smf: Events) -> bytes:
    events = smf.table
    status, last = events["status"], is_meta(events, END_OF_TRACK)
    delays = np.diff(events["tick"], prepend=0)
    delays[1:][last[:-1]] = events["tick"][1:][last[:-1]]
    if delays.max() >> 28:
        raise StylebridgeError("too_large", "It has a silence too long for a MIDI file. Split it.")
    # Every event as seven bytes, and which of them are written.
    cells, written = np.empty((len(events), 7), np.uint8), np.empty((len(events), 7), bool)
    cells[:, :4], written[:, :4] = _quantities(delays)
    cells[:, 4], cells[:, 5], cells[:, 6] = status, events["first"], events["second"]
    written[:, 4] = (status >= SYSEX) | (status != np.roll(status, 1))
    written[:, 5] = (status < SYSEX) | (status == META)
    written[:, 6] = (status < PROGRAM) | (status & 0xF0 == BEND)
    stream, ends = cells[written].tobytes(), written.sum(1).cumsum()

    long = (status >= SYSEX).nonzero()[0]
    bodies = [smf.bodies[index] for index in events["body"][long].tolist()]
    sizes, needed = _quantities(np.fromiter(map(len, bodies), np.int64))
    lengths, skips = sizes.tobytes(), (4 - needed.sum(1)).tolist()
    chunks, track, start = bytearray(), bytearray(), 0
    for n, (end, closes) in enumerate(zip(ends[long].tolist(), last[long].tolist(), strict=True)):
        track += stream[start:end] + lengths[4 * n + skips[n] : 4 * n + 4] + bodies[n]
        start = end
        if closes:
            chunks += struct.pack(">4sL", b"MTrk", len(track)) + track
            track.clear()
    tracks = int(last.sum())
    file_type = smf.file_type if smf.file_type == 2 or (smf.file_type, tracks) == (0, 1) else 1
    header = struct.pack(">4sLHHh", b"MThd", 6, file_type, tracks, smf.division)
    # Unknown chunks go last, where even a reader that cannot skip them is not stopped.
    return header + chunks + smf.other_chunks


def _quantities(values: Ints) -> tuple[NDArray[np.uint8], Bools]:
    """Each value as a variable-length quantity of four bytes, and which of them it needs."""
    groups = values.astype(np.uint32)[:, None] >> np.array([21, 14, 7, 0], np.uint32)
    more = np.array([128, 128, 128, 0], np.uint8)
    return (groups & 127 | more).astype(np.uint8), (groups > 0) | (more == 0)
