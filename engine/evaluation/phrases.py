"""Four-bar phrases of a corpus, whose true parts are known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Metre, Notes, ends
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.training.corpus import read_split

BARS = 4


@dataclass(frozen=True)
class Phrase:
    clip: Clip  # all parts, each note keeping its track as its voice
    melody: Notes
    accompaniment: Notes
    doublings: Notes

    def merged(self, *parts: Notes) -> Clip:
        """These parts in one track, as a Live clip has them."""
        notes = np.concatenate(parts)
        notes["voice"] = 0
        return replace(self.clip, notes=notes, voice_names=())


def read_phrases(corpus: Path, style: str, split: str, most: int) -> list[Phrase]:
    """Up to `most` different phrases in one metre, with tune and accompaniment, spread evenly."""
    phrases: dict[bytes, Phrase] = {}
    for song in read_split(corpus, style, split):
        clip, parts = song.clip, split_parts(song.clip)
        for start, stop, metre in phrase_spans(clip, find_beats(clip)):
            melody, accompaniment, doublings = (cut(part, start, stop) for part in parts)
            if min(len(melody), len(accompaniment)) >= 4:
                notes = np.concatenate([melody, accompaniment, doublings])
                whole = Clip(notes, stop - start, clip.tempo, (metre,))
                phrases[notes.tobytes()] = Phrase(whole, melody, accompaniment, doublings)
    found = list(phrases.values())
    return [found[i] for i in np.linspace(0, len(found) - 1, min(most, len(found))).astype(int)]


def phrase_spans(clip: Clip, beats: Beats, hop: int = BARS) -> Iterator[tuple[int, int, Metre]]:
    """The start, stop and metre of every four bars that are in one metre, `hop` bars apart."""
    lines = beats.bar_lines.tolist()
    for start, stop in zip(lines[::hop], lines[BARS::hop], strict=False):
        metre = clip.metre_at(start)
        if stop - start == BARS * metre.bar_ticks:
            yield start, stop, metre


def cut(notes: Notes, start: int, stop: int) -> Notes:
    """The notes that start between two ticks, timed from the first and ending by the second."""
    early = BEAT // 16
    notes = notes[(notes["onset"] >= start - early) & (notes["onset"] < stop - early)]
    release = np.minimum(ends(notes), stop) - start
    notes["onset"] = np.maximum(notes["onset"] - start, 0)
    notes["length"] = np.maximum(release - notes["onset"], 1)
    return notes
