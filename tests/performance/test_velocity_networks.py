"""The velocity networks: their rolls, their loss, the shipped exports, and training."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.velocity_networks import evaluate
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.models.velocity_networks.clip import RollTouch, export_path
from stylebridge.engine.models.velocity_networks.features import KEYS, WINDOW, Roll
from stylebridge.engine.models.velocity_networks.network import NETWORKS, weighted_loss
from stylebridge.engine.music.clip import BEAT, MAX_BEATS, Clip, make_notes
from stylebridge.engine.training import velocity_networks as training
from stylebridge.engine.training.loop import Run
from stylebridge.weights import SHIPPED

EXPORTS = [("g2", "jazz"), ("g2", "classical"), ("cnn-lstm2", "jazz"), ("dense", "jazz")]


def piece(count=200, velocity=80, seed=0):
    random = np.random.default_rng(seed)
    onsets, pitches = np.arange(count) // 2 * BEAT // 2, random.integers(40, 90, count)
    return Clip(make_notes(onsets, BEAT // 2, pitches, velocity), count * BEAT // 4)


@pytest.fixture(scope="module")
def g2():
    return RollTouch(SHIPPED, "g2")


def test_a_key_struck_again_leaves_a_gap_in_the_roll():
    cells = Roll(
        make_notes([0, BEAT, 2 * BEAT], [9 * BEAT, BEAT, 1], [60, 60, 62], [9, 7, 5])
    ).cells
    assert cells[:, 60].tolist() == [9, 9, 9, 0, 7, 7, 7, 7, 0]


@pytest.mark.parametrize(("transpose", "keys"), [(-2, [58, 125]), (0, [0, 60, 127]), (3, [3, 63])])
def test_a_transposed_window_drops_keys_that_leave_the_keyboard(transpose, keys):
    window = Roll(make_notes([0, 0, 0], BEAT, [0, 60, 127])).window(0, transpose)
    assert window.shape == (WINDOW, KEYS)
    assert window.nonzero()[1].tolist() == keys


def test_every_note_of_a_long_clip_is_read_in_its_own_cell():
    notes = np.random.default_rng(0).permutation(piece(3000).notes)
    velocities = Roll(notes).played_by(lambda down: down * np.arange(KEYS) / 127)
    assert velocities == pytest.approx(notes["pitch"])


def test_the_loss_is_the_papers():
    real = torch.zeros(2, 1, KEYS)  # a chord of two notes, then silence
    real[0, 0, [60, 64]] = torch.tensor([0.2, 0.9])
    frames = [(0.3**2 + 0.4**2) / 2 + 0.01 * 0.5**2, 0.01 * 0.5**2]
    assert weighted_loss(torch.full_like(real, 0.5), real).item() == pytest.approx(np.mean(frames))


@pytest.mark.parametrize(("model", "style"), EXPORTS)
def test_torch_and_the_shipped_export_agree(model, style):
    path, network = export_path(SHIPPED, model, style), NETWORKS[model]()
    network.load_export(path)
    down = (Roll(piece().notes).cells[:, None] > 0).astype(np.float32)
    expected = network(torch.from_numpy(down)).detach().numpy()
    np.testing.assert_allclose(Graph(path)(down)[0], expected, atol=1e-4)


@pytest.mark.parametrize(("model", "style"), EXPORTS)
def test_a_flat_clip_keeps_its_level_and_gains_a_pianists_spread(model, style):
    clip = piece(velocity=70)
    velocities = RollTouch(SHIPPED, model).velocities(clip, style)
    assert velocities.mean() == pytest.approx(70, abs=0.5)
    assert 8 < velocities.std() < 20
    assert np.corrcoef(velocities, clip.notes["pitch"])[0, 1] > 0.2


def test_a_network_never_sees_velocities(g2):
    played = piece(velocity=np.random.default_rng(1).integers(1, 128, 200))
    assert (g2.predict(played, "jazz") == g2.predict(piece(), "jazz")).all()


def test_the_amount_scales_the_deviation(g2):
    none, half, full = (g2.velocities(piece(), "jazz", amount) - 80 for amount in (0, 0.5, 1))
    assert not none.any()
    assert np.abs(half - full / 2).max() <= 1


def test_a_flat_127_is_moved_down(g2):
    assert (g2.velocities(piece(velocity=127), "classical") == 127).mean() < 0.01


def test_the_order_of_the_notes_makes_no_difference(g2):
    clip, order = piece(), np.random.default_rng(0).permutation(200)
    shuffled = g2.velocities(replace(clip, notes=clip.notes[order]), "jazz")
    assert (shuffled == g2.velocities(clip, "jazz")[order]).all()


_TICKS = st.integers(0, 8 * BEAT) | st.just(MAX_BEATS * BEAT)
_NOTES = st.tuples(_TICKS, _TICKS, st.integers(0, 127), st.integers(1, 127))


@settings(max_examples=30)
@given(st.lists(_NOTES, min_size=1, max_size=12))
def test_any_clip_gets_valid_velocities(g2, rows):
    velocities = g2.velocities(Clip(make_notes(*np.array(rows).T), BEAT), "jazz")
    assert len(velocities) == len(rows)
    assert 1 <= velocities.min() <= velocities.max() <= 127


def test_a_style_that_the_model_lacks_is_refused(g2):
    with pytest.raises(
        StylebridgeError, match=r"g2 model has no touch called 'pop'.*classical, jazz"
    ):
        g2.velocities(piece(), "pop")


def test_running_a_network_needs_no_torch():
    module = "stylebridge.engine.models.velocity_networks.clip"
    code = f"import sys, {module}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=SHIPPED.parent).returncode == 0


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A style that plays higher notes softer, as no real one does."""
    torch.set_num_threads(1)
    monkeypatch.setattr(training, "_BATCH", 2)
    for seed, split in enumerate(["train"] * 4 + ["valid"]):
        clip = piece(seed=seed)
        clip.notes["velocity"] = 160 - clip.notes["pitch"] * 3 // 2
        (tmp_path / "dark" / split).mkdir(parents=True, exist_ok=True)
        (tmp_path / "dark" / split / f"{seed}.mid").write_bytes(clip_file(clip))
    return tmp_path


def test_a_trained_folder_is_scored_beside_the_baselines(corpus):
    training.train_cnn_lstm2(Run(corpus, corpus / "run", steps=150), styles=["dark"])
    table = evaluate(corpus, "valid", corpus / "run")
    network, constant = table["dark: CNN-LSTM2"], table["dark: Constant"]
    assert network["r, valid"] > 0.6
    assert network["RMSE, valid"] < 0.8 * constant["RMSE, valid"]
    assert table["dark: Pitch alone"]["RMSE, valid"] < 1


@pytest.mark.parametrize("model", ["g2", "dense"])
def test_fine_tuning_starts_from_a_shipped_export(corpus, model):
    training.train_rolls(model, Run(corpus, corpus / "run", 1, start_from=SHIPPED), ["dark"])
    ours = RollTouch(SHIPPED, model)
    tuned = RollTouch(corpus / "run", model).predict(piece(), "dark")
    assert np.abs(tuned - ours.predict(piece(), ours.styles[0])).mean() < 2


def test_a_folder_without_networks_is_refused(tmp_path):
    with pytest.raises(StylebridgeError, match="no velocity network"):
        evaluate(tmp_path, "valid", tmp_path)
