"""Velocities for a whole drum clip, from a model that sees all of it."""

from pathlib import Path

import numpy as np

from stylebridge.engine.models.performance.clip import ClipTouch, spread_terms
from stylebridge.engine.models.performance.drums.features import Pattern
from stylebridge.engine.models.performance.drums.shaping import drum_deviations
from stylebridge.engine.models.performance.shaping import clip_velocities
from stylebridge.engine.models.performance.styles import style_number
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Clip, Ints, check_amount

DRUM_MODEL = "drums"
_GRACE = 1.5  # standard deviations under its main stroke


class DrumTouch(ClipTouch):
    """The whole-clip drum model. Several threads may use one at once."""

    def __init__(self, weights: Path) -> None:
        super().__init__(Graph(weights / f"{DRUM_MODEL}.onnx"))

    def velocities(self, clip: Clip, style: str, amount: float = 1.0) -> Ints:
        """A velocity for each note, in the clip's order. Every note is taken for a drum."""
        number = style_number(style, self.styles)
        check_amount(amount)
        clip.check(drums=True)
        written = clip.notes["velocity"]
        if amount == 0:
            return written.copy()
        pattern = Pattern(clip)
        loudness = self.loudness(pattern, number)
        # A played close pair is as often a stroke and its bounce, but a drawn one is a flam.
        grace, main = pattern.flams()
        loudness[main] = np.maximum(loudness[grace], loudness[main])
        loudness[grace] = np.minimum(loudness[grace], loudness[main] - _GRACE)
        spread = np.exp(spread_terms(loudness) @ self._graph.metadata["spreads"][number])
        deviations = drum_deviations(loudness, spread, pattern.mean_by_row(written), pattern.pitch)
        return clip_velocities(written, amount * deviations[pattern.row_of_note])
