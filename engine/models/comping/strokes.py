"""When chords are struck, and which chord each stroke plays."""

from bisect import bisect_left
from typing import NamedTuple

from stylebridge.engine.models.comping.chart import CHORDS, Chart
from stylebridge.engine.music.clip import BEAT


class Stroke(NamedTuple):
    onset: int
    end: int
    span: int = -1  # the index of its chord
    notes: slice = slice(None)  # which of the voicing's notes, counted from the lowest


def read_figure(figure: str, ticks: list[int]) -> list[tuple[int, int, str]]:
    """The onset, end and letter of each stroke of a figure, in which `-` holds and `.` rests."""
    strokes = []
    for step, letter in enumerate(figure):
        if letter not in "-.":
            stop = len(figure) - len(figure[step + 1 :].lstrip("-"))
            strokes.append((ticks[step], ticks[stop], letter))
    return strokes


def clashes(chart: Chart, index: int, start: int, stop: int) -> bool:
    """Whether the tune holds a note, in this stretch, a semitone above a tone of the chord."""
    tones = chart.spans[index].chord.tones
    return any((pitch - 1) % 12 in tones for pitch in chart.long_notes(start, stop))


def syncopate(chart: Chart, rhythm: list[tuple[int, int]]) -> list[Stroke]:
    """Give each stroke of a rhythm its chord. One just before a change plays the new chord early.

    A chord that the rhythm would miss, or that is pushed off the beat, is struck as it starts.
    """
    strokes = {}
    for onset, end in rhythm:
        index, beat = chart.span_at(onset), chart.beats[chart.beat_at(onset) + 1]
        early = not chart.on_beat(onset) and beat - onset <= BEAT * 3 // 5
        if early and chart.is_free(CHORDS, onset) != chart.is_free(CHORDS, beat):
            if chart.is_free(CHORDS, beat):  # the stroke belongs to bars that are kept
                onset, end, index = beat, max(end, beat + BEAT // 2), chart.span_at(beat)
            else:
                end = beat
        elif early and index is not None and chart.span_at(beat) == index + 1:
            settled = chart.spans[index].onset < onset - BEAT // 2
            if settled and chart.spans[index + 1].onset == beat:
                index, end = index + 1, max(end, beat + BEAT // 2)
        if index is not None and onset < chart.stop:
            strokes[onset] = Stroke(onset, end, index)

    ordered = sorted(strokes.values())
    onsets = [stroke.onset for stroke in ordered]
    for index, span in enumerate(chart.spans):
        first = bisect_left(onsets, span.onset - BEAT * 3 // 5)
        near = ordered[first : bisect_left(onsets, min(span.end, span.onset + 2 * BEAT))]
        own = [stroke for stroke in near if stroke.span == index]
        opens = index == 0 or chart.spans[index - 1].end < span.onset
        exact = not chart.on_beat(span.onset) or (opens and not own)
        if span.onset < chart.stop and (exact or not own):
            # It takes the place of a stroke just after it, so that the part is no busier.
            moved = own[0] if own and abs(own[0].onset - span.onset) <= BEAT * 3 // 5 else None
            if moved:
                strokes.pop(moved.onset, None)
            end = max(moved.end if moved else 0, span.onset + BEAT * 3 // 2)
            strokes[span.onset] = Stroke(span.onset, end, index)
    return with_ending(chart, sorted(strokes.values()))


def with_ending(chart: Chart, strokes: list[Stroke]) -> list[Stroke]:
    """The strokes and then the closing chord, each over before the next chord or stroke."""
    last = chart.spans[-1]
    if chart.stop < last.end:
        strokes = [stroke for stroke in strokes if stroke.onset < chart.stop - BEAT * 3 // 5]
        strokes.append(Stroke(chart.stop, last.end, len(chart.spans) - 1))
    nexts = [stroke.onset for stroke in strokes[1:]] + [last.end]
    return [
        stroke._replace(end=min(stroke.end, limit, chart.spans[stroke.span].end))
        for stroke, limit in zip(strokes, nexts, strict=False)
    ]
