"""Whether an accompaniment's texture is nearer to a learned style's than to the built-in ones'."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from stylebridge.engine.music.clip import Clip
from stylebridge.engine.music.passages import bar_spans, cut
from stylebridge.engine.styles.file import Arrays
from stylebridge.engine.styles.texture import texture

SHAPES = {"own": [96, 34], "others": [192, 34]}  # the textures of so many phrases
_NEIGHBOURS = 3
_Item = TypeVar("_Item")
_MOST_NOTES = 1000  # of a passage
_FARTHEST = 1.0  # in standard deviations. A texture further off is like nothing in the files


def evenly(items: Sequence[_Item], count: int) -> list[_Item]:
    """Exactly `count` of them, so some may come twice."""
    return [items[(2 * n + 1) * len(items) // (2 * count)] for n in range(count)]


def accompanied_passages(piece: Clip, most: int, bars: int = 4) -> list[Clip]:
    """Up to `most` cuts that have an accompaniment (voices above 0), spread through the piece."""
    spans = bar_spans(piece, bars) or [(0, piece.length)]
    backing = np.sort(piece.notes["onset"][piece.notes["voice"] > 0])
    spans = [span for span in spans if np.ptp(backing.searchsorted(span)) >= 4]
    return [
        Clip(
            cut(piece.notes, start, stop)[:_MOST_NOTES],
            stop - start,
            piece.tempo,
            (piece.metre_at(start),),
        )
        for start, stop in evenly(spans, min(most, len(spans)))
    ]


def keep_textures(own: list[Clip], others: list[Clip]) -> Arrays:
    """As many of each as a style's file holds, spread evenly."""
    return {
        name: np.array([texture(clip) for clip in evenly(found, count)])
        for (name, (count, _)), found in zip(SHAPES.items(), (own, others), strict=True)
    }


def likeness(passage: Clip, kept: Arrays) -> float:
    """From 0 to 1. Above a half, the nearest textures are the style's own."""
    heard = texture(passage)
    unit = np.concatenate([kept["own"], kept["others"]]).std(0) + 0.02
    own, others = (
        np.sort((((kept[name] - heard) / unit) ** 2).mean(1))[:_NEIGHBOURS].mean() + 1e-6
        for name in SHAPES
    )
    return float(1 / (1 + (own / min(others, _FARTHEST**2)) ** 3))
