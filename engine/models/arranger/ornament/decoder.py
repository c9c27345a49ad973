"""Adds ornament under the rules of dissonance, a round of decisions at a time for all steps."""

from dataclasses import dataclass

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
    ROUNDS,
    SILENCE,
    TIE,
    UNMOVED,
    Grid,
)
from stylebridge.engine.models.arranger.ornament.texture import (
    ANY,
    HELD,
    REPEATED,
    SILENT,
    STRUCK,
    Texture,
)
from stylebridge.engine.models.arranger.sampling import draw
from stylebridge.engine.models.arranger.steps import BASS, CELLS, REST
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Floats, Ints

ORNAMENT_MODEL = "ornament"
_OFF_THE_FIGURE = 20.0
_MISHANDLED = 2.0  # the cost of a dissonance that is not approached or left as it should be
_AT_ONCE = 1024  # decisions, so that memory stays small
_SUITS = np.zeros((ANY + 1, CHOICES), bool)  # [what a figure asks for, choice]
_SUITS[[REPEATED, STRUCK, ANY], :HOLD] = _SUITS[[HELD, ANY], HOLD] = _SUITS[SILENT, SILENCE] = True


@dataclass(frozen=True)
class Rules:
    ranges: Ranges
    allowed: Bools  # [step, 12] the pitch classes that an added note may have
    own_chords: bool  # the user's bass note is struck at each change


def ornament(
    graph: Graph, style: Floats, grid: Grid, texture: Texture, rules: Rules, random: Generator
) -> None:
    features = OrnamentFeatures(grid, texture.statistics)
    for voices, decisions in ROUNDS:
        every = grid.places(voices, decisions)
        for start in range(0, every.shape[1], _AT_ONCE):
            places = every[:, start : start + _AT_ONCE]
            inputs, around = features(places)
            cost = _rule_cost(grid, places, around, rules) + _figure_cost(
                texture.figure, places, around
            )
            scores = graph(style, *inputs)[0] - cost
            _apply(grid, places, draw(scores, random.random(len(scores))), around, len(voices) > 1)


def _apply(grid: Grid, places: Ints, choices: Ints, around: Surroundings, together: bool) -> None:
    """Voices that decide together may collide. Then the upper one stays as it was."""
    step, voice, decision = places
    present = grid.pitch[CELLS * step + decision % TIE, voice]
    grid.apply(places, choices)
    moved = grid.pitch[CELLS * step + decision % TIE, voice] != present
    while together and moved.sum() > 1 and (collided := grid.collisions(places) & moved).any():
        unmoved = np.where(present == REST, SILENCE, present - around.pitches[:, 0])
        unmoved[(decision != ON_BEAT) & (present != REST)] = HOLD
        grid.apply(places[:, collided], unmoved[collided])
        moved &= ~collided


def _figure_cost(figure: Ints, places: Ints, around: Surroundings) -> Floats:
    """[place, CHOICES] for what departs from the figure. Without one, no voice rests."""
    step, voice, decision = places
    kind = figure[step, decision % TIE, voice - 1]
    on_beat = decision == ON_BEAT
    suits = _SUITS[np.where(on_beat & (kind != SILENT) & (kind != ANY), STRUCK, kind)]
    same = around.pitches == around.before
    suits[:, :HOLD] &= same | ((kind != REPEATED) | (around.before[:, 0] == REST))[:, None]
    # A suspension needs a note half way on which to resolve.
    resolution = figure[step, HALF_WAY, voice - 1] >= STRUCK
    suits[:, :HOLD] &= (INTERVALS == 0) | (resolution | ~on_beat)[:, None]
    return _OFF_THE_FIGURE * ~suits


def _rule_cost(grid: Grid, places: Ints, around: Surroundings, rules: Rules) -> Floats:
    """[place, CHOICES]. To leave a cell as it is never breaks a rule of voice-leading."""
    steps, (step, voice, decision) = grid.steps, places
    ranges, allowed, own_chords = rules.ranges, rules.allowed, rules.own_chords
    pitches, before, after = around.pitches, around.before, around.after
    cost, rows = np.full((len(step), CHOICES), FORBIDDEN), np.arange(len(step))
    if decision[0] == TIE:
        cost[:, HOLD] = FORBIDDEN * (own_chords & steps.change[step] & (voice == BASS))
        cost[rows, (before - pitches[:, :1])[:, 0]] = 0
        return cost

    came, goes, kind = pitches - before, after - pitches, decision[:, None]
    present = grid.pitch[CELLS * step + decision, voice][:, None]
    stays = pitches == present
    breaks = around.collides | ~allowed[step[:, None], pitches % 12]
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
