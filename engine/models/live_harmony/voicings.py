"""Every way to put three voices beneath a note, and the terms that add up to each one's logit."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product
from typing import TypeVar

import numpy as np

from stylebridge.engine.music.clip import Ints

_Chords = TypeVar("_Chords", int, Ints)
Voices = tuple[int, int, int]  # alto, tenor, bass

QUALITIES = (
    *((0, 4, 7), (0, 3, 7), (0, 3, 6)),
    *((0, 4, 7, 10), (0, 3, 7, 10), (0, 3, 6, 10), (0, 3, 6, 9)),
)
_TRIAD_OF = np.array([0, 1, 2, 0, 1, 2, 2])  # by quality
CHORDS = 12 * len(QUALITIES)  # a chord's number is root + 12 * quality
TRIADS = 36
PAIRS = tuple(combinations(range(4), 2))  # of voices
SOPRANOS = range(57, 85)  # a line beyond these is harmonised an octave nearer
_LOWEST, _HIGHEST = (50, 45, 36), (79, 74, 67)
_WIDEST = (16, 16, 24)  # beneath the voice above
PITCHES = np.arange(36, 85)
_LEAP = 13  # and all that are wider
_SPAN = max(_WIDEST) + 1

# The terms: chord and inversion, each voice's pitch, each gap, and the chord's doubled note.
PITCH_TERMS = 4 * CHORDS + len(PITCHES) * np.arange(3)
_GAP_TERMS = PITCH_TERMS[-1] + len(PITCHES) + _SPAN * np.arange(3)
_DOUBLING_TERM = _GAP_TERMS[-1] + _SPAN
TERMS = int(_DOUBLING_TERM) + 4 * 4
# A term is the sum of three outputs. The first TERMS outputs are in the terms' own order.
_TRIAD, _PROGRESSION = TERMS, TERMS + TRIADS
_DEGREE = _PROGRESSION + CHORDS
_MOTION = _DEGREE + 3 * 12
_UNUSED = _MOTION + 3 * (2 * _LEAP + 1)  # adds alike to every voicing
OUTPUTS = _UNUSED + 1


def pitch_class_set(*pitches: int) -> int:
    """One bit for each pitch class."""
    return sum({1 << pitch % 12 for pitch in pitches})


def pitch_class_sets(pitches: Ints) -> Ints:
    """Of each column."""
    sets: Ints = np.bitwise_or.reduce(1 << pitches % 12)
    return sets


@cache
def _chord_table() -> Ints:
    """A chord's number by its pitch class set, or -1. A perfect fifth may be left out."""
    table = np.full(1 << 12, -1)
    for (quality, intervals), root in product(enumerate(QUALITIES), range(12)):
        for notes in (intervals, [interval for interval in intervals if interval != 7]):
            table[pitch_class_set(*(root + interval for interval in notes))] = root + 12 * quality
    return table


def chord_of(*pitches: int) -> int:
    return int(_chord_table()[pitch_class_set(*pitches)])


