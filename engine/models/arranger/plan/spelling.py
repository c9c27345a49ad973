"""The chords that voices spell outright, as those of a chorale do on nearly every beat."""

import numpy as np

from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS, NO_CHORD, SYMBOLS
from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.music.clip import Ints, Notes
from stylebridge.engine.music.lines import sounding
from stylebridge.engine.music.metre import Beats

_SUSPENDED = np.array([*(chord.intervals[1] == 5 for chord in CHORDS), False])


def _symbols() -> Ints:
    """[set of pitch classes as bits, bass]. A chord with a third may lack its perfect fifth."""
    table = np.full((1 << 12, 12), NO_CHORD, np.int16)
    for symbol, chord in enumerate(CHORDS):
        bits, fifth = sum(1 << tone for tone in chord.tones), chord.tones[2]
        table[bits, chord.bass] = symbol
        if chord.intervals[2] == 7 and chord.bass != fifth and not _SUSPENDED[symbol]:
            table[bits - (1 << fifth), chord.bass] = symbol
    return table


_SYMBOLS = _symbols()


def spelt_chords(notes: Notes, beats: Beats) -> Ints:
    """For each beat, the chord that sounds on it or else half way through, or NO_CHORD."""
    on_beat, later = (_spelt_at(notes, beats.onset + beats.length * half // 2) for half in (0, 1))
    gives_way = (on_beat == NO_CHORD) | (_SUSPENDED[on_beat] & (later < SYMBOLS))
    return np.where(gives_way, later, on_beat).astype(int)


def _spelt_at(notes: Notes, ticks: Ints) -> Ints:
    roll = sounding(notes, ticks + SLACK)
    classes = np.pad(roll, ((0, 0), (0, 4))).reshape(-1, 11, 12).any(1)
    return _SYMBOLS[classes @ (1 << np.arange(12)), roll.argmax(1) % 12]
