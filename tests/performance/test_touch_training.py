"""Training, export and evaluation of the touch models, on generated files."""

from dataclasses import replace

import mido
import numpy as np
import pytest
import torch
from small_models import small

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.dynamics import evaluate
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.models.performance.live_features import LiveFeatures
from stylebridge.engine.models.performance.network import LiveNetwork, PerformanceNetwork
from stylebridge.engine.models.performance.numpy_lstm import LiveWeights, NumpyLstm
from stylebridge.engine.models.performance.styles import STYLES
from stylebridge.engine.models.performance.timing_features import TimingFeatures
from stylebridge.engine.training.loop import Run
from stylebridge.engine.training.performance import calibration
from stylebridge.engine.training.performance import recipe as training
from stylebridge.engine.training.performance.instruments import PIANO
from stylebridge.engine.training.performance.losses import predict
from stylebridge.engine.training.performance.pieces import read_pieces
from stylebridge.weights import SHIPPED

SMALL = small(PIANO)
SLOPES = {"bright": 1.5, "dark": -1.5}  # velocity for each semitone upwards


def write_piece(path, slope, random):
    track = mido.MidiTrack()
    for pitch in random.integers(48, 85, 48).tolist():
        track.append(mido.Message("note_on", note=pitch, velocity=round(70 + slope * (pitch - 66))))
        track.append(mido.Message("note_off", note=pitch, time=int(random.choice([120, 240]))))
    path.parent.mkdir(parents=True, exist_ok=True)
    mido.MidiFile(tracks=[track]).save(path)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    for style, slope in (SLOPES | {"flat": 0}).items():
        for split, count in (("train", 6), ("valid", 2)):
            for n in range(count):
                write_piece(folder / style / split / f"{n}.mid", slope, random)
    return folder


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(calibration, "SAMPLES", 24)


def test_both_models_learn_opposite_styles(corpus, tmp_path):
    run = Run(corpus, tmp_path, steps=120)
    training.train_clip(run, list(SLOPES), SMALL)
    training.train_live(run, list(SLOPES), SMALL)
    table = evaluate(corpus, "valid", tmp_path)
    assert table["Pitch alone, r"] == pytest.approx({"bright": 1, "dark": -1}, abs=0.01)
    for style in SLOPES:
        assert table["Pieces, r"][style] > 0.7
        assert table["Live, r"][style] > 0.7
        assert 0.7 < table["Pieces, spread"][style] < 1.3
    assert table["Pieces played as dark, r"]["bright"] < 0


def test_an_interrupted_run_resumes_to_the_same_weights(corpus, tmp_path, monkeypatch):
    def train(folder):
        training.train_clip(Run(corpus, tmp_path / folder, steps=44), ["bright"], SMALL)
        return (tmp_path / folder / "touch.safetensors").read_bytes()

    unbroken, draw, drawn = train("unbroken"), training.clip_loss, []

    def interrupted(*arguments, **options):
        drawn.append(True)
        if len(drawn) == 42:
            raise KeyboardInterrupt
        return draw(*arguments, **options)

    monkeypatch.setattr(training, "clip_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    assert train("resumed") == unbroken
    assert len(drawn) == 42 + 4


@pytest.mark.parametrize(
    ("train", "model"), [(training.train_clip, ClipTouch), (training.train_live, LiveTouch)]
)
def test_a_new_style_can_start_from_the_shipped_weights(corpus, tmp_path, train, model):
    train(Run(corpus, tmp_path, steps=2, start_from=SHIPPED), styles=["bright"])
    piece = read_pieces(corpus, "bright", "valid")[0]
    flat = replace(piece, notes=piece.notes.copy())
    flat.notes["velocity"] = 80
    learnt, shipped = model(tmp_path).velocities(flat, "bright"), model(SHIPPED)
    assert np.corrcoef(learnt, sum(shipped.velocities(flat, s) for s in STYLES))[0, 1] > 0.7


def test_files_without_real_velocities_are_refused(corpus, tmp_path):
    with pytest.raises(StylebridgeError, match="velocities that vary"):
        training.train_clip(Run(corpus, tmp_path, steps=1), styles=["flat"])


@pytest.mark.parametrize("style", range(3))
def test_the_shipped_clip_export_agrees_with_torch(corpus, style):
    piece = read_pieces(corpus, "bright", "valid")[0]
    network, _ = training.load_network(PerformanceNetwork, SHIPPED / "touch.safetensors")
    expected = predict(network, TimingFeatures(piece).rows(0, 48), style)[:, :4]
    exported = ClipTouch(SHIPPED).predict(piece, STYLES[style], timed=True).rows[:, :4]
    # The export's LSTM weights are integers. This much is about one step of velocity.
    np.testing.assert_allclose(exported, expected, atol=0.06)


@pytest.mark.parametrize("style", range(3))
def test_the_shipped_live_export_note_by_note_agrees_with_torch_on_the_passage(style):
    features, lstm = LiveFeatures(), NumpyLstm(LiveWeights(SHIPPED / "live.npz"))
    rows = np.array([features.describe(50 + n * 7 % 30, n // 2 / 4, n // 2 / 2) for n in range(40)])
    network, _ = training.load_network(LiveNetwork, SHIPPED / "live.safetensors")
    expected = network(torch.tensor(rows[:, None]), torch.tensor([style]))[:, 0, 0].detach()
    np.testing.assert_allclose([lstm.decide(row, style) for row in rows], expected, atol=1e-3)
