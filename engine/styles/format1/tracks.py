"""Puts a format 1 arrangement into tracks, at the loudness of the user's clip."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.arranger.tracks import one_key_at_a_time
from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes, named, time_order
from stylebridge.engine.music.lines import chord_numbers, sounding
from stylebridge.engine.styles.format1.register import folded
from stylebridge.engine.styles.format1.voicings import Setting

_NAMES = {
    Setting.VOICES: ("Soprano", "Alto", "Tenor", "Bass"),
    Setting.KEYBOARD: ("Melody", "Accompaniment"),
}


def assemble(
    clip: Clip, setting: Setting, melody: Notes, written: Notes, kept: Notes, bass: Notes
) -> Clip:
    """`written` is new accompaniment; `kept` and `bass` are the user's. Velocity 0 is unset."""
    melody, written, kept, bass = melody.copy(), written.copy(), kept[time_order(kept)], bass.copy()
    names = _NAMES[setting]
    melody["voice"], bass["voice"] = 0, len(names) - 1
    written["voice"] = len(names) - 1 - written["voice"]
    if len(kept):
        kept["voice"] = _choir_voices(kept) if setting is Setting.VOICES else 1
        ticks, at = np.unique(kept["onset"], return_inverse=True)
        tune = sounding(melody, ticks).argmax(1)[at]
        kept["pitch"] = folded(kept["pitch"], 0, np.where(tune > 0, tune - 1, 127))
    notes = one_key_at_a_time(np.concatenate([melody, written, kept, bass]))
    level = _loudness(clip.notes, notes["onset"])
    notes["velocity"] = np.where(notes["velocity"], notes["velocity"], level)
    return replace(clip, notes=notes[time_order(notes)], tracks=named(*names))


def _choir_voices(notes: Notes) -> Ints:
    """Of each chord the lowest note goes to the bass and the highest to the alto."""
    chord = chord_numbers(notes)
    lowest, highest = np.diff(chord, prepend=-1) != 0, np.diff(chord, append=-1) != 0
    alone = 3 - np.searchsorted([53, 61], notes["pitch"])
    return np.where(lowest & highest, alone, 2 + lowest - highest)


def _loudness(source: Notes, ticks: Ints) -> Ints:
    """The mean velocity of the source's notes in the last two beats that had any."""
    span, inverse = np.unique((source["onset"] + BEAT // 10) // (2 * BEAT), return_inverse=True)
    means = np.bincount(inverse, source["velocity"]) / np.bincount(inverse)
    latest = np.searchsorted(span, (ticks + BEAT // 10) // (2 * BEAT), "right") - 1
    return np.rint(means[np.maximum(latest, 0)]).astype(int)
