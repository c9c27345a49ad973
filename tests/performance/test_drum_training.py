"""Training the drum models, and the agreement of the shipped exports with torch."""

import numpy as np
import pytest
import torch
from beats import FUNK, draw
from small_models import small

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.drums import evaluate
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.performance.drums.clip import DrumTouch
from stylebridge.engine.models.performance.drums.features import DrumFeatures
from stylebridge.engine.models.performance.drums.live_features import LiveDrumFeatures
from stylebridge.engine.models.performance.network import LiveNetwork, PerformanceNetwork
from stylebridge.engine.models.performance.numpy_lstm import LiveWeights, NumpyLstm
from stylebridge.engine.music.clip import BEAT
from stylebridge.engine.training.loop import Run
from stylebridge.engine.training.performance import calibration
from stylebridge.engine.training.performance import recipe as training
from stylebridge.engine.training.performance.instruments import KIT
from stylebridge.engine.training.performance.losses import predict
from stylebridge.weights import SHIPPED

SLOPES = {"up": 9, "down": -9}  # velocity for each semitone above the snare


@pytest.fixture
def corpus(tmp_path):
    for genre, slope in SLOPES.items():
        for split in ("train", "valid"):
            clip = draw(FUNK, bars=3)
            clip.notes["velocity"] += slope * (clip.notes["pitch"] - 38)
            (folder := tmp_path / "drums" / split).mkdir(parents=True, exist_ok=True)
            (folder / f"me_{genre}_100_beat_4-4.mid").write_bytes(clip_file(clip))
    return tmp_path


def test_both_models_learn_opposite_genres(corpus, monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(calibration, "SAMPLES", 12)
    out, kit = corpus / "run", small(KIT)
    for train in (training.train_clip, training.train_live):
        train(Run(corpus, out, steps=60), ["drums", "drums-up", "drums-down"], kit)
    table = evaluate(corpus, "valid", out)
    assert table["Grooves, r"]["own genre"] > 0.7
    assert table["Live, r"]["own genre"] > 0.7
    assert abs(table["Grooves, r"]["drums"]) < 0.1  # one answer cannot suit both


@pytest.mark.parametrize("style", ["drums-polka", "up"])
def test_a_style_with_no_grooves_is_refused(corpus, style):
    with pytest.raises(StylebridgeError, match="no grooves"):
        training.train_drums(Run(corpus, corpus / "run", steps=1), [style])


@pytest.mark.parametrize("style", [0, 3])
def test_the_shipped_clip_export_agrees_with_torch(style):
    features = DrumFeatures(draw(FUNK))
    network, styles = training.load_network(PerformanceNetwork, SHIPPED / "drums.safetensors")
    touch = DrumTouch(SHIPPED)
    assert tuple(styles) == touch.styles
    # The export's LSTM weights are integers. This much is under two steps of velocity.
    expected = predict(network, features.rows(0, len(features)), style)
    exported = touch.predict(draw(FUNK), styles[style], timed=True).rows
    np.testing.assert_allclose(exported[:, :2], expected[:, :2], atol=0.05)


@pytest.mark.parametrize("style", [0, 3])
def test_the_shipped_live_export_hit_by_hit_agrees_with_torch(style):
    features, lstm = (
        LiveDrumFeatures(),
        NumpyLstm(LiveWeights(SHIPPED / "drums-live.npz", LiveDrumFeatures.width)),
    )
    hits = draw(FUNK).notes[["onset", "pitch"]].tolist()
    rows = np.array([features.describe(pitch, tick / 1600, tick / BEAT) for tick, pitch in hits])
    network, _ = training.load_network(LiveNetwork, SHIPPED / "drums-live.safetensors")
    expected = predict(network, rows, style)[:, 0]
    np.testing.assert_allclose([lstm.decide(row, style) for row in rows], expected, atol=1e-3)
