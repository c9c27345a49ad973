"""The learned styles' models, loaded from the store as they are needed."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.melody.separation import find_parts
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.styles.format1.decoder import Graphs
from stylebridge.engine.styles.format2.phrase_style import PhraseStyle
from stylebridge.engine.styles.likeness import accompanied_passages, likeness
from stylebridge.engine.styles.models import arranger_graphs, clip_touch

_LOADED = 2  # styles in memory at once, at up to 20 MB each


class LearnedModels:
    """They are kept by their file's stamp, so a style that is replaced is loaded again."""

    def __init__(self) -> None:
        self.phrase_style = lru_cache(_LOADED)(_load_phrase_style)
        self.touch = lru_cache(_LOADED)(_load_touch)


def _load_phrase_style(name: str, stamp: store.Stamp) -> PhraseStyle | Graphs | None:
    """In format 1 it is a network of its own. None if the style is only a touch."""
    style = read_style(stamp.path, ["arranger"])
    if not style.arrays:
        return None
    if style.version == 1:
        return arranger_graphs(name, style)
    return PhraseStyle.read(style.metadata["arranger"], style.arrays["arranger"])


def _load_touch(name: str, stamp: store.Stamp) -> ClipTouch | None:
    style = read_style(stamp.path, ["touch"])
    return clip_touch(name, style) if style.arrays else None


def resemblance(clip: Clip, finder: MelodyFinder) -> dict[str, float]:
    """For each learned phrase style, from 0 to 1. Above a half, the clip's accompaniment is more
    like its files' than like any built-in style's."""
    textures = {}
    for name, stamp in store.stamps().items():
        with suppress(StylebridgeError):  # a damaged style must not hide the others
            if kept := read_style(stamp.path, ["textures"]).arrays.get("textures"):
                textures[name] = kept
    if not textures:
        return {}
    clip.check()
    melody, accompaniment = find_parts(clip, finder)
    accompaniment["voice"], melody["voice"] = 1, 0
    cuts = accompanied_passages(replace(clip, notes=np.concatenate([melody, accompaniment])), 8)
    return {
        name: float(np.mean([likeness(cut, kept) for cut in cuts] or 0))
        for name, kept in textures.items()
    }
