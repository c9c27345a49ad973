"""Has `learn` acquire the corpus's styles that an arranger was trained without, and scores them."""

import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.phrases import read_phrases
from stylebridge.engine.evaluation.transfer import PHRASES, score_transfers, train_judge
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import Options
from stylebridge.engine.styles.format1.transfer import Arranger
from stylebridge.engine.styles.models import arranger_graphs
from stylebridge.engine.styles.registry import Registry
from stylebridge.engine.training.corpus import PHRASE_STYLES, split_files
from stylebridge.engine.training.fine_tuning.folder import read_folder
from stylebridge.engine.training.fine_tuning.loop import FineTuning
from stylebridge.engine.training.fine_tuning.phrase_style import learn_phrasing

_FILES = 30


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    base = Registry(weights)
    known = base.shipped_phrase_styles()
    unseen = [style for style in PHRASE_STYLES if style not in known]
    if not unseen:
        raise StylebridgeError(
            "bad_weights", "Give --weights an arranger that was trained without a style."
        )
    judge, rows = train_judge(corpus, PHRASE_STYLES), {}
    sources = [phrase for style in known for phrase in read_phrases(corpus, style, split, PHRASES)]

    def blended(clip: Clip, take: Options) -> Clip:
        return base.transfer(clip, replace(take, style=",".join(known)))

    for style in unseen:
        with tempfile.TemporaryDirectory() as folder:
            files = split_files(corpus, style, "train")
            for number in np.random.default_rng(0).permutation(len(files))[:_FILES]:
                shutil.copy(files[number], folder)
            material = read_folder(Path(folder), base.finder, "auto", tqdm)
        learned, _ = learn_phrasing(material.accompanied, FineTuning(weights, tqdm, 0, 1.0))
        arranger = Arranger(arranger_graphs(style, learned), base.finder)
        transfer = partial(arranger.transfer, touch=base.touch_under(known[0]))
        rows[f"before {style}"] = score_transfers(blended, sources, Options(style), judge)
        rows[f"learned {style}"] = score_transfers(transfer, sources, Options(style), judge)
    return rows
