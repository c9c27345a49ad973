"""Writes bass, tenor and alto by beam search: the network proposes, and counterpoint disposes."""

from bisect import insort
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.styles.format1 import counterpoint
from stylebridge.engine.styles.format1.conditioning import RULED_OUT, Conditioning
from stylebridge.engine.styles.format1.counterpoint import ALTO, BASS, IS_DISSONANT, RANGES, Chord
from stylebridge.engine.styles.format1.decoder import Decoder
from stylebridge.engine.styles.format1.features import ENDING
from stylebridge.engine.styles.format1.voicings import IS_STRUCK, PITCH, WIDTH, token, transposed

_DRAFTS = (4, 5, 3)  # kept after each of bass, tenor and alto
_BEAM = 4.0  # a draft this much costlier than the best is dropped
_NOISE = (0.3, 0.5)  # without and with the user's chords, which leave takes less to differ in
_CLASH = 0.6  # a beat on which the tune is dissonant with the bass
# The likeliest chorale is the plainest, since any one passing note is less likely than none.
_PASSING_NOTE = 0.85
_PERFECT_CADENCE = 2.0
_OUT_OF_RANGE = 8.0  # a semitone: a tune that dives takes the voices down with it
_STRUCK = IS_STRUCK.tolist()


class _Draft(NamedTuple):
    """A chorale so far. Within a frame, `chord` and `tokens` grow a voice at a time."""

    cost: float
    row: int  # of the network's state
    chord: Chord
    tokens: tuple[int, ...]
    earlier: "_Draft | None"  # as it stood after the last frame
    on_the_beat: Chord  # the chord at the start of the last beat
    opening: Chord


def harmonise(decoder: Decoder, conditioning: Conditioning, seed: int) -> Ints:
    """Voicings in real pitches."""
    search = _Search(decoder, conditioning, np.random.default_rng(seed))
    voicings = np.zeros((len(conditioning.grid), WIDTH), int)
    edges = np.flatnonzero(np.diff(conditioning.plays, prepend=False, append=False))
    opening: Chord = ()
    for start, stop in edges.reshape(-1, 2).tolist():
        draft: _Draft | None = search.passage(start, stop, opening)
        for frame in range(stop - 1, start - 1, -1):
            assert draft is not None
            voicings[frame, :3], opening, draft = draft.tokens, draft.opening, draft.earlier
    return transposed(voicings, -conditioning.shift[:, None])


class _Search:
    def __init__(
        self, decoder: Decoder, conditioning: Conditioning, random: np.random.Generator
    ) -> None:
        self.decoder, self.conditioning = decoder, conditioning
        self.bias = _biases(conditioning, random)
        self.pitches = conditioning.pitches
        self.shift = conditioning.shift.tolist()
        self.on_beat = (conditioning.grid.step == 0).tolist()
        content, frames = conditioning.content, np.arange(len(conditioning.grid))
        # Over a rest the ear keeps the tune's last note, and hears parallels with it.
        sung = np.maximum.accumulate(np.where(content["melody_last"] > 0, frames, 0))
        top_last = content["melody_last"][sung]
        self.top = np.where(content["melody"] > 0, content["melody"], np.roll(top_last, 1)).tolist()
        self.top_last = top_last.tolist()
        self.beat_before = np.searchsorted(
            conditioning.grid.beat, conditioning.grid.beat - 1
        ).tolist()
        self.final = int(np.flatnonzero(conditioning.plays)[-1])
        # Any clip may be looped, unless it has an ending. Steering starts on its last beat.
        last_beat = int(np.searchsorted(conditioning.grid.beat, conditioning.grid.beat[self.final]))
        self.closing = len(frames) if content["cadence"][-1] == ENDING else last_beat
        self.given_bass = conditioning.bass[:, 1].tolist()

    def passage(self, start: int, stop: int, opening: Chord) -> _Draft:
        """The best draft of the frames between two silences."""
        decoder, state = self.decoder, self.decoder.first_state
        drafts = [_Draft(0.0, 0, (), (0, 0, 0), None, (), opening)]
        for frame in range(start, stop):
            last = np.array([(*draft.tokens, 0, 0, 0) for draft in drafts])
            if self.shift[frame] != self.shift[frame - 1]:
                last = transposed(last, self.shift[frame] - self.shift[frame - 1])
            log_probs, intent, leaning, state = decoder.start(frame, last, decoder.blank, state)
            was = last.T.tolist()
            drafts = [
                _Draft(draft.cost, row, (), (), draft, draft.on_the_beat, draft.opening)
                for row, draft in enumerate(drafts)
            ]
            for lane in range(3):
                parents, drafts = self._extend(frame, drafts, log_probs + self.bias[frame, lane])
                rows = [draft.row for draft in drafts]
                if lane < ALTO:
                    log_probs, intent = decoder.stack(
                        lane + 1,
                        intent.take(parents, 0),
                        leaning.take(rows, 0),
                        [draft.tokens[-1] for draft in drafts],
                        [was[lane + 1][row] for row in rows],
                    )
            state = (state[0].take(rows, 1), state[1].take(rows, 1))
        return drafts[0]

    def _extend(
        self, frame: int, drafts: list[_Draft], log_probs: Floats
    ) -> tuple[list[int], list[_Draft]]:
        """The best ways to add one voice to the drafts, and the index of the draft behind each."""
        lane, pitches = len(drafts[0].chord), self.pitches[frame]
        wanted, least = _DRAFTS[lane], drafts[0].cost
        costs = np.array([[draft.cost - least] for draft in drafts], np.float32) - log_probs
        best: list[tuple[float, int, int]] = []
        seen, limit = set(), np.inf
        # Rules only add cost, so the search stops once the network's own cost is too high.
        for index in _cheapest(costs.ravel()):
            cost = costs.item(index)
            if cost > limit:
                break
            parent, choice = divmod(index, costs.shape[1])
            draft = drafts[parent]
            # Drafts that have met have nearly the same future; the worse would waste a place.
            if lane == ALTO and (draft.tokens, choice) in seen:
                continue
            added = self._rules(frame, draft, pitches.item(choice), _STRUCK[choice])
            if added < 1:
                seen.add((draft.tokens, choice))
            insort(best, (cost + added, parent, choice))
            del best[wanted:]
            limit = min(best[-1][0] if len(best) == wanted else np.inf, best[0][0] + _BEAM)
        best = [choice for choice in best if choice[0] <= limit]
        extended = []
        for cost, parent, choice in best:
            _, row, chord, tokens, earlier, on_the_beat, opening = drafts[parent]
            chord += (pitches.item(choice),)
            if lane == ALTO:
                on_the_beat = chord if self.on_beat[frame] else on_the_beat
                opening = chord if frame == self.conditioning.restart else opening
            extended.append(
                _Draft(cost, row, chord, (*tokens, choice), earlier, on_the_beat, opening)
            )
        return [parent for _, parent, _ in best], extended

    def _rules(self, frame: int, draft: _Draft, pitch: int, struck: bool) -> float:
        below, top = draft.chord, self.top[frame]
        cost = counterpoint.spacing_cost(below, pitch)
        if self.on_beat[frame]:
            cost += counterpoint.hollow_cost(below, pitch, top)
        assert draft.earlier is not None
        if was := draft.earlier.chord:
            if self.given_bass[frame - 1]:
                was = (self.given_bass[frame - 1], *was[1:])
            cost += counterpoint.motion_cost(was, below, pitch, self.top_last[frame - 1], top)
            if not self.on_beat[frame]:
                cost += _PASSING_NOTE * (struck and pitch == was[len(below)])  # it passes nowhere
            elif draft.on_the_beat:
                top_was = self.top[self.beat_before[frame]]
                cost += counterpoint.beat_cost(draft.on_the_beat, below, pitch, top_was, top)
        if frame >= self.closing and draft.opening:
            last = (*below, pitch)
            opening = draft.opening[: len(last)]
            cost += counterpoint.motion_cost(
                last,
                opening[:-1],
                opening[-1],
                self.top_last[self.final],
                self.top[self.conditioning.restart],
            )
        return cost


