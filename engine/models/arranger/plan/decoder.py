"""Chooses a tune's chords: of several drafts of each phrase, the most representative."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN
from stylebridge.engine.models.arranger.plan.vocabulary import (
    BASS,
    NO_CHORD,
    ROOT,
    SEVENTH,
    SYMBOLS,
    TONES,
    transposed,
)
from stylebridge.engine.models.arranger.sampling import Styles, blended, draw, softmax, style_vector
from stylebridge.engine.models.arranger.tune import BeatFeatures
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Floats, Ints

PLAN_MODELS = ("plan-read", "plan-write")
_LONGEST_DRAFT = 12  # beats; a longer phrase is chosen in parts
# In choosing a draft: the weights of its likelihood and of the rules' costs, beside the share of
# drafts that agree with its roots.
_LIKELIHOOD, _RULES = 0.06, 0.12
_TRANSPOSED = transposed(np.arange(SYMBOLS + 1), np.arange(12)[:, None])  # [semitones, symbol]
_BASS, _EVERY = np.append(BASS, -1), np.arange(SYMBOLS)


def _unresolved() -> Floats:
    """[last symbol, next]: the cost of a seventh that can neither fall nor stay."""
    steps = (SEVENTH[:, None] - np.arange(3)) % 12
    resolves = TONES.T[steps].any(1)
    in_bass = (steps[..., None] == BASS).any(1)
    resolves = np.where((SEVENTH == BASS)[:, None], in_bass, resolves) | (SEVENTH < 0)[:, None]
    return np.pad(np.float32(5) * ~resolves, ((0, 1), (0, 0)))


_UNRESOLVED = _unresolved()


@dataclass(frozen=True)
class PlanRequest:
    """All by beat. Symbols and pitches are in the tune's own key."""

    features: BeatFeatures
    shift: Ints
    beats: Ints  # those to plan, in order
    closes: Bools  # a phrase ends
    repeats: Ints  # the earlier beat with the same tune, or -1
    repeat_cost: Floats  # of another chord than that beat had
    cost: Floats  # [beat, SYMBOLS] that the rules take from each chord's log probability
    # In part-writing: [beat + 1, last bass or none, bass], the moves that make parallels. The
    # last row is where a loop turns.
    parallels: Bools | None
    restart: int | None  # the beat that follows the last in a loop
    most_drafts: int


class Planner:
    """Several threads may use one at once."""

    def __init__(self, read: Graph, write: Graph, styles: Styles) -> None:
        self._read, self._write, self.styles = read, write, styles

    @classmethod
    def load(cls, weights: Path) -> "Planner":
        read, write = (Graph(weights / f"{name}.onnx") for name in PLAN_MODELS)
        return cls(read, write, read.metadata["styles"])

    def plan(self, request: PlanRequest, shares: Mapping[str, float], seed: int) -> Ints:
        """A symbol for each beat; NO_CHORD for those that were not asked for."""
        features = request.features.transposed(request.shift)
        if request.restart is not None:  # it reads on round the loop, to write towards its start
            features = np.concatenate([features, features[request.restart :][:8]])
        first, count = int(request.beats[0]), round(blended(self.styles, shares, "drafts"))
        temperature = float(blended(self.styles, shares, "temperature"))
        count = min(count, request.most_drafts)
        context = self._read(features[first:, None], style_vector(self.styles, shares))[0]
        state = [np.zeros((1, count, context.shape[2] // 2), np.float32)] * 2
        uniform = np.random.default_rng([seed, 0]).random((len(features), count))
        drafts = np.full((len(request.shift) + 1, count), NO_CHORD)  # row -1 stays empty
        merit, every, start = np.zeros(count), np.arange(count), first
        for beat in request.beats.tolist():
            towards_c = _TRANSPOSED[request.shift[beat]]
            last, repeated = drafts[beat - 1], drafts[request.repeats[beat]]
            logs, *state = self._write(
                context[beat - first, None],
                towards_c[last][None],
                towards_c[repeated][None],
                *state,
            )
            logs = logs[0][:, towards_c[:SYMBOLS]]
            scores = logs / temperature - _cost(request, beat, drafts)
            weights = softmax(scores)
            drafts[beat] = chosen = draw(weights, uniform[beat])
            agreement = np.bincount(ROOT, weights.mean(0))[ROOT[chosen]]
            likelihood = logs[every, chosen] / temperature
            merit += (
                agreement + _LIKELIHOOD * likelihood + _RULES * (scores[every, chosen] - likelihood)
            )
            if (
                request.closes[beat]
                or beat - start + 1 >= _LONGEST_DRAFT
                or beat == request.beats[-1]
            ):
                best = merit.argmax()
                drafts[start : beat + 1] = drafts[start : beat + 1, best, None]
                state = [each[:, [best] * count] for each in state]
                merit[:], start = 0, beat + 1
        return drafts[:-1, 0]


def _cost(request: PlanRequest, beat: int, drafts: Ints) -> Floats:
    """[draft, SYMBOLS], or one row for all."""
    cost, last = request.cost[beat], drafts[beat - 1]
    if request.repeat_cost[beat]:
        cost = cost + request.repeat_cost[beat] * (drafts[request.repeats[beat], :, None] != _EVERY)
    if request.parallels is None:
        return cost
    parallels = request.parallels[beat][_BASS[last]]
    if beat == request.beats[-1] and request.restart is not None:
        parallels |= request.parallels[-1, :12, _BASS[drafts[request.restart]]]
    return cost + _UNRESOLVED[last] + (np.float32(FORBIDDEN) * parallels)[:, BASS]
