"""Keys and chords, as format 1's networks were trained to hear them."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes, ends
from stylebridge.engine.music.key import Key
from stylebridge.engine.styles.format1.metre import Beats

TOGETHER = BEAT // 10  # a played chord's notes lie within this
_STEPS = np.arange(12)


def _in_every_key(rows: Floats) -> Floats:
    """[kind, 12] on C -> [kind * 12 + tonic, 12]."""
    return rows[:, (_STEPS - _STEPS[:, None]) % 12].reshape(-1, 12)


def _marked(*sets: tuple[int, ...]) -> Floats:
    return np.array([np.isin(_STEPS, steps) for steps in sets], dtype=np.float32)


# Keys are numbered tonic + 12 * minor. Minor has both sevenths, as its music does.
SCALES = _in_every_key(_marked((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10, 11)))
_SHARE_OF_TIME = np.array(
    [
        [0.19, 0.003, 0.14, 0.004, 0.16, 0.09, 0.010, 0.19, 0.005, 0.115, 0.008, 0.085],
        [0.19, 0.004, 0.12, 0.135, 0.006, 0.115, 0.006, 0.20, 0.065, 0.014, 0.095, 0.05],
    ]
)
_KEY_LOG_PROBS = np.log(_in_every_key(_SHARE_OF_TIME))
_MODULATION_COST = 14.0  # a few bars of evidence: a passing dominant is not a new key

# Intervals over the root, and how much rarer than a plain triad the chord is.
_QUALITIES = {
    (0, 4, 7): 0.0,
    (0, 3, 7): 0.0,
    (0, 4, 7, 10): 0.03,
    (0, 3, 7, 10): 0.06,
    (0, 4, 7, 11): 0.1,
    (0, 3, 6): 0.15,
    (0, 3, 6, 10): 0.15,
    (0, 3, 6, 9): 0.15,
    (0, 5, 7): 0.2,
    (0, 4, 8): 0.35,
}
_CHORDS = _in_every_key(_marked(*_QUALITIES))
_SIZES = _CHORDS.sum(1, keepdims=True)
_CHORD_LOG_PROBS = np.log(np.where(_CHORDS > 0, 0.93 / _SIZES, 0.07 / (12 - _SIZES)))
_ROOTS = np.tile(_STEPS, len(_QUALITIES))
_CHORD_IN_KEY = -0.12 * (1 - SCALES) @ _CHORDS.T - np.repeat(list(_QUALITIES.values()), 12)
_CHANGE_COST = np.array([0.15, 0.5, 1.0, 0.9])  # by the beat's stress


@dataclass(frozen=True)
class Chords:
    """The harmony, beat by beat. Where there is none, `tones` are empty and `bass` is -1."""

    tones: Bools  # [beat, 12]
    heard: Floats  # [beat, 12] each pitch class's share of the notes that spell this chord
    bass: Ints  # the lowest pitch as the chord arrives
    change: Bools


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


def find_keys(notes: Notes, beats: Beats, given: Key | None = None) -> Ints:
    """The key at each beat, as tonic + 12 * minor."""
    if given is not None:
        return np.full(len(beats.onset), given.tonic + 12 * given.minor)
    lines = beats.bar_lines
    evidence = _shares(chroma(notes, lines)) @ _KEY_LOG_PROBS.T * (np.diff(lines) / BEAT)[:, None]
    # Relative keys share their notes; where the music starts and ends tells them apart.
    for bar, onset, weight in ((0, notes["onset"].min(), 0.4), (-1, notes["onset"].max(), 0.8)):
        lowest = notes["pitch"][(notes["onset"] <= onset) & (ends(notes) >= onset)].min()
        evidence[bar, lowest % 12 :: 12] += weight
    return _best_path(evidence, np.full(len(evidence), _MODULATION_COST))[beats.bar]


def find_chords(
    accompaniment: Notes,
    melody: Notes,
    beats: Beats,
    keys: Ints,
    patience: float = 1.0,
    fit: float = 0.0,
) -> Chords:
    """Name the accompaniment's chords; the melody and key complete a bare fifth or bass note.

    More `patience` hears more notes as passing, and so gives fewer, longer chords. More
    `fit` prefers, of the chords that the notes could spell, one with the tune's downbeat in it.
    """
    edges = np.append(beats.onset, beats.bar_lines[-1])
    roll = spread(accompaniment, edges, accompaniment["pitch"], 132)
    # A note that just laps over from the last beat says nothing of this one.
    roll[roll < np.minimum(roll.max(1, keepdims=True), BEAT // 8)] = 0
    sounds = roll.max(1) > 0
    lowest = (roll > 0).argmax(1)
    heard = _shares(roll.reshape(-1, 11, 12).sum(1))
    evidence = (heard + 0.15 * _shares(chroma(melody, edges))) @ _CHORD_LOG_PROBS.T
    evidence += sounds[:, None] * (0.22 * (lowest[:, None] % 12 == _ROOTS) + _CHORD_IN_KEY[keys])
    if fit:
        downbeats = beats.place == 0
        tune = _pitch_at(melody, beats.onset[downbeats] + TOGETHER)
        evidence[downbeats] += fit * _CHORDS.T[tune % 12] * (tune >= 0)[:, None]
    names = _best_path(evidence, _CHANGE_COST[beats.stress] * patience)

    known = (np.bincount(beats.bar, sounds) > 0)[beats.bar]
    change = np.diff(names, prepend=-1) != 0
    opens = change | (beats.place == 0)
    starts, chord = np.flatnonzero(opens), opens.cumsum() - 1
    heard = _shares(np.add.reduceat(heard, starts))[chord]
    tones = (_CHORDS[names] > 0) | (heard > 0.55 * heard.max(1, keepdims=True))
    bass = np.where(sounds[starts], lowest[starts], -1)[chord]
    return Chords(tones & known[:, None], heard, bass, change)


def _pitch_at(melody: Notes, ticks: Ints) -> Ints:
    """The highest pitch that sounds at each of these ticks, which are in order; or -1."""
    pitches = np.full(len(ticks), -1)
    for onset, length, pitch in melody[["onset", "length", "pitch"]].tolist():
        held = pitches[ticks.searchsorted(onset) : ticks.searchsorted(onset + length)]
        np.maximum(held, pitch, out=held)
    return pitches


def _shares(rows: Floats) -> Floats:
    return rows / np.maximum(rows.sum(1, keepdims=True), 1e-9)


def _best_path(evidence: Floats, switch_cost: Floats) -> Ints:
    """The likeliest state at each step, where any change of state has the step's cost."""
    totals = evidence.copy()
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1], totals[step - 1].max() - switch_cost[step])
    path = totals.argmax(1)
    for step in range(len(totals) - 1, 0, -1):
        before = totals[step - 1]
        if before[path[step]] >= before[path[step - 1]] - switch_cost[step]:
            path[step - 1] = path[step]
    return path
