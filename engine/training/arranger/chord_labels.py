"""Model-labelled chords for the corpus, a symbol of the plan's vocabulary for each beat."""

import numpy as np

from stylebridge.engine.models.arranger.plan.spelling import spelt_chords
from stylebridge.engine.models.arranger.plan.vocabulary import (
    CHORDS,
    NO_CHORD,
    QUALITIES,
    SYMBOL,
    TONES,
)
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.chroma import chroma, spread
from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes
from stylebridge.engine.music.events import Text
from stylebridge.engine.music.key import ACCIDENTALS, PITCH_CLASS_NAMES
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.viterbi import best_path

MAJOR, MINOR, DIMINISHED, DOMINANT, MINOR_7, MAJOR_7, HALF_DIMINISHED, DIMINISHED_7, SUS = QUALITIES
_ROOTED = [chord for chord in CHORDS if chord.bass == chord.root]
_ROOTS = np.array([chord.root for chord in _ROOTED])
_TONES = TONES[[SYMBOL[chord] for chord in _ROOTED]]
_SIZES = _TONES.sum(1, keepdims=True)
_LOG_SHARES = np.log(np.where(_TONES, 0.93 / _SIZES, 0.07 / (12 - _SIZES)))
_RARITY = np.repeat([0, 0, 0.15, 0.02, 0.06, 0.12, 0.12, 0.1, 0.25], 12)  # by quality
_CHANGE_COST = np.array([0.15, 0.4, 0.9, 0.8])  # by the beat's stress
# MusicXML's kinds, by how their names start; the first that fits counts.
_KINDS = {
    ("major-seventh", "major-ninth"): MAJOR_7,
    ("minor-seventh", "minor-ninth", "minor-1"): MINOR_7,
    ("dominant", "augmented"): DOMINANT,
    ("half",): HALF_DIMINISHED,
    ("diminished",): DIMINISHED_7,
    ("suspended-fourth",): SUS,
    ("minor",): MINOR,
    ("major",): MAJOR,
}


def from_notes(
    accompaniment: Notes, melody: Notes, beats: Beats, keys: Ints, in_voices: bool
) -> Ints:
    """The chords that fit best, changing reluctantly. In part-writing, a beat's chord is rather
    the first that its voices spell outright, on the beat or half way through."""
    edges = np.append(beats.onset, beats.bar_lines[-1])
    roll = spread(accompaniment, edges, accompaniment["pitch"], 132)
    roll[roll < BEAT // 8] = 0  # the end of the last beat's notes
    sounds, lowest = roll.max(1) > 0, (roll > 0).argmax(1)
    heard = _shares(roll.reshape(-1, 11, 12).sum(1)) + 0.25 * _shares(chroma(melody, edges))
    off_key = ~KEY_SCALES[keys] @ _TONES.T.astype(float)
    prior = 0.2 * (lowest[:, None] % 12 == _ROOTS) - 0.1 * off_key - _RARITY
    evidence = heard @ _LOG_SHARES.T + sounds[:, None] * prior
    names = best_path(evidence, _CHANGE_COST[beats.stress, None] * (0.3 if in_voices else 1))

    opens = (np.diff(names, prepend=-1) != 0) | (beats.place == 0) | in_voices
    # A bass that rocks between root and fifth is in root position, wherever it starts.
    starts, span = np.flatnonzero(opens), opens.cumsum() - 1
    basses = np.minimum.reduceat(np.where(sounds, lowest, 999), starts)[span]
    roots = np.logical_or.reduceat((lowest % 12 == _ROOTS[names]) & (lowest < basses + 12), starts)[
        span
    ]
    rocks = (
        ((basses - _ROOTS[names]) % 12 == 7)
        & (basses < 999)
        & (roots | _follows_root(names, basses))
    )
    basses = np.where(rocks & (not in_voices), _ROOTS[names], basses).tolist()
    symbols = np.array([_over(_ROOTED[n], b % 12) for n, b in zip(names, basses, strict=True)])
    symbols[np.array(basses) == 999] = NO_CHORD
    if in_voices:
        spelt = spelt_chords(np.concatenate([accompaniment, melody]), beats)
        symbols = np.where(spelt == NO_CHORD, symbols, spelt)
    return symbols


def from_markers(markers: list[Text], beats: Beats) -> Ints:
    """From markers such as `Bb:dominant/F`."""
    symbols = np.full(len(beats.onset), NO_CHORD)
    for marker in markers:
        root, _, rest = marker.text.partition(":")
        kind, _, bass = rest.partition("/")
        intervals = next((each for names, each in _KINDS.items() if kind.startswith(names)), None)
        symbol = NO_CHORD
        if intervals:
            chord = Chord(_pitch_class(root), intervals, _pitch_class(root))
            symbol = _over(chord, _pitch_class(bass or root))
        symbols[np.searchsorted(beats.onset, marker.onset - BEAT // 2) :] = symbol
    return symbols


def _follows_root(names: Ints, basses: Ints) -> Bools:
    """Whether the same chord has stood on its root since it began."""
    run = np.cumsum(np.diff(names, prepend=-1) != 0)
    return np.maximum.accumulate(run * (basses % 12 == _ROOTS[names])) == run


def _pitch_class(name: str) -> int:
    return (PITCH_CLASS_NAMES.index(name[0]) + sum(ACCIDENTALS[sign] for sign in name[1:])) % 12


def _over(chord: Chord, bass: int) -> int:
    """The chord's symbol in this inversion, or in root position if it has none such."""
    if chord.intervals == DIMINISHED_7 and bass in chord.tones:
        chord = Chord(bass, DIMINISHED_7, bass)
    return SYMBOL.get(chord._replace(bass=bass), SYMBOL[chord])


def _shares(rows: Floats) -> Floats:
    return rows / np.maximum(rows.sum(1, keepdims=True), 1e-9)
