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


def merged(spans: Progression) -> Progression:
    """The spans, with a chord that follows itself without a gap as one."""
    joined: Progression = []
    for span in spans:
        if joined and joined[-1].chord == span.chord and joined[-1].end == span.onset:
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    return joined
