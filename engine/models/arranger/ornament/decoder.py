"""Adds ornament a round of decisions at a time, for all steps at once."""

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.arranger.ornament.features import OrnamentFeatures, OrnamentInputs
from stylebridge.engine.models.arranger.ornament.grid import (
    HALF_WAY,
    HOLD,
    ON_BEAT,
    ROUNDS,
    SECOND,
    SILENCE,
    TIE,
    UNMOVED,
    Grid,
)
from stylebridge.engine.models.arranger.ornament.rules import Rules
from stylebridge.engine.models.arranger.sampling import draw, softmax
from stylebridge.engine.models.arranger.steps import CELLS, REST
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Floats, Ints

ORNAMENT_MODEL = "ornament"
_REACH = {ON_BEAT: 2, HALF_WAY: 12, SECOND: 5, TIE: 2}  # semitones from the chord tone, by round
_TEMPERATURE = 1.1  # the rules take away some ornament, most of it from the inner voices
_OUT_OF_THE_QUESTION = 15.0
_AT_ONCE = 192  # decisions, so that the network's arrays stay in the cache


def ornament(
    graph: Graph, style: Floats, grid: Grid, texture: Floats, rules: Rules, random: Generator
) -> None:
    """`texture` is [step, lower voice, TEXTURE]."""
    features = OrnamentFeatures(grid, texture)
    for voices, decisions in ROUNDS:
        places = grid.places(voices, decisions)
        choices = np.zeros(places.shape[1], int)
        for start in range(0, len(choices), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            inputs, around = features(places[:, some])
            scores = -rules.cost(grid, places[:, some], around)
            _add_logits(scores, graph, style, inputs, _REACH[decisions[0]])
            choices[some] = draw(softmax(scores), random.random(len(scores)))
        _apply(grid, places, choices, together=len(voices) > 1)


def _add_logits(
    scores: Floats, graph: Graph, style: Floats, inputs: OrnamentInputs, reach: int
) -> None:
    """The network is asked only where the rules leave a choice, of the pitches within reach."""
    scores[:, : UNMOVED - reach] = scores[:, UNMOVED + reach + 1 : HOLD] = -np.inf
    asked = np.flatnonzero(
        (scores > scores.max(1, keepdims=True) - _OUT_OF_THE_QUESTION).sum(1) > 1
    )
    if len(asked):
        near = slice(UNMOVED - reach, UNMOVED + reach + 1)
        logits = graph(
            style, inputs.numbers[asked], inputs.context[asked], inputs.pitches[asked, near]
        )[0]
        scores[asked, near] += logits[:, :-2] / _TEMPERATURE
        scores[asked, HOLD:] += logits[:, -2:] / _TEMPERATURE


def _apply(grid: Grid, places: Ints, choices: Ints, together: bool) -> None:
    """Voices that decide together may collide. Then the upper one stays as it was."""
    step, voice, decision = places
    cell = CELLS * step + decision % TIE
    present = grid.pitch[cell, voice]
    grid.apply(places, choices)
    moved = grid.pitch[cell, voice] != present
    while together and moved.sum() > 1 and (collided := grid.collisions(places) & moved).any():
        unmoved = np.where(decision == ON_BEAT, UNMOVED, np.where(present == REST, SILENCE, HOLD))
        grid.apply(places[:, collided], unmoved[collided])
        moved &= ~collided
