"""From played files to the timing heads' targets, and back through `evaluate`."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from small_models import small

from stylebridge.engine.evaluation.performance import evaluate
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.performance.swing import swing
from stylebridge.engine.music.clip import BEAT, Clip, make_notes, named
from stylebridge.engine.music.pedal import with_pedal
from stylebridge.engine.training.loop import Run
from stylebridge.engine.training.performance import calibration
from stylebridge.engine.training.performance.instruments import PIANO
from stylebridge.engine.training.performance.recipe import train_clip
from stylebridge.engine.training.performance.transcription import transcribe, usual_swing


def line(random, count=64, step=BEAT // 2):
    pitches = random.integers(48, 85, count)
    return Clip(make_notes(np.arange(count) * step, step, pitches, pitches), count * step)


def concert(random):
    """High notes are louder, later, shorter and in quicker beats."""
    score = line(random, 48, BEAT)
    played, height = score.notes.copy(), score.notes["pitch"] - 48
    played["onset"] += 2 * height
    played["length"] -= 18 * height + 10
    played["voice"] = 1
    clip = replace(score, notes=np.append(score.notes, played), tracks=named("Score", "Played"))
    clip = clip.with_tempo_map(score.notes["onset"], 100 + height)
    return with_pedal(clip, [(100, 4 * BEAT)], [1])


def test_the_timing_heads_learn_a_concert_pianists_ways(tmp_path, monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(calibration, "SAMPLES", 12)
    random = np.random.default_rng(0)
    for folder, make in (("classical", line), ("concert", concert)):
        for number, split in enumerate(["train"] * 5 + ["valid"]):
            (tmp_path / folder / split).mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / split / f"{number}.mid").write_bytes(clip_file(make(random)))
    train_clip(Run(tmp_path, tmp_path / "run", steps=120), ["classical"], small(PIANO))
    table = evaluate(tmp_path, "valid", tmp_path / "run")
    for measure in ("Velocity", "Onset", "Length", "Beat tempo"):
        assert table[f"{measure}, r"]["concert"] > 0.7
        assert 0.5 < table[f"{measure}, spread"]["concert"] < 1.3


def test_loose_late_swung_playing_is_written_down_straight():
    random = np.random.default_rng(0)
    written = line(random)
    played = swing(written, 1)
    played.notes["onset"] += random.integers(10, 90, len(played.notes))
    chart = transcribe(played)
    assert (chart.straight.notes == written.notes).all()
    assert chart.off_beat == pytest.approx(2 / 3, abs=0.03)
    assert usual_swing([played, played, written]) > 0.8
    assert usual_swing([played, written, written]) == 0


def test_quantised_and_free_playing_give_no_timing():
    random = np.random.default_rng(0)
    free = line(random, 400)
    free.notes["onset"] += random.integers(0, BEAT // 2, 400)
    assert transcribe(line(random)) is None
    assert transcribe(free) is None
