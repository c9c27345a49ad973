"""Runs a model that sees a whole clip, and turns its loudness into velocities."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from stylebridge.engine.models.performance.features import Score
from stylebridge.engine.models.performance.heads import VOICES, Head
from stylebridge.engine.models.performance.shaping import clip_deviations, clip_velocities
from stylebridge.engine.models.performance.styles import style_number
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Clip, Floats, Ints, check_amount

CLIP_MODEL = "touch"
_PASSAGE, _OVERLAP = 2048, 256  # notes; long clips are read in passages so that memory stays small


class Features(Protocol):
    """A clip as a model reads it: a row for each distinct note, in time order."""

    row_of_note: Ints
    pitch: Ints

    def __len__(self) -> int: ...

    def rows(self, start: int, stop: int, stretch: float = 1, transpose: int = 0) -> Floats: ...

    def mean_by_row(self, values: Ints | Floats) -> Floats: ...


@dataclass(frozen=True)
class Prediction:
    """What a model says of a clip in one of its styles, before any widening."""

    features: Features
    style: int
    rows: Floats  # (rows, heads)

    def by_note(self, head: Head) -> Floats:
        return self.rows[self.features.row_of_note, head]


class ClipTouch:
    """The whole-clip piano model. Several threads may use one at once."""

    drums = False

    def __init__(self, model: Path | Graph) -> None:
        """`model` is a folder of weights, or a learned style's graph."""
        self._graph = model if isinstance(model, Graph) else Graph(model / f"{CLIP_MODEL}.onnx")
        self.metadata = self._graph.metadata
        self.styles: tuple[str, ...] = tuple(self.metadata["styles"])

    def velocities(self, clip: Clip, style: str, amount: float = 1.0) -> Ints:
        """A velocity for each note, in the clip's order."""
        self.check(clip, style, amount)
        if amount == 0:
            return clip.notes["velocity"].copy()
        return self.shape(self.predict(clip, style), clip.notes["velocity"], amount)

    def check(self, clip: Clip, style: str, amount: float) -> None:
        style_number(style, self.styles)
        check_amount(amount)
        clip.check(drums=self.drums)

    def predict(self, clip: Clip, style: str) -> Prediction:
        features, number = self._features(clip), style_number(style, self.styles)
        passages = []
        for start in range(0, len(features), _PASSAGE):
            lead_in = min(start, _OVERLAP)
            rows = features.rows(start - lead_in, start + _PASSAGE + _OVERLAP)
            output = self._graph(rows[:, None], np.array([number], np.int64))[0]
            passages.append(output[lead_in : lead_in + _PASSAGE, 0, :-VOICES])
        return Prediction(features, number, np.concatenate(passages, dtype=float))

    def shape(self, prediction: Prediction, written: Ints, amount: float) -> Ints:
        """Velocities that have the style's spread, around the written ones."""
        features = prediction.features
        loudness = self._loudness(prediction)
        spread = np.exp(spread_terms(loudness) @ self.metadata["spreads"][prediction.style])
        deviations = self._deviations(loudness, spread, features.mean_by_row(written), features)
        return clip_velocities(written, amount * deviations[features.row_of_note])

    def _features(self, clip: Clip) -> Features:
        return Score(clip)

    def _loudness(self, prediction: Prediction) -> Floats:
        return prediction.rows[:, Head.LOUDNESS]

    def _deviations(
        self, loudness: Floats, spread: float, written: Floats, features: Features
    ) -> Floats:
        return clip_deviations(loudness, spread, written)


def spread_terms(loudness: Floats) -> Floats:
    """The log of a real clip's spread is linear in these: short and plain clips vary less."""
    return np.array([1, np.log(loudness.std() + 0.1), np.log(min(len(loudness), 1000))])
