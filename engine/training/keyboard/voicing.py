"""Examples of how pianists carry a figure from chord to chord, and what is learned from them."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from stylebridge.engine.models.keyboard.figures import STEPS
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.models.keyboard.layout import Slot
from stylebridge.engine.models.keyboard.network import VoicingNetwork
from stylebridge.engine.models.keyboard.voices import CEILING, describe, note_table
from stylebridge.engine.models.keyboard.voicing import REACH
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.training.keyboard.extraction import Passage

Examples = list[np.ndarray]  # the network's inputs, then the height that was played
_NEARBY = 12  # bars within which two cells of one shape are the same figure
_SAME_CHORD = 0.1  # how often a cell is paired with one on its own chord, which teaches little


def make_examples(
    sheet: LeadSheet, passages: list[Passage], random: np.random.Generator
) -> Examples | None:
    """Each cell is to be voiced from another of the same shape, on another chord."""
    shapes: dict[object, list[tuple[int, Slot, int]]] = defaultdict(list)
    for passage in passages:
        for slot, bass in zip(passage.slots, passage.basses, strict=True):
            cell = slot.cell
            opening = [
                (at - cell.start, v) for at, _, v in cell.notes if at <= cell.start + STEPS // 2
            ]
            shapes[len(cell.heights), *opening].append((passage.bar, slot, bass))
    slots, heights, basses = [], [], []
    for alike in shapes.values():
        for bar, slot, bass in alike:
            chord = sheet.chords[slot.span].chord if random.random() > _SAME_CHORD else None
            models = [
                other.cell
                for at, other, _ in alike
                if abs(at - bar) <= _NEARBY and sheet.chords[other.span].chord != chord
            ]
            if models and len(slot.cell.heights) > 1:
                model = models[random.integers(len(models))]
                cell = model._replace(start=slot.cell.start, notes=slot.cell.notes)
                slots.append(replace(slot, cell=cell))
                heights.append(slot.cell.heights)
                basses += [bass] * len(cell.heights)
    if not slots:
        return None
    table, grid = note_table(slots), Grid(sheet.beats, sheet.melody[:0]["onset"])
    onset, end = grid.ticks(np.stack([table[0], table[0] + table[1]]).clip(0), np.zeros(1, int))
    voices = describe(sheet, slots, table, onset, end)
    height, low = np.concatenate(heights), np.array(basses)
    # Where the pianist went above the tune, the ceiling is put just over what they played.
    tops = np.concatenate([np.full(len(own), own[-1] + random.integers(4)) for own in heights])
    voices.marks[:, CEILING] = np.maximum(voices.marks[:, CEILING], low + tops)
    classes = np.eye(12, dtype=np.float32)
    used = np.concatenate([np.maximum.accumulate(classes[np.array(own) % 12]) for own in heights])
    rows = np.flatnonzero(height > 0)
    inputs = [part[rows] for part in (*voices[:3], low)]
    return [*inputs, height[rows - 1], used[rows - 1], height[rows]]


def voicing_loss(network: VoicingNetwork, examples: list[Tensor], rows: Tensor) -> Tensor:
    *inputs, heights = (part[rows] for part in examples)
    return torch.nn.functional.nll_loss(network(*inputs), heights)


def count_tables(passages: list[Passage]) -> dict[str, Floats]:
    """The `Voicer`'s log probabilities."""
    register, bass_motion = [], []
    top_motion: tuple[list[int], list[int]] = [], []
    for passage in passages:
        register += [bass - passage.figure.register for bass in passage.basses]
        for (was, low), (slot, bass) in pairwise(zip(passage.slots, passage.basses, strict=True)):
            bass_motion.append(bass - low)
            if len(was.cell.heights) == len(slot.cell.heights) > 1:
                motion = bass + slot.cell.heights[-1] - low - was.cell.heights[-1]
                top_motion[was.span == slot.span].append(motion)
    return {
        "register": _log_probabilities(register),
        "bass_motion": _log_probabilities(bass_motion),
        "top_motion": np.stack(list(map(_log_probabilities, top_motion))),
    }


def _log_probabilities(intervals: list[int]) -> Floats:
    counts = 1 + np.bincount(
        np.clip(intervals, -REACH, REACH).astype(int) + REACH, None, 2 * REACH + 1
    )
    return np.log(counts / counts.sum()).astype(np.float32)
