"""Accompaniment figures: four bars of rhythm and spacing, with no key, chords or tune.

Learned styles store codebooks, so the meaning of these arrays is fixed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.clip import Floats, Ints

STEPS = 12  # to a felt beat: sixteenths, triplets and the eighths of 6/8 all fall on a step
BARS = 4
HEIGHTS = 56  # a note lies fewer semitones than this above its bass
MOST_VOICES, MOST_BEATS = 10, 12  # of a cell, and in a bar
CONTEXT, TEXTURE = 13, 11  # how many numbers describe each; see features.py


class Feel(IntEnum):
    STRAIGHT = 0
    SHUFFLE = 1  # the first and last thirds of a beat
    TRIPLETS = 2  # all three, as in 6/8


class Cell(NamedTuple):
    """What is played over one bass note within a bar. Its voices are its distinct pitches."""

    start: int  # steps from the bar line
    end: int
    change: bool  # a chord arrives with it
    bass: int  # semitones above the chord's root
    top: int  # roughly, its highest pitch
    heights: tuple[int, ...]  # of each voice above the bass, rising from 0
    passing: tuple[bool, ...]  # whether each voice lies outside the chord
    notes: tuple[tuple[int, int, int], ...]  # onset from the bar line, length, voice; in order


class Figure(NamedTuple):
    beats: int  # in a bar
    feel: Feel
    register: int  # the pitch round which the bass lies
    bars: tuple[tuple[Cell, ...], ...]


@dataclass(frozen=True)
class Codebook:
    """One style's figures. Each owns a run of cells, and each cell a run of notes."""

    figures: Ints  # [figure, 4] beats, feel, register, number of cells
    cells: Ints  # [cell, 7] bar, start, end, change, bass, top, number of notes
    notes: Ints  # [note, 4] onset, length, height, passing
    contexts: Floats  # [figure, CONTEXT] what each accompanied; see features.py
    textures: Floats  # [figure, TEXTURE]
    spread: float = 1.0  # how much more its pianists' density varied than their contexts foretell

    @classmethod
    def of(cls, figures: Sequence[Figure], contexts: Floats, textures: Floats) -> "Codebook":
        cells = [(n, cell) for each in figures for n, bar in enumerate(each.bars) for cell in bar]
        notes = [
            (onset, length, cell.heights[voice], cell.passing[voice])
            for _, cell in cells
            for onset, length, voice in cell.notes
        ]
        return cls(
            np.array([(*each[:3], sum(map(len, each.bars))) for each in figures], np.int16),
            np.array([(bar, *cell[:5], len(cell.notes)) for bar, cell in cells], np.int16),
            np.array(notes, np.int16),
            contexts.astype(np.float16).astype(np.float32),
            textures.astype(np.float16).astype(np.float32),
        )

    def __len__(self) -> int:
        return len(self.figures)

    def figure(self, index: int) -> Figure:
        beats, feel, register, count = self.figures[index].tolist()
        first_cell, first_note = self._firsts
        cell = first_cell[index]
        bars: list[list[Cell]] = [[] for _ in range(BARS)]
        for row, note in zip(
            self.cells[cell : cell + count].tolist(), first_note[cell : cell + count], strict=True
        ):
            bar, start, end, change, bass, top, size = row
            rows = self.notes[note : note + size].tolist()
            passing = {height: bool(outside) for _, _, height, outside in rows} | {0: False}
            heights = tuple(sorted(passing))
            notes = tuple((onset, length, heights.index(up)) for onset, length, up, _ in rows)
            outside = tuple(passing[height] for height in heights)
            bars[bar].append(Cell(start, end, bool(change), bass, top, heights, outside, notes))
        return Figure(beats, Feel(feel), register, tuple(map(tuple, bars)))

    @cached_property
    def _firsts(self) -> tuple[Ints, Ints]:
        cells, notes = self.figures[:, -1], self.cells[:, -1]
        return cells.cumsum() - cells, notes.cumsum() - notes
