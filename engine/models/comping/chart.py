"""A lead sheet as the players read it: what sounds when, and the bars cut into cells."""

from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.chords import ChordSpan
from stylebridge.engine.music.clip import BEAT, ends, time_order
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import TOGETHER
from stylebridge.engine.music.metre import MID_BAR

CHORDS, BASS = 1, 2  # tracks of the result
LONG = BEAT * 9 // 10  # a tune note that lasts a beat is heard against the chord
_COMPOUND = BEAT * 3 // 2


class Note(NamedTuple):
    onset: int
    end: int
    pitch: int


class Cell(NamedTuple):
    """Two to four pulses that one rhythmic figure fills. Most bars are one cell; 5/4 is two."""

    edges: tuple[int, ...]  # the start of each pulse, then the end of the last
    bar: int  # counted from the first full bar

    @property
    def pulses(self) -> int:
        return len(self.edges) - 1

    @property
    def compound(self) -> bool:
        return self.edges[1] - self.edges[0] == _COMPOUND


class Chart:
    """Plain lists, since the players look up one moment at a time."""

    def __init__(self, sheet: LeadSheet) -> None:
        melody, beats = sheet.melody, sheet.beats
        self.sheet = sheet
        self.tune = list(
            map(Note, *(c.tolist() for c in (melody["onset"], ends(melody), melody["pitch"])))
        )
        self._tune_onsets = [note.onset for note in self.tune]
        self.beats: list[int] = [*beats.onset.tolist(), int(beats.bar_lines[-1])]
        self.bar_lines: list[int] = beats.bar_lines.tolist()
        self._scales: list[int] = (sheet.scales @ (1 << np.arange(12))).tolist()
        self.set_spans(sheet.chords)
        self.off_beat = self._off_beat()
        self.stop = self._stop()
        self._fixed = sheet.fixed[time_order(sheet.fixed)]
        self._fixed_onsets: list[int] = self._fixed["onset"].tolist()

    def set_spans(self, spans: list[ChordSpan]) -> None:
        self.spans = spans
        self._span_onsets = [span.onset for span in spans]

    def span_at(self, tick: int) -> int | None:
        """The index of the chord at a tick, or None in a gap."""
        index = bisect_right(self._span_onsets, tick) - 1
        return index if index >= 0 and tick < self.spans[index].end else None

    def spans_within(self, start: int, stop: int) -> range:
        """The indices of the chords that start in this stretch."""
        return range(bisect_left(self._span_onsets, start), bisect_left(self._span_onsets, stop))

    def following(self, index: int) -> ChordSpan | None:
        """The chord that this one leads straight into, which in a loop may be the first."""
        if index + 1 == len(self.spans):
            return self.spans[0] if self.sheet.loop else None
        after = self.spans[index + 1]
        return after if after.onset == self.spans[index].end else None

    def beat_at(self, tick: int) -> int:
        return min(max(bisect_right(self.beats, tick) - 1, 0), len(self.beats) - 2)

    def on_beat(self, tick: int) -> bool:
        return self.beats[self.beat_at(tick)] == tick

    def scale_at(self, tick: int) -> set[int]:
        bits = self._scales[self.beat_at(tick)]
        return {pitch for pitch in range(12) if bits >> pitch & 1}

    def is_free(self, track: int, tick: int) -> bool:
        return bool(self.sheet.free[track, self.beat_at(tick)])

    def tune_within(self, start: int, stop: int) -> list[Note]:
        """The tune's notes that sound in this stretch, by more than a legato overlap."""
        first = max(bisect_right(self._tune_onsets, start) - 1, 0)
        notes = self.tune[first : bisect_left(self._tune_onsets, stop - TOGETHER // 2)]
        return notes[1:] if notes and notes[0].end <= start + TOGETHER // 2 else notes

    def long_notes(self, start: int, stop: int) -> list[int]:
        return [pitch for onset, end, pitch in self.tune_within(start, stop) if end - onset >= LONG]

    def fixed_within(self, track: int, start: int, stop: int) -> list[int]:
        """The pitches, in time order, of a track's kept notes that start in this stretch."""
        first, last = (bisect_left(self._fixed_onsets, tick - TOGETHER) for tick in (start, stop))
        if first == last:
            return []
        notes = self._fixed[first:last]
        return list(notes["pitch"][notes["voice"] == track].tolist())

    def steps(self, cell: Cell) -> list[int]:
        """The tick of each pulse and its off-beat, then the cell's end."""
        ticks = []
        for start, stop in pairwise(cell.edges):
            length = stop - start
            place = 2 / 3 if length == _COMPOUND else self.off_beat if length == BEAT else 1 / 2
            ticks += [start, start + round(length * place)]
        return [*ticks, cell.edges[-1]]

    def cells(self, halved: bool = False) -> list[Cell]:
        """The bars as cells. `halved` makes each eighth a pulse, for figures in sixteenths.

        Bars of one or two pulses are joined into cells of four.
        """
        bars = []
        for start, stop in pairwise(self.bar_lines):
            edges = self.beats[self.beat_at(start) : self.beat_at(stop - 1) + 2]
            if halved and self.off_beat == 1 / 2 and stop - start == BEAT * (len(edges) - 1):
                edges = list(range(start, stop + 1, BEAT // 2))
            bars.append(edges)
        # A pickup, written short or padded with rests, stands before the count of bars.
        first = bisect_left(self.bar_lines, self.spans[0].onset - BEAT // 2)
        cells, stress = [], self.sheet.beats.stress
        runs = groupby(enumerate(bars, -first), lambda bar: (bar[0] < 0, len(bar[1]) - 1))
        for (_, pulses), group in runs:
            run, joined = list(group), max(4 // pulses, 1)
            for place in range(0, len(run), joined):
                edges = sorted({tick for _, bar in run[place : place + joined] for tick in bar})
                while len(edges) > 1:
                    size = 3 if len(edges) - 1 in (5, 6, 9) else 4
                    if len(edges) == 7 and stress[self.beat_at(edges[2])] == MID_BAR:
                        size = 4  # 3/2, unlike 6/4, falls in twos
                    cells.append(Cell(tuple(edges[: size + 1]), run[place][0]))
                    edges = edges[size:]
        return cells

    def _off_beat(self) -> float:
        """Where in the beat the eighths fall: halfway, unless the tune or its chords swing."""
        places = []
        for before, tick in pairwise([-BEAT, *(self._tune_onsets or self._span_onsets)]):
            beat = self.beat_at(tick)
            start, place = self.beats[beat], (tick - self.beats[beat]) / BEAT
            lone = before <= start + TOGETHER  # not the last of three or four notes
            if self.beats[beat + 1] - start == BEAT and lone and 0.42 < place < 0.73:
                places.append(place)
        middle = sorted(places)[len(places) // 2] if len(places) > 1 else 1 / 2
        return middle if middle >= 0.57 else 1 / 2

    def _stop(self) -> int:
        """The tick of the closing chord, after which nothing is struck; or the end of the music."""
        last = self.spans[-1]
        if not self.sheet.ending or self.sheet.loop:
            return last.end
        # The band plays on under a last note of several bars.
        final = self.tune[-1] if self.tune else Note(last.onset, last.end, 0)
        bar = self.bar_lines[bisect_left(self.bar_lines, min(final.end, last.end) - BEAT // 2) - 1]
        beat = self.beats[bisect_left(self.beats, min(final.onset, last.end) - BEAT // 4)]
        stop = max(bar, beat, last.onset)
        return stop if stop < last.end else max(bar, last.onset)
