"""What the voicing network sees: each step, each of its voicings, and each move between two."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import PERFECT, parallel
from stylebridge.engine.models.arranger.steps import PLACE_WIDTH, REST, SOPRANO, Steps, turned
from stylebridge.engine.models.arranger.tune import one_hot
from stylebridge.engine.models.arranger.voicing.candidates import Candidates
from stylebridge.engine.music.clip import Floats, Ints

STEP_WIDTH = 8 * 12 + 9 + PLACE_WIDTH
_VOICE_KINDS = np.array(
    [64, 12, 12, 13, 48]
)  # pitch, degree in chord and key, under the tune twice
_VOICE_STARTS = (_VOICE_KINDS.cumsum() - _VOICE_KINDS) + _VOICE_KINDS.sum() * np.arange(3)[
    :, None, None
]
VOICE_SYMBOLS, VOICING_SYMBOLS = 3 * int(_VOICE_KINDS.sum()), 2 * 32 + 4**4
_DOUBLING = np.array(
    [1, 0, 0, 4, 4, 4, 16, 16, 0, 64, 64, 64]
)  # counts roots, thirds, fifths and sevenths


class VoicingInputs(NamedTuple):
    steps: Floats  # [step, STEP_WIDTH]
    voices: Ints  # [step, voice, option, kind] symbols
    voicings: Ints  # [step, voicing, kind] symbols
    options: Ints
    choices: Ints
    relations: Ints  # [step - 1, voicing, next voicing]: 16 times the voices' motion, plus faults


def voicing_inputs(steps: Steps, candidates: Candidates) -> tuple[VoicingInputs, Ints]:
    """The inputs, and each move's parallels: 2 for each, or 1 if it is by contrary motion."""
    options, pitches, tune = candidates.options, candidates.pitches, candidates.tune
    root, shift, on_beat = steps.root, steps.shift, steps.given[:, 0, SOPRANO]
    into = np.diff(tune, prepend=tune[0])
    out_of = np.append(into[1:], 0)
    rows = [
        turned(steps.tones, -root),
        turned(steps.tones, shift),
        *(
            one_hot(values % 12, 12)
            for values in (root + shift, steps.bass - root, tune - root, tune + shift)
        ),
        one_hot(np.diff(root, prepend=root[0]) % 12, 12),
        one_hot(np.diff(root, append=root[-1]) % 12, 12),
        (tune - 70) / 6,
        *(
            f(move)
            for move in (into, out_of)
            for f in (np.sign, lambda m: m / 5, lambda m: abs(m) > 2)
        ),
        on_beat == REST,
        on_beat != tune,
        steps.place,
    ]
    each = (slice(None), None, None)
    voices = [
        np.clip(options - 28, 0, 63),
        (options - root[each]) % 12,
        (options + shift[each]) % 12,
        np.where(on_beat[each] == REST, 12, (on_beat[each] - options) % 12),
        np.clip(tune[each] - options, 0, 47),
    ]
    doubling = _DOUBLING[(pitches - root[each]) % 12].sum(2) + _DOUBLING[(tune - root) % 12, None]
    gaps = np.clip(pitches[..., :2] - pitches[..., 1:], 0, 31) + np.array([0, 32])
    relations, parallels = _relations(steps, candidates)
    inputs = VoicingInputs(
        np.column_stack(rows).astype(np.float32),
        np.stack(voices, 3) + _VOICE_STARTS,
        np.concatenate([gaps, 64 + np.minimum(doubling, 255)[..., None]], 2),
        options,
        candidates.choices,
        relations,
    )
    return inputs, parallels


def _relations(steps: Steps, candidates: Candidates) -> tuple[Ints, Ints]:
    """Faults are 1 for parallels between successive notes, 2 for parallels with the tune from
    beat to beat, 4 for an overlap, and 8 for direct fifths or octaves between the outer voices."""
    pitches, tune = (
        candidates.pitches.astype(np.int8),
        candidates.tune.astype(np.int8)[:, None, None],
    )
    given = steps.given.astype(np.int8)[:, None, :, 1:]
    first, last = (
        np.where(steps.free[:, None, 1:], pitches, given[:, :, cell]) for cell in (0, -1)
    )
    was = [steps.tune_before[1:, :1, None].astype(np.int8), *np.moveaxis(last[:-1, :, None], 3, 0)]
    now = [steps.given[1:, :1, :1].astype(np.int8), *np.moveaxis(first[1:, None], 3, 0)]
    moves = [now[voice] - was[voice] for voice in (1, 2, 3)]
    leap = tune[1:] - tune[:-1]

    direct = (
        (np.sign(moves[2]) == np.sign(leap)) & (np.abs(leap) > 2) & (PERFECT[tune[1:], now[3]] > 0)
    )
    overlap = (now[1] > tune[:-1]) | (now[2] > was[1]) | (now[1] < was[2])
    overlap |= (now[3] > was[2]) | (now[2] < was[3])
    by_beats, parallels = np.zeros(overlap.shape, bool), np.zeros(overlap.shape, np.int8)
    for upper, lower in combinations(range(4), 2):
        similar = (now[upper] > was[upper]) == (now[lower] > was[lower])
        found = parallel(was[upper], now[upper], was[lower], now[lower])
        parallels += found.view(np.int8) << similar
        if upper == SOPRANO:
            by_beats |= parallel(tune[:-1], tune[1:], was[lower], now[lower])
    alto, tenor, bass = map(np.sign, moves)
    motion = 27 * np.sign(leap) + 9 * alto + 3 * tenor + bass + 40
    faults = (parallels > 0).view(np.int8) + 2 * by_beats.view(np.int8)
    faults += 4 * overlap.view(np.int8) + 8 * direct.view(np.int8)
    return 16 * motion.astype(np.int32) + faults, parallels
