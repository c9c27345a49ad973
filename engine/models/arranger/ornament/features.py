"""What the ornament network sees of a decision, and of each pitch that it could choose.

All is in intervals, so what is learned in one key and register holds in every other.
"""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import PERFECT
from stylebridge.engine.models.arranger.ornament.grid import HALF_WAY, INTERVALS, SPANS, TIE, Grid
from stylebridge.engine.models.arranger.steps import (
    CELLS,
    PLACE_WIDTH,
    REST,
    SOPRANO,
    VOICES,
    turned,
)
from stylebridge.engine.music.clip import Bools, Floats, Ints

# A voice's texture is the share of: downbeats that it strikes, other beats, half beats, and other
# sixteenths; of those last two, repeated notes; and beats on which it rests.
TEXTURE = 6
NUMBERS = PLACE_WIDTH + 12 + 7 + 2 * TEXTURE
_CONTEXT_KINDS = np.array([20, 28, 28, 28, 28, 24, 32, 64, 64, 16])
_PITCH_KINDS = np.array([5 * 28, 5 * 28, 144, 48, 12 * 16, 64, 3 * 40, 3 * 40, 3 * 40, 4 * 13])
_CONTEXT_STARTS, _PITCH_STARTS = (
    kinds.cumsum() - kinds for kinds in (_CONTEXT_KINDS, _PITCH_KINDS)
)
CONTEXT_SYMBOLS, PITCH_SYMBOLS = int(_CONTEXT_KINDS.sum()), int(_PITCH_KINDS.sum())

_OTHERS = np.array([[0, 0, 0], [0, 2, 3], [0, 1, 3], [0, 1, 2]])  # by voice
_IS_BELOW = (np.arange(VOICES)[:, None] < _OTHERS).astype(int)[..., None]
# Tables by two pitches. The last row and column are those of REST.
_RISE = np.arange(129) - np.arange(129)[:, None]
_SOUND = np.pad(np.ones((128, 128), bool), (0, 1))
_INTERVAL = np.where(_SOUND, _RISE.clip(-13, 13) + 13, 27).astype(np.int8)  # up to a minor ninth
_NEAR = np.append(np.clip(np.arange(27) - 8, 0, 10), 11)  # an _INTERVAL, up to a fourth
_DIRECTION = np.sign(_RISE).astype(np.int8)
_DIRECTION[-1], _DIRECTION[:, -1], _DIRECTION[-1, -1] = 1, -1, 0
# By whether the other voice is below, its pitch, and the voice's own.
_PERFECT = np.stack([PERFECT, PERFECT.T])
_CROSSES = np.stack([_RISE > 0, _RISE < 0]) & _SOUND
_VERTICAL = np.where(_RISE == 0, 12, np.stack([-_RISE, _RISE]) % 12).astype(np.int8)


class OrnamentInputs(NamedTuple):
    numbers: Floats  # [place, NUMBERS]
    context: Ints  # [place, kind] symbols
    pitches: Ints  # [place, interval, kind] symbols


class Surroundings(NamedTuple):
    """What the rules need to know of each decision, with an axis for the pitches."""

    pitches: Ints
    before: Ints  # the voice's own notes on each side
    after: Ints
    in_chord: Bools
    before_in_chord: Bools
    after_in_chord: Bools
    parallels: Bools
    collides: Bools  # it moves in parallel with another voice, or crosses one


