"""A clip as the VAE meets it: passages of four bars, and the harmony that new notes must suit."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.evaluation.phrases import cut
from stylebridge.engine.models.vae.codec import Codec, Heard
from stylebridge.engine.models.vae.tokens import BARS, STEP, to_tokens
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Metre, Notes, repeated
from stylebridge.engine.music.harmony import SCALES, chroma, find_chords, find_keys
from stylebridge.engine.music.lines import TOGETHER
from stylebridge.engine.music.metre import MID_BAR, Beats

_MOST_HEARD = 192  # notes in a passage; the encoder was taught on up to 128
_OFF_KEY = 5.0
_OFF_CHORD = (3.0, 1.5)  # on a strong beat and on a weak one
_RUB = 2.0  # a semitone above a note of the chord, on any beat


@dataclass(frozen=True)
class Passage:
    start: int
    stop: int
    metre: Metre

    @property
    def ticks(self) -> Ints:
        """Those of the VAE's steps."""
        return np.arange(self.start, self.stop, STEP)

    def of(self, notes: Notes) -> Notes:
        """Of notes in time order, those that start here, timed from the start."""
        first, after = notes["onset"].searchsorted([self.start - BEAT, self.stop])
        return cut(notes[first:after], self.start, self.stop)


def find_passages(clip: Clip, beats: Beats) -> list[Passage]:
    """Four bars each, but for the last and any before a change of metre."""
    lines = beats.bar_lines
    in_force = np.searchsorted([metre.onset for metre in clip.metres[1:]], lines[:-1], "right")
    metres = [clip.metres[number]._replace(onset=0) for number in in_force.tolist()]
    firsts = [0]
    for bar in range(1, len(metres)):
        if bar - firsts[-1] == BARS or metres[bar] != metres[bar - 1]:
            firsts.append(bar)
    edges = lines[[*firsts, -1]].tolist()
    return list(map(Passage, edges, edges[1:], (metres[bar] for bar in firsts)))


def struck_bars(notes: Notes, beats: Beats) -> Bools:
    """By beat, whether a note is struck in its bar."""
    return np.isin(beats.bar, beats.bar[beats.at(notes["onset"] + TOGETHER)])


def hear(codec: Codec, notes: Notes, passages: list[Passage]) -> Heard:
    """`notes` are in time order. A passage that has too many is thinned out evenly.

    The VAE knows only phrases of four bars, so one of one or two goes round, as a loop does.
    """
    phrases = []
    for passage in passages:
        span = passage.stop - passage.start
        rounds = min(BARS * passage.metre.bar_ticks // span, BARS)
        phrases.append(repeated(passage.of(notes), rounds, span))
    tokens = [to_tokens(phrase[:: len(phrase) // _MOST_HEARD + 1]) for phrase in phrases]
    return codec.encode(tokens, [passage.metre for passage in passages])


@dataclass(frozen=True)
class Harmony:
    beats: Beats
    keys: Ints  # by beat
    in_key: Floats  # [beat, 12] to add to the odds of any note
    in_chord: Floats  # and to those of a note on the beat

    def key_of(self, passage: Passage) -> int:
        return int(self.keys[self.beats.at(np.array((passage.start + passage.stop) // 2))])

    def logit_bias(self, ticks: Ints) -> Floats:
        """[tick, 12] to add to a pitch class's log odds."""
        beat = self.beats.at(ticks)
        return self.in_key[beat] + (self.beats.onset[beat] == ticks)[:, None] * self.in_chord[beat]


def find_harmony(clip: Clip, beats: Beats, line: Notes, backing: Notes) -> Harmony:
    """The key, the user's own accidentals, and the chords of `backing` if there are any."""
    keys = find_keys(clip.notes, beats, clip.key)
    tones = find_chords(backing, line, beats, keys).tones
    played = chroma(clip.notes, beats.bar_lines)[beats.bar] > 0
    off_key = (SCALES[keys] == 0) & ~tones & ~played
    off_chord = ~tones & tones.any(1, keepdims=True)
    cost = np.where(beats.stress <= MID_BAR, *_OFF_CHORD)[:, None] + _RUB * np.roll(tones, 1, 1)
    return Harmony(beats, keys, -_OFF_KEY * off_key, -cost * off_chord)
