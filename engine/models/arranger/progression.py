"""The chords of an arrangement: the user's own, and planned ones where the tune has none."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stylebridge.engine.models.arranger.plan.decoder import Planner
from stylebridge.engine.models.arranger.plan.request import Known, make_request
from stylebridge.engine.models.arranger.plan.vocabulary import BASS, NO_CHORD
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tune import SLACK, BeatFeatures, landing_beats, pitches_at
from stylebridge.engine.music.chords import Chord, ChordSpan, Progression, merged
from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Bools, Ints, ends
from stylebridge.engine.music.lead_sheet import LeadSheet

_LONGEST_BREATH = 2  # beats


@dataclass(frozen=True)
class Harmoniser:
    """Finds the chords for one lead sheet, whose own are not looked at."""

    planner: Planner
    shares: Mapping[str, float]  # of the plan network's styles
    seed: int
    in_voices: bool
    source: Source
    sheet: LeadSheet
    tune: BeatFeatures

    def complete(self) -> Progression:
        """The user's chords, and new ones in their gaps. In part-writing the bass may go on to
        another of a long chord's tones."""
        source, beats = self.source, self.source.beats
        gaps = source.unharmonised(sings_pickup=self.in_voices)
        if not source.chords and gaps.any():
            gaps &= self._accompanied()
        span = source.spans_at(beats.onset + SLACK)
        rows = [(onset, end, chord.root, chord.bass) for onset, end, chord in source.chords]
        onset, end, root, bass = np.array([*rows, (0, 0, 0, -1)])[span].T
        inverts = (onset + BEAT <= beats.onset) & (beats.onset + beats.length <= end)
        inverts &= (root == bass) & self.sheet.free[-1] & (self.in_voices and not source.is_setting)
        inverts &= self.sheet.loop | (span < len(source.chords) - 1)  # the last chord stays put
        if not (gaps | inverts).any():
            return source.chords
        known = Known(self._tones(span), np.where(inverts, -1, bass), span >= 0)
        symbols = self._plan(gaps | (span >= 0), known)
        planned = source.progression(np.where(gaps, symbols, NO_CHORD))
        basses: list[dict[int, int]] = [{each.onset: each.chord.bass} for each in source.chords]
        for beat in np.flatnonzero(inverts).tolist():
            basses[span[beat]][int(beats.onset[beat])] = int(BASS[symbols[beat]])
        for (_, stop, chord), moves in zip(source.chords, basses, strict=True):
            for start, until in pairwise([*moves, stop]):
                inverted = (
                    chord._replace(bass=moves[start])
                    if moves[start] in _stable_tones(chord)
                    else chord
                )
                planned.append(ChordSpan(start, until, inverted))
        return merged(sorted(planned))

    def around_fixed_notes(self) -> Progression:
        """A setting's own chords where its bass stays. Elsewhere, new ones that suit what does."""
        source, beats = self.source, self.source.beats
        span = source.spans_at(beats.onset + beats.length // 2)
        stays = (span >= 0) & ~self.sheet.free[-1]
        fixed = chroma(self.sheet.fixed, np.append(beats.onset, beats.bar_lines[-1])) > BEAT // 4
        bass = np.array([*(each.chord.bass for each in source.chords), -1])[span]
        known = Known(
            self._tones(span) & (fixed | stays[:, None]), np.where(stays, bass, -1), stays
        )
        return source.progression(self._plan(span >= 0, known))

    def over_bass_line(self) -> Progression:
        """A chord for each beat, as a figured bass has."""
        source, beats = self.source, self.source.beats
        bass = pitches_at(source.parts.bass, beats.onset + SLACK, ring=4 * BEAT)
        wanted = source.spans_at(beats.onset + beats.length // 2) >= 0
        nothing = np.zeros((len(bass), 12), bool)
        known = Known(nothing, np.where(bass < 0, -1, bass % 12), nothing[:, 0])
        return source.progression(self._plan(wanted, known))

    def _plan(self, wanted: Bools, known: Known) -> Ints:
        if not wanted.any():
            return np.full(len(wanted), NO_CHORD)
        keys = self.source.keys, self.source.clip.key is not None or bool(self.source.chords)
        request = make_request(self.sheet, self.tune, *keys, wanted, known, self.in_voices)
        return self.planner.plan(request, self.shares, self.seed)

    def _tones(self, span: Ints) -> Bools:
        tones = np.zeros((len(self.source.chords) + 1, 12), bool)
        for row, each in zip(tones, self.source.chords, strict=False):
            row[list(each.chord.tones)] = True
        return tones[span]

    def _accompanied(self) -> Bools:
        """By beat. An ending stops with the tune's last bar. Voices stop with its last note and
        breathe with it between phrases, unless those notes are short."""
        beats, melody = self.sheet.beats, self.sheet.melody
        plays = np.ones(len(beats.onset), bool)
        sung = self.in_voices & (melody["length"] > BEAT - SLACK)
        if self.sheet.ending:
            last = max(landing_beats(melody, beats)[-1], beats.at(ends(melody)[-1] - SLACK))
            plays = np.arange(len(plays)) <= last if sung[-1] else beats.bar <= beats.bar[last]
        rest = np.append(melody["onset"][1:], beats.bar_lines[-1]) - ends(melody)
        breathes = sung & np.isin(melody["onset"], self.sheet.phrase_ends)
        breathes &= rest <= _LONGEST_BREATH * BEAT
        note = np.searchsorted(melody["onset"], beats.onset + beats.length - SLACK) - 1
        return plays & ~(breathes[note] & (ends(melody)[note] <= beats.onset + SLACK))


def _stable_tones(chord: Chord) -> list[int]:
    """Its root, third and fifth. A ninth chord has no symbol, so the plan may take another root."""
    return [(chord.root + step) % 12 for step in chord.intervals if step in (0, 3, 4, 7)]
