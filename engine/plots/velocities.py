"""Velocities as colours and as distributions."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from stylebridge.engine.music.clip import Ints
from stylebridge.engine.plots.canvas import FAINT, INK, one_line, render

# Darker is louder. The palest yellows would vanish on white.
_COLOURS = ListedColormap(colormaps["plasma"](np.linspace(0.9, 0, 128)))
_LEAST_RANGE = 40  # so that a difference too small to hear does not look large


def velocity_colours(velocities: Ints) -> ScalarMappable:
    """One scale for a whole picture, over the range that nearly all of its notes use."""
    soft, loud = np.percentile(velocities, [1, 99])
    margin = max(_LEAST_RANGE - (loud - soft), 0) / 2
    return ScalarMappable(Normalize(soft - margin, loud + margin), _COLOURS)


def draw_distribution(axes: Axes, velocities: Ints, colours: ScalarMappable, step: int) -> None:
    """A histogram with `step` velocities to a bar, whose colours are the key to a piano roll's."""
    counts = np.bincount(velocities // step)
    used = counts.nonzero()[0]
    middles = used * step + (step - 1) / 2
    axes.bar(middles, counts[used] / len(velocities), step * 0.86, color=colours.to_rgba(middles))
    axes.set(xlim=(0, 128), xticks=[1, 32, 64, 96, 127], yticks=[])
    axes.spines["left"].set_visible(False)


def summary(velocities: Ints) -> str:
    if len(velocities) == 0:
        return "no notes"
    mean, spread = velocities.mean(), velocities.std()
    return f"{mean:.0f} ± {spread:.0f}" if spread else f"all {mean:.0f}"


def distributions(rows: Sequence[tuple[str, Ints]], kind: str = "png") -> bytes:
    """A titled histogram for each set of velocities, one above another, with its mean marked."""
    colours = velocity_colours(np.concatenate([velocities for _, velocities in rows]))
    step = 2 if max(len(velocities) for _, velocities in rows) > 1000 else 4

    def draw(figure: Figure) -> None:
        column = figure.subplots(len(rows), sharex=True, squeeze=False)[:, 0]
        for axes, (title, velocities) in zip(column, rows, strict=True):
            draw_distribution(axes, velocities, colours, step)
            axes.axvline(velocities.mean(), color=INK, linewidth=0.8, linestyle=(0, (3, 2)))
            axes.set_title(one_line(title))
            words = f"{summary(velocities)}\n{len(velocities):,} notes"
            axes.text(1.01, 0, words, transform=axes.transAxes, color=FAINT, va="bottom")
        column[-1].set_xlabel("Velocity")

    return render(draw, (9.0, 0.5 + 1.4 * len(rows)), kind)
