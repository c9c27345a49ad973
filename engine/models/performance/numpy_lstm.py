"""The exported live network, run by numpy.

Notes come far enough apart for caches to go cold. Then merely entering ONNX Runtime takes longer
than the few small products that decide a note here.
"""

from math import isfinite
from pathlib import Path
from typing import BinaryIO

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.live_features import LiveFeatures
from stylebridge.engine.models.performance.shaping import QUICK_SETTLING
from stylebridge.engine.music.clip import Floats


class LiveWeights:
    """What `LiveNetwork.export` gave, with each style's name and spreads."""

    def __init__(
        self, source: Path | BinaryIO, inputs: int = LiveFeatures.width, name: str = ""
    ) -> None:
        try:
            with np.load(source, allow_pickle=False) as file:
                self.styles: tuple[str, ...] = tuple(file["styles"].tolist())
                self.spreads: list[list[float]] = file["spreads"].tolist()
                # Learned styles have none.
                self.settling = int(file.get("settling", QUICK_SETTLING))
                self.read, self.mix, self.expect = file["read"], file["mix"], file["expect"]
                self.before, self.after = file["before"], file["after"]
                self.decide, self.offset = list(file["decide"]), float(file["offset"])
                layers = range(sum(name.startswith("gates") for name in file))
                self.layers = [(file[f"gates{n}"], file[f"biases{n}"]) for n in layers]
            self._warm_up(inputs)
        except Exception as error:  # numpy's and zipfile's errors share no base class
            raise StylebridgeError(
                "bad_weights",
                f"The model {name or source} is missing or damaged. Install it again.",
            ) from error

    def _warm_up(self, inputs: int) -> None:
        """A model that cannot play is found out now, and not on stage. First calls are slow too."""
        lstm, row = NumpyLstm(self), np.ones(inputs, np.float32)
        for style in 2 * list(range(len(self.styles))):
            usual, spread = self.spreads[style]
            with np.errstate(all="ignore"):
                if not (isfinite(lstm.decide(row, style) + usual + spread) and usual > 0):
                    raise ValueError("its loudness is not a number")


class NumpyLstm:
    """One player's run of the network: `decide` a note at once, and `settle` it afterwards."""

    def __init__(self, weights: LiveWeights) -> None:
        self.weights = weights
        self._zeros = np.zeros(len(weights.read), np.float32)
        blank = np.zeros(weights.expect.shape[1], np.float32)
        self._states: list[tuple[Floats, Floats]] = [(blank, blank)] * len(weights.layers)
        self._first, self._second = list(weights.before), list(weights.after)  # by style
        self._pending: tuple[Floats, int] | None = None

    def decide(self, row: Floats, style: int) -> float:
        """The note's loudness."""
        self.settle()
        weights = self.weights
        read = weights.read.dot(row)
        self._pending = read, style
        mixed = weights.mix.dot(np.maximum(read + self._first[style], self._zeros))
        mixed = np.maximum(mixed + self._second[style], self._zeros)
        return float(weights.decide[style].dot(mixed)) + weights.offset

    def settle(self) -> None:
        """Take the last note into memory, and prepare for the next in any style."""
        if self._pending is None:
            return
        (read, style), self._pending, weights = self._pending, None, self.weights
        heard = np.maximum(read + weights.before[style], self._zeros)
        for layer, (matrix, biases) in enumerate(weights.layers):
            hidden, cell = self._states[layer]
            gates = (matrix.dot(np.concatenate((heard, hidden))) + biases).reshape(4, -1)
            admit, keep, _, show = np.tanh(gates * 0.5) * 0.5 + 0.5  # a sigmoid
            cell = keep * cell + admit * np.tanh(gates[2])
            heard = show * np.tanh(cell)
            self._states[layer] = heard, cell
        first, second = weights.expect.dot(heard).reshape(2, -1)
        self._first, self._second = list(weights.before + first), list(weights.after + second)
