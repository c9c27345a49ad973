"""How busy each voice is, and in a style with figures, the rhythm that it holds for a section."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.arranger.sampling import Styles
from stylebridge.engine.models.arranger.steps import CELLS, Steps
from stylebridge.engine.music.clip import Floats, Ints

# What a figure has a voice do in a cell. As text, a figure is one of these signs for each.
HELD, SILENT, REPEATED, STRUCK, ANY = range(5)
SIGNS = "-.rx"
_PLAIN = np.array([STRUCK, HELD, HELD, HELD])[:, None]
_NEIGHBOURS = 0.08  # takes choose among the textures this near in density, as a share of all
# The rules take out some ornament, so a style's usual texture lies above its median.
_USUAL = 0.8


@dataclass(frozen=True)
class Texture:
    statistics: Floats  # [step, lower voice, TEXTURE] for the network
    figure: Ints  # [step, CELLS, lower voice]


def metre_kind(beats_in_bar: int, dotted: bool) -> str:
    """Figures are kept for bars of two, three and four beats, and of two dotted beats."""
    return "dotted" if dotted else str(next((n for n in (4, 3) if beats_in_bar % n == 0), 2))


def choose_texture(
    steps: Steps, styles: Styles, shares: Mapping[str, float], density: float, random: Generator
) -> Texture:
    """Each style lists its textures from sparse to busy. The main style gives the figures."""
    main = styles[max(shares, key=shares.__getitem__)]
    section = np.maximum(steps.bar - steps.bar[np.argmax(steps.beat == 0)], 0) // main["section"]
    rank = density if main["figures"] else np.interp(density, (0, 0.5, 1), (0, _USUAL, 1))
    ranks = np.clip(rank + _NEIGHBOURS * random.uniform(-1, 1, section[-1] + 1), 0, 1)[section]
    if main["figures"]:
        return _with_figures(steps, main["figures"], ranks)
    tables = [np.array(styles[name]["textures"]) for name in shares]
    statistics = [table[np.rint(ranks * (len(table) - 1)).astype(int)] for table in tables]
    figure = np.full((len(steps), CELLS, 3), ANY)
    figure[steps.closes | (density == 0), 1:] = HELD
    return Texture(np.average(statistics, 0, list(shares.values())), figure)


def _with_figures(
    steps: Steps, figures: Mapping[str, list[dict[str, Any]]], ranks: Floats
) -> Texture:
    statistics, cells = [], []
    rows = zip(
        steps.beats_in_bar.tolist(),
        steps.dotted.tolist(),
        steps.beat.tolist(),
        ranks.tolist(),
        strict=True,
    )
    for count, dotted, beat, rank in rows:
        kind = metre_kind(count, dotted)
        listed = figures.get(kind) or next(iter(figures.values()))
        figure = listed[round(rank * (len(listed) - 1))]
        statistics.append(figure["texture"])
        beats = [voice.split() for voice in figure["rhythm"]]
        cells.append([list(map(SIGNS.index, voice[beat % len(voice)])) for voice in beats])
    figure = np.swapaxes(cells, 1, 2)
    figure[steps.final] = _PLAIN
    return Texture(np.array(statistics), figure)
