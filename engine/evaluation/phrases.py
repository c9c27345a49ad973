"""Four-bar phrases of a corpus, whose true parts are known."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stylebridge.engine.music.clip import Clip, Notes
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.passages import bar_spans, cut
from stylebridge.engine.training.corpus import read_clips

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
        return replace(self.clip, notes=notes, tracks=())


def read_phrases(corpus: Path, style: str, split: str, most: int) -> list[Phrase]:
    """Up to `most` different phrases in one metre, with tune and accompaniment, spread evenly."""
    phrases: dict[bytes, Phrase] = {}
    for clip in read_clips(corpus, style, split):
        parts = split_parts(clip)
        for start, stop in bar_spans(clip, BARS):
            melody, accompaniment, doublings = (cut(part, start, stop) for part in parts)
            metre = clip.metre_at(start)
            if min(len(melody), len(accompaniment)) >= 4 and stop - start == BARS * metre.bar_ticks:
                notes = np.concatenate([melody, accompaniment, doublings])
                whole = Clip(notes, stop - start, clip.tempo, (metre,))
                phrases[notes.tobytes()] = Phrase(whole, melody, accompaniment, doublings)
    found = list(phrases.values())
    return [found[i] for i in np.linspace(0, len(found) - 1, min(most, len(found))).astype(int)]
