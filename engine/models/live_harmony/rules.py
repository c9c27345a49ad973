"""The rules of counterpoint, as costs that outweigh anything the network says.

The note is already sounding, so some voicing must be taken: where every one breaks a rule, the
slightest fault is chosen. Among the faultless, the rules favour none.
"""

from functools import cache, lru_cache

import numpy as np

from stylebridge.engine.models.live_harmony.features import Harmony
from stylebridge.engine.models.live_harmony.voicings import (
    PAIRS,
    PITCH_TERMS,
    PITCHES,
    QUALITIES,
    TERMS,
    Voicings,
    chord_voicings,
)
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.music.key import Key

_SLIGHT, _GRAVE, _FORBIDDEN = np.float32(100), np.float32(1000), np.float32(10_000)
_PERFECT = (0, 7)
_MAJOR, _MINOR, _DIMINISHED, _DOMINANT = range(4)  # in QUALITIES
_VOICE_TERMS = slice(PITCH_TERMS[0], PITCH_TERMS[-1] + len(PITCHES))


@lru_cache(512)
def chord_faults(soprano: int, tonic: int) -> Floats:
    """For each of `chord_voicings`: a six-four, which needs a next note that nobody has promised;
    a diminished triad in root position; a doubled seventh or leading note."""
    voicings = chord_voicings(soprano)
    quality, inversion = voicings.chord // 12, voicings.factors[3]
    faulty = (quality <= _DIMINISHED) & (inversion == 2)
    faulty |= (quality == _DIMINISHED) & (inversion == 0)
    faulty |= (voicings.factors == 3).sum(0) > 1
    faulty |= (quality == _DOMINANT) & ((voicings.factors == 1).sum(0) > 1)
    faulty |= ((voicings.pitches - tonic) % 12 == 11).sum(0) > 1
    return _GRAVE * faulty


@cache
def mode_faults(key: Key) -> Floats:
    """For each term: a voice outside a church mode's scale."""
    faults = np.zeros(TERMS, np.float32)
    faults[_VOICE_TERMS] = 3 * _GRAVE * np.tile(~np.isin(PITCHES % 12, key.scale), 3)
    return faults


@cache
def _step_faults(pitch: int, seventh: bool) -> Floats:
    step = PITCHES - pitch
    awkward = np.isin(abs(step), (6, 10, 11)) | (abs(step) > 12)
    return _SLIGHT * awkward + _SLIGHT * (seventh & ((step > 0) | (step < -2)))


def add_melodic_faults(terms: Floats, last: Harmony) -> None:
    """A leap of a tritone, a seventh or more than an octave; a seventh that does not fall."""
    intervals = QUALITIES[last.chord // 12]
    seventh = (last.chord + intervals[3]) % 12 if len(intervals) == 4 else -1
    faults = [_step_faults(voice, voice % 12 == seventh) for voice in last.voices]
    terms[_VOICE_TERMS] -= np.concatenate(faults)


def cadence_faults(voicings: Voicings) -> Floats:
    """A phrase ends on a major or minor triad in root position."""
    return _GRAVE * ((voicings.chord // 12 > _MINOR) | (voicings.factors[3] > 0))


def stillness_faults(voicings: Voicings, last: Harmony) -> Floats:
    """Common tones are tied, so a chord that came a third time unchanged would be a drone."""
    return np.where(np.equal(voicings.pitches[1:].T, last.voices).all(1), _SLIGHT, 0)


def motion_faults(voicings: Voicings, soprano: int, last: Harmony, passing: int) -> Floats:
    """Consecutive fifths and octaves, from the last chord or from a `passing` note over it; and
    outer voices that reach one in similar motion, with a leap on top."""
    parallel = np.zeros(len(voicings.chord), bool)
    for top in {last.soprano, passing}:
        before = (top, *last.voices)
        for pair, (upper, lower) in enumerate(PAIRS if top == passing else PAIRS[:3]):
            if (interval := (before[upper] - before[lower]) % 12) in _PERFECT:
                moved = voicings.classes[upper] != before[upper] % 12
                parallel |= moved & (voicings.intervals[pair] == interval)
    faults = _FORBIDDEN * parallel
    if abs(leap := soprano - passing) > 2:
        bass, outer = voicings.pitches[3], voicings.intervals[2]
        similar = bass > last.voices[2] if leap > 0 else bass < last.voices[2]
        faults += _SLIGHT * (similar & (outer % 7 == 0))
    return faults
