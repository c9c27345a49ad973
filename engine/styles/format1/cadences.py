"""Where a melody comes to rest."""

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints, Notes
from stylebridge.engine.styles.format1.features import CADENCE, ENDING, Content
from stylebridge.engine.styles.format1.grid import Grid

_LEAST_BEATS_APART = 6
_OFF_THE_LAST_CHORD = 3.0
_LONGEST_PAUSE_BEATS = 2  # after this the other parts move on under a held note or a rest


def find_cadences(grid: Grid, melody: Notes, end: int) -> Ints:
    """The melody notes that end a line: long ones, and lesser ones that close a 4-bar phrase."""
    if not len(melody):
        return np.zeros(0, int)
    beats = grid.beats
    beat = grid.beat[grid.frame_of(melody["onset"])]
    span = np.diff(melody["onset"], append=end) / beats.length[beat]
    bar = beats.bar[beat] - (beats.place[beat[0]] * 2 >= (beats.bar == 0).sum())
    usual = np.median(span)
    long = (span >= max(1.9, 1.9 * usual)) & ((bar % 2 == 1) | (span >= 2.9))
    closing = (bar % 4 == 3) & (span >= max(0.9, 1.4 * usual))
    closing[-1] = span[-1] >= 0.9
    if beats.bar[beats.at(np.array(end - 1))] > beats.bar[beat[-1]] + 2:
        long[-1] = closing[-1] = False  # the music goes on without the tune
    found: list[int] = []
    for note in np.flatnonzero(long | closing)[::-1].tolist():
        if not found or beat[found[-1]] - beat[note] >= _LEAST_BEATS_APART:
            found.append(note)
    return np.array(found[::-1], dtype=int)


def mark_cadences(
    content: Content, grid: Grid, melody: Notes, cadences: Ints, ending: bool
) -> None:
    """Flag the frames of these melody notes. With `ending`, the last note closes the piece."""
    starts = grid.frame_of(melody["onset"])
    for note in cadences.tolist():
        start = starts[note]
        if note == len(melody) - 1:
            content["cadence"][start:] = ENDING if ending else CADENCE
        else:
            pause_over = np.searchsorted(grid.beat, grid.beat[start] + _LONGEST_PAUSE_BEATS)
            content["cadence"][start : min(starts[note + 1], pause_over)] = CADENCE


def close_at_home(content: Content, melody: Notes) -> Floats:
    """Give the tonic chord to an ending on the tonic that has no chord of the user's.

    Returns [frame, 12] to add to the logit bias, which keeps other notes out of that chord.
    """
    minor, tonic = divmod(int(content["key"][-1]), 12)
    closes = (content["cadence"] == ENDING) & ~content["tones"].any(1)
    closes &= melody["pitch"][-1] % 12 == tonic
    triad = np.zeros(12, bool)
    triad[[tonic, (tonic + 4 - minor) % 12, (tonic + 7) % 12]] = True
    for name, value in (("tones", triad), ("bass", 36 + tonic), ("purity", 1)):
        content[name][closes] = value
    content["change"][closes.argmax()] |= closes.any()
    return -_OFF_THE_LAST_CHORD * (closes[:, None] & ~triad)
