"""Takes the figures out of a piece's accompaniment, four bars at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.keyboard.features import Contexts, texture
from stylebridge.engine.models.keyboard.figures import (
    BARS,
    HEIGHTS,
    MOST_BEATS,
    MOST_VOICES,
    STEPS,
    Cell,
    Codebook,
    Feel,
    Figure,
)
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.models.keyboard.layout import Slot, Span, find_spans
from stylebridge.engine.models.keyboard.sections import find_sections
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.clip import Floats, Ints, ends
from stylebridge.engine.training.keyboard.pieces import Piece

_BASS_LEAP = 9  # semitones. A note further above the bass is no new bass
_Row = tuple[int, int, int]  # a note's onset and length in steps, and its pitch


class Passage(NamedTuple):
    figure: Figure
    context: Floats
    texture: Floats
    bar: int  # its first
    slots: list[Slot]  # the figure's cells where they were played
    basses: list[int]  # the pitch of each slot's bass
    off_grid: float  # the share of its notes that had to be moved to a step


def codebook_of(passages: Sequence[Passage]) -> Codebook:
    figures, contexts, textures = zip(*(passage[:3] for passage in passages), strict=True)
    return Codebook.of(figures, np.array(contexts), np.array(textures))


def find_passages(piece: Piece) -> Iterator[Passage]:
    """Every four bars of a section that are in one metre and have an accompaniment."""
    sheet, notes = piece
    if not sheet.chords:
        return
    grid = Grid(sheet.beats, sheet.melody["onset"])
    places, contexts, spans = (
        find_sections(sheet, grid),
        Contexts(sheet, grid),
        find_spans(sheet, grid),
    )
    onsets, releases = grid.steps(notes["onset"]), grid.steps(ends(notes))
    arrivals = grid.steps(np.array([span.onset for span in sheet.chords])) - 1.5
    chord = np.maximum(arrivals.searchsorted(onsets, "right") - 1, 0)
    # An anticipation belongs to the bar of its chord.
    due = np.maximum(onsets + 1.5, np.array([span.start for span in spans])[chord])
    opening = [bar for bar, place in enumerate(places[: 1 - BARS]) if place.bar % BARS == 0]
    for bar in opening or range(len(places) >= BARS):
        lines = grid.bar_steps[bar : bar + BARS + 1]
        beats, rest = divmod(int(lines[1] - lines[0]), STEPS)
        own = slice(*due.searchsorted(lines[[0, -1]]))
        if (
            np.ptp(np.diff(lines))
            or not 0 < beats + (rest > 0) <= MOST_BEATS
            or own.start == own.stop
        ):
            continue
        compound = grid.compound[sheet.beats.bar.searchsorted(bar)]
        feel, onset = _quantised(onsets[own], compound)
        length = np.rint(releases[own] - onsets[own]).astype(int).clip(1, MOST_BEATS * STEPS)
        pitch, in_bar = notes["pitch"][own], lines.searchsorted(due[own], "right") - 1
        groups: dict[tuple[int, int], list[_Row]] = {}
        for number, index, *row in np.array([in_bar, chord[own], onset, length, pitch]).T.tolist():
            groups.setdefault((number, index), []).append(tuple(row))
        found = list(_cells(groups, lines.tolist(), spans, [span.chord for span in sheet.chords]))

        bars: list[tuple[Cell, ...]] = [
            tuple(_moved(cell, -line) for cell, *_ in found if line <= cell.start < next_line)
            for line, next_line in pairwise(lines.tolist())
        ]
        if not bars[0]:
            continue
        for number in range(1, BARS):  # a chord that is held through a bar is struck again
            bars[number] = bars[number] or bars[number - 1]
        basses = [bass for _, _, bass in found]
        figure = Figure(beats + (rest > 0), feel, round(np.mean(basses)), tuple(bars))
        yield Passage(
            figure,
            contexts.of(bar, bar + BARS),
            texture(np.sort(onset), length, pitch, (lines[-1] - lines[0]) / STEPS),
            bar,
            [Slot(cell, figure, places[bar], index, bass % 12) for cell, index, bass in found],
            basses,
            float(np.mean(np.abs(onset - onsets[own]) > 0.7)),
        )


def _quantised(onsets: Floats, compound: bool) -> tuple[Feel, Ints]:
    places = onsets % STEPS
    first, even, last = (
        np.count_nonzero((low < places) & (places < high))
        for low, high in ((3.5, 4.7), (5.3, 6.8), (6.8, 8.5))
    )
    feel, unit = Feel.STRAIGHT, 3
    if compound:
        feel, unit = Feel.TRIPLETS, 2
    elif last > even:
        feel, unit = Feel.TRIPLETS if 3 * first > last else Feel.SHUFFLE, 4
    return feel, np.rint(onsets / unit).astype(int) * unit


def _cells(
    groups: dict[tuple[int, int], list[_Row]],
    lines: list[int],
    spans: list[Span],
    chords: list[Chord],
) -> Iterator[tuple[Cell, int, int]]:
    """From the notes of each bar and chord: cells, with their chord's index and their bass."""
    before, bass = -1, 0
    for (bar, index), rows in groups.items():
        start = max(lines[bar], spans[index].start)
        end = min(
            lines[bar + 1], spans[index].end, *(s.start for s in spans[index + 1 : index + 2])
        )
        parts = _split_at_basses(sorted(rows), start)
        edges = [start, *(min(part[0][0], end) for part in parts[1:]), end]
        for part, (low, high) in zip(parts, pairwise(edges), strict=True):
            lowest = min(pitch for *_, pitch in part)
            if index != before or not bass + _BASS_LEAP < lowest < bass + HEIGHTS:
                bass = lowest
            cell = _cell(part, low, high, index != before, bass, chords[index])
            if cell.notes and low < high:
                yield cell, index, bass
                before = index


def _split_at_basses(rows: list[_Row], start: int) -> list[list[_Row]]:
    """A note below the bass so far is a new bass, unless what came before was only a chord."""
    parts, bass = [[rows[0]]], rows[0][2]
    for row in rows[1:]:
        onset, _, pitch = row
        if onset > max(start, parts[-1][-1][0]) and bass - 12 < pitch < bass <= 55:
            parts.append([])
        parts[-1].append(row)
        bass = min(bass, pitch)
    return parts


def _cell(rows: list[_Row], start: int, end: int, change: bool, bass: int, chord: Chord) -> Cell:
    heights = sorted({0, *(pitch - bass for *_, pitch in rows if pitch - bass < HEIGHTS)})
    heights = heights[:MOST_VOICES]
    lengths = {
        (at, pitch - bass): length for at, length, pitch in rows if start - 2 * STEPS <= at < end
    }
    notes = [
        (at, length, heights.index(up)) for (at, up), length in lengths.items() if up in heights
    ]
    passing = tuple(up > 0 and (bass + up) % 12 not in (chord.bass, *chord.tones) for up in heights)
    role, top = (bass - chord.root) % 12, (bass + heights[-1] + 1) // 3 * 3
    return Cell(start, end, change, role, top, tuple(heights), passing, tuple(sorted(notes)))


def _moved(cell: Cell, steps: int) -> Cell:
    notes = tuple((onset + steps, length, voice) for onset, length, voice in cell.notes)
    return cell._replace(start=cell.start + steps, end=cell.end + steps, notes=notes)
