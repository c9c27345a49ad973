"""Clips as piano rolls, coloured by velocity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Clip, Floats, Ints, Notes, ends
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.pedal import pedal_spans
from stylebridge.engine.plots.canvas import FAINT, INK, RULE, SHADE, one_line, render
from stylebridge.engine.plots.velocities import draw_distribution, summary, velocity_colours

_BLACK_KEYS = (1, 3, 6, 8, 10)
_MOST_BAR_NUMBERS = 20
_PEDAL_LANES = 1
_OUTLINED = 600  # notes; in a longer view, timing cannot be seen
_CROWDED = 3000  # notes; more are too small for outlines, and would bloat an SVG or a PDF


class Row(NamedTuple):
    title: str
    clip: Clip
    written: Clip | None = None  # the same notes before they were performed, to draw in outline


def piano_rolls(
    rows: Sequence[Row], kind: str = "png", bars: tuple[int, int] | None = None
) -> bytes:
    """Titled clips one above another, on the same scales, each beside its velocities.

    `bars` are the first and the last to show, counted from 1 in the longest clip.
    """
    lines = max((find_beats(row.clip).bar_lines for row in rows), key=lambda lines: lines[-1])
    first, last = bars or (1, len(lines) - 1)
    span = lines[first - 1 : last + 1]
    shown = [_between(row.clip.notes, span) for row in rows]
    everything = np.concatenate(shown)
    if len(everything) == 0:
        raise StylebridgeError(
            "empty",
            f"Bars {first:,} to {last:,} have no notes. Choose from 1 to {len(lines) - 1:,}.",
        )
    colours = velocity_colours(everything["velocity"])
    low, high = everything["pitch"].min(), everything["pitch"].max()
    margin = max((13 - (high - low)) // 2, 1)  # at least an octave, so that a C is named
    keys = np.arange(low - margin - _PEDAL_LANES, high + margin + 1)

    def draw(figure: Figure) -> None:
        grid = figure.subplots(len(rows), 2, sharex="col", squeeze=False, width_ratios=[6, 1])
        for (roll, side), (title, clip, written), notes in zip(grid, rows, shown, strict=True):
            roll.set_title(one_line(title))
            _draw_grid(roll, keys, span, first)
            _draw_notes(roll, notes, colours)
            if written and len(notes) <= _OUTLINED:
                _draw_outlines(roll, _between(written.notes, span))
            _draw_pedal(roll, clip, keys[0])
            _draw_tempo(roll, clip)
            draw_distribution(side, notes["velocity"], colours, step=4)
            side.set_title(summary(notes["velocity"]), loc="right", color=FAINT, size=9, weight=400)
            side.set_xticks([1, 64, 127])
        grid[-1, 0].set_xlabel("Bar")
        grid[-1, 1].set_xlabel("Velocity")

    return render(draw, (11.0, 0.5 + len(rows) * (0.9 + 0.032 * len(keys))), kind)


def _between(notes: Notes, bar_lines: Ints) -> Notes:
    if len(bar_lines) < 2:
        return notes[:0]
    start, stop = bar_lines[[0, -1]]
    return notes[(notes["onset"] < stop) & ((ends(notes) > start) | (notes["onset"] == start))]


def _draw_grid(axes: Axes, keys: Ints, bar_lines: Ints, first_bar: int) -> None:
    black = keys[np.isin(keys % 12, _BLACK_KEYS)]
    lanes = _boxes(np.full(len(black), bar_lines[0]), np.full(len(black), bar_lines[-1]), black)
    axes.add_collection(PolyCollection(list(lanes), facecolors=SHADE, linewidths=0, zorder=0))
    every = 1
    while len(bar_lines) - 1 > every * _MOST_BAR_NUMBERS:
        every *= 2
    numbered = np.arange(0, len(bar_lines) - 1, every)
    axes.set_xticks(bar_lines[numbered], [str(first_bar + n) for n in numbered])
    octaves = keys[keys % 12 == 0]
    axes.set_yticks(octaves, [f"C{key // 12 - 2}" for key in octaves])  # Live calls middle C "C3"
    axes.set(xlim=bar_lines[[0, -1]], ylim=(keys[0] - 0.5, keys[-1] + 0.5))
    axes.grid(axis="x", color=RULE)
    axes.spines[:].set_visible(True)


def _draw_notes(axes: Axes, notes: Notes, colours: ScalarMappable) -> None:
    notes = notes[np.argsort(notes["onset"], kind="stable")]  # a held note hides no later strike
    start, stop = axes.get_xlim()
    crowded = len(notes) > _CROWDED
    # No note is too short to see.
    release = np.maximum(ends(notes), notes["onset"] + (stop - start) / (1000 if crowded else 500))
    boxes = PolyCollection(
        _boxes(notes["onset"], release, notes["pitch"]),  # type: ignore[arg-type]
        facecolors=colours.to_rgba(notes["velocity"]),
        edgecolors="white",
        linewidths=0 if crowded else 0.4,
        rasterized=crowded,
        in_layout=False,
    )
    axes.add_collection(boxes, autolim=False)


def _draw_outlines(axes: Axes, notes: Notes) -> None:
    corners = list(_boxes(notes["onset"], ends(notes), notes["pitch"]))
    outlines = PolyCollection(corners, facecolors="none", edgecolors=FAINT, linewidths=0.5)
    axes.add_collection(outlines, autolim=False)


def _draw_pedal(axes: Axes, clip: Clip, lane: int) -> None:
    """A bar along the bottom for each press, of the track that has most."""
    voices = np.unique(clip.notes["voice"]).tolist()
    down, up = max((pedal_spans(clip, voice) for voice in voices), key=len).T
    if len(down):
        corners = list(_boxes(down, up, np.full(len(down), lane)))
        presses = PolyCollection(corners, facecolors=FAINT, linewidths=0, gid="pedal")
        axes.add_collection(presses, autolim=False)
        axes.text(-0.008, 0, "Ped.", transform=axes.transAxes, color=FAINT, ha="right")


def _draw_tempo(axes: Axes, clip: Clip) -> None:
    starts, tempos = clip.tempo_map
    if np.ptp(tempos) > 0:
        curve = axes.twinx()
        edges, limits = np.append(starts, max(clip.length, starts[-1])), axes.get_xlim()
        curve.stairs(tempos, edges, baseline=None, color=INK, linewidth=0.8, alpha=0.6)
        curve.set(xlim=limits, ylabel="Tempo")
        curve.set_ylim(tempos.min() - 0.3 * np.ptp(tempos), tempos.max() + 0.1 * np.ptp(tempos))


def _boxes(starts: Ints | Floats, stops: Ints | Floats, keys: Ints) -> Floats:
    """The corners of a box on each key's lane: [boxes, 4, 2]."""
    low, high = keys - 0.5, keys + 0.5
    return np.array([[starts, low], [starts, high], [stops, high], [stops, low]]).transpose(2, 0, 1)
