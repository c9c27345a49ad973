"""Velocities for a whole clip, from an exported velocity network."""

from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.shaping import clip_deviations, clip_velocities
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.models.velocity_networks.features import Roll
from stylebridge.engine.music.clip import Clip, Floats, Ints, check_amount, time_order

_MOST_WIDENING = 4.0  # a network that hears no difference between notes is not made to invent one


def export_path(weights: Path, model: str, style: str) -> Path:
    """As in the paper, each style has a network of its own."""
    return weights / f"{model}-{style}.onnx"


def trained_styles(weights: Path, model: str) -> tuple[str, ...]:
    paths = weights.glob(f"{model}-*.onnx")
    return tuple(sorted(path.stem.removeprefix(f"{model}-") for path in paths))


class RollTouch:
    """`model` is g2, cnn-lstm2 or dense. Several threads may use one at once."""

    def __init__(self, weights: Path, model: str) -> None:
        self._model = model
        self.styles = trained_styles(weights, model)
        if not self.styles:
            raise StylebridgeError(
                "bad_weights", f"There is no {model} model in {weights}. Install or train it."
            )
        self._graphs = {style: Graph(export_path(weights, model, style)) for style in self.styles}

    def velocities(self, clip: Clip, style: str, amount: float = 1.0) -> Ints:
        """A velocity for each note, in the clip's order, around the level that it was given."""
        metadata = self._graph(style).metadata
        check_amount(amount)
        clip.check()
        written = clip.notes["velocity"]
        if amount == 0:
            return written.copy()
        order = time_order(clip.notes)
        loudness = self.predict(clip, style)[order]
        usual = np.interp(np.log(len(written)), np.log(metadata["notes"]), metadata["spreads"])
        spread = min(float(usual), _MOST_WIDENING * float(loudness.std()))
        deviations = np.empty(len(written))
        deviations[order] = clip_deviations(loudness, spread, written[order].astype(float))
        return clip_velocities(written, amount * deviations)

    def predict(self, clip: Clip, style: str) -> Floats:
        """The network's own velocities, as in the paper: the clip's have no part in them."""
        graph = self._graph(style)
        return Roll(clip.notes).played_by(lambda down: graph(down)[0])

    def _graph(self, style: str) -> Graph:
        if style not in self._graphs:
            raise StylebridgeError(
                "unknown_style",
                f"The {self._model} model has no touch called {style[:40]!r}. Choose from "
                f"{', '.join(self.styles)}, or use the default model.",
            )
        return self._graphs[style]
