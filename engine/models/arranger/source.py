"""What a transfer hears in the user's clip: its tune, key and chords, and where it plays."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.models.melody.finder import MelodyFinder, Parts
from stylebridge.engine.music.chord_finding import read_chords
from stylebridge.engine.music.chord_symbols import parse_chords
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import BEAT, NOTE, Bools, Clip, Ints, Notes, ends
from stylebridge.engine.music.harmony import spread
from stylebridge.engine.music.key_finding import estimate_keys
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.options import Options

_LONGEST_BREAK_BARS = 2  # a bare tune's accompaniment plays on through a rest this long


@dataclass(frozen=True)
class Source:
    clip: Clip
    beats: Beats
    parts: Parts
    keys: Ints  # by beat
    chords: Progression  # the user's own, played or typed
    typed: bool
    end: int  # the tick at which an accompaniment stops

    @classmethod
    def of(cls, clip: Clip, options: Options, finder: MelodyFinder) -> "Source":
        beats = find_beats(clip)
        parts = finder.find(clip, beats, options.role, options.melody or None)
        heard = np.concatenate([parts.melody, parts.accompaniment, parts.bass])
        end = int(ends(heard[heard["onset"] + BEAT // 8 >= clip.length]).max(initial=clip.length))
        end = min(end, int(beats.bar_lines[-1]))
        if options.chords:
            chords = parse_chords(options.chords, beats)
            keys = estimate_keys(
                np.concatenate([parts.melody, block_chords(chords)]), beats, clip.key
            )
        else:
            keys, chords = estimate_keys(heard, beats, clip.key), []
            if len(parts.accompaniment) or len(parts.bass):
                bass = parts.bass if len(parts.bass) else None
                chords = read_chords(parts.accompaniment, parts.melody, beats, keys, bass)
        chords = [
            span._replace(onset=max(span.onset, 0), end=min(span.end, end))
            for span in chords
            if max(span.onset, 0) < min(span.end, end)
        ]
        return cls(clip, beats, parts, keys, chords, bool(options.chords), end)

    def unharmonised(self, sings_pickup: bool) -> Bools:
        """The beats on which the tune needs chords, and the user has given none.

        Silent bars stay silent, but for a short break in a bare tune. Voices sing a pickup from its
        first whole beat; a keyboard waits for the bar line.
        """
        beats, melody = self.beats, self.parts.melody
        if not len(melody):
            return np.zeros(len(beats.onset), bool)
        lines = beats.bar_lines
        played = spread(melody, lines, np.zeros(len(melody), int), 1)[:, 0] > BEAT // 4
        played[beats.bar[beats.at(melody["onset"] + SLACK)]] = True
        bars = np.arange(len(played))
        if not self.chords:
            played |= (
                bars - np.maximum.accumulate(np.where(played, bars, -np.inf)) <= _LONGEST_BREAK_BARS
            )
        wanted = (
            played[beats.bar] & (beats.onset + beats.length > 0) & (beats.onset < self.end - SLACK)
        )

        first = int(melody["onset"][0])
        start, stop = lines[beats.bar[beats.at(np.array(first + SLACK))] :][:2]
        is_pickup = start < 0 or (2 * first >= start + stop and not self.clip.loop)
        if is_pickup and melody["onset"][-1] >= stop:
            wanted &= beats.onset >= (first - SLACK if sings_pickup else stop)
        if self.typed:  # N.C. means what it says
            wanted &= beats.onset < (lines[1] if lines[0] < 0 else 0)
        return (
            wanted
            & (self.spans_at(beats.onset) < 0)
            & (self.spans_at(beats.onset + beats.length - 1) < 0)
        )

    def spans_at(self, ticks: Ints) -> Ints:
        """The index of the user's chord at each tick, or -1."""
        onsets, stops = np.array([(-1 << 30, -1 << 30), *(span[:2] for span in self.chords)]).T
        span = np.searchsorted(onsets, ticks, "right") - 1
        return np.where(ticks < stops[span], span - 1, -1)


def block_chords(chords: Progression) -> Notes:
    """Each chord in close position over its bass."""
    rows = [
        (onset, end - onset, pitch, 80, 0)
        for onset, end, chord in chords
        for pitch in (36 + chord.bass, *(48 + tone for tone in chord.tones))
    ]
    return np.array(rows, NOTE)
