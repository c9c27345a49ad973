"""Tells what a clip holds: a melody with or without accompaniment, chords alone, or a bass line."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylebridge.engine.models.melody.features import IS_BASS_LINE, SINGS, note_features
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes, time_order
from stylebridge.engine.music.lines import TOGETHER, best_of_each, chord_numbers, legato, top_line
from stylebridge.engine.music.metre import Beats

# Losing a note of the tune is worse than keeping one that was only on top.
_ON_TOP, _COVERED = 0.08, 0.55
_LOW_LINE_ODDS = 4
_NO_TUNE = 0.06  # the top line's mean odds of being a melody, below which the clip is chords
_SURELY_BASS, _SURELY_TUNE = 43, 57  # a lone line's median pitch; between them the network decides


@dataclass(frozen=True)
class Parts:
    """Each in time order. `melody` and `bass` are single lines, and at most one has notes."""

    melody: Notes
    accompaniment: Notes
    bass: Notes
    description: str = ""  # what was taken for the tune, to follow "Tune: "


class MelodyFinder:
    def __init__(self, weights: Path) -> None:
        self._graph = Graph(weights / "melody.onnx")

    def find(
        self, clip: Clip, beats: Beats, role: str = "auto", melody: str | None = None
    ) -> Parts:
        notes = clip.notes.copy()
        notes["length"] = np.maximum(notes["length"], BEAT // 32)
        return self.part(notes, beats, role)

    def part(self, notes: Notes, beats: Beats, role: str = "auto") -> Parts:
        """`role` is one of engine.takes.ROLES."""
        notes = notes[time_order(notes)]
        nothing = notes[:0]
        chord = chord_numbers(notes)
        if role == "chords" or (role == "auto" and _is_block_chords(notes, chord)):
            return Parts(nothing, notes, nothing)
        tops = top_line(notes)
        # A line doubled in octaves is still one line.
        distinct = len(np.unique(12 * chord + notes["pitch"] % 12))
        one_line = len(tops) >= 0.8 * distinct and chord[-1] + 1 >= 0.9 * distinct
        if role == "bass" or (role == "auto" and one_line and self._is_bass(notes, beats, tops)):
            return Parts(nothing, *_peeled(notes, chord, -notes["pitch"])[::-1])
        if one_line:
            return Parts(*_peeled(notes, chord, notes["pitch"]), nothing)
        odds = self._odds(notes, beats, tops)
        if odds[:, SINGS].sum() > _NO_TUNE * len(tops):
            line = _tune(notes, chord, tops, odds[:, SINGS])
        else:
            line = tops if role == "melody" else tops[:0]
        return Parts(legato(notes[line]), np.delete(notes, line), nothing)

    def _odds(self, notes: Notes, beats: Beats, tops: Ints) -> Floats:
        return np.exp(self._graph(note_features(notes, beats, tops)[:, None])[0][:, 0])

    def _is_bass(self, line: Notes, beats: Beats, tops: Ints) -> bool:
        middle = np.median(line["pitch"])
        if not _SURELY_BASS < middle < _SURELY_TUNE:
            return bool(middle <= _SURELY_BASS)
        odds = self._odds(line, beats, tops).mean(0)
        # It was taught on many low tunes; in a DAW a line this low is far oftener a bass.
        return bool(odds[IS_BASS_LINE] * (_LOW_LINE_ODDS if middle < 53 else 1) > odds[SINGS])


def _peeled(notes: Notes, chord: Ints, height: Ints) -> tuple[Notes, Notes]:
    """The outermost line, and the notes that are neither in it nor its octaves."""
    line = notes[best_of_each(chord, height)]
    return legato(line), notes[(notes["pitch"] - line["pitch"][chord]) % 12 != 0]


def _is_block_chords(notes: Notes, chord: Ints) -> bool:
    """One track of whole chords, whose top note moves every other beat at most: a pad or stabs."""
    sizes = np.bincount(chord)
    if (sizes < 2).mean() > 0.05 or np.ptp(notes["voice"]):
        return False
    tops = notes[best_of_each(chord, notes["pitch"])]
    if not ((tops["pitch"][chord] - notes["pitch"]) % 12).any():
        return False  # a line in octaves
    moves = np.count_nonzero(np.diff(tops["pitch"]))
    return bool(moves * 2 * BEAT <= np.ptp(tops["onset"]) + TOGETHER)


def _tune(notes: Notes, chord: Ints, tops: Ints, odds: Floats) -> Ints:
    """The melody's notes. If one of several tracks is plainly the tune, it is taken whole."""
    voices, voice = np.unique(notes["voice"], return_inverse=True)
    if len(voices) > 1:
        track = np.flatnonzero(voice == np.bincount(voice, odds).argmax())
        one_line = len(np.unique(chord[track])) >= 0.95 * len(track)
        if one_line and odds[track].mean() > 0.5 and odds[track].sum() > 0.5 * odds.sum():
            return track[best_of_each(chord[track], notes["pitch"][track])]
    needed = np.full(len(notes), _COVERED)
    needed[tops] = _ON_TOP
    best = best_of_each(chord, odds - needed)
    return best[odds[best] > needed[best]]
