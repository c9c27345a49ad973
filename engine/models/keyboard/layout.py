"""Lays figures over a lead sheet's chords: which voice is struck when, before it has a pitch."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.keyboard.figures import BARS, STEPS, Cell, Figure
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.models.keyboard.sections import Place
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.lead_sheet import LeadSheet

_LOOSE = 1.5  # steps. A chord that arrives this soon after a beat is on it
_HAND = 4  # voices in a chord that is struck at once


@dataclass
class Slot:
    """A cell, or part of one, in its place. Its times are steps from the start of the grid."""

    cell: Cell
    figure: Figure
    place: Place
    span: int  # the index of its chord
    bass: int  # pitch class
    required: tuple[int, ...] = ()  # pitch classes that its upper voices must have


class Span(NamedTuple):
    start: int  # the step at which the figure meets the chord: a pushed one counts from its beat
    end: int
    pushed: bool
    stop: int  # nothing is struck from here on: it is `end`, or where the next chord is pushed to


def lay_out(
    sheet: LeadSheet, grid: Grid, places: list[Place], figures: dict[int, Figure]
) -> list[Slot]:
    """`figures` has one for each section. The slots are in time order."""
    spans = find_spans(sheet, grid)
    starts, lines = [span.start for span in spans], grid.bar_steps.tolist()
    by_span: list[list[Slot]] = [[] for _ in spans]
    for place, line, next_line in zip(places, lines, lines[1:], strict=False):
        figure = figures[place.section]
        groups = range(line, next_line, figure.beats * STEPS)
        for number, start in enumerate(groups):
            end = min(start + groups.step, next_line)
            first = bisect_left(starts, start)
            arriving = range(first, bisect_left(starts, end))
            changes = {starts[index] - start for index in arriving}
            cells = _best_bar(figure, changes, (place.bar * len(groups) + number) % BARS)
            for index in range(max(first - 1, 0), arriving.stop):
                span, chord = spans[index], sheet.chords[index].chord
                arrives = index in arriving
                stop = max(min(span.stop, end), span.start + 1)
                for cell in _play(cells, start, max(span.start, start), stop, arrives):
                    bass = _bass(chord, cell, sheet.own_chords)
                    by_span[index].append(Slot(cell, figure, place, index, bass))

    scales = sheet.scales[sheet.beats.at(np.array([span.onset for span in sheet.chords]))].tolist()
    for index, (span, slots) in enumerate(zip(spans, by_span, strict=True)):
        if not slots and (span.end - span.start >= STEPS or sheet.own_chords):
            place = places[min(bisect_right(lines, span.start), len(places)) - 1]
            figure = figures[place.section]
            fullest = max((cell for bar in figure.bars for cell in bar), key=lambda c: len(c.notes))
            cell = _block(fullest, span.start, max(span.end, span.start + 1), _HAND)
            slots.append(Slot(cell, figure, place, index, sheet.chords[index].chord.bass))
        if slots:
            chord = sheet.chords[index].chord
            implied = not sheet.own_chords and _is_implied(chord, scales[index])
            _state_chord(slots, chord, span, sheet.own_chords, implied)
    if sheet.ending and by_span[-1]:
        by_span[-1] = _close(by_span[-1], sheet, grid, spans[-1])
    return [slot for slots in by_span for slot in slots]


def find_spans(sheet: LeadSheet, grid: Grid) -> list[Span]:
    steps = grid.steps(np.array([span[:2] for span in sheet.chords]))
    edges = grid.beat_steps[grid.beat_steps.searchsorted(steps - _LOOSE)]
    pushed = edges[:, 0] - steps[:, 0] > _LOOSE
    # A chord that is over before the next beat has to be played where it stands.
    passing = pushed & (edges[:, 0] == edges[:, 1]) | (edges[:, 0] == grid.beat_steps[-1])
    edges[passing] = np.minimum(steps[passing], grid.beat_steps[-1] - np.array([1, 0]))
    stops = np.where(edges[:, 1] - steps[:, 1] > _LOOSE, steps[:, 1] - 1, edges[:, 1]).astype(int)
    return list(map(Span, *edges.T.tolist(), (pushed | passing).tolist(), stops.tolist()))


def _best_bar(figure: Figure, changes: set[int], phase: int) -> tuple[Cell, ...]:
    """The figure's bar whose chords change where these do; of several, the one that is due."""

    def misfit(number: int) -> tuple[int, int]:
        own = {cell.start for cell in figure.bars[number] if cell.change}
        # Bars pair off in twos, and the last may hold a fill that belongs only there.
        distance = (number != phase) * (1 + (number + phase) % 2 + 2 * (number == BARS - 1))
        return len(changes - own) + len(own - changes - {0}), distance

    return figure.bars[min(range(BARS), key=misfit)]