def triad_of(chords: Ints) -> Ints:
    """Each chord without its seventh."""
    return chords % 12 + 12 * _TRIAD_OF[chords // 12]


@dataclass(frozen=True)
class Voicings:
    pitches: Ints  # [4, voicing], from the soprano down
    classes: Ints  # their pitch classes
    intervals: Ints  # [pair, voicing] within the octave, for each of PAIRS
    chord: Ints  # -1 where the four notes spell none of QUALITIES
    triad: Ints
    factors: Ints  # [4, voicing] 0 for the root, 1 the third, 2 the fifth, 3 the seventh
    terms: Ints  # [8, voicing] chord, doubling, three pitches, three gaps

    @classmethod
    def of(cls, pitches: Ints) -> "Voicings":
        chord = _chord_table()[pitch_class_sets(pitches)]
        known = np.maximum(chord, 0)
        factors = np.digitize((pitches - known) % 12, (1, 6, 9)).astype(np.int8)
        counts = (factors[:, None] == np.arange(4)[:, None]).sum(0)
        terms = np.vstack(
            [
                4 * known + factors[3],
                _DOUBLING_TERM + 4 * counts.argmax(0) + counts.max(0) - 1,
                PITCH_TERMS[:, None] + pitches[1:] - PITCHES[0],
                _GAP_TERMS[:, None] - np.diff(pitches, axis=0),
            ]
        )
        # Two roots and two thirds, with no fifth, take the place of four of a kind.
        terms[1, (counts[:2] == 2).all(0)] = _DOUBLING_TERM + 3
        upper, lower = np.transpose(PAIRS)
        intervals = (pitches[upper] - pitches[lower]) % 12
        return cls(pitches, pitches % 12, intervals, chord, triad_of(known), factors, terms)


@cache
def spacings(soprano: int) -> Ints:
    """[4, voicing]: all that lie within the voices' ranges, chords or not. No two voices cross
    or meet, since on one channel a unison is a voice fewer."""
    gaps = np.indices(_WIDEST).reshape(3, -1) + 1
    lower = soprano - gaps.cumsum(0)
    lower = lower[:, ((lower.T >= _LOWEST) & (lower.T <= _HIGHEST)).all(1)]
    return np.vstack([np.full(lower.shape[1], soprano), lower]).astype(np.int16)


@cache
def chord_voicings(soprano: int) -> Voicings:
    pitches = spacings(soprano)
    chords = _chord_table()[pitch_class_sets(pitches)]
    return Voicings.of(np.ascontiguousarray(pitches[:, chords >= 0]))


@lru_cache(256)
def held_voicings(soprano: int, tones: int, bass: int) -> Voicings:
    """The fullest voicings of a pitch class set over a bass. The soprano need not belong to it."""
    pitches = spacings(soprano)
    pitches = pitches[:, pitches[3] % 12 == bass]
    pitches = pitches[:, pitch_class_sets(pitches[1:]) & ~tones == 0]
    missing = tones & ~pitch_class_sets(pitches)
    lack = 2 * np.bitwise_count(missing) - (missing >> (bass + 7) % 12 & 1)  # the fifth goes first
    return Voicings.of(pitches[:, lack == lack.min(initial=99)])


@cache
def _outputs_in_key(tonic: int) -> Ints:
    outputs = np.full((3, TERMS), _UNUSED)
    outputs[0] = np.arange(TERMS)
    chord, inversion = np.divmod(np.arange(4 * CHORDS), 4)
    chord = transposed(chord, -tonic)
    outputs[:2, : 4 * CHORDS] = 4 * chord + inversion, _TRIAD + triad_of(chord)
    degrees = _DEGREE + 12 * np.arange(3)[:, None] + (PITCHES - tonic) % 12
    outputs[1, PITCH_TERMS[0] : _GAP_TERMS[0]] = degrees.ravel()
    return outputs


@cache
def _progressions(root: int) -> Ints:
    return _PROGRESSION + transposed(np.arange(4 * CHORDS) // 4, -root)


@cache
def _motions(voice: int, pitch: int) -> Ints:
    return _MOTION + voice * (2 * _LEAP + 1) + _LEAP + np.clip(PITCHES - pitch, -_LEAP, _LEAP)


def term_outputs(tonic: int, chord: int, voices: Voices | None) -> Ints:
    """[3, TERMS]: which outputs make up each term, in this key and after this chord. The network
    can so favour a note for its pitch, for its degree and for the step that reaches it."""
    outputs = _outputs_in_key(tonic).copy()
    if voices:
        motions = map(_motions, range(3), voices)
        outputs[2, : _GAP_TERMS[0]] = np.concatenate([_progressions(chord % 12), *motions])
    return outputs


def transposed(chords: _Chords, semitones: int) -> _Chords:
    return chords - chords % 12 + (chords + semitones) % 12
