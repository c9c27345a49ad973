"""Where a clip's bars and felt beats fall."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Ints, Metre

DOWNBEAT, MID_BAR, WEAK, UPBEAT = range(4)


@dataclass(frozen=True)
class Beats:
    """The felt beats that cover a clip, in whole bars: 6/8 has two a bar, 7/8 three (2+2+3).

    A pickup belongs to a bar that starts before tick 0, so the first onsets can be negative.
    """

    onset: Ints
    length: Ints
    bar: Ints  # counted from 0
    place: Ints  # within the bar, counted from 0
    stress: Ints  # DOWNBEAT, MID_BAR, WEAK or UPBEAT

    @property
    def bar_lines(self) -> Ints:
        """The start of every bar, then the end of the last."""
        return np.append(self.onset[self.place == 0], self.onset[-1] + self.length[-1])

    def at(self, ticks: Ints) -> Ints:
        """The index of the beat in which each tick falls."""
        return np.maximum(np.searchsorted(self.onset, ticks, "right") - 1, 0)


def beat_lengths(metre: Metre) -> list[int]:
    """One bar's beats, in ticks. What is left of a quarter note joins the last beat."""
    compound = metre.denominator == 8 and metre.numerator % 3 == 0
    unit = BEAT * 3 // 2 if compound else BEAT
    count = max(metre.bar_ticks // unit, 1)
    return [unit] * (count - 1) + [metre.bar_ticks - unit * (count - 1)]


def _stress(place: int, count: int, metre: Metre) -> int:
    if place == 0:
        return DOWNBEAT
    if place == count - 1:
        return UPBEAT
    group = 2 if count % 4 == 0 or count == 7 or metre.denominator <= 2 else 3
    return MID_BAR if place % group == 0 else WEAK


def find_beats(clip: Clip) -> Beats:
    """Lay the clip's metres end to end. A change of metre starts a new bar."""
    end = max(clip.length, int(clip.notes["onset"].max(initial=0)) + 1)
    rows = []
    tick, bar = -(-clip.pickup % clip.metres[0].bar_ticks), 0
    changes = [min(metre.onset, end) for metre in clip.metres[1:]]
    for metre, until in zip(clip.metres, [*changes, None], strict=True):
        lengths = beat_lengths(metre)
        stop = end if until is None or until == end else until
        while tick < stop:
            for place, length in enumerate(lengths):
                if stop < end:
                    length = min(length, stop - tick)
                if length > 0:
                    rows.append((tick, length, bar, place, _stress(place, len(lengths), metre)))
                    tick += length
            bar += 1
    return Beats(*np.array(rows).T)
