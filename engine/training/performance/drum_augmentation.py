"""A played groove as a producer might have drawn it, so that training covers users' clips."""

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
from stylebridge.engine.models.performance.features import STEP, snap
from stylebridge.engine.music.clip import BEAT, Notes
from stylebridge.engine.training.performance.grooves import repitched
from stylebridge.engine.training.performance.pieces import LEAST_NOTES, quantised

_FAMILY = np.array(FAMILY_OF)
_EDGES = [pitch in GENERAL_MIDI for pitch in range(128)]
_UNKNOWN_PADS = 96  # and the pitches above


def redrawn(played: Notes, random: Generator, by_hand: float = 0.12) -> Notes:
    """The notes with another timing, another kit and often fewer lanes. `by_hand` is the chance
    that the timing stays. A note's voice becomes 1 if it was struck on an edge or a rim, which
    the networks learn to name: that is how a drummer accents."""
    notes = played.copy()
    notes["voice"] = np.take(_EDGES, notes["pitch"])
    if random.random() >= by_hand:
        notes = _retimed(notes, random)
    if random.random() < 0.5:
        notes = _thinned(_on_another_kit(notes, random), random)
    return notes


def _retimed(notes: Notes, random: Generator) -> Notes:
    """On sixteenths, straight or swung; or each beat on sixteenths or triplets, as fits it."""
    straight, choice = quantised(notes, SIXTEENTH), random.random()
    if choice < 0.06:
        offbeat = straight["onset"] // SIXTEENTH % 2
        straight["onset"] += offbeat * int(random.integers(SIXTEENTH // 12, SIXTEENTH // 2))
    elif choice < 0.2:
        beat = snap(notes["onset"]) * STEP // BEAT
        grids = (SIXTEENTH, BEAT // 3, BEAT // 6, BEAT // 8)
        onsets = np.array([snap(notes["onset"], grid) * grid for grid in grids])
        # A finer grid always lies nearer, so it must earn its place.
        costs = np.abs(onsets - notes["onset"]) + np.array([0, 6, 22, 30])[:, None]
        best = np.argmin([np.bincount(beat, cost) for cost in costs], 0)
        straight["onset"] = onsets[best[beat], np.arange(len(notes))]
    return straight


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


def _thinned(notes: Notes, random: Generator) -> Notes:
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
        return notes
    return notes[kept] if kept.sum() >= LEAST_NOTES else notes
