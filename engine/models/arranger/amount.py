"""Keeps part of the user's accompaniment when the amount is below 1."""

import numpy as np

from stylebridge.engine.music.clip import MAX_NOTES, Bools, Floats, Ints, Notes, ends
from stylebridge.engine.music.lines import TOGETHER, chord_numbers
from stylebridge.engine.music.metre import MID_BAR, Beats

GOLDEN = (5**0.5 - 1) / 2  # its multiples fall as evenly round a circle as any can
_MOST_PARTS = 8 * MAX_NOTES


def mix(source: Notes, written: Notes, beats: Beats, amount: float) -> tuple[Notes, Notes]:
    """What stays of the source's accompaniment, and what comes in of the written one.

    Half bars change over in a fixed order, spread evenly through the clip, so a larger amount
    rewrites all that a smaller one does. Where the source has nothing to keep, the new
    accompaniment grows from the bass up instead, and so leaves no holes.
    """
    edges, turn = np.append(beats.onset, beats.bar_lines[-1]), _turns(beats)
    if len(source):
        return within(source, edges, turn >= amount), within(written, edges, turn < amount)
    return source, _grown(written, _layer(written), beats, amount)


def thinned(written: Notes, beats: Beats, amount: float) -> Notes:
    """That share of a new accompaniment, from its lowest track up."""
    from_below = written.copy()
    from_below["voice"] = written["voice"].max(initial=0) - written["voice"]
    return _grown(written, _layer(from_below), beats, amount)


def _grown(written: Notes, layer: Floats, beats: Beats, amount: float) -> Notes:
    turn = _turns(beats)[beats.at(written["onset"] + TOGETHER)]
    return written[(layer + turn) / (layer.max(initial=0) + 1) < amount]


def rewritten_beats(beats: Beats, amount: float) -> Bools:
    return _turns(beats) < amount


def _turns(beats: Beats) -> Floats:
    """For each beat, the amount at which its half bar changes over."""
    opens = beats.stress <= MID_BAR if beats.bar[-1] > 1 else np.ones(len(beats.bar), bool)
    bar, place = beats.bar[opens], beats.place[opens]
    order = np.lexsort((-place, (bar[-1] - bar) * GOLDEN % 1))
    return ((order.argsort() + 0.5) / len(order))[opens.cumsum() - 1]


def _layer(notes: Notes) -> Floats:
    """0 for the bass, 1 for the middle and 2 for the top. A chorale's lanes are just these."""
    if notes["voice"].any():
        return notes["voice"]
    chord = chord_numbers(notes)
    lowest = np.diff(chord, prepend=-1) != 0
    low, high = np.quantile(notes["pitch"], [0.4, 0.7]) if len(notes) else (0, 0)
    return np.where(lowest & (notes["pitch"] <= low), 0.0, 1.0 + (notes["pitch"] > high))


def within(notes: Notes, edges: Ints, wanted: Bools) -> Notes:
    """The notes' parts in the wanted spans. One that rings into such a span is struck there."""
    runs = edges[np.flatnonzero(np.diff(wanted, prepend=False, append=False))].reshape(-1, 2)
    first = np.searchsorted(runs[:, 1], notes["onset"] + TOGETHER, "right")
    after = np.searchsorted(
        runs[:, 0], np.maximum(ends(notes) - 2 * TOGETHER, notes["onset"] + TOGETHER), "right"
    )
    count = np.maximum(after - first, 0)
    while count.sum() > _MOST_PARTS:  # hundreds of drones, each through thousands of bars
        count = np.minimum(count, count.max() // 2)
    parts = np.repeat(notes, count)
    run = runs[np.repeat(first - count.cumsum() + count, count) + np.arange(len(parts))]
    release = np.minimum(ends(parts), run[:, 1])
    parts["onset"] = np.where(parts["onset"] + TOGETHER < run[:, 0], run[:, 0], parts["onset"])
    parts["length"] = release - parts["onset"]
    return parts[parts["length"] > 0]
