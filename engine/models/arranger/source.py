"""What a transfer hears in the user's clip: its tune, key and chords, and where it plays."""

from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.models.arranger.plan.spelling import spelt_chords
from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS, NO_CHORD, TRIAD
from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.models.melody.finder import MelodyFinder, Parts
from stylebridge.engine.music.chord_finding import read_chords
from stylebridge.engine.music.chord_symbols import parse_chords
from stylebridge.engine.music.chords import ChordSpan, Progression, merged
from stylebridge.engine.music.chroma import spread
from stylebridge.engine.music.clip import BEAT, NOTE, Bools, Clip, Ints, Notes, ends
from stylebridge.engine.music.key_finding import estimate_keys
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.options import Options

_LONGEST_BREAK_BARS = 2  # a bare tune's accompaniment plays on through a rest this long
_SPELT, _CHANGING = 0.7, 0.4  # in a setting, at least these shares of the beats


@dataclass(frozen=True)
class Source:
    clip: Clip
    beats: Beats
    parts: Parts
    keys: Ints  # by beat
    chords: Progression  # the user's own, played or typed
    typed: bool
    end: int  # the tick at which an accompaniment stops
    is_setting: bool = False  # it is in four parts, whose harmony moves from beat to beat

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

    def beat_by_beat(self) -> "Source":
        """With the chords that its voices spell, if it is a setting in four parts."""
        notes, beats = self.clip.notes, self.beats
        pushed = not np.isin([span.onset for span in self.chords], beats.onset).all()
        voices = notes["length"].sum() / max(sum(span.end - span.onset for span in self.chords), 1)
        if self.typed or not (notes["voice"].max() == 3 or (3.5 < voices < 4.2 and not pushed)):
            return self
        symbols, span = spelt_chords(notes, beats), self.spans_at(beats.onset + beats.length // 2)
        triads, sounding = TRIAD[symbols[symbols != NO_CHORD]], (span >= 0).sum()
        if (
            len(triads) < _SPELT * sounding
            or np.count_nonzero(np.diff(triads)) <= _CHANGING * sounding
        ):
            return self
        spelt = self.progression(symbols)
        others = [
            ChordSpan(max(at, 0), min(at + length, self.end), self.chords[number].chord)
            for at, length, number in np.column_stack([beats.onset, beats.length, span])[
                (symbols == NO_CHORD) & (span >= 0)
            ].tolist()
        ]
        return replace(self, chords=merged(sorted(spelt + others)), is_setting=True)

    def progression(self, symbols: Ints) -> Progression:
        """From a symbol of the plan's vocabulary for each beat."""
        rows = np.column_stack([self.beats.onset, self.beats.length, symbols]).tolist()
        return merged(
            [
                ChordSpan(max(onset, 0), min(onset + length, self.end), CHORDS[symbol])
                for onset, length, symbol in rows
                if symbol != NO_CHORD and max(onset, 0) < min(onset + length, self.end)
            ]
        )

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
