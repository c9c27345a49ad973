"""Between ticks and the steps in which figures are written. It follows a tune that swings."""

import numpy as np

from stylebridge.engine.models.keyboard.figures import STEPS, Feel
from stylebridge.engine.music.clip import BEAT, Floats, Ints
from stylebridge.engine.music.metre import Beats

_KNOTS = np.array([0, 3, 6, 9, STEPS])  # a beat's sixteenths
_LEAST_EVIDENCE = 3  # notes


class Grid:
    """A beat of 6/8 has as many steps as one of 4/4; the long beat of 7/8 has half as many more."""

    def __init__(self, beats: Beats, onsets: Ints) -> None:
        """`onsets` are the tune's."""
        self.compound = beats.length[np.arange(len(beats.bar)) - beats.place] == BEAT * 3 // 2
        self._counts = np.where(self.compound, STEPS, np.maximum(beats.length * STEPS // BEAT, 1))
        self._beats = beats
        self._edges = np.append(beats.onset, beats.onset[-1] + beats.length[-1])
        self.beat_steps = np.append(0, self._counts.cumsum())
        self.bar_steps = self.beat_steps[np.append(beats.place == 0, True)]
        simple = onsets[~self.compound[beats.at(onsets)]]
        self.feel, self._sixteenths = _find_feel(self.steps(simple) % STEPS)

    def steps(self, ticks: Ints) -> Floats:
        return np.interp(ticks, self._edges, self.beat_steps)

    def ticks(self, steps: Ints, feels: Ints | Feel) -> Ints:
        """When these steps are played, given the feel of the figure that each is from."""
        beat = np.searchsorted(self.beat_steps[1:-1], steps, "right")
        whole, step = np.divmod(steps - self.beat_steps[beat], STEPS)
        played = whole * STEPS + self._timing()[self.compound[beat].astype(int), feels, step]
        ticks = self._edges[beat] + played * self._beats.length[beat] / self._counts[beat]
        return np.rint(ticks).astype(int)

    def _timing(self) -> Floats:
        """[compound, feel, step]: where in its beat each step falls."""
        even = np.arange(STEPS)
        straight = np.interp(even, _KNOTS, self._sixteenths)
        shuffle = np.interp(even, [0, 4, 8, 10, STEPS], self._sixteenths)
        long_short = np.interp(even, [0, 6, STEPS], [0, 8, STEPS])
        return np.array([[straight, shuffle, even], [long_short, even, even]])


def _find_feel(places: Floats) -> tuple[Feel, Floats]:
    """A tune's feel, and where it plays a beat's sixteenths, from where its notes fall."""

    def between(low: float, high: float) -> Floats:
        return places[(places > low) & (places < high)]

    even, late, thirds = between(5.5, 6.6), between(6.6, 8.6), between(3.6, 4.4)
    if len(late) >= max(_LEAST_EVIDENCE, 1.5 * len(even)):
        middle = float(np.median(late))
        feel = Feel.TRIPLETS if 2 * len(thirds) > len(late) else Feel.SHUFFLE
        return feel, np.array([0, middle / 2, middle, (middle + STEPS) / 2, STEPS])
    delays = np.concatenate([between(2.6, 4.4) - 3, between(8.6, 10.4) - 9])
    swung = len(delays) >= _LEAST_EVIDENCE and np.mean(delays > 0.25) > 0.8
    return Feel.STRAIGHT, _KNOTS + _KNOTS % 2 * (np.median(delays) if swung else 0.0)
