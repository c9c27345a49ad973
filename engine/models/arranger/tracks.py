"""Puts the melody and the accompaniment into tracks, at the loudness of the user's clip."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.arranger.kept import Kept, is_arranged
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.swing import swing
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes, Track, ends, time_order
from stylebridge.engine.music.events import Events
from stylebridge.engine.music.lines import chord_numbers, sounding
from stylebridge.engine.music.register import folded
from stylebridge.engine.options import Options
from stylebridge.engine.styles.format1.voicings import Setting

_UNDER_THE_TUNE = 0.9  # the accompaniment's velocities, as a share of the touch model's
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
    return replace(clip, notes=notes[time_order(notes)], voice_names=names)


def with_touch(arrangement: Clip, style: str, touch: ClipTouch) -> Clip:
    """Played with the style's own touch if it has one, and otherwise with the classical one."""
    notes = arrangement.notes.copy()
    played = touch.velocities(arrangement, style if style in touch.styles else "classical")
    notes["velocity"] = np.ceil(np.where(notes["voice"], _UNDER_THE_TUNE, 1) * played)
    return replace(arrangement, notes=notes)


def _choir_voices(notes: Notes) -> Ints:
    """Of each chord the lowest note goes to the bass and the highest to the alto."""
    chord = chord_numbers(notes)
    lowest, highest = np.diff(chord, prepend=-1) != 0, np.diff(chord, append=-1) != 0
    alone = 3 - np.searchsorted([53, 61], notes["pitch"])
    return np.where(lowest & highest, alone, 2 + lowest - highest)


def one_key_at_a_time(notes: Notes) -> Notes:
    """End each note before its pitch is struck again in its track."""
    notes = notes[np.lexsort((notes["length"], notes["onset"], notes["pitch"], notes["voice"]))]
    again = (np.diff(notes["pitch"]) == 0) & (np.diff(notes["voice"]) == 0)
    release = np.where(again, np.minimum(ends(notes)[:-1], notes["onset"][1:]), ends(notes)[:-1])
    notes["length"][:-1] = release - notes["onset"][:-1]
    return notes[notes["length"] > 0]


def _loudness(source: Notes, ticks: Ints) -> Ints:
    """The mean velocity of the source's notes in the last two beats that had any."""
    span, inverse = np.unique((source["onset"] + BEAT // 10) // (2 * BEAT), return_inverse=True)
    means = np.bincount(inverse, source["velocity"]) / np.bincount(inverse)
    latest = np.searchsorted(span, (ticks + BEAT // 10) // (2 * BEAT), "right") - 1
    return np.rint(means[np.maximum(latest, 0)]).astype(int)


def played(
    source: Source,
    style: Style,
    options: Options,
    touch: ClipTouch,
    melody: Notes,
    written: Notes,
    kept: Kept,
) -> Clip:
    """The result, with the style's swing and touch. The notes that stay are as they were."""
    clip, beats = source.clip, source.beats
    tracks = tuple(Track(part.name, part.program) for part in style.parts)
    stays = np.zeros(len(melody), bool)
    if options.bars or options.lock:
        redone = kept.rewritten[beats.at(melody["onset"] + SLACK)] & (not options.lock)
        stays = (melody["velocity"] > 0) & (~redone | is_arranged(source, style))
    fixed = np.concatenate([melody[stays], kept.notes[kept.notes["velocity"] > 0]])
    notes = np.concatenate([melody[~stays], written, kept.notes[kept.notes["velocity"] == 0]])
    notes["velocity"] = np.where(
        notes["velocity"], notes["velocity"], _loudness(clip.notes, notes["onset"])
    )
    result = replace(clip, notes=np.concatenate([notes, fixed]), tracks=tracks, events=Events())
    if len(notes):
        if style.swing or options.swing:
            result = swing(replace(result, notes=notes), options.swing)
            notes, result = (
                result.notes,
                replace(result, notes=np.concatenate([result.notes, fixed])),
            )
        notes = with_touch(result, style.touch, touch).notes[: len(notes)]
    notes = one_key_at_a_time(np.concatenate([notes, fixed]))
    if options.no_melody:
        notes, tracks = notes[notes["voice"] > 0], tracks[1:]
        notes["voice"] -= 1
    return replace(result, notes=notes[time_order(notes)], tracks=tracks)
