"""The rules of part-writing that every stage keeps, and the ranges of the parts."""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.clip import Bools, Ints

FORBIDDEN = (
    60.0  # a cost in log probability. It is finite, so that a clip with no way out is still set
)
# [upper pitch, lower pitch]: 1 for an octave, 2 for a fifth, or else 0. Pitch -1 is a rest.
_ABOVE = (np.arange(128)[:, None] - np.arange(128)) % 12
PERFECT = np.pad((_ABOVE == 0) + 2 * (_ABOVE == 7), (0, 1)).astype(np.int8)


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


def parallel(upper_was: Ints | int, upper: Ints, lower_was: Ints | int, lower: Ints | int) -> Bools:
    """Whether two voices go from one fifth or octave to another, by contrary motion too.
    A negative pitch is a rest."""
    was = PERFECT[upper_was, lower_was]
    return (was - (was == 0) == PERFECT[upper, lower]) & (upper != upper_was) & (lower != lower_was)
