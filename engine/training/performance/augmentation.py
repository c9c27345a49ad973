"""Recordings as a producer might have drawn them, so that training covers users' clips."""

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.performance.drums.features import SIXTEENTH
from stylebridge.engine.models.performance.drums.kit import (
    FAMILIES,
    FAMILY_OF,
    GENERAL_MIDI,
    HAT,
    RIDE,
)
from stylebridge.engine.models.performance.features import STEP, quantised
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.music.clip import Bools, Notes
from stylebridge.engine.training.performance.grooves import repitched
from stylebridge.engine.training.performance.pieces import LEAST_NOTES, top_line_notes
from stylebridge.engine.training.performance.recordings import Recording
from stylebridge.engine.training.performance.transcription import best_grids, even_grid, on_grids

_FAMILY = np.array(FAMILY_OF)
_EDGES = [pitch in GENERAL_MIDI for pitch in range(128)]
_UNKNOWN_PADS = 96  # and the pitches above


def as_recorded(played: Recording, random: Generator) -> Recording:
    return played


def sequenced(played: Recording, random: Generator) -> Recording:
    """Mostly as a sequencer would send it, and otherwise with a hand's loose chords."""
    if random.random() < 0.75:
        return played.on_grid(STEP)
    notes = played.clip.notes.copy()
    notes["onset"] += random.integers(0, int(played.clip.tempo / 3) + 1, len(notes))  # 20 ms
    return played.rewritten(notes)


def piano_loop(played: Recording, count: int, random: Generator) -> Recording:
    """`count` notes from a bar line on: sometimes a bare melody, or drawn on sixteenths."""
    if random.random() < 0.2 and len(line := top_line_notes(played.clip.notes)) >= LEAST_NOTES:
        played = played.select(line)
    onsets = played.clip.notes["onset"]
    bar_line = played.bar_line(onsets[passage_start(len(onsets), count, random)])
    start = onsets.searchsorted(bar_line)
    loop = played.select(slice(start, start + count))
    if random.random() < 0.3:
        loop = loop.on_grid(SIXTEENTH).without(Head.ONSET, Head.LENGTH)
    return loop.from_bar_line(bar_line)


def drum_loop(played: Recording, count: int, random: Generator) -> Recording:
    """One, two or four bars."""
    ticks = played.clip.metres[0].bar_ticks
    bar = (played.clip.notes["onset"] + SIXTEENTH // 2) // ticks
    first, bars = random.choice(bar), random.choice([1, 2, 4] if count > 32 else [1, 1, 2])
    return played.select((bar >= first) & (bar < first + bars)).from_bar_line(first * ticks)


def passage_start(notes: int, count: int, random: Generator) -> int:
    """Where a passage starts, so that openings and endings get their share."""
    return max(min(int(random.integers(notes)) - count // 2, notes - count), 0)


def drawn_drums(played: Recording, random: Generator, by_hand: float = 0.12) -> Recording:
    """The groove with another timing, another kit and often fewer lanes. `by_hand` is the chance
    that the timing stays. A note's voice becomes 1 if it was struck on an edge or a rim, which
    the networks learn to name: that is how a drummer accents."""
    notes = played.clip.notes.copy()
    notes["voice"] = np.take(_EDGES, notes["pitch"])
    drawn = played.rewritten(notes)
    drawn = drawn.without(Head.ONSET) if random.random() < by_hand else _retimed(drawn, random)
    if random.random() < 0.5:
        drawn = drawn.rewritten(_on_another_kit(drawn.clip.notes, random))
        kept = _thinned(drawn.clip.notes, random)
        drawn = drawn.select(kept) if kept.sum() >= LEAST_NOTES else drawn
    return drawn


def _retimed(played: Recording, random: Generator) -> Recording:
    """On sixteenths, straight or swung; or each beat on sixteenths or triplets, as fits it."""
    onsets, choice = played.clip.notes["onset"], random.random()
    notes = quantised(played.clip.notes, SIXTEENTH)
    if choice < 0.06:
        offbeat = notes["onset"] // SIXTEENTH % 2
        notes["onset"] += offbeat * int(random.integers(SIXTEENTH // 12, SIXTEENTH // 2))
        return played.rewritten(notes).without(Head.ONSET)
    if choice < 0.2:
        grids = [even_grid(steps) for steps in (4, 3, 6, 8)]
        notes["onset"] = on_grids(onsets, best_grids(onsets, grids, (0, 6, 22, 30)), grids, grids)
    return played.rewritten(notes)


def _on_another_kit(notes: Notes, random: Generator) -> Notes:
    changes = dict(GENERAL_MIDI)
    if (snares := random.random()) < 0.3:
        del changes[40]
    elif snares < 0.4:
        changes |= {38: 40, 40: 40}
    if random.random() < 0.3:
        changes |= {48: 50, 50: 50, 45: 47, 47: 47, 55: 57, 49: 57, 52: 49, 57: 49}
    notes = repitched(notes, changes)
    if random.random() < 0.12:
        unknown = (random.random(FAMILIES) < random.choice([0.3, 1]))[_FAMILY[notes["pitch"]]]
        notes["pitch"][unknown] += _UNKNOWN_PADS - 35
    return notes


def _thinned(notes: Notes, random: Generator) -> Bools:
    """One family alone, or some left out, or with no ghost notes and buzzes."""
    family, choice = _FAMILY[notes["pitch"]], random.random()
    if choice < 0.1:
        kept = family == (HAT if random.random() < 0.4 else random.choice(family))
    elif choice < 0.25:
        kept = (random.random(FAMILIES) < 0.65)[family]
    elif choice < 0.45:
        kept = np.zeros(len(notes), bool)
        loudest_first = np.argsort(-notes["velocity"], kind="stable")
        cells = (notes["onset"].astype(np.int64) << 7 | notes["pitch"])[loudest_first]
        kept[loudest_first[np.unique(cells, return_index=True)[1]]] = True
        kept &= np.isin(family, (HAT, RIDE)) | (notes["velocity"] > random.integers(10, 50))
    else:
        kept = np.ones(len(notes), bool)
    return kept
