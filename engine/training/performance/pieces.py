"""Played pieces, and the plainer copies of them that a Live clip would hold."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.models.performance.features import quantised, snap
from stylebridge.engine.music.clip import Clip, Ints, Notes, time_order
from stylebridge.engine.music.passages import passages
from stylebridge.engine.music.tracks import pitched_part
from stylebridge.engine.training.corpus import split_files

LEAST_NOTES = 8
_log = logging.getLogger(__name__)


def has_touch(clip: Clip) -> bool:
    """Whether there are enough notes, with velocities that differ, to learn from or to score."""
    return len(clip.notes) >= LEAST_NOTES and bool(clip.notes["velocity"].std() >= 1)


def read_clips(corpus: Path, folder: str, split: str) -> Iterator[tuple[Path, Clip]]:
    """Files that cannot be read are logged and skipped."""
    for path in split_files(corpus, folder, split):
        try:
            clip = read_clip(path)
            clip.check(drums=True)
        except StylebridgeError as error:
            _log.warning("Skipped %s: %s", path, error)
        else:
            yield path, clip


def read_pieces(corpus: Path, style: str, split: str) -> list[Clip]:
    """The split's pieces that have real velocities, with their notes in time order."""
    clips = [pitched_part(clip) for _, clip in read_clips(corpus, style, split)]
    pieces = [replace(c, notes=c.notes[time_order(c.notes)]) for c in clips if has_touch(c)]
    if not pieces:
        raise StylebridgeError(
            "bad_file",
            f"No file in {corpus / style / split} has velocities that vary. Add played ones.",
        )
    if len(pieces) < len(clips):
        _log.warning("Skipped %d flat or tiny %s files", len(clips) - len(pieces), style)
    return pieces


def top_line_notes(notes: Notes) -> Ints:
    """A bare melody, by index: the first voice's highest notes, without those of the left hand."""
    line = ((notes["voice"] == 0) & (notes["pitch"] >= 58)).nonzero()[0]
    line = line[time_order(quantised(notes[line]))]
    return line[np.diff(snap(notes["onset"][line]), append=1 << 40) > 1]


def top_line(clip: Clip) -> Clip:
    return replace(clip, notes=clip.notes[top_line_notes(clip.notes)])


def phrases(clip: Clip, bars: int = 4) -> Iterator[Clip]:
    """The piece cut into short clips, but for those with too little in them to score."""
    return filter(has_touch, passages(clip, bars))
