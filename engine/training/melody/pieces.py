"""Corpus pieces as the melody finder's training needs them: true parts, and rough chords."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes
from stylebridge.engine.music.lines import sounding, split_parts
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.training.corpus import read_clips

# How often each is drawn. Pop is the nearest to what users bring.
STYLE_SHARES = {
    "pop": 0.56,
    "romantic": 0.15,
    "folk": 0.08,
    "standards": 0.05,
    "quartet": 0.04,
    "bach": 0.04,
    "hymn": 0.04,
    "ragtime": 0.04,
}
_PITCH_CLASSES = np.arange(128)[:, None] % 12 == np.arange(12)
_MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])


@dataclass(frozen=True)
class Piece:
    style: str
    beats: Beats
    melody: Notes
    accompaniment: Notes
    second: Notes  # a second tune, and the rest of the tune's own track
    scale: Ints  # every pitch of the major scale that fits best
    roots: Ints  # for each beat, the degree of `scale` on which its triad stands

    @classmethod
    def of(cls, clip: Clip, style: str) -> "Piece":
        melody, accompaniment, second = split_parts(clip)
        beats = find_beats(clip)
        chroma = sounding(clip.notes, beats.onset + BEAT // 8).astype(float) @ _PITCH_CLASSES
        tonic = chroma.sum(0)[(np.arange(12)[:, None] + _MAJOR) % 12].sum(1).argmax()
        scale = (tonic - 12 + 12 * np.arange(13)[:, None] + _MAJOR).ravel()
        # One chord to each half bar, or to each bar in three.
        span = np.cumsum(beats.stress <= 1) - 1
        weights = np.zeros((span[-1] + 1, 12))
        np.add.at(weights, span, chroma)
        triads = scale[np.arange(6)[:, None] + [0, 2, 4]] % 12
        roots = (weights[:, triads] @ [1.2, 1, 1]).argmax(1)[span]
        return cls(style, beats, melody, accompaniment, second, scale, roots)


class Pieces:
    """One split of a corpus, to draw from."""

    def __init__(self, corpus: Path, styles: Sequence[str], split: str) -> None:
        self._styles = [
            [Piece.of(clip, style) for clip in read_clips(corpus, style, split)] for style in styles
        ]
        shares = np.array([STYLE_SHARES.get(style, 0.1) for style in styles])
        self._shares = shares.cumsum() / shares.sum()

    def draw(self, random: np.random.Generator) -> Piece:
        pieces = self._styles[self._shares.searchsorted(random.random())]
        return pieces[random.integers(len(pieces))]
