"""Runs the VAE on phrases, side by side and a note at a time, without torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.models.vae.tokens import NO_KEY, locate, padded
from stylebridge.engine.music.clip import Floats, Ints, Metre

STAGES = ("hear", "sum", "begin", "write")
Stage = Callable[..., list[NDArray[Any]]]
_AT_ONCE = 32  # phrases, so that a long clip needs no more memory than a short one


@dataclass(frozen=True)
class Encoding:
    """A row for each phrase."""

    content: Floats  # the mean of z_c
    deviation: Floats  # and its standard deviation
    style_log_probabilities: Floats  # of each style

    @property
    def styles(self) -> Floats:
        return np.exp(self.style_log_probabilities)

    def drawn(self, random: np.random.Generator, noise: float = 0.0) -> Floats:
        """A sample of z_c, of which `noise` is the amplitude that is the prior's noise."""
        own, prior = random.standard_normal((2, *self.content.shape))
        return (self.content + own * self.deviation) * (1 - noise**2) ** 0.5 + prior * noise


class Codec:
    def __init__(self, stages: Sequence[Stage], metadata: dict[str, Any]) -> None:
        self._hear, self._sum, self._begin, self._write = stages
        self.styles: tuple[str, ...] = tuple(metadata["styles"])
        self._width: int = metadata["encoder"]

    @classmethod
    def load(cls, weights: Path) -> "Codec":
        graphs = [Graph(weights / f"vae-{name}.onnx") for name in STAGES]
        return cls(graphs, graphs[0].metadata)

    def category(self, shares: dict[str, float]) -> Floats:
        """z_cat for a blend. A style that the VAE never met counts as all of its own equally."""
        known = np.array([shares.get(name, 0.0) for name in self.styles])
        return known + (sum(shares.values()) - known.sum()) / len(known)

    def encode(self, phrases: list[Ints], metres: list[Metre]) -> Encoding:
        groups = [
            self._encode(phrases[first : first + _AT_ONCE], metres[first : first + _AT_ONCE])
            for first in range(0, len(phrases), _AT_ONCE)
        ]
        return Encoding(*map(np.concatenate, zip(*groups, strict=True)))

    def decode(
        self,
        content: Floats,
        category: Floats,
        samplers: Sequence[Sampler],
        noise: float = 0.0,
        keys: ArrayLike = NO_KEY,
    ) -> None:
        """Have each sampler write the phrase in its row. The keys count only with some noise."""
        count = len(samplers)
        inputs = (
            content.astype(np.float32),
            np.broadcast_to(category, (count, len(self.styles))).astype(np.float32),
            np.full(count, noise, np.float32),
            np.full(count, keys if noise else NO_KEY, np.int64),
            np.array([sampler.tune_alone for sampler in samplers]),
        )
        for first in range(0, count, _AT_ONCE):
            rows = slice(first, first + _AT_ONCE)
            self._decode(samplers[rows], *self._begin(*(values[rows] for values in inputs)))

    def _encode(self, phrases: list[Ints], metres: list[Metre]) -> list[Floats]:
        tokens = padded(phrases)
        places = locate(tokens, metres)
        forwards = np.arange(len(tokens))[:, None] + np.zeros(len(phrases), int)
        backwards = np.maximum([len(phrase) - 2 for phrase in phrases] - forwards, 0)
        order = np.stack([forwards, backwards], 1), np.arange(len(phrases))
        hidden = cell = np.zeros((2, len(phrases), self._width), np.float32)
        states = []
        for note, place in zip(tokens[order], places[order], strict=True):
            hidden, cell = self._hear(note, place, hidden, cell)
            states.append(hidden)
        return self._sum(np.stack(states), tokens, places)

    def _decode(
        self, samplers: Sequence[Sampler], hidden: Floats, cell: Floats, cues: Floats
    ) -> None:
        while not all(sampler.done for sampler in samplers):
            last = np.array([sampler.last for sampler in samplers], np.int64)
            places = np.array([sampler.place for sampler in samplers], np.int64)
            *logits, hidden, cell = self._write(last, places, cues, hidden, cell)
            for sampler, *own in zip(samplers, *logits, strict=True):
                if not sampler.done:
                    sampler.write(*own)
