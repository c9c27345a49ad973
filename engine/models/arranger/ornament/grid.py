"""The four voices cell by cell, as ornament is added to their chord tones.

The beat's own note is decided first (it may be a suspension), then the note half way, then the
sixteenths between, and last whether a repeated note is tied. Half way, where most happens,
each voice hears those below it.
"""

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import parallel
from stylebridge.engine.models.arranger.steps import (
    ALTO,
    BASS,
    CELLS,
    REST,
    SOPRANO,
    TENOR,
    VOICES,
    Steps,
)
from stylebridge.engine.music.clip import Bools, Ints, Notes, make_notes

ON_BEAT, SECOND, HALF_WAY, FOURTH, TIE = range(5)  # decisions; the first four are also cells
_LOWER = (BASS, TENOR, ALTO)
ROUNDS = [
    (_LOWER, (ON_BEAT,)),
    *(((voice,), (HALF_WAY,)) for voice in _LOWER),
    (_LOWER, (SECOND, FOURTH)),
    (_LOWER, (TIE,)),
]
SPANS = np.array([2, 1, 2, 1, 1])  # how many cells each decision sets
# A choice is an interval from the chord tone, at which a note is struck; or HOLD; or SILENCE.
INTERVALS = np.arange(-12, 13)
UNMOVED, HOLD, SILENCE, CHOICES = 12, 25, 26, 27


class Grid:
    """Cells are numbered through the clip. A silent step past the end stands for no neighbour."""

    def __init__(self, steps: Steps, chord_tones: Ints, restart: int | None = None) -> None:
        """`chord_tones` are [step, VOICES]. In a loop, step `restart` follows the last."""
        self.steps, self.chord_tones = steps, chord_tones
        count = len(steps) * CELLS
        pitch = np.where(steps.free[:, None], chord_tones[:, None], steps.given)
        self.pitch = np.concatenate([pitch.reshape(count, VOICES), np.full((CELLS, VOICES), REST)])
        self.struck = np.zeros(self.pitch.shape, bool)
        self.struck[:count:CELLS] = True
        self.previous = np.arange(count + CELLS) - 1
        self.previous[:count:CELLS][~steps.joined] = self.previous[count:] = count
        self.following = np.full(count + CELLS, count)
        self.following[self.previous[:count]], self.following[count] = np.arange(count), count
        if restart is not None:
            self.following[count - 1] = restart * CELLS
            if restart == 0:
                self.previous[0] = count - 1
        self.silence = count  # the first cell of the silent step
        self.tune_before = np.append(steps.tune_before, np.full(CELLS, REST))
        if restart == 0:
            self.tune_before[0] = self.pitch[count - 1, SOPRANO]

    def places(self, voices: tuple[int, ...], decisions: tuple[int, ...]) -> Ints:
        """Rows of step, voice and decision: those of this round that are open."""
        steps, found = self.steps, []
        first = CELLS * np.arange(len(steps))
        for voice in voices:
            for decision in decisions:
                if decision == TIE:
                    now = self.pitch[first, voice]
                    is_open = (now == self.pitch[self.previous[first], voice]) & (now != REST)
                    is_open &= steps.joined
                elif decision == SECOND:  # a note that is held half way is held before that
                    half = first + HALF_WAY
                    is_open = steps.whole & (
                        self.struck[half, voice] | (self.pitch[half, voice] == REST)
                    )
                else:
                    is_open = steps.whole
                step = np.flatnonzero(is_open & steps.free[:, voice])
                found.append([step, np.full(len(step), voice), np.full(len(step), decision)])
        return np.concatenate(found, 1)

    def apply(self, places: Ints, choices: Ints) -> None:
        step, voice, decision = places
        cell = CELLS * step + decision % TIE
        pitch = self.chord_tones[step, voice] + choices - UNMOVED
        pitch = np.where(choices == HOLD, self.pitch[self.previous[cell], voice], pitch)
        pitch = np.where(choices == SILENCE, REST, pitch)
        self.pitch[cell, voice] = self.pitch[cell + SPANS[decision] - 1, voice] = pitch
        self.struck[cell, voice] = choices < HOLD
        # After a suspension or a rest the chord tone has to be struck.
        on_beat = decision == ON_BEAT
        self.struck[cell[on_beat] + HALF_WAY, voice[on_beat]] = choices[on_beat] != UNMOVED

    def collisions(self, places: Ints) -> Bools:
        """Which of these places move in parallel with a lower voice, or cross it."""
        step, voice, decision = places
        cell = CELLS * step + decision % TIE
        last = cell + SPANS[decision] - 1
        was, now = self.pitch[np.array([[self.previous[cell], last], [cell, self.following[last]]])]
        own = (slice(None), np.arange(len(step)), voice, None)
        faults = parallel(was[own], now[own], was, now) | (
            (now[0] > now[own][0]) & (now[own][0] != REST)
        )
        return (faults & (np.arange(VOICES) > voice[:, None])).any((0, 2))

    def notes(self) -> Notes:
        """The free voices' notes, with velocity 0."""
        steps = self.steps
        free = steps.free.repeat(CELLS, 0).T
        pitch = np.where(free, self.pitch[:-CELLS].T, REST).ravel()
        first = np.flatnonzero(self.struck[:-CELLS].T.ravel() | (np.diff(pitch, prepend=-2) != 0))
        last = np.append(first[1:], len(pitch)) - 1
        first, last = first[pitch[first] != REST], last[pitch[first] != REST]
        voice, cell = np.divmod(first, free.shape[1])
        onset = steps.edges[:, :-1].ravel()[cell]
        release = steps.edges[:, 1:].ravel()[last % free.shape[1]]
        return make_notes(onset, release - onset, pitch[first], 0, voice)
