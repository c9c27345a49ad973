"""What the part network sees: how each part behaves in each bar, beside the others."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes
from stylebridge.engine.music.lines import highest, sounding
from stylebridge.engine.music.metre import Beats

PART_FEATURES = 60
SILENT = -100.0  # the logit of a part in a bar where it does not play
EARLY = BEAT // 8  # a note played this early belongs to the next bar
_GRID = BEAT // 12
_REGISTERS = np.array([43, 50, 57, 80, 88])
_INTERVALS = np.array([1, 3, 5, 8, 12])
_GAPS = BEAT * np.array([0.2, 0.4, 0.6, 0.9, 1.2, 2.2, 4.2])
_GATES = np.array([0.35, 0.7, 1.4])  # a note's length, over the time to the next


def bars_of(onsets: Ints, beats: Beats) -> Ints:
    return beats.bar[beats.at(onsets + EARLY)]


def part_features(notes: Notes, part: Ints, beats: Beats) -> Floats:
    """[part, bar, PART_FEATURES] for notes in time order, and each one's part from 0 up.

    The first feature says whether the part plays in that bar. Each part is judged by its top
    notes. Names, instruments and the order of tracks are left out: the corpus has no real ones.
    """
    order = part.argsort(kind="stable")
    onset = notes["onset"][order]
    first = np.flatnonzero(
        (np.diff(onset, prepend=-BEAT) > BEAT // 16) | (np.diff(part[order], prepend=-1) != 0)
    )
    line, owner = notes[order[first]], part[order[first]]
    line["pitch"] = np.maximum.reduceat(notes["pitch"][order], first)
    spread = line["pitch"] - np.minimum.reduceat(notes["pitch"][order], first)
    size = np.diff(first, append=len(notes))
    bar = bars_of(line["onset"], beats)
    columns = np.array(
        [
            size > 1,
            size > 2,
            np.minimum(spread, 36) / 12,
            (size == 2) & (spread == 12),
            (line["velocity"] - notes["velocity"].mean()) / 32,
            *_line_columns(line, owner, beats),
            *_ensemble_columns(line, notes),
        ],
        np.float32,
    )
    bars = int(beats.bar[-1]) + 1
    cells, starts, counts = np.unique(owner * bars + bar, return_index=True, return_counts=True)
    pitch = line["pitch"]
    pitch_classes = np.bitwise_count(np.bitwise_or.reduceat(1 << pitch % 12, starts))
    totals = [
        np.ones(len(cells)),
        np.log2(counts / np.bincount(beats.bar)[cells % bars]),
        (np.maximum.reduceat(pitch, starts) - np.minimum.reduceat(pitch, starts)).clip(0, 36) / 12,
        pitch_classes / 4,
    ]
    features = np.zeros(((owner[-1] + 1) * bars, PART_FEATURES), np.float32)
    features[cells] = np.vstack([totals, np.add.reduceat(columns, starts, 1) / counts]).T
    return features.reshape(-1, bars, PART_FEATURES)


def _line_columns(line: Notes, owner: Ints, beats: Beats) -> list[Floats | Bools]:
    """A tune moves by step, varies its rhythm and breathes. A figure repeats."""
    onset, pitch = line["onset"], line["pitch"]
    index = np.arange(len(line))
    # Nothing may depend on the order of the parts, so none looks back into another.
    first = owner.searchsorted(owner)
    before, after = np.maximum(index - 1, first), np.minimum(index + 1, index[-1])
    back = index - np.array([[2], [3], [4]])
    interval = pitch - pitch[before]
    gap = np.where((owner == owner[after]) & (after > index), onset[after] - onset, line["length"])
    beat = beats.at(onset + _GRID)
    offset = (onset + _GRID - beats.onset[beat]) // (BEAT // 4)

    bar_length = np.diff(beats.bar_lines)[beats.bar[beat]]
    places = (owner.astype(np.int64) << 32) + onset
    sought = places - np.array([[1], [2], [4]]) * bar_length
    earlier = places.searchsorted(sought - _GRID // 2).clip(0, index[-1])
    struck = abs(places[earlier] - sought) <= _GRID // 2
    return [
        (pitch - 66) / 12,
        *_one_hot(pitch, _REGISTERS),
        *_one_hot(abs(interval), _INTERVALS),
        interval * interval[before] < 0,
        *((pitch == pitch[np.maximum(back, 0)]) & (back >= first)),
        *_one_hot(gap, _GAPS),
        *_one_hot(line["length"] / np.maximum(gap, 1), _GATES),
        abs(gap - gap[before]) < _GRID,
        gap - line["length"] > 0.7 * BEAT,
        offset == 0,
        offset % 2 == 1,
        (offset == 0) & (beats.place[beat] == 0),
        *struck,
        *(struck & (pitch == pitch[earlier])),
        *(struck & (interval == interval[earlier]))[:2],
    ]


def _ensemble_columns(line: Notes, notes: Notes) -> list[Floats | Bools]:
    """Where each note lies among all that sound with it."""
    pitch = line["pitch"]
    steps, step, together = np.unique(
        (line["onset"] + _GRID) // (2 * _GRID), return_inverse=True, return_counts=True
    )
    roll = sounding(notes, steps * 2 * _GRID + _GRID)
    roll[step, pitch] = True
    above, beneath = highest(roll)[step] - pitch, pitch - roll.argmax(1)[step]
    octaves = roll[:, :120].reshape(-1, 10, 12).sum(1, np.int8)
    doubled = np.bincount(12 * step + pitch % 12)[12 * step + pitch % 12]
    return [
        above == 0,
        np.minimum(above, 36) / 12,
        beneath == 0,
        np.minimum(beneath, 48) / 24,
        octaves[step, pitch % 12] > 1,
        doubled > 1,
        together[step] == 1,
        together[step] / together.max(),
        roll[step, np.maximum(pitch - 2, 0)] | roll[step, np.maximum(pitch - 1, 0)],
    ]


def _one_hot(values: Floats | Ints, edges: Floats | Ints) -> Bools:
    return edges.searchsorted(values, "right") == np.arange(len(edges) + 1)[:, None]
