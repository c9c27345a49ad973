"""What a figure accompanies, and what it sounds like, each as a few numbers.

Learned styles store these, so their meaning is fixed.
"""

import numpy as np

from stylebridge.engine.models.keyboard.figures import STEPS
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.music.clip import BEAT, Floats, Ints, ends
from stylebridge.engine.music.lead_sheet import LeadSheet

SUNG = 5  # a column of a context
DENSITY, OFF_BEATS, SIXTEENTHS, TOP = 0, 4, 5, 8  # and of a texture
_WHOLE_PIECE = 48  # bars. In a shorter clip nothing is an opening verse or a last chorus


class Contexts:
    """Describes any run of a lead sheet's bars."""

    def __init__(self, sheet: LeadSheet, grid: Grid) -> None:
        self._sheet, self._grid = sheet, grid
        self._onsets = np.rint(grid.steps(sheet.melody["onset"]))
        self._lengths = grid.steps(ends(sheet.melody)) - self._onsets
        self._changes = np.rint(grid.steps(np.array([span.onset for span in sheet.chords])))
        self._pitch = sheet.melody["pitch"].mean() if len(sheet.melody) else 72.0
        self._bar_lines = sheet.beats.bar_lines

    def of(self, first: int, stop: int) -> Floats:
        lines = self._grid.bar_steps[first : stop + 1]
        beats, bars = (lines[-1] - lines[0]) / STEPS, stop - first
        ticks = self._bar_lines[stop] - self._bar_lines[first]
        tune = slice(*self._onsets.searchsorted(lines[[0, -1]]))
        place, pitch = self._onsets[tune] % STEPS, self._sheet.melody["pitch"][tune]
        height = pitch.mean() if len(pitch) else self._pitch
        changes = self._changes[slice(*self._changes.searchsorted(lines[[0, -1]] - STEPS // 2))]
        bar = lines[1:-1].searchsorted(changes + STEPS // 2, "right")
        within = np.ceil((changes - lines[bar]) / STEPS) * STEPS / (lines[bar + 1] - lines[bar])
        piece = len(self._bar_lines) - 1
        return np.array(
            [
                np.log2(ticks / BEAT * 60 / self._sheet.tempo / beats),  # a beat, in seconds
                np.log2(beats / bars),
                np.log2((len(place) + 2) / beats),
                np.count_nonzero(place) / (len(place) + 1),
                np.count_nonzero((place % 4 > 0) & (place != 6)) / (len(place) + 1),
                min(self._lengths[tune].sum() / STEPS / beats, 1),
                height / 12,
                (height - self._pitch) / 12,
                np.count_nonzero(within == 0) / bars,
                np.count_nonzero(within == 0.5) / bars,
                np.count_nonzero((within > 0) & (within != 0.5)) / bars,
                (first + bars / 2) / piece if piece >= _WHOLE_PIECE else 0.5,
                self._grid.compound[self._grid.beat_steps.searchsorted(lines[0])],
            ]
        )


def texture(onset: Ints, length: Ints, pitch: Ints, beats: float) -> Floats:
    """Of notes in time order, in steps, that accompany so many beats."""
    first = np.flatnonzero(np.diff(onset, prepend=onset[0] - 1))
    sizes, place = np.diff(first, append=len(onset)), onset[first] % STEPS
    lowest = np.minimum.reduceat(pitch, first)
    return np.array(
        [
            np.log2(len(onset) / beats),
            np.log2(len(first) / beats),
            np.mean(sizes == 1),
            np.mean(sizes >= 3),
            np.mean(place > 0),
            np.mean((place % 4 > 0) & (place != 6)),
            np.log2(length).mean(),
            np.abs(np.diff(lowest, append=lowest[0])).mean() / 12,
            np.sort(pitch)[len(pitch) * 9 // 10] / 12,
            np.sort(pitch)[len(pitch) // 10] / 12,
            np.count_nonzero(place == 0) / beats,
        ]
    )
