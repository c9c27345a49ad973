"""A new tune of four bars, from the VAE's prior."""

import numpy as np

from stylebridge.engine.generate.context import Passage
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import CONTENT
from stylebridge.engine.models.vae.samplers import DRAWN, TunePen
from stylebridge.engine.models.vae.tokens import BARS, STEP
from stylebridge.engine.music.clip import BEAT, Floats, Metre, Notes
from stylebridge.engine.music.harmony import SCALES
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.lines import legato
from stylebridge.engine.music.metre import beat_lengths

_DRAFTS = 5  # the best of more would be too like other seeds' best
_COMPASS = (60, 81)
_OFF_KEY, _UNSETTLED = 4.0, 3.0


def compose(
    codec: Codec, metre: Metre, key: Key, category: Floats, temperature: float, seed: int
) -> Notes:
    """The best of several drafts. It ends on a held note of the tonic chord."""
    random = np.random.default_rng(seed)
    ticks, bar = Passage(0, BARS * metre.bar_ticks, metre).ticks, metre.bar_ticks
    number, degrees = key.tonic + 12 * key.minor, (np.arange(12) - key.tonic) % 12
    at_home = np.isin(degrees, (0, 4 - key.minor, 7))
    lengths = beat_lengths(metre)
    close = (BARS - 1) * bar + sum(lengths[: len(lengths) // 2 * (len(lengths) > 3)])
    logit_bias = np.tile(-_OFF_KEY * (SCALES[number] == 0), (len(ticks), 1))
    logit_bias[0] -= _UNSETTLED * ~at_home
    logit_bias[ticks >= close] -= _UNSETTLED * (~at_home + 0.5 * (degrees > 0))
    room = (ticks % (BEAT // 4) == 0) & (ticks <= close)
    last = np.array([[close // STEP, DRAWN, 0]])
    pens = [
        TunePen(metre, random, temperature, logit_bias, room, _COMPASS, last)
        for _ in range(_DRAFTS)
    ]
    codec.decode(random.standard_normal((_DRAFTS, CONTENT)), category, pens, haze=1.0, keys=number)
    tune = max((pen.notes() for pen in pens), key=lambda draft: _merit(draft, bar, key))
    tune["length"][-1:] = BARS * bar - tune["onset"][-1:]
    return legato(tune)


def _merit(tune: Notes, bar: int, key: Key) -> float:
    """What makes a phrase stand alone: it fills its bars, goes somewhere, and comes home."""
    if len(tune) < 2:
        return -np.inf
    onset, pitch = tune["onset"], tune["pitch"]
    steps, degree = np.diff(pitch), (pitch[-1] - key.tonic) % 12
    return float(
        2 * len(np.unique(onset // bar))
        + 1.0 * (onset[0] <= BEAT)
        + 2.0 * (degree == 0)
        + 1.5 * (degree in (0, 4 - key.minor, 7))
        + 1.0 * (0 < abs(steps[-1]) <= 2)
        + 0.5 * min(len(np.unique(pitch)), 6)
        + 1.0 * (4 - key.minor in (pitch - key.tonic) % 12)
        - 4.0 * max((steps == 0).mean() - 0.25, 0)
        - 0.7 * (np.abs(steps) % 12 == 6).sum()
    )