def _play(
    cells: tuple[Cell, ...], line: int, start: int, end: int, arrives: bool
) -> Iterator[Cell]:
    """What a bar's cells play between two steps, over one chord."""
    if arrives and _restarts(cells, start - line):
        line = start
    for cell in cells:
        low, high = max(cell.start, start - line), min(cell.end, end - line)
        if low >= high:
            continue
        early = low - STEPS * (low == cell.start)  # an anticipation comes with its cell
        notes = [(line + at, length, v) for at, length, v in cell.notes if early <= at < high]
        if notes:
            own = cell if len(notes) == len(cell.notes) else _with_notes(cell, notes)
            played = tuple(notes) if own is cell else own.notes
            yield Cell(line + low, line + high, arrives or cell.change, *own[3:-1], played)
            arrives = False


def _restarts(cells: tuple[Cell, ...], step: int) -> bool:
    """A broken chord starts again from the bass when the chord changes. Block chords carry on."""
    cell = next((cell for cell in reversed(cells) if cell.start <= step), cells[0])
    struck = [voice for onset, _, voice in cell.notes if onset == step]
    carries_on = cell.start == step or len(struck) > 1 or 0 in struck
    return not carries_on and cells[0].notes[0][0] <= 0


def _with_notes(cell: Cell, notes: list[tuple[int, int, int]]) -> Cell:
    """The cell with other notes, less the voices that they leave silent."""
    voices = sorted({0, *(voice for _, _, voice in notes)})
    return cell._replace(
        top=cell.top - cell.heights[-1] + cell.heights[voices[-1]],
        heights=tuple(cell.heights[voice] for voice in voices),
        passing=tuple(cell.passing[voice] for voice in voices),
        notes=tuple(sorted({(at, length, voices.index(voice)) for at, length, voice in notes})),
    )


def _block(cell: Cell, start: int, end: int, most: int) -> Cell:
    """The bass and the highest of the cell's chord notes, struck together and held."""
    upper = [voice for voice, passing in enumerate(cell.passing) if voice and not passing]
    notes = [(start, end - start, voice) for voice in (0, *upper[1 - most :])]
    return _with_notes(cell, notes)._replace(start=start, end=end, change=True)


def _bass(chord: Chord, cell: Cell, own_chords: bool) -> int:
    """Within one chord, a bass that went on to the third or fifth does so again."""
    wanted = {3: (3, 4), 4: (3, 4), 7: (6, 7)}.get(cell.bass, ())
    if not (cell.change or own_chords) and chord.bass == chord.root:
        return (chord.root + next((up for up in wanted if up in chord.intervals), 0)) % 12
    return chord.bass


