"""What is sounding at the output, so that it can always be released."""

from math import inf
from mmap import mmap

import numpy as np

from stylebridge.bridge.midi.messages import (
    ALL_NOTES_OFF,
    CHANNELS,
    CONTROL,
    NOTE_OFF,
    NOTE_ON,
    PEDALS,
    Bytes,
)
from stylebridge.bridge.midi.shared_memory import SIZE
from stylebridge.engine.music.clip import Ints

_MAX_STACKED = 4  # some instruments stack a key struck twice; drum pads may never release one
_KEYS = 128 * len(CHANNELS)
_REPEAT_SECONDS = 0.5
_REPEAT_FOR = 30.0  # seconds


class Held:
    """A count for each key of each channel, then for each pedal; then the same for `Orphans`."""

    def __init__(self, memory: mmap | None = None) -> None:
        self._memory = bytearray(SIZE) if memory is None else memory
        self.down, self.orphans = np.frombuffer(self._memory, np.uint8).reshape(2, 2 * _KEYS)

    def hear(self, kind: int, message: Bytes) -> None:
        counts, key = self._memory, (message[0] & 0x0F) << 7 | message[1]
        if kind == NOTE_ON:
            counts[key] = min(counts[key] + 1, _MAX_STACKED)
        elif kind == NOTE_OFF:
            counts[key] = max(counts[key] - 1, 0)
        elif message[1] in PEDALS:
            counts[_KEYS + key] = message[2] > 0  # any depth counts: half pedal sustains too

    def release(self) -> list[Bytes]:
        """The messages that let everything go."""
        messages = _releases(self.down)
        self.down[:] = 0
        return messages


class Orphans:
    """What was down when the last live process died.

    Its virtual ports died with it, and nothing tells when a listener has connected to the new ones.
    So the releases are repeated, until well after playing has begun again. A key or pedal that has
    gone down anew is spared.
    """

    def __init__(self, held: Held) -> None:
        self._held, self._next, self._until = held, -inf, inf
        np.maximum(held.orphans, held.down, out=held.orphans)
        held.down[:] = 0

    def releases(self, seconds: float, notes_played: int) -> list[Bytes]:
        if seconds < self._next:
            return []
        if notes_played:
            self._until = min(self._until, seconds + _REPEAT_FOR)
        if seconds > self._until:
            self._held.orphans[:] = 0
        self._next = seconds + _REPEAT_SECONDS if self._held.orphans.any() else inf
        return _releases(self._held.orphans * (self._held.down == 0))


def silence() -> list[Bytes]:
    """The messages that end notes of which we know nothing."""
    return [(CONTROL | channel, cc, 0) for channel in CHANNELS for cc in (*PEDALS, ALL_NOTES_OFF)]


def _releases(counts: Ints) -> list[Bytes]:
    down = np.flatnonzero(counts)
    return [
        (NOTE_OFF | key >> 7, key & 127, 64)
        if key < _KEYS
        else (CONTROL | key - _KEYS >> 7, key & 127, 0)
        for key in down.repeat(counts[down]).tolist()
    ]
