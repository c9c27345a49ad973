"""Charts of measures, as PNG."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from stylebridge.engine.music.clip import Floats
from stylebridge.engine.plots.canvas import FAINT, render

_COLOURS = ("#4b3f9e", "#e8833a", "#1f9e89", "#cc4778", "#5aa9e6", "#8a8f3c", "#7a5548", "#9aa0ad")
_MARKERS = "os^Dv"


def bar_chart(title: str, groups: dict[str, dict[str, float]]) -> bytes:
    """Shares from 0 to 1, by group and then by series. A group may lack a series."""
    series = list(dict.fromkeys(name for shares in groups.values() for name in shares))
    width = 0.8 / len(series)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for n, name in enumerate(series):
            places = np.arange(len(groups)) + (n + 0.5) * width - 0.4
            shares = [group.get(name, np.nan) for group in groups.values()]
            bars = axes.bar(places, shares, width * 0.9, label=name, color=_colour(n))
            axes.bar_label(bars, fmt=lambda share: f"{share * 100:.0f}", color=FAINT, fontsize=7)
        axes.set_xticks(range(len(groups)), list(groups))
        axes.set(title=title, ylim=(0, 1.06))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
        figure.legend(loc="outside lower center", ncols=min(len(series), 2))

    return render(draw, (max(6.5, 0.22 * len(groups) * (len(series) + 1)), 4.0))


def scatter(title: str, points: dict[str, Floats]) -> bytes:
    """Each label's points are [n, 2]. The axes have no units, as suits an embedding."""

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for n, (label, cloud) in enumerate(points.items()):
            x, y = cloud.T
            marker = _MARKERS[n % len(_MARKERS)]
            axes.scatter(x, y, 14, _colour(n), marker=marker, label=label, alpha=0.7, linewidths=0)
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        figure.legend(loc="outside lower center", ncols=min(len(points), 4), markerscale=1.8)

    return render(draw, (6.0, 5.4))


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]
