"""All that a clip carries beside its notes: controllers, tempo, markers, words and set-up."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

NOTE_OFF, NOTE_ON, KEY_PRESSURE, CONTROL, PROGRAM, PRESSURE, BEND = range(0x80, 0xF0, 0x10)
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
TEXT, COPYRIGHT, TRACK_NAME, INSTRUMENT_NAME, LYRIC, MARKER, CUE, _, DEVICE_NAME = range(1, 10)
PORT, END_OF_TRACK, TEMPO, SMPTE_OFFSET = 0x21, 0x2F, 0x51, 0x54
TIME_SIGNATURE, KEY_SIGNATURE = 0x58, 0x59
SONG_EVENTS = (
    *(TEMPO, TIME_SIGNATURE, KEY_SIGNATURE, SMPTE_OFFSET),
    *(TEXT, COPYRIGHT, LYRIC, MARKER, CUE),
)
BANK, VOLUME, BANK_FINE, SUSTAIN, TIMBRE, RESET_CONTROLLERS = 0, 7, 32, 64, 74, 121
DRUM_CHANNEL = 9
NONE = -1
_USUAL_BEAT = 500_000  # microseconds
_LEAST_SYLLABLES = 8

EVENT = np.dtype(
    [
        ("time", "f8"),  # in the clip's ticks, unrounded
        ("tick", "i8"),  # in the file's own, or NONE for an event that was added or moved
        ("body", "i4"),  # the index of a meta event's or a SysEx's bytes
        ("voice", "i4"),  # whose it is: NONE if its track has no notes on its channel
        ("note", "i4"),  # a number that a strike shares with its release
        ("length", "i4"),  # of a strike's note, as it was read
        ("track", "i2"),  # the file's
        ("status", "u1"),
        ("first", "u1"),  # a channel message's data, or a meta event's type
        ("second", "u1"),
        ("port", "u1"),
        ("channel", "i1"),  # also that of the part that a SysEx sets up
    ],
    align=True,
)
Table = NDArray[np.void]
_Ints = NDArray[np.integer[Any]]
_Floats = NDArray[np.floating[Any]]
_Bools = NDArray[np.bool_]


class Text(NamedTuple):
    onset: int
    text: str
    track: int  # the file's, as in `Track.number`


def make_events(time: ArrayLike, status: ArrayLike, **columns: ArrayLike) -> Table:
    """New events from columns; a single number stands for every event."""
    table = np.zeros(np.size(time), EVENT)
    table["tick"] = table["voice"] = table["note"] = NONE
    table["time"], table["status"] = time, status
    table["channel"] = np.where(table["status"] < SYSEX, table["status"].view("i1") & 15, NONE)
    for name, values in columns.items():
        table[name] = values
    return table


def is_meta(table: Table, *types: int) -> _Bools:
    return (table["status"] == META) & np.isin(table["first"], types)


def is_kind(table: Table, *kinds: int) -> _Bools:
    """Whether each is one of these kinds of channel message."""
    return np.isin(table["status"] & 0xF0, kinds)


def is_control(table: Table, *numbers: int) -> _Bools:
    return (table["status"] & 0xF0 == CONTROL) & np.isin(table["first"], numbers)


def is_strike(table: Table) -> _Bools:
    return (table["status"] & 0xF0 == NOTE_ON) & (table["second"] > 0)


def in_time_order(table: Table) -> Table:
    return table[table["time"].argsort(kind="stable")]


def as_text(body: bytes) -> str:
    return body.decode(errors="replace").rstrip("\0")


@dataclass(frozen=True, eq=False)
class Events:
    """A file's events, in its order. The clip's notes overrule the strikes and releases here,
    which only remember what a note cannot: its exact time, its channel and its release velocity."""

    table: Table = field(default_factory=lambda: np.empty(0, EVENT))
    bodies: Sequence[bytes] = ()
    division: int = 0  # the file's ticks a beat; if negative, SMPTE frames a second and ticks each
    file_type: int = 1
    other_chunks: bytes = b""  # Yamaha's keyboards keep chords and lyrics in them
    kit_channels: frozenset[int] = frozenset()  # those that a SysEx turns over to drums
    tempo: float = 120.0  # the clip's tempo and length when these events were made
    length: int = 0

    def metas(self, *types: int) -> list[tuple[float, bytes, int]]:
        """The time, bytes and track of each meta event of these types, in time order."""
        found = in_time_order(self.table[is_meta(self.table, *types)])
        rows = found[["time", "body", "track"]].tolist()
        return [(time, self.bodies[body], track) for time, body, track in rows]

    def texts(self, meta_type: int) -> list[Text]:
        return [Text(round(t), as_text(body), track) for t, body, track in self.metas(meta_type)]

    def words(self) -> list[Text]:
        """Karaoke files put syllables in Text events, where others have only a remark or two."""
        texts = [text for text in self.texts(TEXT) if not text.text.startswith(("@", "%"))]
        moments = np.bincount([track for _, track in {(t.onset, t.track) for t in texts}] or [0])
        sung = [text for text in texts if moments[text.track] >= _LEAST_SYLLABLES]
        lyrics = self.texts(LYRIC)
        both = ([word for word in found if word.text.strip()] for found in (lyrics, sung))
        return max(both, key=lambda words: len({word.onset for word in words}))

    def tempos(self) -> tuple[_Floats, _Floats]:
        """When each tempo starts, and its microseconds a beat. At one tick, the last holds."""
        changes = {0.0: _USUAL_BEAT}
        for time, body, _ in self.metas(TEMPO):
            if len(body) >= 3 and (beat := int.from_bytes(body[:3])):
                changes[time] = beat
        starts, beats = np.array(sorted(changes.items())).T
        return starts, beats

    def without(self, unwanted: _Bools) -> "Events":
        return replace(self, table=self.table[~unwanted])

    def plus(self, *tables: Table) -> "Events":
        return replace(self, table=np.concatenate([self.table, *tables]))

    def plus_metas(
        self, meta_type: int, times: ArrayLike, bodies: Sequence[bytes], track: ArrayLike = 0
    ) -> "Events":
        indices = len(self.bodies) + np.arange(len(bodies))
        added = make_events(times, META, first=meta_type, body=indices, track=track)
        return replace(self.plus(added), bodies=[*self.bodies, *bodies])
