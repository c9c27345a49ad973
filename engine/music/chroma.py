"""How long each pitch class sounds."""

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints, Notes, ends


def spread(notes: Notes, edges: Ints, columns: Ints, width: int) -> Floats:
    """[span, column]: how many ticks the notes of each column sound between successive edges."""
    ticks = np.clip(np.concatenate([notes["onset"], ends(notes)]), edges[0], edges[-1])
    span = np.searchsorted(edges[1:-1], ticks, "right")
    sign = np.repeat([1.0, -1.0], len(notes))
    cell, shape = span * width + np.tile(columns, 2), (len(edges) - 1, width)
    starts = np.bincount(cell, sign, shape[0] * width).reshape(shape)
    late = np.bincount(cell, sign * (ticks - edges[span]), shape[0] * width).reshape(shape)
    return starts.cumsum(0) * np.diff(edges)[:, None] - late


def chroma(notes: Notes, edges: Ints) -> Floats:
    """[span, 12]: ticks of each pitch class between successive edges."""
    return spread(notes, edges, notes["pitch"] % 12, 12)
