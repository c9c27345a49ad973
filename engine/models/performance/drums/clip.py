"""The model that sees a whole drum clip."""

from typing import cast

import numpy as np

from stylebridge.engine.models.performance.clip import ClipTouch, Features, Prediction
from stylebridge.engine.models.performance.drums.features import DrumFeatures
from stylebridge.engine.models.performance.drums.shaping import drum_deviations
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.music.clip import Clip, Floats

DRUM_MODEL = "drums"
_GRACE = 1.5  # standard deviations under its main stroke


class DrumTouch(ClipTouch):
    """Takes every note for a drum. Several threads may use one at once."""

    name, drums = DRUM_MODEL, True
    _timing_inputs = 0

    def _features(self, clip: Clip, timed: bool) -> Features:
        return DrumFeatures(clip)

    def _loudness(self, prediction: Prediction) -> Floats:
        loudness = prediction.rows[:, Head.LOUDNESS].copy()
        # A played close pair is as often a stroke and its bounce, but a drawn one is a flam.
        grace, main = cast(DrumFeatures, prediction.features).flams()
        loudness[main] = np.maximum(loudness[grace], loudness[main])
        loudness[grace] = np.minimum(loudness[grace], loudness[main] - _GRACE)
        return loudness

    def _deviations(
        self, loudness: Floats, spread: float, written: Floats, features: Features
    ) -> Floats:
        return drum_deviations(loudness, spread, written, features.pitch)
