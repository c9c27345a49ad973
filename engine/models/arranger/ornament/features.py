"""What the ornament network sees of a decision, and of each pitch that it could choose.

All is in intervals, so what is learned in one key and register holds in every other.
"""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import PERFECT
from stylebridge.engine.models.arranger.ornament.grid import INTERVALS, SPANS, TIE, Grid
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
        grid, (step, voice, decision) = self._grid, places
        first = CELLS * step
        cell = first + decision % TIE
        last = cell + SPANS[decision] - 1
        previous, following = grid.previous[cell], grid.following[last]
        distant = grid.previous[grid.previous[previous]], grid.following[grid.following[following]]
        around = grid.pitch[np.array([previous, cell, last, following, first, first + 2, *distant])]
        around[0, :, SOPRANO] = grid.tune_before[cell]
        around[2, :, SOPRANO] = np.where(
            following < grid.silence, grid.tune_before[following], around[2, :, SOPRANO]
        )
        rows, others, below = np.arange(len(step)), _OTHERS[voice], _IS_BELOW[voice]
        before, _, _, after, own_on_beat, _, earlier, later = around[:, rows, voice]
        was, now, closing, upcoming, on_beat, half_way = around[:6, rows[:, None], others, None]
        tone, at = grid.chord_tones[step, voice], step[:, None]
        pitches = np.minimum(tone[:, None] + INTERVALS, 127)
        classes, these = pitches % 12, pitches[:, None]
        before_in_chord = self._in_chord[previous // CELLS, before]
        after_in_chord = self._in_chord[following // CELLS, after]

        # [place, other voice, pitch]
        own_before, own_after = before[:, None, None], after[:, None, None]
        came_from, goes_to = _PERFECT[below, was, own_before], _PERFECT[below, upcoming, own_after]
        moves, will_move = now != was, upcoming != closing
        parallels = (
            _PERFECT[below, now, these] == np.where(moves & (came_from > 0), came_from, -1)
        ) & (these != own_before)
        parallels |= (
            _PERFECT[below, closing, these] == np.where(will_move & (goes_to > 0), goes_to, -1)
        ) & (these != own_after)
        faults = parallels.any(1) + 2 * (
            _CROSSES[below, now, these] | _CROSSES[below, closing, these]
        ).any(1)
        motion = _DIRECTION[was, now] * _DIRECTION[own_before, these] + 1
        vertical = np.where(now == REST, 39, 13 * motion + _VERTICAL[below, now, these]) + 40 * (
            voice[:, None, None] - 1
        )

        came, goes = _INTERVAL[before[:, None], pitches], _INTERVAL[pitches, after[:, None]]
        kind = 28 * decision[:, None]
        symbols = [
            kind + came,
            kind + goes,
            12 * _NEAR[came] + _NEAR[goes],
            self._degree[at, classes] + 24 * (INTERVALS == 0),
            self._in_key[at, classes],
            np.minimum(np.maximum(pitches - 28, 0), 63),
            *vertical.swapaxes(0, 1),
            4 * np.where(closing[:, 0] == REST, 12, (closing[:, 0] - pitches) % 12) + faults,
        ]
        displaced = on_beat[..., 0] != grid.chord_tones[at, others]
        context = [
            VOICES * decision + voice,
            *_INTERVAL[
                np.array([earlier, before, after, before]), np.array([before, after, later, tone])
            ],
            self._degree[step, tone % 12] % 12 + 12 * (before == after),
            np.array(
                [
                    before_in_chord,
                    after_in_chord,
                    before == REST,
                    grid.struck[following, voice],
                    own_on_beat != tone,
                ]
            ).T
            @ [1, 2, 4, 8, 16],
            ((on_beat != half_way)[..., 0] + 2 * displaced) @ [1, 4, 16],
            (moves[..., 0] + 2 * grid.struck[cell[:, None], others]) @ [1, 4, 16],
            will_move[..., 0] @ [1, 2, 4] + 8 * (now == REST).any((1, 2)),
        ]
        inputs = OrnamentInputs(
            self._numbers[step, voice - 1],
            np.ascontiguousarray(np.array(context).T + _CONTEXT_STARTS),
            np.ascontiguousarray(np.array(symbols).transpose(1, 2, 0) + _PITCH_STARTS),
        )
        own = (each[:, None] for each in (before, after, before_in_chord, after_in_chord))
        before, after, before_in_chord, after_in_chord = own
        in_chord = self._in_chord[at, pitches]
        return inputs, Surroundings(
            pitches,
            before,
            after,
            in_chord,
            before_in_chord,
            after_in_chord,
            faults % 2 > 0,
            faults > 0,
        )
