"""A new tune over given chords, of any length."""

from collections.abc import Mapping

import numpy as np

from stylebridge.engine.generate.compose import COMPASS, closing_onset, line_merit
from stylebridge.engine.generate.context import ChordTones, Passage, find_passages
from stylebridge.engine.generate.tune_style import TuneStyle
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.samplers import DRAWN, TuneSampler
from stylebridge.engine.models.vae.tokens import STEP
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import (
    BEAT,
    Bools,
    Floats,
    Ints,
    Notes,
    ends,
    make_notes,
    time_order,
)
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.metre import MID_BAR, Beats

_DRAFTS, _DRAFTS_IN_ALL = 8, 64  # for each phrase, but fewer in a long clip
_LEAP, _LEAP_FROM_A_DISSONANCE = 0.25, 0.8  # for each semitone past a fourth; for each
_NEVER, _ON_A_WEAK_BEAT, _OFF_THE_BEAT, _NOT_THE_ROOT = 30.0, 2.0, 0.3, 4.0
_REGISTER = 0.25  # the cost of each semitone between a phrase's start and the last one's end
_PITCHES = np.arange(COMPASS[0], COMPASS[1] + 1)


def write_top_line(
    codec: Codec,
    chords: Progression,
    beats: Beats,
    scales: Bools,
    loop: bool,
    shares: Mapping[str, float],
    temperature: float,
    seed: int,
) -> Notes:
    """One line in eighths, silent where there is no chord. Its velocities are 0.

    `scales` are [beat, 12], and `shares` are by style name.
    Over the same chords the first and third phrases are alike, and the second and fourth.
    """
    random, style = np.random.default_rng(seed), TuneStyle.of(codec, shares)
    harmony = _Harmony(chords, beats, scales)
    passages = [at for at in find_passages(beats) if harmony.tones.at(at.ticks).any()]
    drafts: dict[tuple[object, ...], list[TuneSampler]] = {}
    chosen, keys = [], []
    count = min(max(_DRAFTS_IN_ALL // max(len(passages), 1), 2), _DRAFTS)
    for number, passage in enumerate(passages):
        is_last = number == len(passages) - 1 and not loop
        logit_bias, room, entries = harmony.constraints(passage, is_last)
        likeness = (number % 2, passage.metre, logit_bias.tobytes(), room.tobytes())
        if likeness not in drafts:
            drafts[likeness] = [
                TuneSampler(passage.metre, random, temperature, logit_bias, room, COMPASS, entries)
                for _ in range(count)
            ]
            keys += [harmony.key_of(passage)] * count
        chosen.append(likeness)
    style.decode(codec, [sampler for own in drafts.values() for sampler in own], keys, random)

    best: dict[tuple[object, ...], Notes] = {}
    phrases, last = [make_notes([], 0, 0)], int(_PITCHES.mean())
    for passage, likeness in zip(passages, chosen, strict=True):
        if likeness not in best:
            tunes = [sampler.notes() for sampler in drafts[likeness]]
            merits = [
                line_merit(tune, passage.metre.bar_ticks)
                + style.merit(tune, passage.stop - passage.start)
                - harmony.awkwardness(tune, passage)
                - _REGISTER * abs(tune["pitch"][0] - last)
                for tune in tunes
            ]
            best[likeness] = tunes[int(np.argmax(merits))]
        phrase = best[likeness].copy()
        phrase["onset"] += passage.start
        phrases.append(phrase)
        last = phrase["pitch"][-1]
    return harmony.fitted(np.concatenate(phrases))


class _Harmony:
    def __init__(self, chords: Progression, beats: Beats, scales: Bools) -> None:
        self._chords, self._beats, self._scales = chords, beats, scales
        self.tones = ChordTones(chords)

    def key_of(self, passage: Passage) -> int:
        """The major or minor key nearest to its scale, and of two the one whose tonic it plays."""
        middle = self._beats.at(np.array((passage.start + passage.stop) // 2))
        fit = (KEY_SCALES[:24] == self._scales[middle]).sum(1)
        return int(np.argmax(fit + 0.5 * np.tile(self.tones.at(passage.ticks).mean(0), 2)))

    def constraints(self, passage: Passage, is_last: bool) -> tuple[Floats, Bools, Ints]:
        """A sampler's logit bias, room and anchors."""
        ticks, beats = passage.ticks, self._beats
        beat, tones = beats.at(ticks), self.tones.at(ticks)
        on_beat = beats.onset[beat] == ticks
        cost = np.where(on_beat, _ON_A_WEAK_BEAT, _OFF_THE_BEAT)
        cost[on_beat & (beats.stress[beat] <= MID_BAR)] = _NEVER
        logit_bias = (
            -np.where(_passing_notes(self._scales[beat], tones), cost[:, None], _NEVER) * ~tones
        )

        sounds = tones.any(1) & (ticks >= 0) | (ticks == ticks[tones.any(1)][-1])
        enters = sounds & ~np.append(False, sounds[:-1])
        bars = -(-(ticks[sounds][-1] + 1 - passage.start) // passage.metre.bar_ticks)
        numbers = self.tones.numbers(ticks)
        last_change = np.flatnonzero(sounds & (numbers == numbers[sounds][-1]))[0]
        close = closing_onset(passage.metre, bars) // STEP if bars > 1 or is_last else len(ticks)
        close = max(close, last_change)
        if close < len(ticks) and sounds[close]:
            enters[close], sounds[close:] = True, False
            logit_bias[close] = -_NEVER * ~tones[close]
            root = self._chords[numbers[close]].chord.root
            logit_bias[close] -= is_last * _NOT_THE_ROOT * (np.arange(12) != root)
        steps = np.flatnonzero(enters)
        anchors = np.column_stack([steps, np.full(len(steps), DRAWN), 0 * steps])
        return logit_bias, sounds & ((ticks - beats.onset[beat]) % (BEAT // 2) == 0), anchors

    def awkwardness(self, tune: Notes, passage: Passage) -> float:
        """How hard a phrase is to sing: wide leaps, and leaps from notes outside the chord."""
        tones = self.tones.at(tune["onset"][:-1] + passage.start)
        outside = ~tones[np.arange(len(tones)), tune["pitch"][:-1] % 12]
        steps = np.abs(np.diff(tune["pitch"]))
        leaps = _LEAP * np.maximum(steps - 5, 0) + _LEAP_FROM_A_DISSONANCE * (outside & (steps > 2))
        return float(leaps.sum())

    def fitted(self, line: Notes) -> Notes:
        """Legato within the chords' spans. A note that a chord would find dissonant moves on."""
        if not len(line):
            return line
        onsets = np.array([span.onset for span in self._chords])
        held = np.maximum(line["onset"].searchsorted(onsets, "right") - 1, 0)
        following = np.append(line["onset"], np.inf)[line["onset"].searchsorted(onsets)]
        clashes = ~self.tones.at(onsets)[np.arange(len(onsets)), line["pitch"][held] % 12]
        moves = clashes & (following - onsets >= BEAT // 2)
        line = np.concatenate([line, make_notes(onsets[moves], 0, line["pitch"][held[moves]], 0)])
        line = line[time_order(line)]

        has_next = np.append(onsets[1:] == [span.end for span in self._chords[:-1]], False)
        stops = np.array([span.end for span in self._chords])[~has_next]
        silence = stops[stops.searchsorted(line["onset"], "right")]
        line["onset"] = np.maximum(line["onset"], 0)
        line["length"] = (
            np.minimum(np.append(line["onset"][1:], silence[-1]), silence) - line["onset"]
        )
        line = line[line["length"] > 0]

        # What is long, or lies over a strong beat, belongs to the chord.
        strong = np.union1d(self._beats.onset[self._beats.stress <= MID_BAR], onsets)
        stressed = strong.searchsorted(ends(line) - BEAT // 4) > strong.searchsorted(line["onset"])
        distances = np.abs(_PITCHES - line["pitch"][:, None] + 0.1)
        nearest = np.where(self.tones.at(line["onset"])[:, _PITCHES % 12], distances, 99).argmin(1)
        line["pitch"] = np.where(
            stressed | (line["length"] > BEAT), _PITCHES[nearest], line["pitch"]
        )
        return line


def _passing_notes(scales: Bools, tones: Bools) -> Bools:
    """The scale, without the notes that a chromatic chord alters, or minor's raised seventh."""
    natural = scales & ~(np.roll(scales, 1, 1) & np.roll(scales, -1, 1))
    chromatic = tones & ~natural
    return natural & ~np.roll(chromatic, 1, 1) & ~np.roll(chromatic, -1, 1)
