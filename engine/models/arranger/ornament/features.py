"""What the ornament network sees of a decision, and of each pitch that it could choose.

All is in intervals, so what is learned in one key and register holds in every other.
"""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import parallel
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
_OTHERS = np.array([[0, 0, 0], [0, 2, 3], [0, 1, 3], [0, 1, 2]])  # by voice
_CONTEXT_KINDS = np.array([20, 28, 28, 28, 28, 24, 32, 64, 64, 16])
_PITCH_KINDS = np.array([5 * 28, 5 * 28, 144, 48, 12 * 16, 64, 3 * 40, 3 * 40, 3 * 40, 4 * 13])
_CONTEXT_STARTS, _PITCH_STARTS = (
    kinds.cumsum() - kinds for kinds in (_CONTEXT_KINDS, _PITCH_KINDS)
)
CONTEXT_SYMBOLS, PITCH_SYMBOLS = int(_CONTEXT_KINDS.sum()), int(_PITCH_KINDS.sum())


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
    crosses: Bools


class OrnamentFeatures:
    def __init__(self, grid: Grid, texture: Floats) -> None:
        """`texture` is [step, lower voice, TEXTURE]."""
        self._grid, self._texture, steps = grid, texture, grid.steps
        self._tones = np.append(steps.tones, np.ones((1, 12), bool), 0)
        tune = steps.given[:, :, SOPRANO]
        heard = self._tones.copy()
        heard[-1] = False
        heard[
            np.arange(len(steps))[:, None], np.where(tune == REST, steps.root[:, None], tune % 12)
        ] = True
        last, following = (cells[:-CELLS] // CELLS for cells in (grid.previous, grid.following))
        last, following = last[::CELLS], following[CELLS - 1 :: CELLS]
        nearby = (
            heard[last]
            | heard[np.append(last, -1)[last]]
            | heard[np.append(following, -1)[following]]
        )
        # Which pitch classes are in the scale, in this step, in the next, and in those around.
        self._belongs = steps.scale + 2 * heard[:-1] + 4 * heard[following] + 8 * nearby
        numbers = [
            steps.place,
            turned(steps.tones, -steps.root),
            tune != steps.tune_before,
            tune[:, 0] == REST,
            steps.root == np.append(steps.root, -1)[last],
            steps.root == np.append(steps.root, -1)[following],
            texture.mean(1),
        ]
        self._numbers = np.column_stack(numbers).astype(np.float32)

    def __call__(self, places: Ints) -> tuple[OrnamentInputs, Surroundings]:
        grid, steps = self._grid, self._grid.steps
        step, voice, decision = places
        cell = CELLS * step + decision % TIE
        last = cell + SPANS[decision] - 1
        previous, following = grid.previous[cell], grid.following[last]
        rows, others = np.arange(len(step))[:, None], _OTHERS[voice]
        was, now = grid.before(cell, previous), grid.pitch[cell]
        closing, upcoming = grid.before(following, last), grid.pitch[following]
        own = (rows, voice[:, None])
        before, after, tone = was[own], upcoming[own], grid.chord_tones[step, voice][:, None]
        earlier = grid.pitch[grid.previous[grid.previous[previous]], voice][:, None]
        later = grid.pitch[grid.following[grid.following[following]], voice][:, None]

        pitches = tone + INTERVALS
        classes, at = pitches % 12, step[:, None]
        in_chord = self._tones[at, classes]
        before_in_chord = self._tones[previous[:, None] // CELLS, before % 12] | (before == REST)
        after_in_chord = self._tones[following[:, None] // CELLS, after % 12] | (after == REST)

        # [place, other voice, pitch]. A fifth is measured from the lower voice.
        was, now, closing, upcoming = (
            each[rows, others][..., None] for each in (was, now, closing, upcoming)
        )
        above, these = (others < voice[:, None])[..., None], pitches[:, None]
        sign = np.where(above, 1, -1)
        parallels = _parallel(sign, was, now, before[..., None], these)
        parallels |= _parallel(sign, closing, upcoming, these, after[..., None])
        parallels = parallels.max(1)
        crosses = ((sign * (now - these) < 0) & (now != REST)) | (
            (sign * (closing - these) < 0) & (closing != REST)
        )
        crosses = crosses.max(1)
        motion = np.sign(now - was) * np.sign(these - before[..., None]) + 1
        vertical = np.where(
            now == REST, 39, 13 * motion + np.where(now == these, 12, sign * (now - these) % 12)
        )
        vertical += 40 * (voice[:, None, None] - 1)

        came, goes = _interval(before, pitches), _interval(pitches, after)
        kind, root = decision[:, None], steps.root[at]
        symbols = [
            28 * kind + came,
            28 * kind + goes,
            12 * _NEAR[came] + _NEAR[goes],
            (pitches - root) % 12 + 12 * in_chord + 24 * (INTERVALS == 0),
            16 * ((pitches + steps.shift[at]) % 12) + self._belongs[at, classes],
            np.clip(pitches - 28, 0, 63),
            *vertical.swapaxes(0, 1),
            4 * np.where(closing[:, 0] == REST, 12, (closing[:, 0] - pitches) % 12)
            + parallels
            + 2 * crosses,
        ]
        first = CELLS * step
        on_beat, half_way = grid.pitch[first], grid.pitch[first + 2]
        displaced = on_beat != grid.chord_tones[step]
        context = [
            VOICES * decision + voice,
            *(
                _interval(*pair)[:, 0]
                for pair in ((earlier, before), (before, after), (after, later), (before, tone))
            ),
            (tone - root)[:, 0] % 12 + 12 * (before == after)[:, 0],
            (before_in_chord + 2 * after_in_chord + 4 * (before == REST))[:, 0]
            + 8 * grid.struck[following, voice]
            + 16 * displaced[rows[:, 0], voice],
            ((on_beat != half_way) + 2 * displaced)[rows, others] @ [1, 4, 16],
            ((now != was) + 2 * grid.struck[cell[:, None], others][..., None])[..., 0] @ [1, 4, 16],
            (upcoming != closing)[..., 0] @ [1, 2, 4] + 8 * (now == REST).any((1, 2)),
        ]
        inputs = OrnamentInputs(
            np.concatenate(
                [self._numbers[step], self._texture[step, voice - 1]], 1, dtype=np.float32
            ),
            np.stack(context, 1) + _CONTEXT_STARTS,
            np.stack(symbols, 2) + _PITCH_STARTS,
        )
        return inputs, Surroundings(
            pitches, before, after, in_chord, before_in_chord, after_in_chord, parallels, crosses
        )


_NEAR = np.append(np.clip(np.arange(27) - 8, 0, 10), 11)  # an `_interval`, up to a fourth


def _interval(start: Ints, stop: Ints) -> Ints:
    """A symbol for each size up to a minor ninth, up or down, and one for a rest."""
    return np.where(
        (start == REST) | (stop == REST), 27, np.minimum(np.maximum(stop - start, -13), 13) + 13
    )


def _parallel(sign: Ints, other_was: Ints, other: Ints, own_was: Ints, own: Ints) -> Bools:
    above = sign > 0
    return np.where(
        above, parallel(other_was, other, own_was, own), parallel(own_was, own, other_was, other)
    )
