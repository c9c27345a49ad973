"""The ways in which three voices can stand under the tune at each step."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN, Ranges
from stylebridge.engine.models.arranger.steps import BASS, REST, SOPRANO, Steps, chord_tones
from stylebridge.engine.music.clip import Floats, Ints

OPTIONS, VOICINGS = 9, 28  # pitches for a voice, and voicings for a step
_CHOICES = np.stack(np.meshgrid(*map(np.arange, (OPTIONS, OPTIONS, 3)), indexing="ij"), -1).reshape(
    -1, 3
)
_BIT_COUNT = np.array([bits.bit_count() for bits in range(1 << 12)])
_DOWNWARDS = np.arange(36)
_HIGH_BASS = 53  # a user's bass note that is set higher than this no longer sounds as one
_A_SEMITONE_OUT = 3.0  # the cost of each semitone below a part's range


@dataclass(frozen=True)
class Candidates:
    """The voices here are alto, tenor and bass."""

    options: Ints  # [step, voice, OPTIONS] pitches
    choices: Ints  # [step, VOICINGS, voice] indices of options
    pitches: Ints  # [step, VOICINGS, voice]
    cost: (
        Floats  # [step, VOICINGS] of crossing, leaving the range, and leaving out the user's notes
    )
    tune: Ints  # its chord tone at each step; in a rest, the nearest one


def find_candidates(steps: Steps, ranges: Ranges, own_chords: bool = False) -> Candidates:
    given, rows = chord_tones(steps, steps.given), np.arange(len(steps))[:, None]
    tune, sings = _through_rests(given[:, SOPRANO], ranges), given[:, SOPRANO] != REST
    cells = steps.given[:, :, SOPRANO]
    ceiling = np.where(cells == REST, tune[:, None], cells).min(1)[:, None]

    # Each voice's highest chord tones that are under the tune. The bass has one pitch class.
    downwards = np.minimum(ceiling, ranges.high[1:])[..., None] - _DOWNWARDS
    fits = steps.tones[rows[..., None], downwards % 12]
    fits[:, -1] = downwards[:, -1] % 12 == steps.bass[:, None]
    options = np.take_along_axis(downwards, np.argsort(~fits, 2, kind="stable")[..., :OPTIONS], 2)
    option_cost = _A_SEMITONE_OUT * np.maximum(np.array(ranges.low[1:])[:, None] - options, 0)
    option_cost += FORBIDDEN * (np.arange(OPTIONS) >= fits.sum(2)[..., None])
    fixed = (~steps.free & (given != REST))[:, 1:]
    options[fixed] = given[:, 1:][fixed][:, None]
    option_cost[fixed] = FORBIDDEN * (np.arange(OPTIONS) > 0)

    voice = np.arange(3)
    alto, tenor, bass = np.moveaxis(options[:, voice, _CHOICES], 2, 0)
    cost = option_cost[:, voice, _CHOICES].sum(2) + FORBIDDEN / 2 * (
        (tenor > alto) | (bass > tenor)
    )
    bits = 1 << options % 12
    below = bits[:, 0, _CHOICES[:, 0]] | bits[:, 1, _CHOICES[:, 1]] | bits[:, 2, _CHOICES[:, 2]]
    sounded = below | (sings << tune % 12)[:, None]
    wanted = steps.tones @ (1 << np.arange(12))
    missing = wanted[:, None] & ~sounded
    fifth, root = (1 << (steps.root[:, None] + step) % 12 for step in (7, 0))
    essential = _BIT_COUNT[missing & ~fifth]
    if own_chords:
        # Where there is no room for all, the third and the seventh come before a ninth or the root.
        guide = sum(1 << (steps.root[:, None] + step) % 12 for step in (3, 4, 10, 11))
        cost += 4.0 * essential + 8.0 * _BIT_COUNT[missing & guide] - 2.0 * (missing & root > 0)
        # The chord should stand without the tune, which passes through other notes.
        cost += 1.5 * _BIT_COUNT[wanted[:, None] & ~below]
        cost += 0.6 * np.maximum(bass - _HIGH_BASS, 0)
    gaps = (tune[:, None] - alto, alto - tenor, tenor - bass)
    wide = sum(np.maximum(gap - most, 0) for gap, most in zip(gaps, ranges.widest, strict=True))
    oddity = 2.0 * essential + _BIT_COUNT[missing] + 0.4 * wide + 0.01 * (gaps[0] + gaps[1])
    kept = np.argpartition(cost + oddity, VOICINGS, 1)[:, :VOICINGS]
    choices = _CHOICES[kept]
    return Candidates(
        options, choices, options[rows[..., None], voice, choices], cost[rows, kept], tune
    )


def _through_rests(tune: Ints, ranges: Ranges) -> Ints:
    sung = np.flatnonzero(tune != REST)
    if not len(sung):
        return np.full(len(tune), ranges.high[BASS] + 10)
    return tune[sung[np.maximum(np.searchsorted(sung, np.arange(len(tune)), "right") - 1, 0)]]
