"""Runs a model that sees a whole clip, and turns its loudness into velocities."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from stylebridge.engine.models.performance.features import ClipFeatures
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.models.performance.shaping import clip_deviations, clip_velocities
from stylebridge.engine.models.performance.styles import style_number
from stylebridge.engine.models.performance.timing_features import TIMING_INPUTS, TimingFeatures
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Clip, Floats, Ints, check_amount

CLIP_MODEL = "touch"
TIMING_SUFFIX = "-timing"  # the other heads have a graph of their own: velocities need not wait
_PASSAGE, _OVERLAP = 2048, 256  # notes; long clips are read in passages so that memory stays small


class Features(Protocol):
    """A clip as a model reads it: a row for each distinct note, in time order."""

    @property
    def row_of_note(self) -> Ints: ...

    @property
    def pitch(self) -> Ints: ...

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

    name, drums = CLIP_MODEL, False
    _timing_inputs = TIMING_INPUTS

    def __init__(self, model: Path | Graph) -> None:
        """`model` is a folder of weights, or a learned style's graph."""
        self._graph = model if isinstance(model, Graph) else Graph(model / f"{self.name}.onnx")
        self._folder = None if isinstance(model, Graph) else model
        self.metadata = self._graph.metadata
        self.styles: tuple[str, ...] = tuple(self.metadata["styles"])

    @cached_property
    def timing(self) -> Graph | None:
        """A learned style has none."""
        return Graph(self._folder / f"{self.name}{TIMING_SUFFIX}.onnx") if self._folder else None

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

    def predict(self, clip: Clip, style: str, timed: bool = False) -> Prediction:
        """Loudness alone, or if `timed` every head."""
        timing = self.timing if timed else None
        features, number = self._features(clip, bool(timing)), style_number(style, self.styles)
        passages = []
        for start in range(0, len(features), _PASSAGE):
            lead_in = min(start, _OVERLAP)
            rows = features.rows(start - lead_in, start + _PASSAGE + _OVERLAP)
            width = rows.shape[1] - (self._timing_inputs if timing else 0)
            numbers = np.array([number], np.int64)
            touch, *encoding = self._graph(np.ascontiguousarray(rows[:, None, :width]), numbers)
            output = touch[..., :1]
            if timing:
                output = np.concatenate([output, *timing(rows[:, None], numbers, *encoding)], -1)
            passages.append(output[lead_in : lead_in + _PASSAGE, 0])
        return Prediction(features, number, np.concatenate(passages, dtype=float))

    def shape(self, prediction: Prediction, written: Ints, amount: float) -> Ints:
        """Velocities that have the style's spread, around the written ones."""
        features = prediction.features
        loudness = self._loudness(prediction)
        spread = np.exp(spread_terms(loudness) @ self.metadata["spreads"][prediction.style])
        deviations = self._deviations(loudness, spread, features.mean_by_row(written), features)
        return clip_velocities(written, amount * deviations[features.row_of_note])

    def _features(self, clip: Clip, timed: bool) -> Features:
        return TimingFeatures(clip) if timed else ClipFeatures(clip)

    def _loudness(self, prediction: Prediction) -> Floats:
        return prediction.rows[:, Head.LOUDNESS]

    def _deviations(
        self, loudness: Floats, spread: float, written: Floats, features: Features
    ) -> Floats:
        return clip_deviations(loudness, spread, written)


def spread_terms(loudness: Floats) -> Floats:
    """The log of a real clip's spread is linear in these: short and plain clips vary less."""
    return np.array([1, np.log(loudness.std() + 0.1), np.log(min(len(loudness), 1000))])
