"""What the voicing network is told about each voice of each slot, in training and in use."""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.keyboard.figures import STEPS
from stylebridge.engine.models.keyboard.layout import Slot
from stylebridge.engine.music.clip import Floats, Ints, ends
from stylebridge.engine.music.lead_sheet import LeadSheet

CHORD, ROOT, SCALE, TUNE = range(4)
CLASS_ROWS, NUMBERS = 5, 9
HEIGHT, ANCHOR, CEILING, RISE, ROLE = range(5)
HIGHEST = 96
_LOWEST_CEILING = 55  # under a tune that dips below this, chords would be mud


class Voices(NamedTuple):
    """Rows are the slots' voices, each slot's from the bass up."""

    classes: Floats  # [row, CLASS_ROWS, 12] pitch classes, counted from the bass
    numbers: Floats  # [row, NUMBERS]
    # [row, 5]. In the figure: its height, its pitch, (the highest pitch that clears the tune),
    # its interval from the voice below, and that from the root.
    marks: Ints
    first: Ints  # [slot] the row of its bass


def note_table(slots: list[Slot]) -> Ints:
    """[4, note]: onset and length in steps, the row of its voice, and its slot."""
    rows, first = [], 0
    for number, slot in enumerate(slots):
        rows += [(at, length, first + voice, number) for at, length, voice in slot.cell.notes]
        first += len(slot.cell.heights)
    return np.array(rows).T


def describe(sheet: LeadSheet, slots: list[Slot], table: Ints, onset: Ints, end: Ints) -> Voices:
    """`table` is the slots' `note_table`; `onset` and `end` are its notes' ticks."""
    cells = [slot.cell for slot in slots]
    sizes = np.array([len(cell.heights) for cell in cells])
    first, slot = sizes.cumsum() - sizes, np.repeat(np.arange(len(cells)), sizes)
    height = np.array([height for cell in cells for height in cell.heights])
    passing = [passing for cell in cells for passing in cell.passing]
    chords = [sheet.chords[each.span].chord for each in slots]
    bass, root, role, top, start, tones = np.array(
        [
            (each.bass, chord.root, cell.bass, cell.top - cell.heights[-1], cell.start, mask)
            for each, cell, chord in zip(slots, cells, chords, strict=True)
            for mask in [sum(1 << tone for tone in chord.tones) | 1 << each.bass]
        ]
    ).T[:, slot]
    step, length, row, note_slot = table
    count = len(slot)

    above_bass = (bass[:, None] + np.arange(12)) % 12
    beat = sheet.beats.at(end[note_slot.searchsorted(np.arange(len(cells)))] - 1)[slot]
    classes = np.zeros((count, CLASS_ROWS, 12), np.float32)
    classes[:, CHORD] = tones[:, None] >> above_bass & 1
    classes[:, ROOT] = above_bass == root[:, None]
    classes[:, SCALE] = sheet.scales[beat[:, None], above_bass]
    ceiling = np.full(count, HIGHEST)
    if len(sheet.melody):
        pitch, starts, stops = sheet.melody["pitch"], sheet.melody["onset"], ends(sheet.melody)
        for place, ticks in enumerate((onset + (end - onset) // 8, (onset + end) // 2)):
            sung = np.maximum(starts.searchsorted(ticks, "right") - 1, 0)
            on = (starts[sung] <= ticks) & (ticks < stops[sung])
            classes[row[on], TUNE + place, (pitch[sung] - bass[row])[on] % 12] = 1
        np.minimum.at(ceiling, row, _lowest_sung(sheet, onset, end) - 1)
        # No voice may take the room that one above it needs.
        ceiling = np.minimum.accumulate((ceiling + 128 * slot)[::-1])[::-1] - 128 * slot

    entry = np.full(count, step.max())
    np.minimum.at(entry, row, step)
    rank, strikes = np.arange(count) - first[slot], np.bincount(row, minlength=count)
    held = np.bincount(row, length, count)
    numbers = [
        rank / 4,
        (sizes[slot] - 1 - rank) / 4,
        rank == sizes[slot] - 1,
        passing,
        np.log2(strikes + 1),
        np.log2(held / np.maximum(strikes, 1) + 1) / 2,
        np.minimum(entry - start, 4 * STEPS) / (2 * STEPS),
        np.diff(entry, prepend=-STEPS) == 0,
        np.maximum(np.diff(height, append=0), 0) / 6,
    ]
    marks = [
        height,
        top + height,
        np.maximum(ceiling, _LOWEST_CEILING),
        np.maximum(np.diff(height, prepend=0), 0),
        (role + height) % 12,
    ]
    return Voices(classes, np.array(numbers, np.float32).T.copy(), np.array(marks).T.copy(), first)


def _lowest_sung(sheet: LeadSheet, onset: Ints, end: Ints) -> Ints:
    """The tune's lowest pitch during each note; in a rest, the higher of those on either side."""
    pitch = np.append(sheet.melody["pitch"], 0)
    first = np.maximum.accumulate(ends(sheet.melody)).searchsorted(onset + 1, "right")
    stop = sheet.melody["onset"].searchsorted(end - 1)
    lowest = np.minimum.reduceat(pitch, np.stack([first, stop], 1).ravel())[::2]
    return np.where(first < stop, lowest, np.maximum(pitch[stop - 1], pitch[stop]) + 2)
