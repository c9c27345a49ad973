"""From a model's idea of each note's loudness to velocities that respect the ones given."""

from math import e, tanh
from typing import TypeVar

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints

_LIMIT = 3.0  # standard deviations, approached smoothly
CEILING = 126  # 127 is left free, so that a run of loud notes never flattens against it
_FULL_RANGE_FROM = 48  # softer notes have less room below them, and move less
LEAST_FREEDOM = 0.25
_VARIATION = 7.0  # written variation that takes most of the model's freedom away
_ACCENT = 8.0  # an accent this strong halves any deviation that works against it
QUICK_SETTLING, _MEMORY = 12, 988  # notes
_ONE_LINE = 21  # semitones
_SAME_LEVEL = np.exp(-((np.arange(-6, 7) / 3) ** 2))
_Amount = TypeVar("_Amount", float, Floats)


def clip_deviations(loudness: Floats, spread: float, written: Floats) -> Floats:
    """What to add to each written velocity, for notes in time order. A flat clip gets `spread`."""
    shape = loudness - loudness.mean()
    shape = np.tanh(shape / (_LIMIT * (shape.std() + 1e-3)))
    shape *= spread / (shape.std() + 1e-3)

    accent = written - local_mean(written, 8)
    # Fourth powers, so that even a rare accent clears room around itself.
    local = np.sqrt(np.sqrt(np.abs(local_mean((accent * accent) ** 2, 16))))
    variation = np.hypot(local, written.std() / 2)
    shape *= freedom(variation)
    shape *= np.minimum(written / _FULL_RANGE_FROM, 1)
    shape /= 1 + np.abs(accent) * (shape * accent < 0) / _ACCENT

    # Each written level keeps its own mean, so soft bars stay soft whatever the model says.
    level = np.rint(written).astype(np.intp)
    totals, counts = (
        np.convolve(np.bincount(level, weights, 128), _SAME_LEVEL, "same")[level]
        for weights in (shape, None)
    )
    return np.maximum(shape - totals / counts, -0.85 * written)


def clip_velocities(written: Ints, deviations: Floats) -> Ints:
    """Add the deviations, having turned the whole clip down if it would hit the top."""
    room = (CEILING - deviations) / written
    spared = len(room) // 250
    level = min(np.partition(room, spared)[spared], 1)
    return np.clip(np.rint(written * level + deviations), 1, 127).astype(np.int32)


def freedom(variation: _Amount) -> _Amount:
    """The share of its deviation that a model keeps where the velocities given vary this much."""
    return LEAST_FREEDOM + (1 - LEAST_FREEDOM) * e ** (-variation / _VARIATION)


def local_mean(values: Floats, reach: int) -> Floats:
    window = np.ones(2 * reach + 1)
    sums, counts = np.convolve(values, window), np.convolve(np.ones(len(values)), window)
    return (sums / counts)[reach:-reach]


class Accents:
    """Follows the velocities that arrive, to tell how much room they leave a model."""

    def __init__(self) -> None:
        self.notes, self.level = 0, 0.0
        self._accent = self._accents = 0.0

    def hear(self, played: int) -> float:
        """Returns the model's freedom."""
        self.notes += 1
        self.level += (played - self.level) / min(self.notes, 8)
        self._accent = played - self.level
        self._accents += (self._accent**4 - self._accents) / min(self.notes, 16)
        return freedom(self._accents**0.25)

    def respect(self, deviation: float) -> float:
        """The last note's deviation, made smaller if it works against an accent."""
        against = deviation * self._accent < 0
        return deviation / (1 + abs(self._accent) / _ACCENT) if against else deviation


class LiveShaper:
    """The same rules for notes that come one at a time, with running means for the clip's."""

    def __init__(self, settling: int) -> None:
        """`settling` is how many notes the running mean resists, once two hands are playing."""
        self._centre, self._accents, self._settling = 0.0, Accents(), settling
        self._lowest, self._highest = 127, 0

    def velocity(
        self, loudness: float, usual: float, spread: float, pitch: int, played: int, amount: float
    ) -> int:
        """`usual` is the standard deviation of the model's loudness in this style."""
        accents = self._accents
        reach = amount * spread * accents.hear(played) * min(played / _FULL_RANGE_FROM, 1)
        self._lowest, self._highest = min(self._lowest, pitch), max(self._highest, pitch)
        # Quick for a lone line, which should stay at its level; otherwise slow, so that an opening
        # can be soft and a chorus can swell.
        settling = self._settling if self._highest - self._lowest > _ONE_LINE else QUICK_SETTLING
        self._centre += (loudness - self._centre) / (min(accents.notes, _MEMORY) + settling)
        shape = _LIMIT * tanh((loudness - self._centre) / (usual * _LIMIT))
        level = min((CEILING - 2.2 * reach) / accents.level, 1) if amount else 1
        return live_velocity(played * level, max(accents.respect(shape * reach), -0.85 * played))


def live_velocity(level: float, deviation: float, knee_at: float = 0.5) -> int:
    """What is to come is unknown, so the loudest notes ease into the room that is left."""
    room = max(CEILING - level, 0.1)
    knee, rest = room * knee_at, room * (1 - knee_at)
    if deviation > knee:
        deviation = knee + rest * tanh((deviation - knee) / rest)
    return max(round(level + deviation), 1)
