"""Plays a take: once at its own pace, or round and round by the pulses of a clock."""

from bisect import bisect_left
from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf

from stylebridge.bridge.midi.chain import Event, note_event
from stylebridge.bridge.midi.phrase import Take


class Playback:
    """Ticks count on from the start of the first round."""

    def __init__(self, take: Take, length: int | None, channels: list[int]) -> None:
        """`channels` are by voice. The last serves any voices beyond."""
        self.take, self.channels, self._length = take, channels, length
        self._next = 0  # the first tick that has not been played
        self._sounding: list[tuple[int, tuple[int, int]]] = []  # a heap of ends and keys
        self._zero = self._pace = 0.0  # the time of tick 0, and the seconds in a tick
        self._limit = -inf

    @property
    def stopped(self) -> bool:
        return self._limit == -inf

    @property
    def due(self) -> float:
        tick = self._next_tick()
        return self._zero + tick * self._pace if tick < self._limit else inf

    def follow(self, tick: int, seconds: float, pace: float, ticks: float = inf) -> None:
        """It is `tick` now. Go on at `pace`, but for no more than `ticks` until told again."""
        if self.stopped:
            self._next = tick
        self._zero, self._pace, self._limit = seconds - tick * pace, pace, tick + ticks

    def play(self, seconds: float) -> Iterator[Event]:
        while (due := self.due) <= seconds + 1e-9:
            tick, (onset, place) = int(self._next_tick()), self._next_onset()
            while self._sounding and self._sounding[0][0] <= tick:
                yield self._event(due, heappop(self._sounding)[1], 0)
            self._next, notes = max(self._next, tick + 1), self.take.notes
            stop = bisect_left(notes, (notes[place][0] + 1,)) if onset == tick else place
            for _, length, pitch, velocity, voice in notes[place:stop]:
                key = self.channels[min(voice, len(self.channels) - 1)], pitch
                heappush(self._sounding, (tick + length, key))
                yield self._event(due, key, velocity)

    def change(self, take: Take, tick: int) -> None:
        """Play another take from this tick on. Notes that are sounding keep their lengths."""
        self.take, self._next = take, tick

    def stop(self, seconds: float) -> list[Event]:
        sounding, self._sounding, self._limit = self._sounding, [], -inf
        return [self._event(seconds, key, 0) for _, key in sounding]

    def _event(self, seconds: float, key: tuple[int, int], velocity: int) -> Event:
        return note_event(seconds, key, velocity, key[0], "playback")

    def _next_tick(self) -> float:
        """Of an onset or a release."""
        return min(self._next_onset()[0], self._sounding[0][0] if self._sounding else inf)

    def _next_onset(self) -> tuple[float, int]:
        """Its tick, and its place in the take."""
        notes = self.take.notes
        within = self._next % self._length if self._length else self._next
        place = bisect_left(notes, (within,))
        if place < len(notes):
            return self._next - within + notes[place][0], place
        if notes and self._length:
            return self._next - within + self._length + notes[0][0], 0
        return inf, 0
