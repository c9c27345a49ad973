"""A MIDI file's events, as one table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stylebridge.engine.music.clip import Bools

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, BEND = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
COPYRIGHT, TRACK_NAME, LYRIC, MARKER, END_OF_TRACK = 0x02, 0x03, 0x05, 0x06, 0x2F
TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0x51, 0x58, 0x59

# `first` and `second` are a channel message's data. A meta event has its type in `first`, and it
# and a SysEx have in `body` the index of their bytes.
EVENT = np.dtype(
    {
        "names": ("tick", "body", "track", "status", "first", "second"),
        "formats": ("i8", "i4", "i2", "u1", "u1", "u1"),
    },
    align=True,
)
Events = NDArray[np.void]


@dataclass(frozen=True)
class Smf:
    """Events are in the file's own ticks, track after track. Each track has one End of Track."""

    events: Events
    bodies: list[bytes]
    division: int  # ticks a beat; if negative, SMPTE frames a second and ticks a frame
    file_type: int = 1
    other_chunks: bytes = b""  # Yamaha's keyboards keep chords and lyrics in them

    def is_meta(self, *types: int) -> Bools:
        return (self.events["status"] == META) & np.isin(self.events["first"], types)

    def metas(self, meta_type: int) -> Iterator[tuple[int, bytes]]:
        """The index and the bytes of each meta event of this type."""
        found = self.is_meta(meta_type).nonzero()[0]
        bodies = self.events["body"][found].tolist()
        return zip(found.tolist(), map(self.bodies.__getitem__, bodies), strict=True)
