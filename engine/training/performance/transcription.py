"""Writes down music that was played to a click, as a chart or a drawn clip would have it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.performance.swing import STRAIGHT, SWUNG_FROM, TRIPLET
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes, ends
from stylebridge.engine.music.metre import find_beats

_NEAR = BEAT // 10
_LAGS = np.arange(-BEAT // 16, BEAT // 7, 8)
_LEAST_ON_BEAT = 0.36  # notes that ignore the beat give 0.2
_LEAST_LOOSE = 0.008  # seconds; tighter playing was quantised


class Transcription(NamedTuple):
    straight: Clip  # on the grid, with even eighths
    played: Notes  # the same notes, less the recording's latency
    off_beat: float  # where in the beat its eighths were played


def swing_amount(off_beat: float) -> float:
    return (off_beat - STRAIGHT) / (TRIPLET - STRAIGHT)


def best_grids(onsets: Ints, grids: Sequence[Floats], costs: Sequence[float]) -> Ints:
    """For each beat, the grid that fits its onsets best. A grid lists ticks from 0 to BEAT.

    A finer grid always lies nearer, so it has a cost in ticks for each note.
    """
    beat, place = np.divmod(onsets, BEAT)
    errors = [np.abs(place[:, None] - grid).min(1) for grid in grids]
    return np.argmin([np.bincount(beat, e + c) for e, c in zip(errors, costs, strict=True)], 0)


def on_grids(
    ticks: Ints, choice: Ints, played: Sequence[Floats], written: Sequence[Floats]
) -> Ints:
    """Each tick at the written place of the nearest line of its beat's grid."""
    beat, place = np.divmod(ticks, BEAT)
    lines = [w[np.abs(place[:, None] - p).argmin(1)] for p, w in zip(played, written, strict=True)]
    chosen = np.append(choice, 0)[np.minimum(beat, len(choice))]
    return beat * BEAT + np.rint(np.choose(chosen, lines)).astype(np.int64)


def even_grid(steps: int) -> Floats:
    return np.linspace(0, BEAT, steps + 1)


class Pulse(NamedTuple):
    latency: int  # ticks
    looseness: float  # the standard deviation of the notes on the beat, in seconds
    off_beat: float


def find_pulse(clip: Clip) -> Pulse | None:
    """How a clip sits on its quarter notes. None if it ignores them, or has other beats."""
    onsets = clip.notes["onset"]
    away = (onsets - _LAGS[:, None] + BEAT // 2) % BEAT - BEAT // 2
    best = int(np.maximum(1 - np.abs(away) / _NEAR, 0).sum(1).argmax())
    on_beat = away[best][np.abs(away[best]) < _NEAR]
    if len(on_beat) < _LEAST_ON_BEAT * len(onsets) or (find_beats(clip).length != BEAT).any():
        return None
    place = away[best] % BEAT / BEAT
    off_beat = float(np.median(np.append(place[(place > 0.4) & (place < 0.8)], STRAIGHT)))
    looseness = on_beat.std() * 60 / clip.tempo / BEAT
    return Pulse(_LAGS[best], looseness, off_beat if off_beat > SWUNG_FROM else STRAIGHT)


def usual_swing(clips: Sequence[Clip]) -> float:
    """The amount by which most of these clips swing, from 0 to 1."""
    places = sorted(pulse.off_beat if (pulse := find_pulse(clip)) else STRAIGHT for clip in clips)
    return min(swing_amount(places[(len(places) - 1) // 2]), 1)


def transcribe(clip: Clip, shortest: int = BEAT // 2) -> Transcription | None:
    """None unless the clip keeps to its beat without being quantised. Where the rhythm has room,
    a note is written at least `shortest` ticks long, however briefly it was played."""
    pulse = find_pulse(clip)
    if not pulse or pulse.looseness < _LEAST_LOOSE:
        return None
    played, off_beat = clip.notes.copy(), pulse.off_beat
    played["onset"] = np.maximum(played["onset"] - pulse.latency, 0)

    steps = np.array([2, 3, 4, 6])
    written = [even_grid(count) for count in steps]
    heard = [np.array([0, off_beat, 1]) * BEAT, *written[1:]]
    choice = best_grids(played["onset"], heard, (0, 22, 28, 48))
    straight = played.copy()
    straight["onset"] = on_grids(played["onset"], choice, heard, written)
    step = (BEAT // steps)[np.append(choice, 0)[straight["onset"] // BEAT]]
    if shortest < BEAT // 2:
        heard[0], written[0] = np.interp(written[2], written[0], heard[0]), written[2]
    length = on_grids(ends(played), choice, heard, written) - straight["onset"]
    straight["length"] = np.maximum(length, np.minimum(step, shortest))
    return Transcription(replace(clip, notes=straight), played, off_beat)
