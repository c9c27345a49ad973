"""The rules of ornament, as costs [place, CHOICES] in the units of the network's logits."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN, Ranges
from stylebridge.engine.models.arranger.ornament.features import Surroundings
from stylebridge.engine.models.arranger.ornament.grid import (
    CHOICES,
    FOURTH,
    HALF_WAY,
    HOLD,
    INTERVALS,
    ON_BEAT,
    SILENCE,
    TIE,
    UNMOVED,
    Grid,
)
from stylebridge.engine.models.arranger.ornament.texture import ANY, HELD, REPEATED, SILENT, STRUCK
from stylebridge.engine.models.arranger.steps import BASS, CELLS, REST, Steps
from stylebridge.engine.music.clip import Bools, Floats, Ints

_MISHANDLED = 2.0  # Bach's escape notes and decorated resolutions are likelier than this
_OFF_THE_FIGURE = 20.0
_LEFT_UNMENDED = 25.0  # a tune in parallels with the user's own bass, which a note between can part
_SUITS = np.zeros((ANY + 1, CHOICES), bool)  # [what a figure asks for, choice]
_SUITS[[REPEATED, STRUCK, ANY], :HOLD] = _SUITS[[HELD, ANY], HOLD] = _SUITS[SILENT, SILENCE] = True


@dataclass(frozen=True)
class Rules:
    ranges: Ranges
    allowed: Bools  # [step, 12] the pitch classes that an added note may have
    own_chords: bool  # the user's bass note is struck at each change
    figure: Ints  # [step, CELLS, lower voice]

    def cost(self, grid: Grid, places: Ints, around: Surroundings) -> Floats:
        return self._part_writing(grid, places, around) + self._departures(places, around)

    def _part_writing(self, grid: Grid, places: Ints, around: Surroundings) -> Floats:
        """To leave a cell as it is is never forbidden."""
        steps, (step, voice, decision), pitches = grid.steps, places, around.pitches
        cost, rows = np.full((len(step), CHOICES), FORBIDDEN), np.arange(len(step))
        present, before = grid.pitch[CELLS * step + decision % TIE, voice], around.before[:, 0]
        unchanged = np.clip(present - pitches[:, 0], 0, len(INTERVALS) - 1)
        users_bass = self.own_chords & steps.change[step] & (voice == BASS)
        if decision[0] == TIE:
            cost[:, HOLD], cost[rows, unchanged] = FORBIDDEN * (users_bass | steps.opens[step]), 0
            return cost

        # A suspension or an accented passing note gives way to the chord tone.
        settled = (decision == HALF_WAY) & (before != pitches[:, UNMOVED]) & (before != REST)
        settled |= (decision == ON_BEAT) & users_bass | (decision == FOURTH) & steps.in_three[step]
        low, high = np.array([self.ranges.low, self.ranges.high])[:, voice, None]
        breaks = around.collides | ~self.allowed[step[:, None], pitches % 12] | settled[:, None]
        breaks |= (pitches < low) | (pitches > high)
        stays = pitches == present[:, None]
        cost[:, :HOLD] = np.where(stays, _LEFT_UNMENDED * around.parallels, FORBIDDEN * breaks)
        cost[:, :HOLD] += _MISHANDLED * _mishandled(steps, places, around)
        holds = (decision != ON_BEAT) & (before == present) & (present != REST)
        cost[holds, HOLD] = cost[rows, unchanged][holds]
        hangs = (decision != ON_BEAT) & ~around.before_in_chord[:, 0] | ~around.after_in_chord[:, 0]
        cost[:, SILENCE] = FORBIDDEN * ((settled | hangs) & (present != REST))
        return cost

    def _departures(self, places: Ints, around: Surroundings) -> Floats:
        """From the figure. Without one, no voice rests."""
        step, voice, decision = places
        kind, on_beat = self.figure[step, decision % TIE, voice - 1], decision == ON_BEAT
        suits = _SUITS[np.where(on_beat & (kind != SILENT) & (kind != ANY), STRUCK, kind)]
        repeats = (kind == REPEATED) & (around.before[:, 0] != REST)
        suits[:, :HOLD] &= (around.pitches == around.before) | ~repeats[:, None]
        # A suspension needs a note half way on which to resolve.
        resolution = self.figure[step, HALF_WAY, voice - 1] >= STRUCK
        suits[:, :HOLD] &= (INTERVALS == 0) | (resolution | ~on_beat)[:, None]
        return _OFF_THE_FIGURE * ~suits


def _mishandled(steps: Steps, places: Ints, around: Surroundings) -> Bools:
    """A note outside the chord is reached and left by step, and a seventh falls."""
    step, voice, decision = places[..., None]
    before, after, in_chord = around.before, around.after, around.in_chord
    came, goes, on_beat = around.pitches - before, after - around.pitches, decision == ON_BEAT
    leaps = (np.abs(came) > 2) & ~(in_chord & around.before_in_chord) & (before != REST)
    leaps |= (np.abs(goes) > 2) & ~(in_chord & around.after_in_chord) & (after != REST)
    hangs = ~in_chord & (after == REST) | ~around.before_in_chord & on_beat & (came == 0)
    seventh = ((before - steps.root[step]) % 12 >= 10) & around.before_in_chord & (before != REST)
    unresolved = (seventh & ~on_beat) & ((came > 0) | (came < -2))
    # Under a chord that stays, the bass's neighbour note goes nowhere.
    wobbles = (decision == HALF_WAY) & (voice == BASS) & ~np.append(steps.change, True)[step + 1]
    return leaps | hangs | unresolved | (wobbles & (before == after)) & ~in_chord