def _state_chord(
    slots: list[Slot], chord: Chord, span: Span, own_chords: bool, implied: bool
) -> None:
    """Have one chord's slots strike its bass as it arrives, and sound the notes that name it.
    If it is `implied` by its root and the key, the figure may leave out its third."""
    first, figure = slots[0], slots[0].figure
    cell, telling = first.cell, _telling_tones(chord, own_chords)
    opens_on_beat = any(bar and bar[0].notes[0][0] <= 0 for bar in figure.bars)
    if span.pushed:
        held = max(cell.end - span.start, 1) if cell.notes[0][1] > STEPS // 2 else cell.notes[0][1]
        struck = [voice for voice, passing in enumerate(cell.passing) if not passing]
        later = [note for note in cell.notes if note[0] > span.start]
        pushed = [(span.start, held, voice) for voice in (0, *struck[1:][1 - _HAND :])]
        first.cell = _with_notes(cell, pushed + later)._replace(start=span.start)
    elif opens_on_beat and not any(
        at <= span.start < at + length and not voice for at, length, voice in cell.notes
    ):
        again = [at for at, _, voice in cell.notes if at > span.start and not voice]
        longest = max(note[1] for bar in figure.bars for own in bar for note in own.notes)
        bass = (span.start, min(min(again, default=cell.end) - span.start, longest), 0)
        first.cell = _with_notes(cell, [bass, *cell.notes])._replace(start=span.start)

    if implied:
        return
    # A figure of bare fifths or octaves stays so, unless the user's chord has more to say.
    has_chords = any(len({up % 12 for up in c.heights}) > 2 for bar in figure.bars for c in bar)
    if has_chords or (own_chords and len(chord.intervals) > 3):
        needed = [tone for tone in telling[: _HAND if own_chords else 1] if tone != chord.bass]
        fullest = max(slots[:2], key=lambda slot: len(slot.cell.heights))
        fullest.cell = _with_voices(fullest.cell, len(needed) + 1)
        for slot in slots:
            wanted = [tone for tone in telling if tone != slot.bass]
            room = len(slot.cell.heights) - 1
            slot.required = tuple(wanted[: room if slot is fullest and own_chords else room - 1])
        fullest.required = max(fullest.required, tuple(needed), key=len)


def _is_implied(chord: Chord, scale: list[bool]) -> bool:
    """Whether it is the one triad that the key has on its bass."""
    thirds = [up for up in (3, 4) if scale[(chord.bass + up) % 12]]
    return chord.bass == chord.root and chord.intervals == (0, *thirds, 7)


def _telling_tones(chord: Chord, own_chords: bool) -> list[int]:
    """The pitch classes that tell a chord from others, the most telling first."""
    order = (4, 3, 10, 11, 5, 6, 8, 9, 2, 1) if own_chords else (4, 3, 10, 11, 5, 6, 9)
    intervals = [interval for interval in order if interval in chord.intervals]
    intervals += [0] * (chord.bass != chord.root)
    return [(chord.root + interval) % 12 for interval in intervals]


def _with_voices(cell: Cell, count: int) -> Cell:
    """The cell with at least so many voices. New ones are struck with its highest."""
    have = len(cell.heights)
    if have >= count:
        return cell
    above = max(cell.heights[-1] + 3, 10) + 3 * np.arange(count - have)
    highest = [note for note in cell.notes if note[2] == have - 1]
    added = [(at, length, voice) for at, length, _ in highest for voice in range(have, count)]
    return cell._replace(
        top=cell.top + int(above[-1]) - cell.heights[-1],
        heights=(*cell.heights, *above.tolist()),
        passing=cell.passing + (False,) * len(above),
        notes=tuple(sorted([*cell.notes, *added])),
    )


def _close(slots: list[Slot], sheet: LeadSheet, grid: Grid, span: Span) -> list[Slot]:
    """The figure stops on a held chord, from the beat of the tune's last note."""
    last_note = grid.steps(sheet.melody["onset"][-1:]).max(initial=0)
    beat = int(grid.beat_steps[grid.beat_steps.searchsorted(last_note + STEPS // 2, "right") - 1])
    start = beat if span.start < beat < span.stop else span.start
    fullest = max(slots, key=lambda slot: len(slot.cell.heights))
    chord = sheet.chords[-1].chord
    required = [tone for tone in _telling_tones(chord, sheet.own_chords) if tone != chord.bass]
    cell = _block(fullest.cell, start, max(span.end, start + 1), _HAND + 1)
    cell = _with_voices(cell, max(_HAND, len(required) + 1))
    closing = Slot(cell, fullest.figure, fullest.place, fullest.span, chord.bass, tuple(required))
    for slot in slots:
        notes = [(at, min(held, start - at), v) for at, held, v in slot.cell.notes if at < start]
        slot.cell = slot.cell._replace(notes=tuple(notes))
    return [slot for slot in slots if slot.cell.notes and start > span.start] + [closing]
