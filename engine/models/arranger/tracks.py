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
from stylebridge.engine.options import Options

_UNDER_THE_TUNE = 0.9  # the accompaniment's velocities, as a share of the touch model's


def with_touch(arrangement: Clip, style: str, touch: ClipTouch) -> Clip:
    """Played with the style's own touch if it has one, and otherwise with the classical one."""
    notes = arrangement.notes.copy()
    played = touch.velocities(arrangement, style if style in touch.styles else "classical")
    notes["velocity"] = np.ceil(np.where(notes["voice"], _UNDER_THE_TUNE, 1) * played)
    return replace(arrangement, notes=notes)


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
    unset = notes["velocity"] == 0
    notes["velocity"][unset] = _loudness(clip.notes, notes["onset"][unset])
    result = replace(clip, notes=notes, tracks=tracks, events=Events())
    if len(notes):
        if style.swing or options.swing:
            notes = swing(result, options.swing).notes
        whole = replace(result, notes=np.concatenate([notes, fixed]))
        notes = with_touch(whole, style.touch, touch).notes[: len(notes)]
    notes = one_key_at_a_time(np.concatenate([notes, fixed]))
    if options.no_melody:
        notes, tracks = notes[notes["voice"] > 0], tracks[1:]
        notes["voice"] -= 1
    return replace(result, notes=notes[time_order(notes)], tracks=tracks)
