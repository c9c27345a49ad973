"""Clips for the arranger's tests, and what to ask of a result."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.styles.builtin import PHRASE_STYLES

STYLES = PHRASE_STYLES
IN_VOICES = ("bach", "hymn", "quartet")
EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return read_clip(EXAMPLES / f"{name}.mid")


def line(pitches, length=BEAT, **metadata):
    notes = make_notes(np.arange(len(pitches)) * length, length, pitches)
    return Clip(notes, len(pitches) * length, **metadata)


def block_chords(chords, beats):
    """Each chord's pitches, struck at its beat and held until the next, or the end."""
    spans = zip(chords, beats, beats[1:], strict=False)
    rows = [(at * BEAT, (to - at) * BEAT, pitch) for chord, at, to in spans for pitch in chord]
    return Clip(make_notes(*np.array(rows).T), int(beats[-1] * BEAT))


def heard(notes, start, stop):
    """The pitches that sound between two beats."""
    during = (notes["onset"] < stop * BEAT - 60) & (
        notes["onset"] + notes["length"] > start * BEAT + 60
    )
    return notes["pitch"][during]


def repeated(clip, times):
    notes = np.tile(clip.notes, times)
    notes["onset"] += np.repeat(np.arange(times) * clip.length, len(clip.notes)).astype(np.int32)
    return Clip(notes, clip.length * times, clip.tempo, clip.metres)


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
