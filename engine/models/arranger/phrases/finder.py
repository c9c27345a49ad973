"""Runs the phrase network on a tune."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stylebridge.engine.models.arranger.phrases.features import phrase_input
from stylebridge.engine.models.arranger.tune import (
    SLACK,
    BeatFeatures,
    landing_beats,
    shift_to_c,
    tune_features,
)
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Ints, Notes
from stylebridge.engine.music.metre import Beats

PHRASE_MODEL = "phrases"
_LIKELY, _POSSIBLE = -1.0, -3.0  # logits
_SHORTEST_PHRASE = 3  # beats


class PhraseFinder:
    def __init__(self, weights: Path) -> None:
        self._graph = Graph(weights / f"{PHRASE_MODEL}.onnx")

    def find(self, melody: Notes, beats: Beats, keys: Ints, fermatas: Sequence[int] = ()) -> Ints:
        """The onsets of the notes that end a phrase: those under `fermatas`, if there are any."""
        return self.weigh(melody, beats, keys, fermatas, tune_features(melody, beats))[0]

    def weigh(
        self, melody: Notes, beats: Beats, keys: Ints, fermatas: Sequence[int], tune: BeatFeatures
    ) -> tuple[Ints, Ints]:
        """What `find` gives, and then the notes on which a phrase may end, but likely does not."""
        onsets = melody["onset"]
        if len(fermatas) or not len(melody):
            marked = np.searchsorted(onsets, np.add(fermatas, SLACK), "right") - 1
            return onsets[np.unique(marked[marked >= 0])], onsets[:0]
        features, landing = phrase_input(tune, melody, beats), landing_beats(melody, beats)
        logits = self._graph(features.transposed(shift_to_c(keys))[:, None])[0][landing, 0]
        candidates = np.flatnonzero((np.diff(landing, append=-1) != 0) & (logits > _POSSIBLE))
        near_an_end, ends = np.zeros(len(beats.onset), bool), np.zeros(len(melody), bool)
        for note in candidates[np.argsort(-logits[candidates])].tolist():
            if not near_an_end[beat := landing[note]]:
                near_an_end[max(beat - _SHORTEST_PHRASE + 1, 0) : beat + _SHORTEST_PHRASE] = True
                ends[note] = True
        return onsets[ends & (logits > _LIKELY)], onsets[ends & (logits <= _LIKELY)]
