"""Gives a clip's share of each built-in style that has real music to learn from."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.models.classifier.features import passage_features
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Clip, Floats, ends
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.passages import cut
from stylebridge.engine.music.pedal import sustained

BARS = 4
_MOST_PASSAGES = 32


class StyleClassifier:
    def __init__(self, weights: Path) -> None:
        self._graph = Graph(weights / "classifier.onnx")
        self.styles: tuple[str, ...] = tuple(self._graph.metadata["styles"])

    def shares(self, clip: Clip) -> dict[str, float]:
        logits = self._graph(clip_features(replace(clip, notes=sustained(clip))))[0].mean(0)
        shares = np.exp(logits - np.logaddexp.reduce(logits))
        return dict(zip(self.styles, shares.tolist(), strict=True))


def clip_features(clip: Clip, most: int = _MOST_PASSAGES) -> Floats:
    """[passage, feature] for passages spread through the clip, but for its nearly empty ones."""
    notes = clip.notes.copy()
    notes["length"] = np.maximum(notes["length"], 1)
    lines = find_beats(replace(clip, length=0)).bar_lines
    lines = lines[lines.searchsorted(notes["onset"].min(), "right") - 1 :]
    edges = np.append(lines[:-1:BARS], lines[-1])
    counts = np.histogram(notes["onset"], edges)[0]
    chosen = np.flatnonzero(counts >= counts.max() / 3)
    rows = []
    for number in chosen[:: -(-len(chosen) // most)].tolist():
        start, stop = edges[number : number + 2].tolist()
        if len(passage := cut(notes, start, stop)):
            rows.append(passage_features(passage, stop - start, clip.metre_at(start)))
    return np.array(rows or [passage_features(notes, int(ends(notes).max()), clip.metres[0])])
