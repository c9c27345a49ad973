"""The chords of an arrangement: the user's own, and planned ones where the tune has none."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.arranger.harmonise import Known, plan_chords
from stylebridge.engine.models.arranger.kept import Kept
from stylebridge.engine.models.arranger.plan.decoder import Planner
from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS, NO_CHORD
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tune import SLACK, BeatFeatures, landing_beats
from stylebridge.engine.music.chords import ChordSpan, Progression, merged
from stylebridge.engine.music.clip import BEAT, Bools, ends
from stylebridge.engine.music.harmony import chroma
from stylebridge.engine.music.lead_sheet import LeadSheet

_LONGEST_BREATH = 2  # beats


@dataclass(frozen=True)
class Harmoniser:
    planner: Planner
    shares: Mapping[str, float]  # of the plan network's styles
    in_voices: bool
    seed: int

    def complete(self, source: Source, sheet: LeadSheet, tune: BeatFeatures) -> Progression:
        """The user's chords, and new ones in their gaps. In part-writing the bass may go on to
        another of a long chord's tones."""
        beats, own = source.beats, source.chords
        gaps = source.unharmonised(sings_pickup=self.in_voices)
        if not own:
            gaps &= self._accompanied(sheet)
        span = source.spans_at(beats.onset + SLACK)
        onset, end, root, bass = np.array(
            [
                *((each.onset, each.end, each.chord.root, each.chord.bass) for each in own),
                (0, 0, 0, -1),
            ]
        )[span].T
        inverts = (
            (onset + BEAT <= beats.onset) & (beats.onset + beats.length <= end) & (root == bass)
        )
        inverts &= self.in_voices & sheet.free[-1]
        if not (gaps | inverts).any():
            return own
        known = Known(_tones(source, span), np.where(inverts, -1, bass), span >= 0)
        symbols = self._plan(source, sheet, tune, gaps | (span >= 0), known)
        spans = _spans(source, np.where(gaps, symbols, NO_CHORD))
        inversions: dict[int, list[int]] = {}
        for beat in np.flatnonzero(inverts).tolist():
            inversions.setdefault(int(span[beat]), []).append(beat)
        for number, (start, stop, chord) in enumerate(own):
            basses = {start: chord.bass}
            for beat in inversions.get(number, ()):
                planned = CHORDS[symbols[beat]].bass
                basses[int(beats.onset[beat])] = planned if planned in chord.tones else chord.bass
            stops = [*list(basses)[1:], stop]
            spans += [
                ChordSpan(at, to, chord._replace(bass=b))
                for (at, b), to in zip(basses.items(), stops, strict=True)
            ]
        return merged(sorted(spans))

    def around(
        self, source: Source, sheet: LeadSheet, tune: BeatFeatures, kept: Kept
    ) -> Progression:
        """New chords wherever the bass is free, which suit the notes that stay."""
        beats = source.beats
        span = source.spans_at(beats.onset + beats.length // 2)
        stays = (span >= 0) & ~kept.free[-1]
        sounded = chroma(kept.notes, np.append(beats.onset, beats.bar_lines[-1])) > BEAT // 4
        bass = np.array([*(each.chord.bass for each in source.chords), -1])[span]
        known = Known(
            _tones(source, span) & (sounded | stays[:, None]), np.where(stays, bass, -1), stays
        )
        return _spans(source, self._plan(source, sheet, tune, span >= 0, known))

    def _plan(
        self, source: Source, sheet: LeadSheet, tune: BeatFeatures, wanted: Bools, known: Known
    ) -> np.ndarray:
        key_given = source.clip.key is not None or bool(source.chords)
        return plan_chords(
            self.planner,
            sheet,
            tune,
            source.keys,
            key_given,
            wanted,
            known,
            self.shares,
            self.in_voices,
            self.seed,
        )

    def _accompanied(self, sheet: LeadSheet) -> Bools:
        """By beat. An ending stops with the tune's last bar. Voices stop with its last note and
        breathe with it between phrases, unless those notes are short."""
        beats, melody = sheet.beats, sheet.melody
        plays, sung = (
            np.ones(len(beats.onset), bool),
            self.in_voices & (melody["length"] > BEAT - SLACK),
        )
        if sheet.ending:
            last = max(landing_beats(melody, beats)[-1], beats.at(ends(melody)[-1] - SLACK))
            plays = np.arange(len(plays)) <= last if sung[-1] else beats.bar <= beats.bar[last]
        rest = np.append(melody["onset"][1:], beats.bar_lines[-1]) - ends(melody)
        breathes = (
            sung & np.isin(melody["onset"], sheet.phrase_ends) & (rest <= _LONGEST_BREATH * BEAT)
        )
        note = np.searchsorted(melody["onset"], beats.onset + beats.length - SLACK) - 1
        return plays & ~(breathes[note] & (ends(melody)[note] <= beats.onset + SLACK))


def _tones(source: Source, span: np.ndarray) -> Bools:
    tones = np.zeros((len(source.chords) + 1, 12), bool)
    for row, each in zip(tones, source.chords, strict=False):
        row[list(each.chord.tones)] = True
    return tones[span]


def _spans(source: Source, symbols: np.ndarray) -> Progression:
    beats = source.beats
    rows = zip(beats.onset.tolist(), beats.length.tolist(), symbols.tolist(), strict=True)
    return merged(
        [
            ChordSpan(max(onset, 0), min(onset + length, source.end), CHORDS[symbol])
            for onset, length, symbol in rows
            if symbol != NO_CHORD
        ]
    )
