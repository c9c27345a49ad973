"""The chords of a plan. A symbol is 12 times a quality and inversion, plus a root."""

import numpy as np

from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.clip import Ints

# Each quality's intervals, and how many of them can be the bass.
QUALITIES = {
    (0, 4, 7): 3,
    (0, 3, 7): 3,
    (0, 3, 6): 3,
    (0, 4, 7, 10): 4,
    (0, 3, 7, 10): 4,
    (0, 4, 7, 11): 4,
    (0, 3, 6, 10): 4,
    (0, 3, 6, 9): 1,  # any of its notes is the root
    (0, 5, 7): 1,
}
CHORDS = [
    Chord(root, intervals, (root + bass) % 12)
    for intervals, inversions in QUALITIES.items()
    for bass in intervals[:inversions]
    for root in range(12)
]
SYMBOLS = len(CHORDS)
NO_CHORD = SYMBOLS
SYMBOL = {chord: symbol for symbol, chord in enumerate(CHORDS)}
ROOT = np.array([chord.root for chord in CHORDS])
BASS = np.array([chord.bass for chord in CHORDS])
TONES = np.array([[step in chord.tones for step in range(12)] for chord in CHORDS])
_TRIADS = sorted({intervals[:3] for intervals in QUALITIES})
TRIAD = np.array([12 * _TRIADS.index(chord.intervals[:3]) + chord.root for chord in CHORDS])
AT_REST = np.array([c.intervals in ((0, 4, 7), (0, 3, 7)) and c.bass == c.root for c in CHORDS])
SEVENTH = np.array([c.tones[3] if c.intervals[-1] >= 10 else -1 for c in CHORDS])


def transposed(symbols: Ints, semitones: Ints | int) -> Ints:
    return np.where(symbols < SYMBOLS, symbols // 12 * 12 + (symbols + semitones) % 12, symbols)
