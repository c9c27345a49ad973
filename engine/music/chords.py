"""Chords, and the spans of time over which they hold."""

from typing import NamedTuple


class Chord(NamedTuple):
    """`Chord(2, (0, 3, 7, 10), 0)` is Dm7/C."""

    root: int  # pitch class, C = 0
    intervals: tuple[int, ...]  # semitones above the root, from 0 to 11 and rising: a ninth is 2
    bass: int  # pitch class

    @property
    def tones(self) -> tuple[int, ...]:
        """Its pitch classes, from the root up. A slash chord's bass need not be among them."""
        return tuple((self.root + interval) % 12 for interval in self.intervals)


class ChordSpan(NamedTuple):
    onset: int  # ticks. A pushed chord starts off the beat
    end: int
    chord: Chord


Progression = list[ChordSpan]  # in time order, without overlaps; a gap has no chord
