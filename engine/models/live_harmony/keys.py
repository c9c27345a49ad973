"""Follows the key of a line: the forward pass of a hidden Markov model over the 24 keys."""

import numpy as np

from stylebridge.engine.music.clip import Floats

FIRST = 12  # stands for the degree before a line's first note
_CHANGE = 0.02  # the chance of a new key at each note
_STEPS = np.arange(12)


def in_every_key(steps: Floats) -> Floats:
    """[minor, last degree or FIRST, degree] -> [last pitch class or FIRST, pitch class, key]."""
    degrees = (_STEPS[:, None] - _STEPS) % 12  # [pitch class, tonic]
    before = np.vstack([degrees, np.full(12, FIRST)])
    return np.concatenate(steps[:, before[:, None], degrees], axis=-1)


class KeyFollower:
    def __init__(self, likelihoods: Floats) -> None:
        """`likelihoods` come from `in_every_key`."""
        self.likelihoods, self._last = likelihoods, FIRST
        self.chances: Floats = np.full(24, 1 / 24, np.float32)  # by tonic + 12 * minor

    def hear(self, pitch: int) -> None:
        chances = (self.chances + _CHANGE / 24) * self.likelihoods[self._last, pitch % 12]
        self.chances, self._last = chances / chances.sum(), pitch % 12
