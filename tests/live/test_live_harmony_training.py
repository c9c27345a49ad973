"""Live harmony's training and evaluation, on a corpus of its own chorales."""

import numpy as np
import pytest
from midi_rig import engine

from stylebridge.engine.evaluation.live_harmony import evaluate
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.live_harmony import HARMONY_STYLES
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.options import Options
from stylebridge.engine.training.live_harmony.recipe import train_live_harmony
from stylebridge.engine.training.loop import Run

TUNE = [67, 67, 69, 71, 69, 67, 66, 64, 62, 67, 69, 71, 72, 71, 69, 67]


@pytest.fixture
def corpus(tmp_path):
    tune = Clip(make_notes(np.arange(len(TUNE)) * BEAT, BEAT, TUNE), len(TUNE) * BEAT)
    for style in HARMONY_STYLES:
        chorale = clip_file(engine().run("transfer", tune, Options(style, live=True, key="G")))
        for split in ("train", "valid"):
            (folder := tmp_path / style / split).mkdir(parents=True)
            (folder / "chorale.mid").write_bytes(chorale)
    return tmp_path


def test_a_trained_model_plays_the_chords_that_it_was_shown(corpus):
    train_live_harmony(Run(corpus, corpus / "out", steps=40))
    figures = evaluate(corpus, "valid", corpus / "out")["bach, clock and key"]
    assert figures["same triad, by note"] > 0.6
    assert figures["parallels"] == figures["non-chords"] == 0
