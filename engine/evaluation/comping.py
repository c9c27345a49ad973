"""What jazz, bossa and folk must show, in transfers of real tunes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation import comping_measures as measures
from stylebridge.engine.evaluation.standards import read_standards
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import Clip, Notes
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.training.corpus import read_clips

_FOLK_TUNES = 30


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    tally, engine = measures.Tally(), Engine(weights)

    def arrange(name: str, tune: Clip, options: Options) -> tuple[Notes, Notes]:
        """The tune and its accompaniment. The count of notes at other settings is tallied too."""
        others = [replace(options, density=density) for density in (0, 1)]
        others.append(replace(options, seed=options.seed + 1))
        notes, *rest = (engine.run("transfer", tune, each).notes for each in (options, *others))
        count, sparse, busy, again = (np.count_nonzero(each["voice"]) for each in (notes, *rest))
        tally.add(name, busy_over_sparse=[busy / sparse], change_by_seed=[abs(again / count - 1)])
        return notes[notes["voice"] == 0], notes[notes["voice"] > 0]

    for seed, (tune, chart, chords) in enumerate(read_standards(corpus, split)):
        for style in ("jazz", "bossa"):
            for how, text in (("own chords", chart), ("bare tune", "")):
                name = f"{style}, {how}"
                melody, notes = arrange(name, tune, Options(style=style, chords=text, seed=seed))
                _add_band(tally, name, tune, melody, notes, chords if text else [])
    for seed, clip in enumerate(list(read_clips(corpus, "folk", split))[::2][:_FOLK_TUNES]):
        bare, beats = replace(clip, notes=split_parts(clip)[0]), find_beats(clip)
        for how, source in (("own chords", clip), ("bare tune", bare)):
            melody, notes = arrange(f"folk, {how}", source, Options(style="folk", seed=seed))
            tally.add(
                f"folk, {how}",
                mud=measures.mud(notes),
                rhythm_as_last_bar=measures.rhythm_repeats(notes, beats, 1),
                repeats_keep_notes=measures.repeats_keep_notes(notes, melody, beats),
            )
    return tally.means()


def _add_band(
    tally: measures.Tally, name: str, tune: Clip, melody: Notes, notes: Notes, chords: Progression
) -> None:
    beats = find_beats(tune)
    tally.add(
        name,
        minor_ninths=measures.minor_ninths(notes, melody),
        rhythm_as_last_bar=measures.rhythm_repeats(notes, beats, 1),
        rhythm_as_two_bars_ago=measures.rhythm_repeats(notes, beats, 2),
    )
    if name.startswith("jazz"):
        on_beats = measures.bass_on_beats(notes, beats)
        tally.add(name, bass_on_beats=on_beats, bass_steps=measures.bass_steps(notes))
    if chords:
        tally.add(
            name,
            bass_at_changes=measures.bass_at_changes(notes, chords),
            third_and_seventh=measures.guide_tones(notes, chords),
            anticipated=measures.anticipations(notes, chords, beats),
        )
