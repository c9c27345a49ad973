"""How the network spells music: each frame lists its sounding notes from the bottom up.

A token is a pitch that is struck or held, or END of the list. A frame in which nothing changes
can be said in one token, SAME. Arrays of voicings are [frame, WIDTH] tokens, padded with END.
"""

from enum import IntEnum

import numpy as np

from stylebridge.engine.music.clip import Ints, Notes, make_notes, time_order

LOWEST, PITCHES = 18, 80
END, SAME, STRUCK, HELD = 0, 1, 2, 2 + PITCHES
TOKENS = HELD + PITCHES
WIDTH = 6

_RANGE = LOWEST + np.arange(PITCHES)
PITCH = np.concatenate([[0, 0], _RANGE, _RANGE])  # of each token; 0 for END and SAME
IS_STRUCK = (np.arange(TOKENS) >= STRUCK) & (np.arange(TOKENS) < HELD)
SUSTAINED = np.arange(TOKENS) + PITCHES * IS_STRUCK  # each token, one frame on


class Setting(IntEnum):
    """What is being written. The value is the lane of the lowest note; higher notes follow."""

    KEYBOARD = 0  # up to WIDTH notes, in sixteenths
    VOICES = WIDTH  # bass, tenor and alto, in eighths
    TUNE = WIDTH + 3  # a top line, in sixteenths

    @property
    def width(self) -> int:
        return {Setting.KEYBOARD: WIDTH, Setting.VOICES: 3, Setting.TUNE: 1}[self]


LANES = Setting.TUNE + 1
# A pitch in this range can be moved by half an octave either way and still be a token.
SAFE_LOW, SAFE_HIGH = LOWEST + 6, LOWEST + PITCHES - 7


def token(pitch: Ints | int, held: Ints | bool = False) -> Ints:
    return STRUCK + np.asarray(pitch) - LOWEST + PITCHES * np.asarray(held)


def transposed(voicings: Ints, semitones: Ints | int) -> Ints:
    return np.where(voicings >= STRUCK, voicings + semitones, voicings)


def to_notes(voicings: Ints, edges: Ints, by_lane: bool) -> Notes:
    """The notes that voicings spell, with velocity 0. With `by_lane`, lanes become voices."""
    frame, lane = np.nonzero(voicings)
    tokens = voicings[frame, lane]
    voice = lane if by_lane else np.zeros_like(lane)
    order = np.lexsort((frame, PITCH[tokens], voice))
    frame, tokens, voice = frame[order], tokens[order], voice[order]
    first = np.flatnonzero(IS_STRUCK[tokens])
    onset = edges[frame[first]]
    release = edges[frame[first] + np.diff(first, append=len(tokens))]
    notes = make_notes(onset, release - onset, PITCH[tokens[first]], 0, voice[first])
    return notes[time_order(notes)]


def lane_starts(setting: Setting) -> Ints:
    """Add these to a voicing to number its tokens by lane. Spare columns repeat the top lane."""
    return (setting + np.minimum(np.arange(WIDTH), setting.width - 1)) * TOKENS
