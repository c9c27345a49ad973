"""Collects a style's textures, and the figures that its pieces hold from bar to bar."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from stylebridge.engine.models.arranger.ornament.texture import (
    HELD,
    REPEATED,
    SIGNS,
    SILENT,
    STRUCK,
    metre_kind,
)
from stylebridge.engine.models.arranger.steps import REST
from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.training.arranger.voices import Setting

_COUNT = 48
_MOST_BARS = 8  # a figure counts once for each bar of a piece that has it, up to this
_NOTES = np.array([1, 3, 4, 8, 0, 0])  # in a bar of four beats, for each of a texture's shares
_MOST_SILENCE = 0.25  # of the three voices' time


def typical_textures(settings: list[Setting], window: int) -> list[Any]:
    """From the sparsest to the busiest. Each is the mean of several of like density."""
    found = np.concatenate([setting.textures(window)[::window] for setting in settings])
    ranked = found[np.argsort((found @ _NOTES).sum(1), kind="stable")]
    return [
        _rounded(alike.mean(0)) for alike in np.array_split(ranked, min(len(ranked), _COUNT // 2))
    ]


def typical_figures(settings: list[Setting]) -> dict[str, list[dict[str, Any]]]:
    """For each kind of metre, from sparse to busy. A figure is the rhythm of a bar that
    the next bar repeats, in which the lower voices support the tune and are not all alike."""
    found = defaultdict(list)
    for setting in settings:
        steps, kinds = setting.steps, _kinds(setting)
        textures, rhythms, seen = setting.textures(8), np.minimum(kinds, REPEATED), Counter[bytes]()
        # A run is a tune of its own, which another harmony has no room for.
        in_chord = steps.tones[np.arange(len(steps))[:, None, None], setting.cells[:, 1:, 1:] % 12]
        melodic = (kinds[:, 1:] == STRUCK) & ~in_chord
        for start in np.flatnonzero(steps.beat == 0).tolist():
            count, dotted = int(steps.beats_in_bar[start]), bool(steps.dotted[start])
            bar, after = slice(start, start + count), slice(start + count, start + 2 * count)
            if not 2 <= count <= (2 if dotted else 4) or not np.array_equal(
                rhythms[bar], rhythms[after]
            ):
                continue
            plain = steps.whole[bar].all() and (steps.in_three[bar] == dotted).all()
            plain = plain and not melodic[bar].any()
            if (
                plain
                and _is_accompaniment(rhythms[bar])
                and seen[rhythms[bar].tobytes()] < _MOST_BARS
            ):
                seen[rhythms[bar].tobytes()] += 1
                found[metre_kind(count, dotted)].append((kinds[bar], textures[start + count]))
    return {
        kind: [
            {"rhythm": _as_text(figures[index][0]), "texture": _rounded(figures[index][1])}
            for index in _evenly(np.array([(kinds >= REPEATED).sum() for kinds, _ in figures]))
        ]
        for kind, figures in sorted(found.items())
    }


def _kinds(setting: Setting) -> Ints:
    """[step, CELLS, lower voice]. On the beat, the chord says whether a note can be repeated."""
    cells, struck = setting.cells[:, :, 1:], setting.struck[:, :, 1:]
    kinds = np.where(struck, STRUCK, np.where(cells == REST, SILENT, HELD))
    kinds[:, 1:][struck[:, 1:] & (cells[:, 1:] == cells[:, :-1])] = REPEATED
    return kinds


def _is_accompaniment(rhythm: Ints) -> bool:
    silence = (rhythm == SILENT).mean((0, 1))
    syncopated = (rhythm[:, 1] == REPEATED) & (rhythm[:, 2] == HELD)  # finer than ornament goes
    return bool(
        rhythm[0, 0, -1] == REPEATED
        and silence.mean() <= _MOST_SILENCE
        and silence.max() <= 2 * _MOST_SILENCE
        and not syncopated.any()
        and (rhythm != rhythm[..., :1]).any()
    )


def _as_text(kinds: Ints) -> list[str]:
    return [
        " ".join("".join(SIGNS[kind] for kind in beat) for beat in voice)
        for voice in kinds.transpose(2, 0, 1)
    ]


def _evenly(density: Floats) -> Ints:
    """Indices by rising density, without the extremes."""
    return np.argsort(density, kind="stable")[
        np.linspace(0, len(density) - 1, _COUNT + 2).astype(int)[1:-1]
    ]


def _rounded(texture: Floats) -> Any:
    return texture.astype(float).round(2).tolist()
