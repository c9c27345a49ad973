"""Keeps a line's triplets and swing, though the VAE writes on sixteenths."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Ints, Notes
from stylebridge.engine.music.metre import Beats

_SIXTEENTH = BEAT // 4
_LOOSE = BEAT // 16  # from the nearest sixteenth; a triplet is a twelfth of a beat off


class Swing:
    """Where the line is off the grid, new notes fall only on the beat or where its own do."""

    def __init__(self, line: Notes, beats: Beats) -> None:
        self._beats, self._onsets = beats, line["onset"]
        self._written = np.rint(self._onsets / _SIXTEENTH).astype(int) * _SIXTEENTH
        self._loose = np.abs(self._onsets - self._written) >= _LOOSE
        beat = beats.at(self._written)
        # If most of its offbeats are loose, the line swings even where it has none.
        swings = 2 * self._loose.sum() > (self._written != beats.onset[beat]).sum()
        self._swung = np.full(len(beats.onset), swings)
        self._swung[beat[self._loose]] = True

    def allows(self, ticks: Ints) -> Bools:
        beat = self._beats.at(ticks)
        return ~self._swung[beat] | (self._beats.onset[beat] == ticks) | self._find(ticks)[1]

    def played(self, ticks: Ints) -> Ints:
        """Written times, as the line would play them."""
        note, found = self._find(ticks)
        return np.where(found & self._loose[note], self._onsets[note], ticks)

    def _find(self, ticks: Ints) -> tuple[Ints, Bools]:
        note = np.minimum(self._written.searchsorted(ticks), len(self._written) - 1)
        return note, self._written[note] == ticks
