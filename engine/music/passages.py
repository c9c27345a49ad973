"""Cuts a piece into passages of a few bars."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Notes, ends
from stylebridge.engine.music.events import Events
from stylebridge.engine.music.metre import find_beats

_EARLY = BEAT // 16  # a note played this much before a bar line belongs after it


def cut(notes: Notes, start: int, stop: int) -> Notes:
    """The notes that start between two ticks, timed from the first and ending by the second."""
    notes = notes[(notes["onset"] >= start - _EARLY) & (notes["onset"] < stop - _EARLY)]
    release = np.minimum(ends(notes), stop) - start
    notes["onset"] = np.maximum(notes["onset"] - start, 0)
    notes["length"] = np.maximum(release - notes["onset"], 1)
    return notes


def excerpt(clip: Clip, start: int, stop: int) -> Clip:
    """From a bar line to `stop`, as a clip with the piece's tracks but none of its events."""
    later = [
        m._replace(onset=m.onset - start) for m in clip.metres if max(start, 0) < m.onset < stop
    ]
    return replace(
        clip,
        notes=cut(clip.notes, start, stop),
        length=stop - start,
        metres=(clip.metre_at(start), *later),
        pickup=0,
        loop=False,
        events=Events(),
    )


def bar_spans(clip: Clip, bars: int = 4, hop: int | None = None) -> list[tuple[int, int]]:
    """The start and stop of every run of so many whole bars, `hop` bars apart or end to end."""
    lines, hop = find_beats(clip).bar_lines.tolist(), hop or bars
    return list(zip(lines[::hop], lines[bars::hop], strict=False))


def passages(clip: Clip, bars: int = 4, hop: int | None = None) -> list[Clip]:
    return [excerpt(clip, start, stop) for start, stop in bar_spans(clip, bars, hop)]
