"""Clips for the arranger's tests, and what to ask of a result."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.midi.file import read_song
from stylebridge.engine.music.clip import BEAT, Clip, make_notes

STYLES = ("bach", "folk", "pop", "ragtime")
EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return read_song(EXAMPLES / f"{name}.mid").clip


def line(pitches, length=BEAT, **metadata):
    notes = make_notes(np.arange(len(pitches)) * length, length, pitches)
    return Clip(notes, len(pitches) * length, **metadata)


def repeated(clip, times):
    notes = np.tile(clip.notes, times)
    notes["onset"] += np.repeat(np.arange(times) * clip.length, len(clip.notes)).astype(np.int32)
    return replace(clip, notes=notes, length=clip.length * times)


def transposed(clip, semitones):
    notes = clip.notes.copy()
    notes["pitch"] += semitones
    return replace(clip, notes=notes)


def voice(clip, number):
    return clip.notes[clip.notes["voice"] == number]


def backing(clip):
    return clip.notes[clip.notes["voice"] > 0]


def is_same_line(notes, other):
    """The same rhythm and pitches, in any one octave."""
    if notes["onset"].tolist() != other["onset"].tolist():
        return False
    apart = set((notes["pitch"] - other["pitch"]).tolist())
    return len(apart) == 1 and apart.pop() % 12 == 0
