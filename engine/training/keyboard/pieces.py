"""A piece as a lead sheet, beside the accompaniment that it really had."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.chord_finding import read_chords
from stylebridge.engine.music.chords import Chord, merged
from stylebridge.engine.music.clip import Clip, Metre, Notes, time_order
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.pedal import sustained

# Another metre in which a piece can be written, and its note values there in halves.
_REWRITTEN = {(2, 4): (Metre(4, 4), 4), (3, 4): (Metre(6, 8), 1)}


class Piece(NamedTuple):
    sheet: LeadSheet
    accompaniment: Notes  # in time order


def corpus_parts(clip: Clip) -> tuple[Notes, Notes]:
    """The melody as it is written, and the accompaniment as the pedal holds it."""
    return split_parts(clip)[0], split_parts(replace(clip, notes=sustained(clip)))[1]


def make_piece(clip: Clip, melody: Notes, accompaniment: Notes) -> Piece:
    """`clip` gives the metre and tempo. Added notes are left to the figures, not the chords."""
    beats = find_beats(clip)
    keys = estimate_keys(np.concatenate([melody, accompaniment]), beats)
    spans = read_chords(accompaniment, melody, beats, keys)
    chords = merged([span._replace(chord=_plain(span.chord)) for span in spans])
    free = np.ones((2, len(beats.bar)), bool)
    ends, fixed = np.zeros(0, int), melody[:0]
    sheet = LeadSheet(
        melody, chords, beats, KEY_SCALES[keys], ends, clip.tempo, False, False, False, fixed, free
    )
    return Piece(sheet, accompaniment[time_order(accompaniment)])


def _plain(chord: Chord) -> Chord:
    """Without its ninth, eleventh or sixth. A suspended second has the fifth alone."""
    added = (1, 2, 5, 8, 9) if {3, 4} & {*chord.intervals} and 7 in chord.intervals else (2,)
    return chord._replace(intervals=tuple(up for up in chord.intervals if up not in added))


def rewritten(clip: Clip) -> Clip | None:
    """A piece in 2/4 as one in 4/4, or a waltz as one in 6/8. It sounds the same."""
    if len(clip.metres) > 1 or clip.metres[0][:2] not in _REWRITTEN:
        return None
    metre, halves = _REWRITTEN[clip.metres[0][:2]]
    notes = sustained(clip)
    for name in ("onset", "length"):
        notes[name] = notes[name] * halves // 2
    length, pickup = clip.length * halves // 2, clip.pickup * halves // 2
    return Clip(notes, length, clip.tempo * halves / 2, (metre,), pickup=pickup, tracks=clip.tracks)
