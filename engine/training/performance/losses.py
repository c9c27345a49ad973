"""Draws batches of examples, and scores a network on them."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from stylebridge.engine.models.performance.heads import VOICES, Head
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.training.loop import DEVICE
from stylebridge.engine.training.performance.clip_dataset import (
    UNKNOWN_VOICE,
    ClipExamples,
    Example,
)
from stylebridge.engine.training.performance.live_dataset import LiveExamples

_LOOPS = 0.2  # of the batches
_HEAD_WEIGHTS = (1.0, 0.6, 0.6, 0.4, 0.25, 0.25)
_VOICE_WEIGHT = 0.1
_OUTLIER = 1.5  # standard deviations of timing, past which an error counts only linearly
_Examples = TypeVar("_Examples")


class Sampler(Generic[_Examples]):
    """Draws recordings by their chances, each with the codebook row to train it under."""

    def __init__(self) -> None:
        self.pool: list[tuple[_Examples, int]] = []
        self._chances = np.zeros(0)

    def add(self, examples: Sequence[_Examples], style: int, chances: Floats) -> None:
        self.pool += [(each, style) for each in examples]
        self._chances = np.append(self._chances, chances)

    def draw(self, random: Generator, count: int) -> list[tuple[_Examples, int]]:
        drawn = random.choice(len(self.pool), count, p=self._chances / self._chances.sum())
        return [self.pool[index] for index in drawn]


def clip_loss(model: nn.Module, sampler: Sampler[ClipExamples], random: Generator) -> Tensor:
    instrument = sampler.pool[0][0].instrument
    drawn, weights = sampler.draw(random, instrument.batch), np.array(instrument.level_weights)
    if random.random() < _LOOPS:
        count = int(random.choice(instrument.loop_notes))
        weights[[Head.LOUDNESS, Head.TEMPO]] = 0  # a loop cannot tell how its piece goes on
        return _loss(model, [(each.loop(count, random), s) for each, s in drawn], weights)
    count = instrument.passage
    return _loss(model, [(each.passage(count, random), s) for each, s in drawn], weights)


def live_loss(model: nn.Module, sampler: Sampler[LiveExamples], random: Generator) -> Tensor:
    instrument = sampler.pool[0][0].instrument
    drawn, count = sampler.draw(random, instrument.batch), instrument.passage
    batch = [(each.passage(count, random), style) for each, style in drawn]
    return _loss(model, batch, np.array(instrument.level_weights))


def _loss(model: nn.Module, batch: Sequence[tuple[Example, int]], level_weights: Floats) -> Tensor:
    """The error of each head that the model has, and of naming the notes' voices.

    A passage's mean error counts by `level_weights`: how loud or fast a whole passage is can be
    memorised more easily than it can be learnt.
    """
    examples, styles = zip(*batch, strict=True)
    rows, targets, weights, voice = (
        _padded(arrays, blank)
        for arrays, blank in zip(
            zip(*examples, strict=True), (0, np.nan, 0, UNKNOWN_VOICE), strict=True
        )
    )
    output = model(rows, torch.tensor(styles, device=DEVICE)).float()
    known, targets = ~targets.isnan(), targets.nan_to_num()
    voices = output[..., -VOICES:].movedim(2, 1)
    total = _VOICE_WEIGHT * functional.cross_entropy(voices, voice, reduction="sum")
    for head in range(output.shape[-1] - VOICES):
        said, real, counts = output[..., head], targets[..., head], known[..., head]
        if head >= Head.PEDAL:
            costs = functional.binary_cross_entropy_with_logits(said, real, reduction="none")
        else:
            error = (said - real) * weights[..., head]
            level = (error * counts).sum(0) / counts.sum(0).clamp(min=1)
            limit = np.inf if head == Head.LOUDNESS else _OUTLIER
            size = (error - level).abs()
            within = size.clamp(max=limit)
            costs = within * (2 * size - within) + level_weights[head] * level**2
        total = total + _HEAD_WEIGHTS[head] * (costs * counts).sum()
    return total / sum(len(example.rows) for example in examples)


def _padded(arrays: Sequence[Floats], blank: float) -> Tensor:
    """As (notes, examples, ...)."""
    shape = max(map(len, arrays)), len(arrays), *arrays[0].shape[1:]
    padded = np.full(shape, blank, np.int64 if arrays[0].dtype.kind == "i" else np.float32)
    for column, array in enumerate(arrays):
        padded[: len(array), column] = array
    return torch.from_numpy(padded).to(DEVICE)


@torch.no_grad()
def predict(model: nn.Module, rows: Floats, style: int) -> Floats:
    """(notes, heads)"""
    device = next(model.parameters()).device
    output = model(torch.tensor(rows[:, None], device=device), torch.tensor([style]).to(device))
    return output[:, 0, :-VOICES].cpu().numpy()


def correlations(model: nn.Module, examples: Sequence[Example], style: int) -> dict[Head, float]:
    """For each head that the examples can judge, r within an example, averaged."""
    found: dict[Head, list[float]] = {}
    for rows, targets, _, _ in examples:
        for head, said, real in zip(Head, predict(model, rows, style).T, targets.T, strict=False):
            if np.ptp(real) > 0 and np.ptp(said) > 0:
                found.setdefault(head, []).append(np.corrcoef(said, real)[0, 1])
    return {head: float(np.mean(values)) for head, values in found.items()}
