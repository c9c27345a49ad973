"""A training piece: its tune, and the keys, phrases and chords that its real setting shows."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.arranger.plan.vocabulary import NO_CHORD
from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes
from stylebridge.engine.music.key_finding import estimate_keys
from stylebridge.engine.music.lines import legato, split_parts
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.training.arranger import chord_labels

_LEAST_NOTES = 8


@dataclass(frozen=True)
class Piece:
    melody: Notes
    accompaniment: Notes  # each note's voice is its track
    beats: Beats
    keys: Ints  # by beat
    phrase_ends: Ints  # onsets of melody notes
    chords: Ints  # a symbol of the plan's vocabulary for each beat


def make_piece(clip: Clip, in_voices: bool = False) -> Piece | None:
    """The tune is the top of the first track. With `in_voices`, any beat may change chord."""
    melody, accompaniment, _ = split_parts(clip)
    if len(melody) < _LEAST_NOTES:
        return None
    melody, beats = legato(melody), find_beats(clip)
    keys = estimate_keys(clip.notes, beats)
    if len(accompaniment):
        chords = chord_labels.from_notes(accompaniment, melody, beats, keys, in_voices)
    else:
        chords = chord_labels.from_markers(clip.markers, beats)
    if (chords == NO_CHORD).all():
        return None
    marked = np.searchsorted(melody["onset"], clip.fermatas, "right") - 1
    closing = np.union1d(marked if len(marked) else _long_notes(melody, beats), len(melody) - 1)
    return Piece(melody, accompaniment, beats, keys, melody["onset"][closing], chords)


def _long_notes(melody: Notes, beats: Beats) -> Ints:
    """Where no fermata says so, a phrase ends on a note that, with its rest, outlasts the others
    near it and is twice as long as is usual."""
    span = np.diff(melody["onset"], append=beats.bar_lines[-1])
    least = max(1.45 * BEAT if np.median(span) < BEAT else 1.9 * BEAT, 1.9 * np.median(span))
    long = np.flatnonzero(span >= least)
    apart = melody["onset"][long] - melody["onset"][long, None]
    rank = span[long] + np.arange(len(long)) / (len(long) + 1)  # of equal notes, the later
    return long[~((np.abs(apart) <= 4 * BEAT) & (rank > rank[:, None])).any(1)]
