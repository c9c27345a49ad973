"""The rules of part-writing that every stage keeps, and the ranges of the parts."""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.clip import Bools, Ints

FORBIDDEN = (
    60.0  # a cost in log probability. It is finite, so that a clip with no way out is still set
)
IS_PERFECT = np.isin(np.arange(12), (0, 7))  # by semitones above the lower voice


class Ranges(NamedTuple):
    """The lowest and the highest pitch of each part, from the tune down."""

    low: tuple[int, int, int, int]
    high: tuple[int, int, int, int]
    widest: tuple[int, int, int]  # the usual limit of each part's distance from the one above
    floor: int  # a note of the tune below this moves up an octave, to leave room for the others


RANGES = {
    "choir": Ranges((60, 53, 48, 38), (81, 74, 69, 62), (12, 12, 19), 53),
    "strings": Ranges((60, 55, 48, 36), (91, 81, 74, 64), (16, 12, 19), 60),
}


def parallel(upper_was: Ints, upper: Ints, lower_was: Ints, lower: Ints) -> Bools:
    """Whether two voices go from one fifth or octave to another, by contrary motion too.
    A negative pitch is a rest."""
    was, now = (upper_was - lower_was) % 12, (upper - lower) % 12
    was = np.where(IS_PERFECT[was] & (upper_was >= 0) & (lower_was >= 0), was, 12)
    now = np.where((upper >= 0) & (lower >= 0), now, 13)
    return (was == now) & (upper != upper_was) & (lower != lower_was)
