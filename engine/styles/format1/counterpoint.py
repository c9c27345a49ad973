"""The rules of four-part writing, as costs in the units of the network's log probability."""

import numpy as np

from stylebridge.engine.styles.format1.conditioning import RULED_OUT

BASS, TENOR, ALTO = range(3)
RANGES = ((38, 62), (48, 69), (53, 74))  # D2-D4, C3-A4 and F3-D5, as Bach uses them
SOPRANO_RANGE = (60, 81)
IS_DISSONANT = np.isin(np.arange(12), (1, 2, 6, 10, 11))  # by semitones over the bass

_PERFECT = (0, 7)
_PARALLEL = -RULED_OUT / 3
_PARALLEL_BY_BEATS = 2.0  # a passing note between them softens parallels, but they are still heard
_DIRECT = 1.0
_HOLLOW = 1.0
_OVERLAP = 0.7
_WIDE_SPACING = 1.0  # a semitone, past an octave between upper voices
# By the size of the leap. The network knows that they are rare; these are hard to sing at all.
_LEAP = [0.0] * 128
_LEAP[6], _LEAP[9], _LEAP[10], _LEAP[11] = 1.5, 1.0, 3.0, 6.0
_LEAP[13:] = [10.0 + size for size in range(115)]

Chord = tuple[int, ...]  # pitches from the bass up


def motion_cost(was: Chord, below: Chord, pitch: int, top_was: int, top: int) -> float:
    """The cost of the next voice up taking `pitch`, over the voices `below`, after chord `was`."""
    lane = len(below)
    before = was[lane]
    if pitch == before:
        return 0.0
    cost = _LEAP[abs(pitch - before)] + _PARALLEL * parallels(was, below, pitch, top_was, top)
    if lane == BASS:
        leaps = abs(top - top_was) > 2 and (top > top_was) == (pitch > before)
        cost += _DIRECT * (leaps and (top - pitch) % 12 in _PERFECT)
    elif pitch < was[lane - 1] or below[-1] > before:
        cost += _OVERLAP
    return cost


def parallels(was: Chord, below: Chord, pitch: int, top_was: int, top: int) -> int:
    """With how many of the voices below, and the soprano, this voice moves from one fifth or
    octave to another. Those by contrary motion count too."""
    before = was[len(below)]
    if pitch == before:
        return 0
    step = pitch - before
    count = int(
        (top - top_was - step) % 12 == 0
        and (top_was - before) % 12 in _PERFECT
        and 0 < top_was != top
    )
    for low_was, low in zip(was, below, strict=False):
        if (low - low_was - step) % 12 == 0 and (before - low_was) % 12 in _PERFECT:
            count += low != low_was
    return count


def beat_cost(beat_before: Chord, below: Chord, pitch: int, top_was: int, top: int) -> float:
    return _PARALLEL_BY_BEATS * parallels(beat_before, below, pitch, top_was, top)


def spacing_cost(below: Chord, pitch: int) -> float:
    if below and pitch <= below[-1]:
        return -RULED_OUT  # even in unison: one track of a DAW cannot hold a pitch twice
    return _WIDE_SPACING * max(pitch - below[TENOR] - 12, 0) if len(below) == ALTO else 0.0


def hollow_cost(below: Chord, pitch: int, top: int) -> float:
    """The alto's cost for leaving a chord with only two pitch classes."""
    if len(below) < ALTO:
        return 0.0
    return _HOLLOW * (len({below[BASS] % 12, below[TENOR] % 12, pitch % 12, top % 12}) < 3)