class OrnamentFeatures:
    def __init__(self, grid: Grid, texture: Floats) -> None:
        """`texture` is [step, lower voice, TEXTURE]."""
        self._grid, steps = grid, grid.steps
        # By step and pitch. A rest, and the silent step, are in every chord.
        self._in_chord = np.ones((len(steps) + 1, 129), bool)
        self._in_chord[:-1, :-1] = np.tile(steps.tones, 11)[:, :128]
        tune, rows = steps.given[:, :, SOPRANO], np.arange(len(steps))[:, None]
        heard = np.append(steps.tones, np.zeros((1, 12), bool), 0)
        heard[rows, np.where(tune == REST, steps.root[:, None], tune % 12)] = True
        last = np.append(grid.previous[:-CELLS:CELLS] // CELLS, -1)
        following = np.append(grid.following[CELLS - 1 : -CELLS : CELLS] // CELLS, -1)
        nearby = heard[last] | heard[last[last]] | heard[following[following]]
        # Whether each pitch class is in the scale, in this step, in the next, and in those around.
        belongs = steps.scale + (2 * heard + 4 * heard[following] + 8 * nearby)[:-1]
        self._in_key = 16 * ((np.arange(12) + steps.shift[:, None]) % 12) + belongs
        self._degree = (np.arange(12) - steps.root[:, None]) % 12 + 12 * steps.tones
        roots = np.append(steps.root, -1)
        numbers = [
            steps.place,
            turned(steps.tones, -steps.root),
            tune != steps.tune_before,
            tune[:, 0] == REST,
            (roots == roots[last])[:-1],
            (roots == roots[following])[:-1],
            texture.mean(1),
        ]
        shared = np.column_stack(numbers)[:, None].repeat(3, 1)
        self._numbers = np.concatenate([shared, texture], 2, dtype=np.float32)

    def __call__(self, places: Ints) -> tuple[OrnamentInputs, Surroundings]:
        step, voice, decision = places
        near, tone = _Neighbours.of(self._grid, places), self._grid.chord_tones[step, voice]
        pitches, at = np.minimum(tone[:, None] + INTERVALS, 127), step[:, None]
        parallels, crosses, vertical = _against_others(near, pitches, voice)
        before, after = near.before[:, None], near.after[:, None]
        around = Surroundings(
            pitches,
            before,
            after,
            self._in_chord[at, pitches],
            self._in_chord[near.previous[:, None] // CELLS, before],
            self._in_chord[near.following[:, None] // CELLS, after],
            parallels,
            parallels | crosses,
        )
        came, goes = _INTERVAL[before, pitches], _INTERVAL[pitches, after]
        kind, classes, tune = 28 * decision[:, None], pitches % 12, near.closing[:, :1]
        symbols = [
            kind + came,
            kind + goes,
            12 * _NEAR[came] + _NEAR[goes],
            self._degree[at, classes] + 24 * (INTERVALS == 0),
            self._in_key[at, classes],
            np.minimum(np.maximum(pitches - 28, 0), 63),
            *vertical.swapaxes(0, 1),
            4 * np.where(tune == REST, 12, (tune - pitches) % 12) + parallels + 2 * crosses,
        ]
        inputs = OrnamentInputs(
            self._numbers[step, voice - 1],
            np.ascontiguousarray(self._context(places, near, around).T + _CONTEXT_STARTS),
            np.ascontiguousarray(np.array(symbols).transpose(1, 2, 0) + _PITCH_STARTS),
        )
        return inputs, around

    def _context(self, places: Ints, near: "_Neighbours", around: Surroundings) -> Ints:
        """[kind, place]: the shape of the voice's own line, and what the others do in this step."""
        grid, (step, voice, decision) = self._grid, places
        tone, others = grid.chord_tones[step, voice], _OTHERS[voice]
        before, after = near.before, near.after
        starts, stops = [near.earlier, before, after, before], [before, after, near.later, tone]
        own = [around.before_in_chord[:, 0], around.after_in_chord[:, 0], before == REST]
        own += [grid.struck[near.following, voice], grid.pitch[CELLS * step, voice] != tone]
        displaced = near.on_beat != grid.chord_tones[step[:, None], others]
        return np.array(
            [
                VOICES * decision + voice,
                *_INTERVAL[np.array(starts), np.array(stops)],
                self._degree[step, tone % 12] % 12 + 12 * (before == after),
                [1, 2, 4, 8, 16] @ np.array(own),
                ((near.on_beat != near.half_way) + 2 * displaced) @ [1, 4, 16],
                ((near.now != near.was) + 2 * grid.struck[near.cell[:, None], others]) @ [1, 4, 16],
                (near.upcoming != near.closing) @ [1, 2, 4] + 8 * (near.now == REST).any(1),
            ]
        )


class _Neighbours(NamedTuple):
    """The cells around each decision, and the pitches in them."""

    previous: Ints
    cell: Ints
    following: Ints
    earlier: Ints  # the voice's own pitches, in the order of time
    before: Ints
    after: Ints
    later: Ints
    was: Ints  # [place, other voice] as the decided note starts,
    now: Ints
    closing: Ints  # as it ends,
    upcoming: Ints
    on_beat: Ints  # and in its step
    half_way: Ints

    @classmethod
    def of(cls, grid: Grid, places: Ints) -> "_Neighbours":
        step, voice, decision = places
        first, rows = CELLS * step, np.arange(len(step))
        cell = first + decision % TIE
        last = cell + SPANS[decision] - 1
        previous, following = grid.previous[cell], grid.following[last]
        distant = grid.previous[grid.previous[previous]], grid.following[grid.following[following]]
        cells = np.array([previous, cell, last, following, first, first + HALF_WAY, *distant])
        pitches, goes_on = grid.pitch[cells], following < grid.silence
        # The tune may move within a cell.
        pitches[0, :, SOPRANO] = grid.tune_before[cell]
        pitches[2, goes_on, SOPRANO] = grid.tune_before[following[goes_on]]
        before, _, _, after, _, _, earlier, later = pitches[:, rows, voice]
        others = pitches[:6, rows[:, None], _OTHERS[voice]]
        return cls(previous, cell, following, earlier, before, after, later, *others)


def _against_others(near: _Neighbours, pitches: Ints, voice: Ints) -> tuple[Bools, Bools, Ints]:
    """Whether each pitch makes parallels, and crosses a voice; then [place, other voice, pitch]
    symbols of its interval and motion."""
    below, these = _IS_BELOW[voice], pitches[:, None]
    was, now, closing, upcoming = (each[..., None] for each in near[7:11])
    before, after = near.before[:, None, None], near.after[:, None, None]

    def parallel(other_then: Ints, own_then: Ints, other: Ints) -> Bools:
        then = _PERFECT[below, other_then, own_then]
        then = np.where((other != other_then) & (then > 0), then, -1)
        return (_PERFECT[below, other, these] == then) & (these != own_then)

    parallels = parallel(was, before, now) | parallel(upcoming, after, closing)
    crosses = _CROSSES[below, now, these] | _CROSSES[below, closing, these]
    motion = _DIRECTION[was, now] * _DIRECTION[before, these] + 1
    vertical = np.where(now == REST, 39, 13 * motion + _VERTICAL[below, now, these])
    return parallels.max(1), crosses.max(1), vertical + 40 * (voice[:, None, None] - 1)
