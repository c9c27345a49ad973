"""A new tune of four bars, from the VAE's prior."""

import numpy as np

from stylebridge.engine.generate.context import Passage
from stylebridge.engine.generate.tune_style import TuneStyle
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.samplers import DRAWN, TuneSampler
from stylebridge.engine.models.vae.tokens import BARS, STEP, trained_key
from stylebridge.engine.music.clip import BEAT, Metre, Notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.lines import legato
from stylebridge.engine.music.metre import beat_lengths

COMPASS = (60, 81)
_DRAFTS = 5  # the best of more would be too like other seeds' best
_OFF_KEY, _OFF_MODE, _UNSETTLED = 4.0, 30.0, 3.0
# The degree, from 0, that tells a mode from major or minor.
_OWN_DEGREES = {
    Mode.DORIAN: 5,
    Mode.PHRYGIAN: 1,
    Mode.LYDIAN: 3,
    Mode.MIXOLYDIAN: 6,
    Mode.AEOLIAN: 6,
    Mode.LOCRIAN: 4,
}


def compose(
    codec: Codec, metre: Metre, key: Key, style: TuneStyle, temperature: float, seed: int
) -> Notes:
    """The best of several drafts. It ends on a held note of the tonic chord.

    The VAE knows only major and minor, so it drafts a modal tune in the one with the same third,
    and the mode's degrees then replace that scale's.
    """
    random, known = np.random.default_rng(seed), Key.from_number(trained_key(key))
    ticks, bar = Passage(0, BARS * metre.bar_ticks, metre).ticks, metre.bar_ticks
    classes, close = np.arange(12), closing_onset(metre, BARS)
    at_home = np.isin(classes, known.scale[:5:2])
    if key.modal:
        in_key = -_OFF_MODE * ~np.isin(classes, known.scale)
    else:
        in_key = -_OFF_KEY * ~KEY_SCALES[known.number]
    logit_bias = np.tile(in_key, (len(ticks), 1))
    logit_bias[0] -= _UNSETTLED * ~at_home
    logit_bias[ticks >= close] -= _UNSETTLED * (~at_home + 0.5 * (classes != key.tonic))
    logit_bias[ticks >= close] -= _OFF_MODE * key.modal * (classes != key.tonic)  # its final
    room = (ticks % style.grid == 0) & (ticks <= close)
    last = np.array([[close // STEP, DRAWN, 0]])
    samplers = [
        TuneSampler(metre, random, temperature, logit_bias, room, COMPASS, last)
        for _ in range(_DRAFTS * (1 + key.modal))
    ]
    style.decode(codec, samplers, known.number, random)

    alterations = np.zeros(12, int)
    alterations[list(known.scale)] = (np.subtract(key.scale, known.scale) + 6) % 12 - 6
    drafts = [sampler.notes() for sampler in samplers]
    for draft in drafts:
        draft["pitch"] += alterations[draft["pitch"] % 12]
    tune = max(drafts, key=lambda draft: line_merit(draft, bar) + _key_merit(draft, key))
    tune["length"][-1:] = BARS * bar - tune["onset"][-1:]
    return legato(tune)


def closing_onset(metre: Metre, bars: int) -> int:
    """Where the last note of a phrase starts: in the middle of a long last bar, or at its start."""
    lengths = beat_lengths(metre)
    return (bars - 1) * metre.bar_ticks + sum(lengths[: len(lengths) // 2 * (len(lengths) > 3)])


def line_merit(tune: Notes, bar: int) -> float:
    """What makes a phrase stand alone: it fills its bars, goes somewhere, and closes by step."""
    if len(tune) < 2:
        return -np.inf
    steps = np.diff(tune["pitch"])
    return float(
        2 * len(np.unique(tune["onset"] // bar))
        + 1.0 * (tune["onset"][0] <= BEAT)
        + 1.0 * (0 < abs(steps[-1]) <= 2)
        + 0.5 * min(len(np.unique(tune["pitch"])), 6)
        - 4.0 * max((steps == 0).mean() - 0.25, 0)
        - 0.7 * (np.abs(steps) % 12 == 6).sum()
    )


def _key_merit(tune: Notes, key: Key) -> float:
    """How plainly it is in this key and mode, and in no other with the same notes."""
    classes, triad = tune["pitch"] % 12, key.scale[:5:2]
    at_home = np.average(np.isin(classes, triad), weights=tune["length"])
    own = np.count_nonzero(classes == key.scale[_OWN_DEGREES[key.mode]]) if key.modal else 0
    return float(
        2.0 * (classes[-1] == key.tonic)
        + 1.5 * (classes[-1] in triad)
        + 1.0 * (triad[1] in classes)
        + 1.0 * (key.tonic in classes[:4])
        + 3.0 * min(at_home, 0.6)
        + 3.0 * (own > 0)
        + 1.0 * (own > 1)
    )
