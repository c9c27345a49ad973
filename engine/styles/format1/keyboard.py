"""Samples a keyboard accompaniment, or a top line, from the network."""

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.styles.format1.conditioning import RULED_OUT, Conditioning
from stylebridge.engine.styles.format1.counterpoint import parallels
from stylebridge.engine.styles.format1.decoder import Decoder
from stylebridge.engine.styles.format1.voicings import (
    END,
    IS_STRUCK,
    PITCH,
    SAFE_HIGH,
    SAFE_LOW,
    SAME,
    SUSTAINED,
    TOKENS,
    WIDTH,
    Setting,
    transposed,
)

# Only pitches are cooled. Rhythm is drawn as the network expects it, or it would stand still.
_TEMPERATURE = {Setting.KEYBOARD: 0.45, Setting.TUNE: 0.7}
_LIKING, _FIRST_HAND = 0.9, 62  # how much a take prefers its hand positions, and seed 0's
_SAME_CHORD = 1.5  # left to choose the chords, a cooled network would sit on one
_TUNE_LEAP = 1.0  # the cost of each semitone past a fifth
_TUNE_RANGE = (62, 81)
_LOWEST_BASS, _OVER_A_BASS = 29, 43
_GOLDEN_RATIO = (5**0.5 - 1) / 2
_PITCH = PITCH.tolist()


def play(decoder: Decoder, conditioning: Conditioning, seed: int, rests: bool) -> Ints:
    """Voicings in real pitches. With `rests`, a beat of the accompaniment may be silent."""
    random = np.random.default_rng([seed, conditioning.setting])
    is_tune, width = conditioning.setting is Setting.TUNE, conditioning.setting.width
    lowest, highest = _compass(conditioning)
    bias = conditioning.bias(lowest, highest) + _chance(conditioning, seed, random)
    bias[:, SAME] = 2 * RULED_OUT
    still = np.log(random.random(len(bias)) + 1e-9).tolist()

    voicings = np.zeros((len(bias) + 1, WIDTH), int)  # as shifted; the last row stays blank
    state, bar_before = decoder.first_state, conditioning.grid.a_bar_before().tolist()
    shift, low, high = conditioning.shift.tolist(), lowest.tolist(), highest.tolist()
    # A clip is too short for the rests that whole pieces have: something sounds on every beat.
    must_sound = (
        is_tune | (conditioning.grid.step == 0) & (lowest + 4 <= highest) & (not rests)
    ).tolist()
    chooses_chord = (conditioning.grid.opens_bar & ~conditioning.content["tones"].any(1)).tolist()
    for frame in np.flatnonzero(conditioning.plays).tolist():
        last, earlier = (
            voicings[other]
            if shift[other] == shift[frame]
            else transposed(voicings[other], shift[frame] - shift[other])
            for other in (frame - 1, bar_before[frame])
        )
        log_probs, intent, leaning, state = decoder.start(frame, last, earlier, state)
        was, scores = last.tolist(), log_probs[0] + bias[frame]
        sounding = [_PITCH[each] - shift[frame] for each in was if each != END]
        may_stay = all(low[frame] <= pitch <= high[frame] for pitch in sounding)
        if must_sound[frame]:
            scores[END], may_stay = -np.inf, may_stay and bool(sounding)
        if is_tune:
            _steer_tune(scores, conditioning, frame, _PITCH[was[0]])
        elif chooses_chord[frame] and earlier[0] != END:
            scores -= _SAME_CHORD * ((PITCH - PITCH[earlier[0]]) % 12 == 0)
        if may_stay and log_probs.item(SAME) > still[frame]:
            voicings[frame] = SUSTAINED[last]
            continue
        chosen = [int(scores.argmax())]
        while chosen[-1] != END and len(chosen) < width:
            lane = len(chosen)
            log_probs, intent = decoder.stack(
                lane, intent, leaning, chosen[-1:], was[lane : lane + 1]
            )
            chosen.append(int((log_probs[0] + bias[frame]).argmax()))
        voicings[frame, : len(chosen)] = chosen
    return transposed(voicings[:-1], -conditioning.shift[:, None])


def _compass(conditioning: Conditioning) -> tuple[Ints, Ints]:
    """Each frame's lowest and highest pitch: over the user's bass, and under the melody."""
    floor = conditioning.bass.max(1) + 1
    if conditioning.setting is Setting.TUNE:
        return np.maximum(floor + 10, _TUNE_RANGE[0]), np.full(len(floor), _TUNE_RANGE[1])
    highest = np.minimum(conditioning.content["ceiling"] - 1, SAFE_HIGH)
    if conditioning.bass.any():
        # Clear of all that the bass plays in the bar, so that chords need not dodge it.
        bars = np.flatnonzero(conditioning.grid.opens_bar)
        return np.maximum(np.maximum.reduceat(floor, bars), _OVER_A_BASS)[
            conditioning.grid.bar
        ], highest
    return np.clip(highest - 19, SAFE_LOW, _LOWEST_BASS), highest


def _chance(conditioning: Conditioning, seed: int, random: np.random.Generator) -> Floats:
    """[frame, TOKENS]. Taking the best token with this added draws one at the temperature."""
    gumbel = -np.log(
        random.standard_exponential((len(conditioning.grid), TOKENS), np.float32) + 1e-9
    )
    chance = _TEMPERATURE[conditioning.setting] * gumbel
    if conditioning.setting is Setting.KEYBOARD:
        # Each take likes its own hand positions, two octaves apart, and keeps to them throughout.
        # More heat would make takes differ only by making their figures untidy.
        turn = (np.arange(128) - _FIRST_HAND) / 24 + seed * _GOLDEN_RATIO % 1
        # Where the chords are still to be chosen, a liking for some keys must not choose them.
        liking = _LIKING * np.where(conditioning.content["tones"].any(1, keepdims=True), 1, 0.4)
        wave = np.cos(2 * np.pi * turn, dtype=np.float32)
        chance += liking.astype(np.float32) * wave[conditioning.pitches] * (PITCH > 0)
    return chance


def _steer_tune(scores: Floats, conditioning: Conditioning, frame: int, was: int) -> None:
    """Keep a top line singable, and out of parallels with the user's bass."""
    if not was:
        return
    scores -= _TUNE_LEAP * np.maximum(np.abs(PITCH - was) - 7, 0)
    bass_was, bass = conditioning.bass[frame - 1, 1], conditioning.bass[frame, 0]
    echo, shift = was + bass - bass_was, conditioning.shift[frame]
    if parallels((bass_was, was - shift), (bass,), echo - shift, 0, 0):
        scores += RULED_OUT * (IS_STRUCK & ((PITCH - echo) % 12 == 0))
