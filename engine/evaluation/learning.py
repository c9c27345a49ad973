"""Has `learn` acquire some of the corpus's styles from a few files each, and scores them."""

from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from stylebridge.engine.evaluation.phrases import read_phrases
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.styles.format2.phrase_style import PhraseStyle
from stylebridge.engine.styles.likeness import likeness
from stylebridge.engine.styles.registry import Registry
from stylebridge.engine.training.corpus import split_files
from stylebridge.engine.training.fine_tuning.folder import Material, read_files
from stylebridge.engine.training.fine_tuning.loop import FineTuning
from stylebridge.engine.training.fine_tuning.phrase_style import arrange, learn_phrasing

_STYLES = ("folk", "pop", "ragtime", "romantic")
_FILES, _PHRASES = 30, 40


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    registry, rows = Registry(weights), {}
    for name in _STYLES:
        paths = split_files(corpus, name, "train")
        chosen = [paths[n] for n in np.random.default_rng(0).permutation(len(paths))[:_FILES]]
        files = [(path.name, partial(read_clip, path)) for path in chosen]
        material = read_files(files, registry.finder, Material("auto"), tqdm)
        learned, score = learn_phrasing(material.accompanied, FineTuning(weights, tqdm))
        style = PhraseStyle.read(learned.metadata["arranger"], learned.arrays["arranger"])
        phrases = read_phrases(corpus, name, split, _PHRASES)
        takes = [arrange(style, each.clip, registry, seed) for seed, each in enumerate(phrases)]
        alike = [likeness(take, learned.arrays["textures"]) > 0.5 for take in takes]
        rows[name] = {
            "passages alike": float(np.mean(alike)),
            "use of chords": score.chords,
            "of the nearest style": score.nearest_chords,
        }
    return rows
