"""From bytes to events."""

import re
import struct
from array import array

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import MAX_NOTES
from stylebridge.engine.music.events import (
    BEND,
    END_OF_TRACK,
    ESCAPE,
    META,
    NOTE_ON,
    PROGRAM,
    SYSEX,
    Events,
    Table,
    make_events,
)

MAX_FILE_BYTES = 8 << 20
MAX_EVENTS = 1_000_000
MAX_TRACKS = 32_767
_CLOSE = b"\xff\x2f\x00"
_BEFORE_THE_START = re.compile(rb"[\x80-\xff]{4}[\x00-\x7f]")  # a time of five bytes
_CABLE_ONLY_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # the other system messages have no data


def decode(data: bytes) -> tuple[Events, tuple[str, ...]]:
    """The events, mended into a valid file, and a line for any damage that may have cost music."""
    if len(data) > MAX_FILE_BYTES:
        raise _too_large(f"is over the limit of {MAX_FILE_BYTES >> 20} MB")
    if data[:4] == b"RIFF" and data[8:12] == b"RMID":
        data = _unwrapped(data)
    if not data.startswith(b"MThd"):
        raise StylebridgeError("bad_file", "It is not a MIDI file. Export the clip as a .mid file.")
    if len(data) < 14:
        raise _damaged("it ends in its header")
    header, file_type, promised, division = struct.unpack_from(">LHHh", data, 4)
    if division & 255 == 0 and division <= 0:
        raise _damaged("its header gives no ticks to a beat")
    reader, others, start = _Reader(), bytearray(), 8 + header
    while start + 8 <= len(data):
        name, size = struct.unpack_from(">4sL", data, start)
        stop = start + 8 + size
        if name == b"MTrk":
            stop = _track_end(data, start, stop)
            reader.read_track(data[start + 8 : stop], whole=stop <= len(data))
        elif name.isalnum() and stop <= len(data):
            others += data[start:stop]
        else:  # padding
            stop = data.find(b"MTrk", start + 1) % (len(data) + 1)
        start = stop
    count, damage = len(reader.sizes), reader.damage
    if not promised - bool(others) <= count <= promised or not count:
        damage.setdefault(
            f"it has {count} of its {promised} tracks"
            if count < max(promised, 1)
            else f"it has {count} tracks where its header says {promised}"
        )
    if damage and not reader.notes:
        raise _damaged(next(iter(damage)))
    repairs = tuple(f"The file is damaged: {cause}. What is whole was read." for cause in damage)
    return Events(reader.table(), reader.bodies, division, file_type, bytes(others)), repairs


def _track_end(data: bytes, start: int, stop: int) -> int:
    """Where the track says that it ends, unless that is plainly wrong and another follows."""
    if data[stop - 3 : stop] == _CLOSE or data[stop : stop + 4] == b"MTrk" or stop == len(data):
        return stop
    if (following := data.find(b"MTrk", start + 8)) >= 0:
        return following
    return len(data) if data.endswith(_CLOSE) else stop


class _BrokenTrackError(Exception):
    """Nothing can be read past this point of a track. Its argument is the cause."""


class _Reader:
    def __init__(self) -> None:
        self.bodies: list[bytes] = []
        self.sizes: list[int] = []
        self.damage: dict[str, None] = {}
        self.notes = 0
        self._ticks, self._words = array("q"), array("q")

    def read_track(self, data: bytes, whole: bool) -> None:
        if len(self.sizes) == MAX_TRACKS:
            raise _too_large(f"has over {MAX_TRACKS:,} tracks")
        before = len(self._ticks)
        if data.endswith(_CLOSE[:-1]) and not whole:  # all that is lost is a zero
            data += b"\0"
        if _BEFORE_THE_START.match(data):
            data = b"\0" + data[5:]
            self.damage.setdefault(
                "a track's first time is negative, as Live 9 wrote it, and was taken for 0"
            )
        try:
            end = self._read_events(data, whole)
        except (IndexError, _BrokenTrackError) as error:
            is_cut = isinstance(error, IndexError)
            self.damage.setdefault("it ends in the middle of a track" if is_cut else str(error))
            end = self._ticks[-1] if len(self._ticks) > before else 0
        self._ticks.append(end)
        self._words.append(len(self.bodies) << 24 | END_OF_TRACK << 8 | META)
        self.bodies.append(b"")
        self.sizes.append(len(self._ticks) - before)

    def _read_events(self, data: bytes, whole: bool) -> int:
        """Returns the track's last tick."""
        add_tick, add_word = self._ticks.append, self._words.append
        at = tick = running = 0
        size = len(data)
        for _ in range(MAX_EVENTS - len(self._ticks)):
            if at == size and whole:
                return tick
            delay, at = (data[at], at + 1) if data[at] < 128 else _number(data, at)
            tick += delay
            if data[at] > 127:
                status, at = data[at], at + 1
            elif not (status := running):
                raise _BrokenTrackError("a track starts with data that belongs to no message")
            if status < SYSEX:
                running = status  # through meta events and SysEx too, as players allow
                first, second, at = data[at], 0, at + 1
                if not PROGRAM <= status < BEND:
                    second, at = data[at], at + 1
                if first > 127 or second > 127:
                    first, second = min(first, 127), min(second, 127)
                if second and status & 0xF0 == NOTE_ON:
                    self.notes += 1
                    if self.notes > MAX_NOTES:
                        raise _too_large(f"has over {MAX_NOTES:,} notes")
                add_word(status | first << 8 | second << 16)
            elif status in (META, SYSEX, ESCAPE):
                first = data[at] if status == META else 0
                length, at = _number(data, at + (status == META))
                if (at := at + length) > size:
                    raise IndexError
                if first == END_OF_TRACK:
                    if at == size or not whole or not data.endswith(_CLOSE):
                        return tick  # anything after it is padding
                    continue
                add_word(status | first << 8 | len(self.bodies) << 24)
                self.bodies.append(data[at - length : at])
            else:  # clock and the like, recorded by mistake
                at += _CABLE_ONLY_BYTES.get(status, 0)
                continue
            add_tick(tick)
        raise _too_large(f"has over {MAX_EVENTS:,} events")

    def table(self) -> Table:
        ticks, words = np.frombuffer(self._ticks, np.int64), np.frombuffer(self._words, np.int64)
        status, first, second = (words >> shift & 255 for shift in (0, 8, 16))
        tracks = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return make_events(
            ticks, status, tick=ticks, first=first, second=second, body=words >> 24, track=tracks
        )


def _number(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length quantity, and where it ends."""
    value = 0
    for place in range(at, at + 4):
        value = value << 7 | data[place] & 127
        if data[place] < 128:
            return value, place + 1
    raise _BrokenTrackError("a time or a length runs past four bytes")


def _unwrapped(riff: bytes) -> bytes:
    """Windows' .rmi files hold a MIDI file in their `data` chunk."""
    start = riff.find(b"MThd")
    return riff[start:][: int.from_bytes(riff[start - 4 : start], "little")]


def _damaged(cause: str) -> StylebridgeError:
    return StylebridgeError("bad_file", f"The MIDI file is damaged: {cause}. Export it again.")


def _too_large(cause: str) -> StylebridgeError:
    return StylebridgeError("too_large", f"It {cause}. Split it.")
