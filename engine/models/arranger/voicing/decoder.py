"""Draws one path through the voicings, in proportion to the network's score of the whole path."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN, Ranges
from stylebridge.engine.models.arranger.steps import Steps
from stylebridge.engine.models.arranger.voicing.candidates import find_candidates
from stylebridge.engine.models.arranger.voicing.features import voicing_inputs
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Floats, Ints

VOICING_MODEL = "voicing"
_UNRESOLVED, _OVER_AN_OCTAVE = 4.0, 12.0
_PASSAGE, _LOOK_AHEAD = (
    128,
    8,
)  # steps; a long clip is voiced in passages, so that memory stays small


@dataclass(frozen=True)
class Voicer:
    graph: Graph
    style: Floats
    temperature: float
    ranges: Ranges
    own_chords: bool

    def voice(self, steps: Steps, restart: int | None, random: Generator) -> Ints:
        """[step, 3]: the chord tones of alto, tenor and bass. A loop goes on at `restart`."""
        order = np.array([*range(len(steps)), *([] if restart is None else [restart])])
        pitches = np.zeros((len(steps), 3), int)  # 0 until it is chosen
        for start in range(0, len(steps), _PASSAGE):
            numbers = order[max(start - 1, 0) : start + _PASSAGE + _LOOK_AHEAD]
            numbers = numbers.repeat(2) if len(numbers) == 1 else numbers  # a path needs a move
            passage = steps[numbers]
            if restart is not None and len(order) <= start + _PASSAGE + _LOOK_AHEAD:
                passage.tune_before[-1, 0], passage.joined[-1] = steps.given[-1, -1, 0], True
            voicings, own, weights = self._score(passage)
            # A loop within one passage is drawn twice: to choose its start, then to return there.
            draws = [(numbers >= start) & (numbers < start + _PASSAGE)]
            if (numbers == restart).sum() > 1:
                draws.insert(0, np.arange(len(numbers)) == np.argmax(numbers == restart))
            for wanted in draws:
                chosen = pitches[numbers][:, None]
                others = (chosen[..., 0] > 0) & (voicings != chosen).any(2)
                path = _draw_path(own - 5 * FORBIDDEN * others, weights, random)
                pitches[numbers[wanted]] = voicings[wanted, path[wanted]]
        return pitches

    def _score(self, steps: Steps) -> tuple[Ints, Floats, Floats]:
        """Each step's voicings, their log weights, and the weight of each move between two."""
        candidates = find_candidates(steps, self.ranges, self.own_chords)
        inputs, parallels = voicing_inputs(steps, candidates)
        own, moves = self.graph(self.style, *(each[:, None] for each in inputs))
        moves = moves[:, 0] / self.temperature - np.float32(FORBIDDEN / 2) * parallels
        moves -= _unresolved(steps, candidates.pitches) + _wide_leaps(candidates.pitches)
        moves[~steps.joined[1:]] = 0
        weights = np.exp(np.maximum(moves - moves.max((1, 2), keepdims=True), -80))
        return candidates.pitches, own[:, 0] / self.temperature - candidates.cost, weights


def _unresolved(steps: Steps, pitches: Ints) -> Floats:
    """[step - 1, voicing, next]: the cost of a seventh that neither falls by step nor stays."""
    cost = np.zeros((len(steps) - 1, pitches.shape[1], pitches.shape[1]), np.float32)
    step, voicing, part = np.nonzero((pitches[:-1] - steps.root[:-1, None, None]) % 12 >= 10)
    fall = pitches[step, voicing, part][:, None] - pitches[step + 1, :, part]
    cost[step, voicing] = _UNRESOLVED * ((fall < 0) | (fall > 2))
    return cost


def _wide_leaps(pitches: Ints) -> Floats:
    """[step - 1, voicing, next]: the cost of a bass that leaps more than an octave."""
    bass = pitches[..., -1].astype(np.int8)
    return np.float32(_OVER_AN_OCTAVE) * (np.abs(bass[1:, None] - bass[:-1, :, None]) > 12)


def _draw_path(own: Floats, weights: Floats, random: Generator) -> Ints:
    """Sums over all paths forwards, then draws backwards."""
    reach = np.exp(own - own.max(1, keepdims=True))
    for step, moves in enumerate(weights):
        reach[step + 1] *= reach[step] @ moves
        reach[step + 1] /= reach[step + 1].max()
    path, uniform = np.zeros(len(own), int), random.random(len(own))
    for step in range(len(own) - 1, -1, -1):
        totals = (
            reach[step] * (weights[step, :, path[step + 1]] if step < len(weights) else 1)
        ).cumsum()
        path[step] = totals.searchsorted(uniform[step] * totals[-1], "right")
    return path
