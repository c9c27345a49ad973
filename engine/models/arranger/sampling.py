"""Random draws, and blends of styles, for every stage."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints

Styles = Mapping[str, Mapping[str, Any]]  # each style's metadata, with its codebook `vector`


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def draw(weights: Floats, uniform: Floats) -> Ints:
    """One index from each row. `uniform` has a number from 0 to 1 for each."""
    totals = weights.cumsum(-1)
    return (totals > (uniform * totals[..., -1])[..., None]).argmax(-1)


def blended(styles: Styles, shares: Mapping[str, float], name: str) -> Any:
    """The mean of one of the styles' figures, by their shares."""
    return sum(share * np.array(styles[style][name]) for style, share in shares.items()) / sum(
        shares.values()
    )


def style_vector(styles: Styles, shares: Mapping[str, float]) -> Floats:
    """[1, style]: the point among the codebook's rows that a blend stands for."""
    return blended(styles, shares, "vector")[None].astype(np.float32)
