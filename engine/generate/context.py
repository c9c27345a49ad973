"""A clip as the VAE meets it: passages of four bars, and the harmony that new notes must suit."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.vae.codec import Codec, Encoding
from stylebridge.engine.models.vae.tokens import BARS, STEP, to_tokens, trained_key
from stylebridge.engine.music.chord_finding import read_chords
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Metre, Notes, repeated
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys
from stylebridge.engine.music.lines import TOGETHER
from stylebridge.engine.music.metre import MID_BAR, Beats
from stylebridge.engine.music.passages import cut

_MOST_ENCODED = 192  # notes in a passage; the encoder was trained on up to 128
_OFF_KEY, _OFF_MODE = 5.0, 30.0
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


def find_passages(beats: Beats) -> list[Passage]:
    """Four bars each, but for the last and any before a bar of another length."""
    lines = beats.bar_lines
    metres = list(map(_metre, np.diff(lines).tolist(), beats.length[beats.place == 0].tolist()))
    firsts = [0]
    for bar in range(1, len(metres)):
        if bar - firsts[-1] == BARS or metres[bar] != metres[bar - 1]:
            firsts.append(bar)
    edges = lines[[*firsts, -1]].tolist()
    return list(map(Passage, edges, edges[1:], (metres[bar] for bar in firsts)))


def _metre(bar: int, first_beat: int) -> Metre:
    """One that has the same felt beats as a bar of this many ticks."""
    if first_beat == 3 * BEAT // 2 and bar % first_beat == 0:
        return Metre(2 * bar // BEAT, 8)
    return Metre(-(-16 * bar // BEAT), 64)


def struck_bars(notes: Notes, beats: Beats) -> Bools:
    """By beat, whether a note is struck in its bar."""
    return np.isin(beats.bar, beats.bar[beats.at(notes["onset"] + TOGETHER)])


def encode_passages(codec: Codec, notes: Notes, passages: list[Passage]) -> Encoding:
    """`notes` are in time order. A passage that has too many is thinned out evenly.

    The VAE knows only phrases of four bars, so one of one or two goes round, as a loop does.
    """
    phrases = []
    for passage in passages:
        span = passage.stop - passage.start
        rounds = min(BARS * passage.metre.bar_ticks // span, BARS)
        phrases.append(repeated(passage.of(notes), rounds, span))
    tokens = [to_tokens(phrase[:: len(phrase) // _MOST_ENCODED + 1]) for phrase in phrases]
    return codec.encode(tokens, [passage.metre for passage in passages])


class ChordTones:
    def __init__(self, chords: Progression) -> None:
        self._onsets = np.array([span.onset for span in chords], int)
        self._ends = np.array([*(span.end for span in chords), 0])
        self._tones = np.zeros((len(chords) + 1, 12), bool)
        for row, span in enumerate(chords):
            self._tones[row, span.chord.tones] = True

    def numbers(self, ticks: Ints) -> Ints:
        """The index of the chord at each tick, or -1 in a gap."""
        found = self._onsets.searchsorted(ticks, "right") - 1
        return np.where(ticks < self._ends[found], found, -1)

    def at(self, ticks: Ints) -> Bools:
        """[tick, 12]"""
        return self._tones[self.numbers(ticks)]


@dataclass(frozen=True)
class Harmony:
    beats: Beats
    keys: Ints  # by beat
    in_key: Floats  # [beat, 12] to add to the logit of any note
    in_chord: Floats  # and to that of a note on the beat

    def key_of(self, passage: Passage) -> int:
        middle = self.beats.at(np.array((passage.start + passage.stop) // 2))
        return trained_key(Key.from_number(int(self.keys[middle])))

    def logit_bias(self, ticks: Ints) -> Floats:
        """[tick, 12] to add to a pitch class's logit."""
        beat = self.beats.at(ticks)
        return self.in_key[beat] + (self.beats.onset[beat] == ticks)[:, None] * self.in_chord[beat]


def find_harmony(clip: Clip, beats: Beats, line: Notes, backing: Notes) -> Harmony:
    """The key, the user's own accidentals, and the chords of `backing` if there are any."""
    notes = np.concatenate([line, backing])
    keys = estimate_keys(notes, beats, clip.key)
    tones = ChordTones(read_chords(backing, line, beats, keys)).at(beats.onset + TOGETHER)
    played = chroma(notes, beats.bar_lines)[beats.bar] > 0
    off_key = ~KEY_SCALES[keys] & ~tones & ~played
    off_chord = ~tones & tones.any(1, keepdims=True)
    cost = np.where(beats.stress <= MID_BAR, *_OFF_CHORD)[:, None] + _RUB * np.roll(tones, 1, 1)
    modal = [number for number in np.unique(keys) if Key.from_number(number).modal]
    key_cost = np.where(np.isin(keys, modal), _OFF_MODE, _OFF_KEY)[:, None]
    return Harmony(beats, keys, -key_cost * off_key, -cost * off_chord)
