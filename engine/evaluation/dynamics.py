"""Scores the touch models by what a user gets: final velocities, from flat quantised clips."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.features import quantised
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.music.clip import Clip, Floats, Ints
from stylebridge.engine.training.performance.datasets import (
    CONCERT,
    CONCERT_STYLE,
    concert_recording,
    read_concerts,
)
from stylebridge.engine.training.performance.pieces import (
    has_touch,
    phrases,
    read_pieces,
    top_line,
)

FLAT = 80
Results = list[
    tuple[Ints | Floats, Ints | Floats]
]  # for each clip, the velocities given and the real ones


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    """A row for each measure, with a column for each style's music."""
    touch, live = ClipTouch(weights), LiveTouch(weights, None)
    table: dict[str, dict[str, float]] = {}
    for style in touch.styles:
        pieces = read_pieces(corpus, style, split)
        figures = {"Pitch alone, r": mean_r(play_flat(pieces, lambda clip: clip.notes["pitch"]))}
        figures |= _clip_figures(touch, style, pieces)
        if style in live.styles:
            figures |= _live_figures(live, style, pieces)
        for name, figure in figures.items():
            table.setdefault(name, {})[style] = figure
    if (corpus / CONCERT).is_dir() and CONCERT_STYLE in touch.styles:
        pieces = [concert_recording(*pair).clip for pair in read_concerts(corpus, split)]
        models: dict[str, ClipTouch | LiveTouch] = {"Pieces": touch, "Live": live}
        for name, model in models.items():
            results = play_flat(pieces, partial(model.velocities, style=CONCERT_STYLE))
            table[f"{name}, r"][CONCERT] = mean_r(results)
            table[f"{name}, spread"][CONCERT] = mean_spread(results)
    return table


def _clip_figures(touch: ClipTouch, style: str, pieces: list[Clip]) -> dict[str, float]:
    play = partial(touch.velocities, style=style)
    cuts = [phrase for piece in pieces for phrase in phrases(piece)]
    melodies = list(filter(has_touch, map(top_line, cuts)))
    figures: dict[str, float] = {}
    for name, clips in (("Pieces", pieces), ("4-bar clips", cuts), ("4-bar melodies", melodies)):
        if results := play_flat(clips, play):
            figures |= {f"{name}, r": mean_r(results), f"{name}, spread": mean_spread(results)}
    for other in touch.styles:
        results = play_flat(pieces, partial(touch.velocities, style=other))
        figures[f"Pieces played as {other}, r"] = mean_r(results)
    figures["Pieces at flat 127, share clipped"] = share_clipped(play_flat(pieces, play, 127))
    return figures


def _live_figures(live: LiveTouch, style: str, pieces: list[Clip]) -> dict[str, float]:
    play = partial(live.velocities, style=style)
    results = play_flat(pieces, play)
    return {
        "Live, r": mean_r(results),
        "Live with a clock, r": mean_r(play_flat(pieces, partial(play, clock=True))),
        "Live, spread": mean_spread(results),
        "Live at flat 127, share clipped": share_clipped(play_flat(pieces, play, 127)),
    }


def play_flat(clips: Sequence[Clip], play: Callable[[Clip], Ints], velocity: int = FLAT) -> Results:
    """Each clip goes in as one flat, quantised track, with its chords' notes in random order."""
    random = np.random.default_rng(0)
    results: Results = []
    for clip in clips:
        notes = quantised(random.permutation(clip.notes))
        real = notes["velocity"].copy()
        notes["velocity"], notes["voice"] = velocity, 0
        results.append((play(replace(clip, notes=notes)), real))
    return results


def mean_r(results: Results) -> float:
    """A flat result counts as no correlation."""
    return float(np.mean([np.corrcoef(a, b)[0, 1] if np.ptp(a) else 0 for a, b in results]))


def mean_spread(results: Results) -> float:
    """The mean standard deviation, as a multiple of the real one."""
    return float(sum(given.std() for given, _ in results) / sum(real.std() for _, real in results))


def share_clipped(results: Results) -> float:
    return float(np.isin(np.concatenate([given for given, _ in results]), (1, 127)).mean())
