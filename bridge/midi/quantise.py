"""From notes as they were played to the rhythm that was meant."""

from itertools import groupby

import numpy as np

from stylebridge.engine.music.clip import BEAT, Floats, Ints

# Divisions of the beat, the plainest first, and how far in beats a player may stray from each.
_GRIDS = ((2, 0.11), (4, 0.045), (3, 0.04), (4, 0.11), (3, 0.1), (6, 0.05), (8, 1.0))
_TOGETHER = 0.045  # seconds
# The gaps that a phrase with no clock may have, in beats, and what the rarer cost.
_GAPS = np.array([1 / 8, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4, 5, 6, 8])
_RARITY = np.array([4, 1, 2, 0.3, 3, 1.5, 0, 0.8, 0.3, 0.8, 0.6, 2, 1.5, 1])
_PULSES = np.geomspace(0.36, 1.1, 80)  # seconds
_USUAL_PULSE, _UNEVENNESS = 0.6, 0.1


def on_the_grid(ticks: Floats) -> Ints:
    """Onsets in time order, each beat's on the plainest grid that they all fit."""
    snapped: list[float] = []
    for _, group in groupby((ticks / BEAT).tolist(), lambda beat: (beat + 0.1) // 1):
        beats = list(group)
        grid = next(
            grid
            for grid, stray in _GRIDS
            if all(abs(beat - round(beat * grid) / grid) <= stray for beat in beats)
        )
        snapped += [round(beat * grid) / grid for beat in beats]
    return np.rint(np.maximum(snapped, 0) * BEAT).astype(int)


def find_pace(onsets: Floats) -> tuple[Floats, Ints, float]:
    """For onsets in seconds: the time of each chord, its tick, and the seconds in a beat."""
    times = onsets[np.diff(onsets, prepend=-np.inf) > _TOGETHER]
    ratios = np.log(np.diff(times))[:, None] - np.log(_GAPS)  # [gap, value]

    def costs(pulse: float) -> Floats:
        cost: Floats = ((ratios - np.log(pulse)) / _UNEVENNESS) ** 2 / 2 + _RARITY
        return cost

    pulse = min(_PULSES, key=lambda p: costs(p).min(1).sum() + abs(np.log(p / _USUAL_PULSE)))
    beats = np.append(0, _GAPS[costs(pulse).argmin(1)].cumsum())
    return times, np.rint(beats * BEAT).astype(int), float(pulse)
