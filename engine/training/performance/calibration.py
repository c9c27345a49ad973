"""A regression's output is too narrow to hear. These measure how far to widen it."""

from collections.abc import Sequence

import numpy as np
from torch import nn

from stylebridge.engine.models.performance.clip import spread_terms
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.training.performance.clip_dataset import ClipExamples
from stylebridge.engine.training.performance.live_dataset import LiveExamples
from stylebridge.engine.training.performance.losses import Sampler, predict
from stylebridge.engine.training.performance.pieces import LEAST_NOTES

SAMPLES = 120
# The share of the training targets' spread to give each head. On new music, and after decoding's
# limits, about two thirds of the real spread is left: more would be heard as sloppiness.
_SHARES = {Head.ONSET: 1.05, Head.LENGTH: 0.8, Head.TEMPO: 1.1}
_BORROWED = 0.5  # pop is steadier than a concert pianist
_MOST_GAIN = 3.0
_MOST_IN_A_GROOVE = 1.5  # for onsets: swing and flams give them much of their spread already


def velocity_spread(
    model: nn.Module, sampler: Sampler[ClipExamples], samples: int | None = None
) -> list[float]:
    """The weights of `spread_terms`, fitted to loops and to long passages of one style."""
    random, terms, spreads = np.random.default_rng(0), [], []
    for number, (examples, style) in enumerate(sampler.draw(random, samples or 3 * SAMPLES)):
        count = examples.instrument.passage
        if number % 3:
            rows, targets, *_ = examples.loop(count >> number % 3 - 1, random)
        else:
            rows, targets, *_ = examples.passage(12 * count, random)
        if len(rows) >= LEAST_NOTES:
            terms.append(spread_terms(predict(model, rows, style)[:, Head.LOUDNESS]))
            unit = examples.recording.clip.notes["velocity"].std()
            spreads.append(targets[:, Head.LOUDNESS].std() * unit + 0.1)
    # A slight pull towards no slope keeps the fit sane for a style with few pieces.
    design = np.array(terms)
    fitted = np.linalg.solve(design.T @ design + np.diag([0, 1, 1]), design.T @ np.log(spreads))
    # A fit to logs finds the geometric mean, which is too small.
    fitted[0] += np.log(np.sum(spreads) / np.exp(design @ fitted).sum())
    return list(map(float, fitted))


def head_gains(
    model: nn.Module, sampler: Sampler[ClipExamples], borrowed: bool, grooves: bool
) -> list[float]:
    """A factor for each head of one style. It is 0 where its recordings have nothing to learn."""
    said, real, random = np.zeros(len(Head)), np.zeros(len(Head)), np.random.default_rng(0)
    for examples, style in sampler.draw(random, SAMPLES // 3):
        rows, targets, *_ = examples.passage(16 * examples.instrument.passage, random)
        known = ~np.isnan(targets[0])
        said[known] += predict(model, rows, style).std(0)[known]
        real[known] += targets.std(0)[known]
    gains = (real > 0) * 1.0
    for head, share in _SHARES.items():
        gains[head] *= min(share * real[head] / (said[head] + 1e-6), _MOST_GAIN)
        gains[head] *= _BORROWED if borrowed else 1
    if grooves:
        gains[Head.ONSET] = min(gains[Head.ONSET], _MOST_IN_A_GROOVE)
    return list(map(float, gains))


def live_spread(
    model: nn.Module, style: int, train: Sequence[LiveExamples], valid: Sequence[LiveExamples]
) -> list[float]:
    """The usual spread of the model's loudness on music new to it, and that of real velocities."""
    sample = valid[:: len(valid) // (SAMPLES // 4) + 1]
    said = [predict(model, examples.whole().rows, style).std() for examples in sample]
    real = [examples.recording.clip.notes["velocity"].std() for examples in train]
    return [float(np.mean(said)), float(np.mean(real))]
