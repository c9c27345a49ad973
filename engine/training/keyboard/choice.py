"""Fits the weights by which figures are chosen."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stylebridge.engine.models.keyboard.choice import Chooser
from stylebridge.engine.models.keyboard.features import DENSITY
from stylebridge.engine.models.keyboard.figures import CONTEXT, TEXTURE
from stylebridge.engine.training.keyboard.extraction import Passage

_STEPS, _BATCH, _CANDIDATES = 250, 128, 1024
_BANDWIDTH = 0.45  # in standard deviations: textures this near count as the same
_SECTION_BARS = 8
_MOST_SPREAD = 3.0  # more would turn a slight leaning into the sparsest or the fullest texture


class _Style(NamedTuple):
    contexts: Tensor
    textures: Tensor
    before: Tensor  # the texture a section earlier in the same piece; NaN if there is none
    piece: Tensor
    metre: Tensor


def fit_chooser(styles: list[list[list[Passage]]], seed: int) -> Chooser:
    """From each style's pieces' passages. A passage draws among other pieces' figures, and the
    weights make it as likely as they can that it draws one like its own."""
    torch.manual_seed(seed)
    tables = list(map(_table, styles))
    units = [torch.cat([table[part] for table in tables]).std(0) + 1e-3 for part in (0, 1)]
    logs = [torch.full((size,), -2.5, requires_grad=True) for size in (CONTEXT, TEXTURE)]
    optimiser = torch.optim.Adam(logs, 0.05)
    for _ in range(_STEPS):
        context, texture = (log.exp() / unit**2 for log, unit in zip(logs, units, strict=True))
        loss = torch.stack([_loss(table, context, texture, units[1]) for table in tables]).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return Chooser(context.detach().numpy(), texture.detach().numpy())


def _table(pieces: list[list[Passage]]) -> _Style:
    rows = []
    for number, passages in enumerate(pieces):
        for each in passages:
            earlier = [one.texture for one in passages if one.bar <= each.bar - _SECTION_BARS]
            before = earlier[-1] if earlier else np.full(TEXTURE, np.nan)
            metre = 3 * each.figure.beats + each.figure.feel
            rows.append((each.context, each.texture, before, number, metre))
    return _Style(*(torch.tensor(np.array(part, np.float32)) for part in zip(*rows, strict=True)))


def _loss(table: _Style, context: Tensor, texture: Tensor, unit: Tensor) -> Tensor:
    own, other = (
        _Style(*(part[rows] for part in table))
        for size in (_BATCH, _CANDIDATES)
        for rows in [torch.randperm(len(table.piece))[:size]]
    )
    follows = ~own.before[:, :1].isnan() & (torch.rand(len(own.piece), 1) < 0.5)
    scores = -_distances(own.contexts, other.contexts, context)
    scores = scores - follows * _distances(own.before.nan_to_num(), other.textures, texture)
    scores = scores - 1e3 * (
        (own.piece[:, None] == other.piece) | (own.metre[:, None] != other.metre)
    )
    likeness = -_distances(own.textures, other.textures, (unit * _BANDWIDTH) ** -2) / 2
    return -(scores.log_softmax(1) + likeness).logsumexp(1).clamp(min=-30).mean()


def _distances(rows: Tensor, others: Tensor, weights: Tensor) -> Tensor:
    return (rows**2 @ weights)[:, None] + others**2 @ weights - 2 * (rows * weights) @ others.T


def density_spread(chooser: Chooser, pieces: list[list[Passage]]) -> float:
    """The deviation of a style's densities within a metre, over that of those foretold for them
    by the other pieces."""
    table = _table(pieces)
    order = table.textures[:, DENSITY].argsort()
    table = _Style(*(part[order] for part in table))
    own = _Style(*(part[:: len(order) // _CANDIDATES + 1] for part in table))
    alike = (own.piece[:, None] != table.piece) & (own.metre[:, None] == table.metre)
    scores = -_distances(own.contexts, table.contexts, torch.from_numpy(chooser.context_weights))
    likely, middle = (
        table.textures[((each - 1e4 * ~alike).softmax(1).cumsum(1) < 0.5).sum(1), DENSITY]
        for each in (scores, 0 * scores)
    )
    spread = (own.textures[:, DENSITY] - middle).std() / (likely - middle).std()
    return min(float(spread), _MOST_SPREAD)
