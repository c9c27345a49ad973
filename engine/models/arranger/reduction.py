"""Gives the notes of a piano's or a band's chords to alto, tenor and bass."""

from itertools import combinations, pairwise

import numpy as np

from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.music.clip import NOTE, Notes
from stylebridge.engine.music.lines import chord_numbers, legato, sounding
from stylebridge.engine.music.register import folded

HIGHEST_BASS = 55  # a lone note above this, with none beneath, belongs to the chords
_LOWEST_INNER = 52
_USUAL = (64, 58, 48)  # the middle of each voice


def shared_out(notes: Notes) -> Notes:
    """Every note as it is, in the nearest voice that is not singing. Only a chord that is too
    thick for that leaves a voice with more than one. `notes` are in time order."""
    notes, latest, until = notes.copy(), list(_USUAL), [0, 0, 0]
    bounds = np.flatnonzero(np.diff(chord_numbers(notes), prepend=-1, append=-1)).tolist()
    for start, stop in pairwise(bounds):
        chord = start + np.argsort(-notes["pitch"][start:stop], kind="stable")
        pitches, now = notes["pitch"][chord].tolist(), notes["onset"][start] + SLACK
        free = [line for line in range(3) if until[line] <= now]
        lines = min(
            combinations(free, len(chord)),
            key=lambda lines: sum(abs(latest[n] - p) for n, p in zip(lines, pitches, strict=True)),
            default=[min(range(3), key=lambda n: abs(latest[n] - pitch)) for pitch in pitches],
        )
        for note, line in zip(chord, lines, strict=True):
            onset, length, latest[line], *_ = notes[note].tolist()
            notes["voice"][note], until[line] = line + 1, onset + length
    return notes


def reduced(notes: Notes, melody: Notes) -> Notes:
    """Each note goes to a voice that is not singing, in the order of pitch. Of a thicker chord
    the bass stays, and the two highest notes that double nothing."""
    lines: list[list[list[int]]] = [
        [],
        [],
        [],
    ]  # alto, tenor and bass: onset, length, pitch, velocity
    bounds = np.flatnonzero(np.diff(chord_numbers(notes), prepend=-1, append=-1)).tolist()
    tune = sounding(melody, notes["onset"] + SLACK).argmax(1).tolist()
    rows = [list(row[:4]) for row in notes.tolist()]
    for start, stop in pairwise(bounds):
        chord, now = sorted(rows[start:stop], key=lambda row: row[2]), rows[start][0] + SLACK
        holding = [line[-1][2] if line and sum(line[-1][:2]) > now else 0 for line in lines]
        placed = {}
        if chord[0][2] <= (holding[2] or (HIGHEST_BASS if len(chord) < 3 else 127)):
            placed[2] = chord.pop(0)
        heard = {
            pitch % 12 for pitch in (tune[start], placed[2][2] if placed else holding[2]) if pitch
        }
        for row in chord:  # into the compass of the inner voices, under the tune
            row[2] = int(
                folded(np.array(row[2]), _LOWEST_INNER, max(tune[start] or 127, _LOWEST_INNER + 11))
            )
        chord.sort(key=lambda row: row[2])
        fresh = {row[2] % 12: row for row in chord}.values()
        upper = sorted(
            sorted(fresh, key=lambda row: (row[2] % 12 in heard, -row[2]))[:2],
            key=lambda row: -row[2],
        )
        if len(upper) == 1:
            placed[int(upper[0][2] < (holding[0] or max(holding[1], 60)))] = upper[0]
        else:
            placed |= dict(enumerate(upper))
        for line, row in placed.items():
            lines[line].append(row)
    return np.concatenate(
        [
            legato(np.array([(*row, voice) for row in line], NOTE))
            for voice, line in enumerate(lines, 1)
        ]
    )
