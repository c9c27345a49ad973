"""Played pieces, and the plainer copies of them that a Live clip would hold."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.phrases import BARS, cut
from stylebridge.engine.models.performance.features import STEP, snap
from stylebridge.engine.music.clip import Clip, Notes, ends, time_order
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.training.corpus import read_split

LEAST_NOTES = 8
_log = logging.getLogger(__name__)


def has_touch(clip: Clip) -> bool:
    """Whether there are enough notes, with velocities that differ, to learn from or to score."""
    return len(clip.notes) >= LEAST_NOTES and bool(clip.notes["velocity"].std() >= 1)


def read_pieces(corpus: Path, style: str, split: str) -> list[Clip]:
    """The split's pieces that have real velocities, with their notes in time order."""
    clips = [song.clip for song in read_split(corpus, style, split)]
    pieces = [replace(c, notes=c.notes[time_order(c.notes)]) for c in clips if has_touch(c)]
    if not pieces:
        raise StylebridgeError(
            "bad_file",
            f"No file in {corpus / style / split} has velocities that vary. Add played ones.",
        )
    if len(pieces) < len(clips):
        _log.warning("Skipped %d flat or tiny %s files", len(clips) - len(pieces), style)
    return pieces


def quantised(notes: Notes, grid: int = STEP) -> Notes:
    notes = notes.copy()
    notes["onset"] = snap(notes["onset"], grid) * grid
    notes["length"] = np.maximum(snap(notes["length"], grid), 1) * grid
    return notes


def top_line(clip: Clip) -> Clip:
    """A bare melody: the first voice's highest notes, without those of the left hand."""
    notes = clip.notes[(clip.notes["voice"] == 0) & (clip.notes["pitch"] >= 58)]
    notes = notes[time_order(quantised(notes))]
    return replace(clip, notes=notes[np.diff(snap(notes["onset"]), append=1 << 40) > 1])


def excerpt(clip: Clip, notes: Notes, bar_line: int) -> Clip:
    """Some of a piece's notes as a clip of their own, which starts at one of its bar lines."""
    notes = notes.copy()
    notes["onset"] = np.maximum(notes["onset"] - bar_line, 0)
    length = int(ends(notes).max(initial=0))
    return Clip(notes, length, clip.tempo, (clip.metre_at(bar_line),))


def phrases(clip: Clip) -> Iterator[Clip]:
    """The piece cut into 4-bar clips, but for those with too little in them to score."""
    cuts = (
        Clip(cut(clip.notes, start, stop), stop - start, clip.tempo, (clip.metre_at(start),))
        for start, stop in pairwise(find_beats(clip).bar_lines[::BARS].tolist())
    )
    return filter(has_touch, cuts)
