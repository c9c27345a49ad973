"""A learned phrase style, and how it is written in a style's file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stylebridge.engine.models.keyboard.figures import (
    BARS,
    CONTEXT,
    HEIGHTS,
    MOST_BEATS,
    MOST_VOICES,
    STEPS,
    TEXTURE,
    Codebook,
    Feel,
)
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.styles.builtin import PHRASE_STYLES, STYLES

MOST_FIGURES, MOST_NOTES, LARGEST_BIAS = 1000, 200_000, 3.0
_WIDTHS = {"figures": 4, "cells": 7, "notes": 4, "contexts": CONTEXT, "textures": TEXTURE}
_COUNTED = ("figures", "cells", "notes")


@dataclass(frozen=True)
class PhraseStyle:
    codebook: Codebook
    harmony: str  # the built-in style whose chords a bare tune gets
    # Added to those chords' log probabilities. Each is as in the key with no sharps or flats.
    chord_bias: dict[Chord, float]
    voices: str | None = None  # the built-in style that sings it, if it is part-writing
    density: float = 0.5  # at which that style does so

    @classmethod
    def read(cls, metadata: dict[str, Any], arrays: dict[str, Floats]) -> "PhraseStyle":
        """From what `check_metadata` and `check_arrays` have passed."""
        bias = {Chord(root, tuple(up), bass): bias for root, up, bass, bias in metadata["chords"]}
        figures, cells, notes = (arrays[name].astype(np.int16) for name in _COUNTED)
        codebook = Codebook(figures, cells, notes, arrays["contexts"], arrays["textures"])
        return cls(codebook, metadata["harmony"], bias, metadata["voices"], metadata["density"])

    def metadata(self) -> dict[str, Any]:
        return {
            "counts": [len(getattr(self.codebook, name)) for name in _COUNTED],
            "harmony": self.harmony,
            "chords": [[*chord, bias] for chord, bias in self.chord_bias.items()],
            "voices": self.voices,
            "density": self.density,
        }

    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self.codebook, name) for name in _WIDTHS}


def array_shapes(metadata: dict[str, Any]) -> dict[str, list[int]]:
    figures, cells, notes = metadata["counts"]
    rows = figures, cells, notes, figures, figures
    return {name: [count, _WIDTHS[name]] for name, count in zip(_WIDTHS, rows, strict=True)}


def check_metadata(metadata: dict[str, Any]) -> None:
    """Raises ValueError, KeyError or TypeError for what no `learn` would write."""
    figures, cells, notes = metadata["counts"]
    voices = metadata["voices"]
    _require(0 < figures <= MOST_FIGURES and figures < cells <= notes <= MOST_NOTES)
    _require(metadata["harmony"] in PHRASE_STYLES and 0 <= metadata["density"] <= 1)
    _require(voices is None or STYLES[voices].texture == "voices")
    for root, intervals, bass, bias in metadata["chords"]:
        _require({root, *intervals, bass} <= {*range(12)} and abs(bias) <= LARGEST_BIAS)


def check_arrays(arrays: dict[str, Floats]) -> None:
    """Raises ValueError unless every figure can be played."""
    (beats, feel, register, cells), (bar, start, end, _, bass, top, notes), note_columns = (
        arrays[name].T.astype(int) for name in _COUNTED
    )
    onset, length, height, _ = note_columns
    _require(cells.sum() == len(bar) and notes.sum() == len(onset) and notes.min() > 0)
    figure, cell = np.arange(len(cells)).repeat(cells), np.arange(len(notes)).repeat(notes)
    longest = MOST_BEATS * STEPS
    for values, low, high in (
        (beats, 1, MOST_BEATS),
        (feel, 0, max(Feel)),
        (register, 0, 127),
        (bar, 0, BARS - 1),
        (start, 0, end - 1),
        (end, 1, STEPS * beats[figure]),
        (bass, 0, 11),
        (top, 0, 129),
        (onset, start[cell] - 2 * STEPS, end[cell] - 1),
        (length, 1, longest),
        (height, 0, HEIGHTS - 1),
    ):
        _require(bool(np.all((low <= values) & (values <= high))))
    _require(all(np.abs(arrays[name]).max() <= 16 for name in ("contexts", "textures")))
    # Cells follow one another through every bar, and none strikes a voice twice at once.
    bar = BARS * figure + bar
    _require(len(np.unique(bar)) == BARS * len(cells))
    _require(bool(np.all((bar * longest + start)[1:] >= (bar * longest + end)[:-1])))
    _require(len(np.unique((cell * 2 * longest + onset) * HEIGHTS + height)) == len(onset))
    voices = np.unique((cell * HEIGHTS + height)[height > 0]) // HEIGHTS
    _require(np.bincount(voices).max(initial=0) < MOST_VOICES)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("a phrase style is not as its format says")
