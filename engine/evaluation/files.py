"""Scores how drums are told by their notes alone, with no name, program or channel to go by."""

from pathlib import Path

import numpy as np

from stylebridge.engine.midi.drums import find_drums
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import Clip, Notes, Track
from stylebridge.engine.music.passages import bar_spans, cut
from stylebridge.engine.training.corpus import split_files

_PITCHED = ("bach", "folk", "pop", "ragtime", "romantic", "quartet", "jazz")
_PIECES, _LOOPS, _FEWEST_NOTES = 20, 4, 8  # of each pitched style; of each part


def evaluate(corpus: Path, split: str, _weights: Path) -> dict[str, dict[str, float]]:
    beats = [path for path in split_files(corpus, "drums", split) if "_fill_" not in path.name]
    styles = [style for style in _PITCHED if (corpus / style).is_dir()]
    pitched = [path for style in styles for path in split_files(corpus, style, split)[:_PIECES]]
    return {
        name: _scores(list(map(read_clip, paths)))
        for name, paths in (("drum beats", beats), ("pitched parts", pitched))
    }


def _scores(clips: list[Clip]) -> dict[str, float]:
    parts, loops = [], []
    for clip in clips:
        spans = bar_spans(clip)
        for voice in range(len(clip.tracks)):
            parts.append(notes := clip.notes[clip.notes["voice"] == voice])
            cuts = (cut(notes, *span) for span in spans[:: len(spans) // _LOOPS + 1])
            loops += [loop for loop in cuts if len(loop) >= _FEWEST_NOTES]
    return {
        "parts": len(parts),
        "taken for drums": _share_of_drums(parts),
        "4-bar loops": len(loops),
        "loops taken for drums": _share_of_drums(loops),
    }


def _share_of_drums(parts: list[Notes]) -> float:
    return float(np.mean([find_drums([Track(channel=0)], [notes], [False]) for notes in parts]))
