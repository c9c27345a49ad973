"""The ways a hand can hold a chord, and what each costs under a tune."""

from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, pairwise

from stylebridge.engine.models.comping.chart import LONG, Chart
from stylebridge.engine.music.clip import BEAT

Voicing = tuple[int, ...]  # pitches, rising
LOWEST, HIGHEST = 49, 77
_STRINGS = (45, 50, 55, 59, 64)  # a guitar's, but for the lowest


class Instrument(Enum):
    PIANO = auto()
    JAZZ_GUITAR = auto()
    FOLK_GUITAR = auto()


@lru_cache(4096)
def shapes(tones: frozenset[int], instrument: Instrument) -> list[tuple[float, Voicing]]:
    """Every close and open voicing of these pitch classes, with a cost for how it sounds."""
    found = []
    for low in range(LOWEST, HIGHEST - 9):
        if low % 12 in tones:
            close = tuple(pitch for pitch in range(low, low + 12) if pitch % 12 in tones)
            found.append(close)
            if len(close) > 2:
                found.append((close[0], *close[2:], close[1] + 12))
    return [(_cost(voicing, instrument), voicing) for voicing in found if voicing[-1] <= HIGHEST]


def _cost(voicing: Voicing, instrument: Instrument) -> float:
    gaps = [high - low for low, high in pairwise(voicing)] or [5]
    cost = 6.0 * any(high - low == 13 for low, high in combinations(voicing, 2))
    cost += 3.0 * (gaps[-1] == 1) + 0.4 * (gaps[-1] == 2) + 0.5 * max(max(gaps) - 7, 0)
    cost += sum(max(5 - low - high, 0) for low, high in pairwise(gaps))  # clusters
    # Seconds turn to mud below F3.
    cost += 0.8 * max(53 - voicing[0], 0) * (gaps[0] < 3) + 0.4 * max(51 - voicing[0], 0)
    if instrument is Instrument.PIANO:
        return cost + 0.25 * max(voicing[-1] - voicing[0] - 11, 0)
    stretch, fret = _grip(voicing)
    cost += 0.6 * (min(gaps) < 3)
    if instrument is Instrument.FOLK_GUITAR:
        cost += 0.15 * max(fret - 3, 0) + 0.5 * max(voicing[-1] - voicing[0] - 12, 0)
    return cost + 0.7 * min(max(stretch - 3, 0), 4)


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
