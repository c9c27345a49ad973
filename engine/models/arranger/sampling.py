"""Random draws, and blends of styles, for every stage."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints

Styles = Mapping[str, Mapping[str, Any]]  # each style's metadata, with its codebook `vector`


def draw(log_weights: Floats, uniform: Floats) -> Ints:
    """One index from each row. `uniform` has a number from 0 to 1 for each."""
    totals = np.exp(log_weights - log_weights.max(-1, keepdims=True)).cumsum(-1)
    return (totals > (uniform * totals[..., -1])[..., None]).argmax(-1)


def style_vector(styles: Styles, shares: Mapping[str, float]) -> Floats:
    """[1, style]: the point among the codebook's rows that a blend stands for."""
    vectors = np.array([styles[name]["vector"] for name in shares])
    return np.average(vectors, 0, list(shares.values()))[None].astype(np.float32)
