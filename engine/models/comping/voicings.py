"""The ways a hand can hold a chord, and what each costs under a tune."""

from bisect import bisect_left
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, pairwise

from stylebridge.engine.models.comping.chart import LONG, Chart
from stylebridge.engine.music.clip import BEAT

Voicing = tuple[int, ...]  # pitches, rising
LOWEST, HIGHEST = 49, 77
_STRINGS = (45, 50, 55, 59, 64)  # a guitar's, but for the lowest
_UP_THE_NECK = 62


class Instrument(Enum):
    PIANO = auto()
    JAZZ_GUITAR = auto()
    FOLK_GUITAR = auto()


@lru_cache(4096)
def shapes(tones: frozenset[int], instrument: Instrument) -> list[tuple[float, Voicing]]:
    """Every close and open voicing of these pitch classes, with a cost for how it sounds."""
    found = []
    pitches = tuple(pitch for pitch in range(LOWEST, HIGHEST + 12) if pitch % 12 in tones)
    for first in range(bisect_left(pitches, HIGHEST - 9)):
        close = pitches[first : first + len(tones)]
        found.append(close)
        if len(close) > 2:
            found.append((close[0], *close[2:], close[1] + 12))
    return [(_cost(voicing, instrument), voicing) for voicing in found if voicing[-1] <= HIGHEST]


def _cost(voicing: Voicing, instrument: Instrument) -> float:
    low = voicing[0]
    cost = _spacing_cost(tuple([pitch - low for pitch in voicing]), instrument)
    if low < 53:  # seconds turn to mud below F3
        cost += 0.8 * (53 - low) * (low + 1 in voicing or low + 2 in voicing) + 0.4 * max(
            51 - low, 0
        )
    if instrument is Instrument.FOLK_GUITAR:
        stretch, fret = _grip(voicing)
        cost += 0.15 * max(fret - 3, 0) + 0.7 * min(stretch - 3, 4)
    return cost


@lru_cache(4096)
def _spacing_cost(steps: Voicing, instrument: Instrument) -> float:
    """For semitones above the lowest note."""
    gaps = [high - low for low, high in pairwise(steps)] or [5]
    cost = 6.0 * any(high - low == 13 for low, high in combinations(steps, 2))
    cost += 3.0 * (gaps[-1] == 1) + 0.4 * (gaps[-1] == 2) + 0.5 * max(max(gaps) - 7, 0)
    cost += sum(max(5 - low - high, 0) for low, high in pairwise(gaps))  # clusters
    if instrument is Instrument.PIANO:
        return cost + 0.25 * max(steps[-1] - 11, 0)
    cost += 0.6 * (min(gaps) < 3)
    if instrument is Instrument.FOLK_GUITAR:
        return cost + 0.5 * max(steps[-1] - 12, 0)
    # Up the neck, with no open string, a shape is the same in every key.
    return cost + 0.7 * min(_grip(tuple(step + _UP_THE_NECK for step in steps))[0] - 3, 4)


def _grip(voicing: Voicing) -> tuple[int, int]:
    """The frets between the outer fingers, and the highest fret, on the best strings."""
    grips = [(12, 12)]
    for first in range(len(_STRINGS) - len(voicing) + 1):
        frets = [pitch - string for pitch, string in zip(voicing, _STRINGS[first:], strict=False)]
        if min(frets) >= 0:
            stopped = [fret for fret in frets if fret] or [0]
            grips.append((max(max(stopped) - min(stopped), 3), max(frets)))
    return min(grips)


def pitch_costs(chart: Chart, stretches: list[tuple[int, int]]) -> tuple[dict[int, float], int]:
    """What each pitch costs against the tune in these stretches, and the tune's lowest note."""
    costs: dict[int, float] = {}
    lowest = 127
    for start, stop in stretches:
        for onset, end, pitch in chart.tune_within(start, stop):
            long = end - onset >= LONG
            weight = 1.0 if long else 0.3 * (min(end, stop) - max(onset, start)) / BEAT
            lowest = min(lowest, pitch)
            for interval, cost in ((-25, 8), (-13, 8), (-1, 8), (1, 5), (13, 3), (0, 0.6)):
                costs[pitch + interval] = max(costs.get(pitch + interval, 0), cost * weight)
    return costs, lowest


@lru_cache(1 << 16)
def motion(before: Voicing, after: Voicing) -> float:
    """How far the hand moves, in semitones a voice. The top note, which is heard, counts double."""
    moves = sum(min(abs(pitch - other) for other in before) for pitch in after)
    top = abs(after[-1] - before[-1])
    return (moves + abs(after[0] - before[0]) + top + max(top - 3, 0)) / (len(after) + 2)
