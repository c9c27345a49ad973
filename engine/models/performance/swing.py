"""Swing: delays the off-beats of straight music, and leaves swung music alone."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Notes, ends
from stylebridge.engine.music.metre import find_beats

# Places within a pair of eighths, from 0 to 1.
STRAIGHT, TRIPLET = 1 / 2, 2 / 3
_ON_BEAT = 0.12  # a played note may be this far from its beat
_OFF_BEATS = 0.42, 0.73  # later still is a dotted rhythm
_TOGETHER = 0.09  # notes this close are one off-beat, loosely played
_SWUNG_FROM = 0.57
_CLEARANCE = 0.01  # between a swung eighth and a triplet that follows it


def jazz_swing(tempo: float) -> float:
    """The amount that jazz players use at this tempo. They even their eighths out when fast."""
    return float(np.interp(tempo, (140, 260), (1.0, 0.8)))


def swing(clip: Clip, amount: float | None = None) -> Clip:
    """The clip with its straight eighths swung: from 0, straight, to 1, a triplet's long and short.

    None is jazz's own amount, and leaves a clip that swings already as it is. A number raises such
    a clip's swing to that amount, and never adds to it. The notes stay in their order.
    """
    warp = Swing(clip, amount)
    return replace(clip, notes=warp.notes(clip.notes))


class Swing:
    """Maps a clip's straight times to swung ones.

    Beats that hold sixteenths stay even, and so do triplets and the beats of 6/8. With
    `sixteenths`, it is the pairs of sixteenths that swing.
    """

    def __init__(self, clip: Clip, amount: float | None = None, sixteenths: bool = False) -> None:
        beats = find_beats(clip)
        starts, self._span = beats.onset[beats.length == BEAT], BEAT
        if sixteenths:
            starts, self._span = np.sort(np.append(starts, starts + BEAT // 2)), BEAT // 2
        self._straight = self._swung = np.zeros(1)
        if len(starts) and len(clip.notes) and amount != 0:
            self._find(starts, np.unique(clip.notes["onset"]), clip, amount)

    def __call__(self, ticks: Ints) -> Ints:
        delays = np.interp(ticks, self._straight, self._swung - self._straight)
        return ticks + np.rint(delays).astype(ticks.dtype)

    def notes(self, notes: Notes) -> Notes:
        swung = notes.copy()
        swung["onset"] = self(notes["onset"])
        swung["length"] = np.maximum(self(ends(notes)) - swung["onset"], notes["length"] > 0)
        return swung

    def _find(self, starts: Ints, onsets: Ints, clip: Clip, amount: float | None) -> None:
        pair = np.maximum(starts.searchsorted(onsets, "right") - 1, 0)
        place = (onsets - starts[pair]) / self._span
        inner = (place > _ON_BEAT) & (place < 1 - _ON_BEAT)
        pair, place = pair[inner], place[inner]
        first, last = np.ones(len(starts)), np.zeros(len(starts))
        np.minimum.at(first, pair, place)
        np.maximum.at(last, pair, place)
        plain = (first >= _OFF_BEATS[0]) & (last <= _OFF_BEATS[1]) & (last - first < _TOGETHER)
        plain &= last > 0
        heard = (first + last)[plain] / 2
        now = float(np.sort(heard)[len(heard) // 2]) if len(heard) else STRAIGHT
        share = jazz_swing(clip.tempo) if amount is None else amount
        wanted = STRAIGHT + share * (TRIPLET - STRAIGHT)
        if wanted <= now + _CLEARANCE or (amount is None and now >= _SWUNG_FROM):
            return

        # An off-beat that is late already, in a clip that is mostly straight, is not moved again.
        plain &= last < now + _TOGETHER
        against = _eighths_against_triplets(pair, place, len(starts))
        outer = np.where(against[:, None], (1 / 3, TRIPLET), (_ON_BEAT, 1 - _ON_BEAT))
        before = np.where(against, STRAIGHT, now)
        after = np.where(against, min(wanted, TRIPLET - _CLEARANCE), wanted)
        # A clip that ends within a beat has no room for that beat's swing.
        moves = (plain | against) & ((starts + self._span <= clip.length) | (starts >= clip.length))
        self._straight, self._swung = (
            np.append(-BEAT * 1024, (starts[:, None] + self._span * knots)[moves])
            for knots in (np.insert(outer, 1, middle, axis=1) for middle in (before, after))
        )


def _eighths_against_triplets(pair: Ints, place: Floats, pairs: int) -> Bools:
    """The beats in which one part has a straight eighth, and the others only triplets."""
    eighth = np.abs(place - STRAIGHT) < _CLEARANCE
    triplet = np.abs(np.abs(place - STRAIGHT) - 1 / 6) < _CLEARANCE
    eighths, triplets, others = (
        np.bincount(pair[kind], minlength=pairs) for kind in (eighth, triplet, ~eighth & ~triplet)
    )
    return (eighths > 0) & (triplets > 0) & (others == 0)
