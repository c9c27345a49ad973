"""The beat's give and take, as a tempo map."""

import numpy as np

from stylebridge.engine.models.performance.shaping import LEAST_FREEDOM
from stylebridge.engine.music.clip import Clip, Floats, Ints
from stylebridge.engine.music.metre import find_beats

_FURTHEST = 0.9  # log2 of the tempo, approached smoothly
_OWN_RUBATO = 0.25  # tempo changes a beat, from which the file has give and take of its own


def with_rubato(clip: Clip, onsets: Ints, octaves: Floats) -> Clip:
    """`octaves` is how much faster the beat goes at each onset. It scales the clip's own tempos,
    and the clip lasts as long as before."""
    starts, tempos = clip.tempo_map
    end = max(clip.length, int(onsets.max()) + 1)
    beats = np.maximum(find_beats(clip).onset, 0)
    beats = np.unique(beats[beats < end])
    change = _mean_by_beat(onsets, octaves, np.append(beats, end))
    change = _FURTHEST * np.tanh((change - np.median(change)) / _FURTHEST)
    if np.count_nonzero(np.diff(tempos)) > _OWN_RUBATO * len(beats) + 1:
        change *= LEAST_FREEDOM

    ticks = np.union1d(beats, starts)
    own = tempos[np.maximum(starts.searchsorted(ticks, "right") - 1, 0)]
    factors = np.where(ticks < end, 2 ** change[beats.searchsorted(ticks, "right") - 1], 1)
    minutes = np.diff(np.minimum(ticks, end), append=end) / own
    factors[ticks < end] *= (minutes / factors).sum() / minutes.sum()
    return clip.with_tempo_map(ticks, own * factors)


def _mean_by_beat(onsets: Ints, values: Floats, lines: Ints) -> Floats:
    """Each onset's value holds until the next onset."""
    times, time_of_note = np.unique(onsets, return_inverse=True)
    held = np.bincount(time_of_note, values) / np.bincount(time_of_note)
    edges = np.concatenate([[0], times[1:], lines[-1:]])
    area = np.append(0, (held * np.diff(edges)).cumsum())
    return np.diff(np.interp(lines, edges, area)) / np.diff(lines)
