"""The octaves into which format 1 moves a tune, a bass and its chords."""

import numpy as np

from stylebridge.engine.music.clip import Ints, Notes, time_order


def octaves_into(pitches: Ints, low: int, high: int) -> int:
    """The shift, in semitones, that best fits a line between `low` and `high`.

    A line that nearly fits stays put. Too low is worse than too high: it leaves no room below.
    """
    shifts = 12 * np.arange(-6, 7)
    moved = pitches + shifts[:, None]
    outside = 3 * np.maximum(low - moved, 0) + np.maximum(moved - high, 0)
    outside += 1000 * ((moved < 0) | (moved > 127))
    return int(shifts[(outside.mean(1) + np.abs(shifts) / 48).argmin()])


def folded(pitches: Ints, low: int, high: int | Ints) -> Ints:
    """Each pitch moved by as few octaves as bring it between `low` and `high`."""
    pitches = pitches + 12 * np.maximum(-((pitches - low) // 12), 0)
    return pitches - 12 * np.maximum(-((high - pitches) // 12), 0)


def inverted(notes: Notes, under: int) -> Notes:
    """Block chords, in time order, each in its other close position within the same compass."""
    if not len(notes):
        return notes
    chord, pitch = np.unique(notes["onset"], return_inverse=True)[1], notes["pitch"]
    first = np.flatnonzero(np.diff(chord, prepend=-1))
    size = np.diff(first, append=len(notes))[chord]
    rank, moved = np.arange(len(notes)) - first[chord], size // 2 * (size > 2)
    fits_higher = pitch[first[chord] + np.maximum(moved - 1, 0)] + 12 < min(pitch.max() + 2, under)
    notes = notes.copy()
    notes["pitch"] += 12 * np.where(fits_higher, rank < moved, -1 * (rank >= size - moved))
    return notes[time_order(notes)]
