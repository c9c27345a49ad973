"""From a model's idea of each hit's loudness to velocities that respect the ones given.

A drummer's range is twice a pianist's, and nearly all that MIDI has. And where a pianist's clip
has one level, a drum clip has one for each lane: that is a mix, and not an accent.
"""

from collections import defaultdict
from math import tanh

import numpy as np

from stylebridge.engine.models.performance.drums.kit import CRASH, FAMILY_OF, KICK
from stylebridge.engine.models.performance.shaping import (
    CEILING,
    Accents,
    clip_deviations,
    freedom,
    live_velocity,
)
from stylebridge.engine.music.clip import Floats, Ints

_FULL_RANGE_FROM = 80  # softer hits move less
_UP = CEILING - _FULL_RANGE_FROM
_DOWN = 62  # a ghost note must still sound
_DRIVE = 1.15  # makes up for some of the spread that those limits take
_WIDEST = 28  # a wider spread would press a plain beat against them
# The least that a lane's mean may lie from the kit's. Some of the drummers' kicks and crashes
# registered very softly, but a drawn kick has to carry the beat and a drawn crash is an accent.
_FLOORS = {KICK: -15, CRASH: 15}


def drum_deviations(loudness: Floats, spread: float, written: Floats, pitches: Ints) -> Floats:
    """What to add to each written velocity, for hits in time order."""
    driven = (loudness - loudness.mean()) * _gain(spread, loudness.std() + 1e-3)
    lanes = {int(pitch): pitches == pitch for pitch in np.unique(pitches)}
    for pitch, own in lanes.items():
        driven[own] += _lift(pitch, driven[own].mean())
    for _ in range(6):  # the limits are unequal, so the middle is found by trial
        limit = np.where(driven > 0, _UP, _DOWN)
        shape = limit * np.tanh(driven / limit)
        driven -= 1.5 * shape.mean()

    deviations, balance = np.empty(len(shape)), freedom(float(written.std()))
    for own in lanes.values():
        deviations[own] = shape[own].mean() * balance
        deviations[own] += clip_deviations(shape[own], float(shape[own].std()), written[own])
    level = min((CEILING - deviations.max()) / written.max(), 1)
    room = np.minimum(written * level / _FULL_RANGE_FROM, 1)
    return room * (deviations - np.average(deviations, weights=room))


def _gain(spread: float, usual: float) -> float:
    return _DRIVE * min(spread, _WIDEST) / usual


def _lift(pitch: int, mean: float) -> float:
    return max(_FLOORS.get(FAMILY_OF[pitch], mean) - mean, 0)


class DrumShaper:
    """The same rules for hits that come one at a time."""

    def __init__(self) -> None:
        self._hits, self._centre, self._loudest, self._freedom = 0, 0.0, 1.0, 1.0
        self._lanes: defaultdict[int, Accents] = defaultdict(Accents)
        self._means: defaultdict[int, float] = defaultdict(float)

    def velocity(
        self, loudness: float, usual: float, spread: float, pitch: int, played: int, amount: float
    ) -> int:
        """`usual` is the standard deviation of the model's loudness in this style."""
        self._hits += 1
        lane = self._lanes[pitch]
        free = lane.hear(played)
        driven = (loudness - self._centre) * _gain(spread, usual)
        self._means[pitch] += (driven - self._means[pitch]) / min(lane.notes, 16)
        driven += _lift(pitch, self._means[pitch])
        limit = _UP if driven > 0 else _DOWN
        shape = limit * tanh(driven / limit)
        self._centre += shape * usual / spread / min(self._hits + 12, 400)

        # The whole kit is turned down alike, so that its balance stays.
        self._freedom += (free - self._freedom) / min(self._hits, 16)
        self._loudest = max(self._loudest * 0.998, lane.level)
        level = min((CEILING - _UP * amount * self._freedom) / self._loudest, 1) if amount else 1
        reach = amount * min(free, self._freedom) * min(played * level / _FULL_RANGE_FROM, 1)
        return live_velocity(played * level, lane.respect(shape * reach), knee_at=0.8)
