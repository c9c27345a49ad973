"""Velocities for a whole clip, from a model that sees all of it."""

from pathlib import Path
from typing import Protocol

import numpy as np

from stylebridge.engine.models.performance.features import Score
from stylebridge.engine.models.performance.shaping import clip_deviations, clip_velocities
from stylebridge.engine.models.performance.styles import style_number
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Clip, Floats, Ints, check_amount

CLIP_MODEL = "touch"
_PASSAGE, _OVERLAP = 2048, 256  # notes; long clips are read in passages so that memory stays small


class Rows(Protocol):
    """A clip as a model reads it."""

    def __len__(self) -> int: ...

    def rows(self, start: int, stop: int) -> Floats: ...


class ClipTouch:
    """The whole-clip model. Several threads may use one at once."""

    def __init__(self, model: Path | Graph) -> None:
        """`model` is a folder of weights, or a learned style's graph."""
        self._graph = model if isinstance(model, Graph) else Graph(model / f"{CLIP_MODEL}.onnx")
        self.styles: tuple[str, ...] = tuple(self._graph.metadata["styles"])

    def velocities(self, clip: Clip, style: str, amount: float = 1.0) -> Ints:
        """A velocity for each note, in the clip's order."""
        number = style_number(style, self.styles)
        check_amount(amount)
        clip.check()
        written = clip.notes["velocity"]
        if amount == 0:
            return written.copy()
        score = Score(clip)
        loudness = self.loudness(score, number)
        spread = np.exp(spread_terms(loudness) @ self._graph.metadata["spreads"][number])
        deviations = clip_deviations(loudness, spread, score.mean_by_row(written))
        return clip_velocities(written, amount * deviations[score.row_of_note])

    def loudness(self, score: Rows, style: int) -> Floats:
        """The model's own figure for each row, in standard deviations from the mean."""
        loudness = np.empty(len(score))
        for start in range(0, len(score), _PASSAGE):
            lead_in = min(start, _OVERLAP)
            rows = score.rows(start - lead_in, start + _PASSAGE + _OVERLAP)
            output = self._graph(rows[:, None], np.array([style], np.int64))[0]
            loudness[start : start + _PASSAGE] = output[lead_in : lead_in + _PASSAGE, 0, 0]
        return loudness


def spread_terms(loudness: Floats) -> Floats:
    """The log of a real clip's spread is linear in these: short and plain clips vary less."""
    return np.array([1, np.log(loudness.std() + 0.1), np.log(min(len(loudness), 1000))])
