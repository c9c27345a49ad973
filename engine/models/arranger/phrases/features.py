"""What the phrase network reads: the tune, its intervals, and how far its last note is."""

import numpy as np

from stylebridge.engine.models.arranger.tune import (
    TUNE_WIDTH,
    BeatFeatures,
    beats_until,
    landing_beats,
    one_hot,
)
from stylebridge.engine.music.clip import Notes
from stylebridge.engine.music.metre import Beats

PHRASE_INPUT_WIDTH = TUNE_WIDTH + 8 + 2 * 9 + 2
_INTERVALS = [-4, -2, -1, 0, 1, 2, 3, 5]  # the lower bounds of the sizes that are told apart


def phrase_input(tune: BeatFeatures, melody: Notes, beats: Beats) -> BeatFeatures:
    landing, count = landing_beats(melody, beats), len(beats.onset)
    until_last = beats_until(np.arange(count) == landing[-1])
    moves = np.searchsorted(_INTERVALS, np.diff(melody["pitch"]), "right")
    arrives, leaves = np.full((2, count), -1)
    arrives[landing[1:]], leaves[landing[:-1]] = moves, moves
    numbers = [
        tune.numbers,
        one_hot(np.where(until_last < count, until_last % 8, -1), 8),
        one_hot(arrives, 9),
        one_hot(leaves, 9),
        until_last == 0,
        np.isin(np.arange(count), landing),
    ]
    return BeatFeatures(tune.rows, np.column_stack(numbers))
