"""Tells patterns that can go under any tune from parts that were composed for one."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.keyboard.features import SUNG
from stylebridge.engine.models.keyboard.figures import BARS, STEPS, Cell, Figure
from stylebridge.engine.training.keyboard.extraction import Passage

_MOST_PASSING, _MOST_OFF_GRID, _LEAST_SUNG = 0.2, 0.1, 0.25


class _Idiom(NamedTuple):
    regularity: float  # the least that a figure may have
    common: float  # each of its bars' shapes is at least this common, beside the commonest
    added_notes: bool  # its players colour a plain chord with sevenths and ninths


# Ragtime is its stride bass, and not its introductions and breaks.
_IDIOMS = {
    "pop": _Idiom(0.4, 0, True),
    "ragtime": _Idiom(0.5, 0.6, False),
    "romantic": _Idiom(0.7, 0, False),
}


def select_figures(pieces: list[list[Passage]], style: str) -> list[list[Passage]]:
    idiom = _IDIOMS[style]
    pieces = [list(filter(_is_plain, own)) for own in pieces]
    counts: dict[object, Counter[object]] = defaultdict(Counter)
    for each in chain(*pieces):
        counts[each.figure[:2]].update(map(_shape, each.figure.bars))
    least = {metre: idiom.common * max(count.values()) for metre, count in counts.items()}

    def is_idiomatic(figure: Figure) -> bool:
        rarest = min(counts[figure[:2]][_shape(bar)] for bar in figure.bars)
        return _regularity(figure) >= idiom.regularity and rarest >= least[figure[:2]]

    colour = _with_sevenths if idiom.added_notes else _with_neighbours_only
    return [
        [
            each._replace(figure=_coloured(each.figure, colour))
            for each in own
            if is_idiomatic(each.figure)
        ]
        for own in pieces
    ]


def select_own(passages: list[Passage]) -> list[Passage]:
    """A user's figures: those that hold a pattern, or else the more regular half."""
    distinct = list({each.figure: each for each in passages}.values())
    scores = [_regularity(each.figure) for each in distinct]
    least = min(_IDIOMS["pop"].regularity, float(np.median(scores or 0)))
    return [
        each._replace(figure=_coloured(each.figure, _with_sevenths))
        for each, score in zip(distinct, scores, strict=True)
        if score >= least
    ]


def _coloured(figure: Figure, colour: Callable[[Cell], Cell]) -> Figure:
    return figure._replace(bars=tuple(tuple(map(colour, bar)) for bar in figure.bars))


def _with_sevenths(cell: Cell) -> Cell:
    """A voice that had the seventh may have it over a triad too."""
    sevenths = [up > 0 and (cell.bass + up) % 12 >= 10 for up in cell.heights]
    return cell._replace(passing=tuple(map(max, cell.passing, sevenths)))


def _with_neighbours_only(cell: Cell) -> Cell:
    """A voice may leave the chord only in quick notes that move on by step. Others did so to
    follow their own tune."""
    passing = list(cell.passing)
    for onset, length, voice in cell.notes:
        after = [cell.heights[other] for at, _, other in cell.notes if at == onset + length]
        steps = any(0 < abs(height - cell.heights[voice]) <= 2 for height in after)
        passing[voice] &= steps and length <= STEPS // 2
    return cell._replace(passing=tuple(passing))


def _regularity(figure: Figure) -> float:
    """From 0 to 1: how alike the shapes of its bars are."""
    return float(np.mean([len(a & b) / len(a | b) for a, b in pairwise(map(_shape, figure.bars))]))


def _shape(cells: tuple[Cell, ...]) -> frozenset[tuple[int, str]]:
    """The steps on which a bar strikes, those that have a chord, and those that lie higher
    than the one before."""
    strikes: dict[int, list[int]] = {}
    for cell in cells:
        for onset, _, voice in cell.notes:
            strikes.setdefault(onset, []).append(cell.heights[voice])
    shape = [(onset, "strike") for onset in strikes]
    shape += [(at, "chord") for at, ups in strikes.items() if len({up % 12 for up in ups}) > 1]
    shape += [(b, "up") for a, b in pairwise(strikes) if min(strikes[b]) > min(strikes[a])]
    return frozenset(shape)


def _is_plain(passage: Passage) -> bool:
    """It accompanies a tune, on the grid, mostly with chord notes over few basses."""
    cells = [slot.cell for slot in passage.slots]
    passing = [cell.passing[voice] for cell in cells for *_, voice in cell.notes]
    return bool(
        passage.off_grid <= _MOST_OFF_GRID
        and passage.context[SUNG] >= _LEAST_SUNG
        and np.mean(passing) <= _MOST_PASSING
        and len(passing) >= 3 * BARS
        and len(cells) <= BARS * max(passage.figure.beats - 1, 2)
        and all(bar[0].notes[0][0] <= bar[0].start == 0 for bar in passage.figure.bars)
    )
