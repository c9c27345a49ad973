"""What the network is told of a line so far. Training and live play both use this."""

from bisect import bisect
from collections import deque
from itertools import accumulate
from statistics import median_high
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.live_harmony import HARMONY_STYLES
from stylebridge.engine.models.live_harmony.keys import KeyFollower
from stylebridge.engine.models.live_harmony.voicings import CHORDS, SOPRANOS, Voices, transposed
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.music.key import Key

ON_THE_BEAT = 0.16  # of a beat, either way: nearer to it than a sextuplet
TOGETHER = 0.03  # seconds between the notes of a chord
_QUICKEST_PULSE, _FIRST_PULSE, _SLOWEST_PULSE = 0.36, 0.6, 1.2  # seconds
_LENGTHS = (0.35, 0.7, 1.25, 1.75, 2.5, 3.5)  # in pulses
_HISTORY = 4
_MEMORY = np.array([[0.7], [0.95]], np.float32)  # of pitch classes, from note to note
_FROM_TONIC = [(np.arange(12) + tonic) % 12 + 12 * np.arange(4)[:, None] for tonic in range(12)]

# The number of values of each category, in the order in which `Line.describe` gives them.
_SIZES = (
    *(2 * len(HARMONY_STYLES), 24 * len(HARMONY_STYLES), 48, 24 * 13, len(SOPRANOS)),
    *(4 * 5 + 2, 9, 2 * 24, 17, len(_LENGTHS) + 2, len(_LENGTHS) + 2),
    *(26,) * _HISTORY,
    *(25,) * _HISTORY,
)
_CHORD_SIZES = (2 * CHORDS + 1, 2 * CHORDS + 1, CHORDS + 1, *(13, 13, 41) * 3)
_OFFSETS = (0, *accumulate((*_SIZES, *_CHORD_SIZES)))
CATEGORIES = _OFFSETS[-1]
OF_THE_LINE = len(_SIZES)  # the rest describe the last chords
LINE_CATEGORIES = _OFFSETS[OF_THE_LINE]
DENSE = 48


class Position(NamedTuple):
    """A moment by the clock, in felt beats: 6/8 has two to the bar."""

    bar: int
    beat: float  # within the bar, from 0
    beats: int  # in the bar
    pulse: float  # seconds a beat

    @property
    def on_the_beat(self) -> bool:
        return abs(self.beat - round(self.beat)) < ON_THE_BEAT


class Harmony(NamedTuple):
    chord: int
    voices: Voices
    soprano: int  # as the chord was struck

    @property
    def is_final(self) -> bool:
        """Whether a phrase could end on it: a major or minor triad, in root position."""
        return self.chord < 24 and self.voices[2] % 12 == self.chord % 12

    def moved(self, semitones: int) -> "Harmony":
        alto, tenor, bass = self.voices
        voices = alto + semitones, tenor + semitones, bass + semitones
        return Harmony(transposed(self.chord, semitones), voices, self.soprano + semitones)