def _cheapest(costs: Floats) -> Iterator[int]:
    """The indices of the tokens that the grammar allows, cheapest first. Few are ever needed."""
    least = costs.item(costs.argmin())
    done = 0
    for reach in (2 * _BEAM, -RULED_OUT / 2):
        (near,) = (costs < least + reach).nonzero()
        yield from near[costs[near].argsort(kind="stable")].tolist()[done:]
        done = len(near)


def _biases(conditioning: Conditioning, random: np.random.Generator) -> Floats:
    """[frame, lane, TOKENS]: all that does not depend on the other written voices."""
    grid, content, pitches = conditioning.grid, conditioning.content, conditioning.pitches
    ceiling = content["ceiling"].astype(int)[:, None]
    logit_bias = conditioning.bias(0, 127)
    biases = np.empty((len(grid), 3, len(PITCH)), np.float32)
    # Noise holds for two beats, so that it changes voicings and does not make voices fidget.
    noise = _NOISE[int(content["tones"].any())] * random.gumbel(
        size=(3, grid.beat[-1] // 2 + 1, 128)
    ).astype(np.float32)
    passing = _PASSING_NOTE * ((grid.step > 0) & (content["cadence"] == 0))[:, None] * IS_STRUCK
    for lane, (low, high) in enumerate(RANGES):
        outside = np.maximum(low - pitches, 0) + np.maximum(pitches - high, 0)
        no_room = pitches > ceiling - 1 - 2 * (ALTO - lane)
        biases[:, lane] = logit_bias + passing - _OUT_OF_RANGE * outside + RULED_OUT * no_room
        biases[:, lane] += noise[lane, grid.beat[:, None] // 2, pitches]
    clashes = IS_DISSONANT[(content["melody"][:, None] - pitches) % 12]
    biases[:, BASS] -= _CLASH * clashes * ((content["melody"] > 0) & (grid.step == 0))[:, None]
    biases[:, BASS] += _PERFECT_CADENCE * (pitches % 12 == _closing_bass(conditioning)[:, None])
    if conditioning.bass.any():
        bass = conditioning.bass[:, 0]
        biases[:, BASS] = 2 * RULED_OUT
        biases[np.arange(len(grid)), BASS, token(bass + conditioning.shift)] = (
            -10 * ~conditioning.bass_struck
        )
        biases[np.arange(len(grid)), BASS, token(bass + conditioning.shift, True)] = (
            -10 * conditioning.bass_struck
        )
        biases[:, 1:] += RULED_OUT * (pitches <= conditioning.bass.max(1, keepdims=True))[:, None]
    return biases


def _closing_bass(conditioning: Conditioning) -> Ints:
    """By frame: dominant then tonic, where a tune ends on the tonic and its chords allow."""
    content, beat = conditioning.content, conditioning.grid.beat
    wanted, ending = np.full(len(content), -1), content["cadence"] == ENDING
    start, tonic = ending.argmax(), content["key"][-1] % 12
    if ending.any() and content["melody_last"][start] % 12 == tonic:
        wanted[(beat == beat[start] - 1) & ~content["tones"].any(1)] = (tonic + 7) % 12
        wanted[ending & content["tones"][:, tonic]] = tonic
    return wanted
