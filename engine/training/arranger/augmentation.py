"""Tunes that users bring and a style's corpus may lack: running, syncopated, resting or plain."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.arranger.plan.vocabulary import NO_CHORD, TONES
from stylebridge.engine.models.arranger.tune import SLACK, beats_of
from stylebridge.engine.music.clip import BEAT, Notes, ends, time_order
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.lines import legato
from stylebridge.engine.training.arranger.pieces import Piece

_MOVES = np.array([-7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 7])


def with_varied_tune(piece: Piece, random: np.random.Generator) -> Piece:
    """The same harmony under another kind of tune, so that a style is not known by its tunes."""
    melody = piece.melody
    closes = np.isin(melody["onset"], piece.phrase_ends)
    if np.median(np.diff(melody["onset"])) < BEAT:
        off_beat = melody["onset"] - piece.beats.onset[beats_of(melody, piece.beats)] > SLACK
        melody = melody[closes | ~off_beat | (melody["length"] > BEAT // 2)]
        melody["length"] = np.maximum(melody["length"], BEAT)
        return replace(piece, melody=legato(melody))
    runs, pushes, rests = random.random(3) * [1.3, 0.4, 0.2] * (random.random(3) < [0.9, 0.4, 0.5])
    split = (melody["length"] >= BEAT) & ~closes & (random.random(len(melody)) < runs)
    added = _diminutions(piece, random)[split]
    melody = melody.copy()
    pushed = ~closes & np.append(False, (melody["length"] >= BEAT)[:-1] & ~split[:-1])
    pushed &= random.random(len(melody)) < pushes
    melody["onset"] -= BEAT // 2 * pushed
    melody["length"] += BEAT // 2 * pushed
    melody = np.concatenate([melody[closes | (random.random(len(melody)) >= rests)], added])
    return replace(piece, melody=legato(melody[time_order(melody)]))


def _diminutions(piece: Piece, random: np.random.Generator) -> Notes:
    """For each note, an eighth to end it with: a chord tone, or a step on the way to the next."""
    notes = piece.melody.copy()
    notes["onset"], notes["length"] = ends(notes) - BEAT // 2, BEAT // 2
    beat = piece.beats.at(notes["onset"])
    pitches = notes["pitch"][:, None] + _MOVES
    following = np.abs(pitches - np.roll(notes["pitch"], -1)[:, None])
    in_chord = TONES[piece.chords[beat, None] % NO_CHORD, pitches % 12]
    passing = KEY_SCALES[piece.keys[beat, None], pitches % 12] & (np.abs(_MOVES) <= 2)
    fit = in_chord * (following <= 7) + 2.0 * (passing & (following > 0) & (following <= 2))
    notes["pitch"] += _MOVES[(fit * random.random(fit.shape) + 1e-3 * (_MOVES == 0)).argmax(1)]
    return notes
