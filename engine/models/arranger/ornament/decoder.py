"""Adds ornament under the rules of dissonance, a round of decisions at a time for all steps."""

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN, Ranges
from stylebridge.engine.models.arranger.ornament.features import OrnamentFeatures, Surroundings
from stylebridge.engine.models.arranger.ornament.grid import (
    CHOICES,
    FOURTH,
    HALF_WAY,
    HOLD,
    INTERVALS,
    ON_BEAT,
    ORDER,
    SILENCE,
    TIE,
    UNMOVED,
    Grid,
)
from stylebridge.engine.models.arranger.sampling import draw
from stylebridge.engine.models.arranger.steps import BASS, CELLS, REST
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Floats, Ints

ORNAMENT_MODEL = "ornament"
_TEMPERATURE = 1.0
_MISHANDLED = 2.0  # the cost of a dissonance that is not approached or left as it should be
_AT_ONCE = 1024  # decisions, so that memory stays small


def ornament(
    graph: Graph,
    style: Floats,
    grid: Grid,
    texture: Floats,
    ranges: Ranges,
    allowed: Bools,
    own_chords: bool,
    random: Generator,
) -> None:
    """`allowed` [step, 12] are the pitch classes that an added note may have."""
    features = OrnamentFeatures(grid, texture)
    for voices, decisions in ORDER:
        every = grid.places(voices, decisions)
        for start in range(0, every.shape[1], _AT_ONCE):
            places = every[:, start : start + _AT_ONCE]
            inputs, around = features(places)
            cost = _cost(grid, places, around, ranges, allowed, own_chords)
            scores = graph(style, *inputs)[0] / _TEMPERATURE - cost
            grid.apply(places, draw(scores, random.random(len(scores))))


def _cost(
    grid: Grid, places: Ints, around: Surroundings, ranges: Ranges, allowed: Bools, own_chords: bool
) -> Floats:
    """[place, CHOICES]. To leave a cell as it is never breaks a rule of voice-leading."""
    steps, (step, voice, decision) = grid.steps, places
    pitches, before, after = around.pitches, around.before, around.after
    cost, rows = np.full((len(step), CHOICES), FORBIDDEN), np.arange(len(step))
    if decision[0] == TIE:
        cost[:, HOLD] = FORBIDDEN * (own_chords & steps.change[step] & (voice == BASS))
        cost[rows, (before - pitches[:, :1])[:, 0]] = 0
        return cost

    came, goes, kind = pitches - before, after - pitches, decision[:, None]
    present = grid.pitch[CELLS * step + decision, voice][:, None]
    stays = pitches == present
    breaks = around.parallels | around.crosses | ~allowed[step[:, None], pitches % 12]
    breaks |= (pitches < np.take(ranges.low, voice)[:, None]) | (
        pitches > np.take(ranges.high, voice)[:, None]
    )
    # A suspension or an accented passing note gives way to the chord tone.
    resolves = (
        (decision == HALF_WAY) & (before[:, 0] != pitches[:, UNMOVED]) & (before[:, 0] != REST)
    )
    users_bass = (decision == ON_BEAT) & own_chords & steps.change[step] & (voice == BASS)
    fixed = resolves | users_bass | (decision == FOURTH) & steps.in_three[step]
    breaks |= fixed[:, None]

    # A note outside the chord is reached and left by step.
    leaps_in = (np.abs(came) > 2) & ~(around.in_chord & around.before_in_chord) & (before != REST)
    leaps_out = (np.abs(goes) > 2) & ~(around.in_chord & around.after_in_chord) & (after != REST)
    hangs = ~around.in_chord & (after == REST) | ~around.before_in_chord & (kind == ON_BEAT) & (
        came == 0
    )
    seventh = (before - steps.root[step, None]) % 12 >= 10
    unresolved = (
        seventh
        & around.before_in_chord
        & (kind != ON_BEAT)
        & ((came > 0) | (came < -2))
        & (before != REST)
    )
    # Under a chord that stays, the bass's neighbour note goes nowhere.
    wobbles = (decision == HALF_WAY) & (voice == BASS) & ~np.append(steps.change, True)[step + 1]
    wobbles = wobbles[:, None] & (before == after) & ~around.in_chord
    mishandled = leaps_in | leaps_out | hangs | unresolved | wobbles
    cost[:, :HOLD] = FORBIDDEN * (breaks & ~stays) + _MISHANDLED * mishandled
    holds = (decision != ON_BEAT) & (before == present)[:, 0] & (present[:, 0] != REST)
    cost[holds, HOLD] = cost[rows, np.clip(present - pitches[:, :1], 0, len(INTERVALS) - 1)[:, 0]][
        holds
    ]
    hanging = (decision != ON_BEAT) & ~around.before_in_chord[:, 0] | ~around.after_in_chord[:, 0]
    cost[:, SILENCE] = FORBIDDEN * ((fixed | hanging) & (present[:, 0] != REST))
    return cost
