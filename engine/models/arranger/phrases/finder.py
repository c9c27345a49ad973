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
# To walk through a cadence is worse than to rest on a chord where there is none.
_LEAST_LOGIT = -2.5
_SHORTEST_PHRASE = 3  # beats


class PhraseFinder:
    def __init__(self, weights: Path) -> None:
        self._graph = Graph(weights / f"{PHRASE_MODEL}.onnx")

    def find(
        self,
        melody: Notes,
        beats: Beats,
        keys: Ints,
        fermatas: Sequence[int] | Ints = (),
        tune: BeatFeatures | None = None,
    ) -> Ints:
        """The onsets of the notes that end a phrase: those under `fermatas`, if there are any.

        `tune` spares the work of `tune_features`, if the caller has them.
        """
        if not len(melody):
            return np.zeros(0, int)
        if len(fermatas):
            marked = np.searchsorted(melody["onset"], np.add(fermatas, SLACK), "right") - 1
            return melody["onset"][np.unique(marked[marked >= 0])]
        features = phrase_input(tune or tune_features(melody, beats), melody, beats)
        landing = landing_beats(melody, beats)
        logits = self._graph(features.transposed(shift_to_c(keys))[:, None])[0][landing, 0]
        last_in_beat = np.diff(landing, append=-1) != 0
        likely = np.flatnonzero(last_in_beat & (logits > _LEAST_LOGIT))
        near_an_end, found = np.zeros(len(beats.onset), bool), []
        for note in likely[np.argsort(-logits[likely])].tolist():
            if not near_an_end[beat := landing[note]]:
                near_an_end[max(beat - _SHORTEST_PHRASE + 1, 0) : beat + _SHORTEST_PHRASE] = True
                found.append(note)
        return melody["onset"][sorted(found)]