class Line:
    """The notes played so far, and the chords that went with them."""

    def __init__(self, key_likelihoods: Floats) -> None:
        self.pitches: deque[int] = deque(maxlen=_HISTORY + 1)  # the newest first
        self.harmonies: deque[Harmony] = deque(maxlen=2)
        self.sounded = 0  # the last note to have sounded over the last chord
        self.pulse = _FIRST_PULSE  # seconds a beat, as far as the notes' spacing tells
        self._keys = KeyFollower(key_likelihoods)
        self._heard = np.zeros((2, 12), np.float32)
        self._gaps: deque[float] = deque(maxlen=12)  # between onsets, the newest first
        self._began = self._struck = self._phrase_began = 0.0
        self._first_bar = 0
        self._position: Position | None = None

    def afresh(self) -> "Line":
        """A new line, which remembers only that the player is likely to stay in the key."""
        line = Line(self._keys.likelihoods)
        line._keys.chances = (line._keys.chances + self._keys.chances) / 2
        return line

    def hear(self, pitch: int, seconds: float, position: Position | None) -> None:
        if not self.pitches:
            self._began = self._phrase_began = seconds
            self._first_bar = position.bar + (position.beat > 1.5) if position else 0
        elif seconds - self._struck > TOGETHER:
            self._gaps.appendleft(seconds - self._struck)
            if len(self._gaps) > 2:
                self.pulse = min(median_high(self._gaps), _SLOWEST_PULSE)
                while self.pulse < _QUICKEST_PULSE:
                    self.pulse *= 2
            if self._gaps[0] > 1.75 * self.pulse:
                self._phrase_began = seconds
        self.sounded = self.pitches[0] if self.pitches else pitch
        self.pitches.appendleft(pitch)
        self._struck, self._position = seconds, position
        self._keys.hear(pitch)
        self._heard *= _MEMORY
        self._heard[:, pitch % 12] += 1 - _MEMORY[:, 0]

    def add(self, harmony: Harmony) -> None:
        """The chord that the newest note was given."""
        self.harmonies.appendleft(harmony)
        self.sounded = harmony.soprano

    def key(self, given: Key | None) -> tuple[int, bool]:
        """The tonic, and whether its third is minor."""
        if given:
            return given.tonic, given.minor
        minor, tonic = divmod(int(self._keys.chances.argmax()), 12)
        return tonic, bool(minor)

    @property
    def is_still(self) -> bool:
        """Whether the last chord only repeated the voices of the one before."""
        return len(self.harmonies) == 2 and self.harmonies[0].voices == self.harmonies[1].voices

    @property
    def shift(self) -> int:
        """The octaves, in semitones, that bring the newest note among SOPRANOS."""
        pitch = self.pitches[0]
        return 12 * (max(-((pitch - SOPRANOS[0]) // 12), 0) + min((SOPRANOS[-1] - pitch) // 12, 0))

    def describe(self, style: int, given: Key | None) -> tuple[list[int], Floats]:
        """The categories that hold of the newest note, and DENSE numbers."""
        tonic, minor = self.key(given)
        pitch, *before = self.pitches
        degree = (pitch - tonic) % 12 + 12 * minor
        missing = _HISTORY - len(before)
        gaps = [1 + bisect(_LENGTHS, gap / self.pulse) for gap in list(self._gaps)[:2]]
        values = [
            2 * style + (self._position is None),
            24 * style + degree,
            2 * degree + (given is None),
            13 * degree + ((before[0] - tonic) % 12 if before else 12),
            pitch + self.shift - SOPRANOS[0],
            *self._place(),
            min(round((self._struck - self._began) / self.pulse), 23) + 24 * (given is None),
            min(round((self._struck - self._phrase_began) / self.pulse), 16),
            *[*gaps, 0, 0][:2],
            *[min(max(pitch - other, -12), 12) + 12 for other in before],
            *[25] * missing,
            *[(other - tonic) % 12 + 12 * minor for other in before],
            *[24] * missing,
            *self._last_chords(tonic, minor),
        ]
        dense = np.concatenate((self._heard.ravel(), self._keys.chances))
        return list(map(int.__add__, _OFFSETS, values)), dense[_FROM_TONIC[tonic]].ravel()

    def _place(self) -> tuple[int, int]:
        """In the bar, and in four bars."""
        if not self._position:
            return 20, 8
        if not self._position.on_the_beat:
            return 21, 8
        bar, beat, beats, _ = self._position
        later, place = divmod(round(beat), beats)
        half = 2 * (bar + later - self._first_bar) + (2 * place >= beats)
        return 4 * (min(beats, 5) - 1) + min(place, 3), half % 8

    def _last_chords(self, tonic: int, minor: bool) -> list[int]:
        if not self.harmonies:
            return [size - 1 for size in _CHORD_SIZES]
        last, pitch = self.harmonies[0], self.pitches[0]
        in_key = [transposed(harmony.chord, -tonic) + CHORDS * minor for harmony in self.harmonies]
        values = [*[*in_key, 2 * CHORDS][:2], transposed(last.chord, -pitch)]
        for voice in last.voices:
            gap = min(max(pitch - voice + 4, 0), 39)
            values += [(voice - tonic) % 12, (voice - last.chord) % 12, gap]
        return values
