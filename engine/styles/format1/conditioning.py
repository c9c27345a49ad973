"""Everything that one pass of the arranger has to honour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylebridge.engine.music.clip import Bools, Floats, Ints
from stylebridge.engine.styles.format1.features import Content
from stylebridge.engine.styles.format1.grid import Grid
from stylebridge.engine.styles.format1.voicings import PITCH, Setting

RULED_OUT = -300.0  # beyond any musical cost, yet above what the network's grammar forbids


@dataclass(frozen=True)
class Conditioning:
    setting: Setting
    loop: bool
    restart: int  # the frame that follows the last when the clip is played round again
    grid: Grid
    content: Content
    shift: Ints  # semitones from real pitches to the network's tokens, by frame
    plays: Bools  # frames outside these are silent
    logit_bias: (
        Floats  # [frame, 12] what the user's harmony and key add to a pitch class's log probability
    )
    bass: Ints  # [frame, 2] the user's bass line as each frame starts and ends, or zeros
    bass_struck: Bools

    @cached_property
    def pitches(self) -> Ints:
        """[frame, TOKENS]: the real pitch of each token; negative for those that have none."""
        return np.where(PITCH > 0, np.subtract(PITCH, self.shift[:, None], dtype=np.int16), -1)

    def bias(self, low: Ints | int, high: Ints | int) -> Floats:
        """[frame, TOKENS] to add to the log probabilities. It rules out what is out of range."""
        pitches = self.pitches
        logit_bias = np.take_along_axis(
            self.logit_bias, (np.arange(12) - self.shift[:, None]) % 12, 1
        )
        logit_bias = logit_bias.astype(np.float32)[:, PITCH % 12]
        outside = (pitches < np.reshape(low, (-1, 1))) | (pitches > np.reshape(high, (-1, 1)))
        return np.where(outside, RULED_OUT, logit_bias) * (PITCH > 0)
