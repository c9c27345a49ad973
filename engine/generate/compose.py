"""A new tune of four bars, from the VAE's prior."""

import numpy as np

from stylebridge.engine.generate.context import Passage
from stylebridge.engine.generate.tune_style import TuneStyle
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.samplers import DRAWN, TuneSampler
from stylebridge.engine.models.vae.tokens import BARS, STEP, trained_key
from stylebridge.engine.music.clip import BEAT, Clip, Metre, Notes, make_notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys, main_key
from stylebridge.engine.music.lines import legato
from stylebridge.engine.music.metre import MID_BAR, beat_lengths, find_beats

COMPASS = (60, 81)
_LOWEST_TONIC = 60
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
    """The best of several drafts that is heard in the key. It ends on a held note of its chord.

    The VAE knows only major and minor, so it drafts a modal tune in the one with the same third,
    and the mode's degrees then replace that scale's.
    """
    random, known = np.random.default_rng(seed), Key.from_number(trained_key(key))
    ticks, bar = Passage(0, BARS * metre.bar_ticks, metre).ticks, metre.bar_ticks
    beats = find_beats(Clip(make_notes([], 0, 0), BARS * bar, metres=(metre,)))
    classes, close = np.arange(12), closing_onset(metre, BARS)
    at_home = np.isin(classes, known.scale[:5:2])
    if key.modal:
        in_key = -_OFF_MODE * ~np.isin(classes, known.scale)
    else:
        in_key = -_OFF_KEY * ~KEY_SCALES[known.number]
    logit_bias = np.tile(in_key, (len(ticks), 1))
    logit_bias[0] -= _UNSETTLED * ~at_home
    logit_bias[ticks >= close] -= _UNSETTLED * (~at_home + 0.5 * (classes != key.tonic))
    anchors = np.array([[close // STEP, DRAWN, 0]])
    if key.mode is not Mode.MAJOR:
        # Its notes are its relative major's too, so only its start and end can tell them apart.
        logit_bias[0] -= _OFF_MODE * ~np.isin(classes, known.scale[:5:4])
        logit_bias[0] -= _UNSETTLED / 2 * (classes != key.tonic)
        logit_bias[ticks >= close] -= _OFF_MODE * (classes != key.tonic)
        strong = np.isin(ticks, beats.onset[beats.stress <= MID_BAR])
        logit_bias[strong & (ticks < bar)] -= _UNSETTLED * ~at_home
        logit_bias[strong] -= _UNSETTLED / 2 * np.isin(classes, known.scale[5:])
        anchors = np.vstack([[0, DRAWN, 0], anchors])
    room = (ticks % style.grid == 0) & (ticks <= close)
    tonic = _LOWEST_TONIC + (key.tonic - _LOWEST_TONIC) % 12
    compass = max(tonic - 5, COMPASS[0]), min(tonic + 17, COMPASS[1])
    samplers = [
        TuneSampler(metre, random, temperature, logit_bias, room, compass, anchors)
        for _ in range(_DRAFTS * (1 if key.mode is Mode.MAJOR and not style.density else 2))
    ]
    style.decode(codec, samplers, known.number, random)

    alterations = np.zeros(12, int)
    alterations[list(known.scale)] = (np.subtract(key.scale, known.scale) + 6) % 12 - 6
    drafts = [sampler.notes() for sampler in samplers]
    for draft in drafts:
        draft["pitch"] += alterations[draft["pitch"] % 12]
        draft["length"][-1] = BARS * bar - draft["onset"][-1]
    merits = [line_merit(d, bar) + _key_merit(d, key) + style.merit(d, BARS * bar) for d in drafts]
    ranked = [legato(drafts[number]) for number in np.argsort(np.negative(merits), kind="stable")]
    in_its_key = (t for t in ranked if main_key(estimate_keys(t, beats)).tonic == key.tonic)
    return next(in_its_key, ranked[0])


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
    third_above = np.average(np.isin(classes, key.scale[2::2]), weights=tune["length"])
    own = np.count_nonzero(classes == key.scale[_OWN_DEGREES[key.mode]]) if key.modal else 0
    return float(
        2.0 * (classes[-1] == key.tonic)
        + 1.5 * (classes[-1] in triad)
        + 1.0 * (triad[1] in classes)
        + 1.0 * (key.tonic in classes[:4])
        + 3.0 * min(at_home, 0.6)
        - 10.0 * max(third_above - at_home + 0.15, 0) * key.minor
        + 3.0 * (own > 0)
        + 1.0 * (own > 1)
    )
