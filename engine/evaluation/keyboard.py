"""What the keyboard styles must keep, over the typed chords of real lead sheets."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation import comping_measures as measures
from stylebridge.engine.evaluation.standards import read_standards
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.clip import Clip, Notes
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PREFIX, STYLES

_DENSITIES = (0, 0.25, 0.5, 0.75, 1)


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    tally, engine = measures.Tally(), Engine(weights)

    def accompaniment(tune: Clip, options: Options) -> Notes:
        notes = engine.run("transfer", tune, options).notes
        return notes[notes["voice"] > 0]

    for tune, chart, chords in read_standards(corpus, split):
        for name in (name for name, style in STYLES.items() if style.texture == "keyboard"):
            options = Options(style=PREFIX + name, chords=chart)
            takes = [accompaniment(tune, replace(options, density=each)) for each in _DENSITIES]
            notes, again = takes[len(takes) // 2], accompaniment(tune, replace(options, seed=1))
            tally.add(
                name,
                bass_at_changes=measures.bass_at_changes(notes, chords),
                sevenths_kept=measures.sevenths_kept(notes, chords),
                mud=measures.mud(notes),
                busy_over_sparse=[len(takes[-1]) / len(takes[0])],
                twice_as_busy=[len(takes[-1]) >= 2 * len(takes[0])],
                density_rises=[len(a) < len(b) for a, b in pairwise(takes)],
                change_by_seed=[abs(len(again) / len(notes) - 1)],
                new_take_by_seed=[not np.array_equal(again, notes)],
            )
    return tally.means()
