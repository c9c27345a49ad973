"""Kinds of writing that are plain from the notes. Every function takes them in time order."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Ints, Notes
from stylebridge.engine.music.lines import (
    TOGETHER,
    best_of_each,
    bottom_line,
    chord_numbers,
    top_line,
)
from stylebridge.engine.music.metre import Beats

_HIGHEST_BASS = 55
_ONE_HAND = 26  # semitones


def is_one_line(notes: Notes, chord: Ints) -> bool:
    """Even if it is doubled in octaves, or its notes ring on."""
    if len(notes) < 2:
        return True
    distinct = len(np.unique(12 * chord + notes["pitch"] % 12))
    if chord[-1] + 1 < 0.9 * distinct:
        return False
    leaps = abs(np.diff(notes["pitch"][best_of_each(chord, notes["pitch"])]))
    smooth = (leaps > 7).sum() <= 0.1 * len(leaps)
    return bool(smooth or len(top_line(notes, chord)) >= 0.8 * distinct)


def is_one_hand(notes: Notes) -> bool:
    """Close enough together to be a line with its harmony, and no accompaniment besides."""
    pitches, outliers = np.sort(notes["pitch"]), len(notes) // 20
    return bool(pitches[-1 - outliers] - pitches[outliers] <= _ONE_HAND)


def is_arpeggio(notes: Notes, chord: Ints, beats: Beats) -> bool:
    """Single notes in a steady run of leaps, which spell one chord to a half bar."""
    if len(notes) < 6 or chord[-1] + 1 < 0.95 * len(notes):
        return False
    moves, gaps = abs(np.diff(notes["pitch"])), np.diff(notes["onset"])
    if (moves > 2).mean() < 0.75 or (gaps <= BEAT + TOGETHER).mean() < 0.9:
        return False
    half_bar = np.cumsum(beats.stress <= 1)[beats.at(notes["onset"] + TOGETHER)]
    tones = np.bincount(np.unique(12 * half_bar + notes["pitch"] % 12) // 12)
    return bool(len(np.unique(notes["pitch"] % 12)) > 2 and (tones > 5).mean() < 0.1)


def in_block_chords(chord: Ints, tops: Ints) -> bool:
    """Nearly every onset is a chord, and a higher note seldom holds through it."""
    sizes = np.bincount(chord)
    return bool((sizes > 1).mean() >= 0.95 and len(tops) >= 0.95 * len(sizes))


def is_tuneful(tops: Notes) -> bool:
    """Whether the top of block chords is a tune, as a hymn's is. That of a pad or of stabs moves
    only when the chord changes, and among a few notes."""
    moves = np.count_nonzero(np.diff(tops["pitch"]))
    beats_a_move = np.ptp(tops["onset"]) / BEAT / max(moves, 1)
    wide = len(np.unique(tops["pitch"])) >= 5
    return bool(moves > 3 and beats_a_move < (3.5 if wide else 1.6))


def bass_line(notes: Notes) -> Ints:
    """The indices of the bass notes: not of a chord or tune that sounds while the bass rests."""
    lowest = bottom_line(notes)
    pitch, onset = notes["pitch"][lowest], notes["onset"][lowest]
    chord = chord_numbers(notes)
    in_chord = np.bincount(chord)[chord[lowest]] > 1
    # The lowest of those within two beats on either side.
    first, last = onset.searchsorted([onset - 2 * BEAT, onset + 2 * BEAT + 1])
    floor = np.minimum.reduceat(np.append(pitch, 127), np.stack([first, last], 1).ravel())[::2]
    low = pitch[pitch <= _HIGHEST_BASS]
    usual = np.sort(low if 8 * len(low) >= len(pitch) else pitch)
    usual = usual[len(usual) // 4]
    high = (pitch > max(usual + 12, _HIGHEST_BASS)) | (pitch > floor + 12)
    after_beat = in_chord & (pitch > floor + 7) & ~np.roll(in_chord, 1) & (pitch > usual + 7)
    return lowest[~(high | after_beat)]


def shares_a_line(notes: Notes) -> bool:
    """Whether these voices often hand the top line on by step, as a guitar's strings do."""
    chord = chord_numbers(notes)
    tops = top_line(notes, chord)
    voice = np.unique(notes["voice"], return_inverse=True)[1]
    struck = np.zeros((chord[-1] + 1, voice.max() + 1), bool)
    struck[chord, voice] = True
    old, new = tops[:-1], tops[1:]
    # Where two lines cross, one or the other is playing besides.
    crossing = struck[chord[new], voice[old]] | struck[chord[old], voice[new]]
    by_step = abs(notes["pitch"][new] - notes["pitch"][old]) <= 4
    return bool(6 * ((voice[old] != voice[new]) & by_step & ~crossing).sum() > len(struck))
