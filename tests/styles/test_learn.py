"""`learn`, on generated loops and with a small share of its usual training."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from sketches import TUNE, VERSION_1, run, skank, write_clips

from stylebridge.bridge.cli import models
from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.options import Options
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.training.fine_tuning import datasets, phrase_style, touch
from stylebridge.engine.training.fine_tuning.folder import hold_out, read_folder
from stylebridge.engine.training.format1.export import load_arranger
from stylebridge.engine.training.format1.recipe import for_styles
from stylebridge.engine.training.loop import Trainer
from stylebridge.weights import SHIPPED

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture(autouse=True)
def short_lessons(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(datasets, "_REHEARSED", 3)
    monkeypatch.setattr(datasets, "_MOST_COPIES", 1)
    monkeypatch.setattr(phrase_style, "_BATCH", 6)
    monkeypatch.setattr(phrase_style, "_EXAM", 8)
    monkeypatch.setattr(touch, "_PIANO", replace(touch._PIANO, batch=8))


def read(folder, role="auto"):
    return read_folder(folder, MelodyFinder(SHIPPED), role, lambda items, _: items)


def loops(folder, count=10, **kind):
    return write_clips(folder / "loops", [skank(seed, **kind) for seed in range(count)])


def test_loops_teach_their_rhythm_and_their_touch(tmp_path):
    clips = [skank(seed, bars=(2, 4)[seed % 2], tune=seed % 3 > 0) for seed in range(12)]
    result = run("learn", "Skank", write_clips(tmp_path / "loops", clips), "--effort", 30)
    assert re.search(r"from 10 files. In 2 held-out files:\n.*\n.* [6-9]\d% less", result.stdout)
    assert "Touch: learned well" in result.stdout

    studio = Engine()
    notes = studio.transfer(TUNE, Options("skank")).notes
    assert np.mean(notes["onset"][notes["voice"] > 0] % BEAT == BEAT // 2) > 0.8
    assert studio.registry.resemblance(skank(99))["skank"] > 0.5
    assert studio.registry.resemblance(studio.transfer(TUNE, Options("pop")))["skank"] < 0.5
    over_chords = studio.transfer(skank(99, tune=False), Options("skank", role="chords")).notes
    assert np.count_nonzero(over_chords["voice"] == 0) >= 4

    flat = skank(99, played=False)
    for play in (studio.dynamics, LiveTouch(SHIPPED, store).velocities):
        pitch_r = np.corrcoef([flat.notes["pitch"], play(flat, "skank"), play(flat, "pop")])[0]
        assert pitch_r[1] < -0.2 < 0.5 < pitch_r[2]


def test_the_same_files_and_seed_give_the_same_file(tmp_path, home):
    folder = loops(tmp_path, bars=2, played=False)
    for name in "ab":
        assert "No touch" in run("learn", name, folder, "--effort", 1).stdout
    assert (home / "a.stylebridge").read_bytes() == (home / "b.stylebridge").read_bytes()


def test_played_lines_teach_a_touch_alone(tmp_path):
    result = run("learn", "lead", loops(tmp_path, chords=False), "--effort", 1)
    assert "No phrase style" in result.stdout
    assert [job for job, names in Engine().styles().items() if "lead" in names] == ["dynamics"]


def test_an_interrupted_run_leaves_the_old_style(tmp_path, home, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    run("styles", "add", VERSION_1, "--name", "mine")
    monkeypatch.setattr(Trainer, "step", interrupt)
    result = run("learn", "mine", loops(tmp_path, chords=False), "--replace")
    assert "Interrupted" in result.stderr
    assert [path.read_bytes() for path in home.iterdir()] == [VERSION_1.read_bytes()]


@pytest.mark.parametrize(("count", "reason"), [(9, "this folder has 9"), (201, "over 200")])
def test_too_few_or_too_many_files_are_refused(tmp_path, count, reason):
    assert reason in run("learn", "mine", loops(tmp_path, count, bars=2)).stderr


def test_without_the_extra_it_gives_the_install_line(tmp_path, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    assert "pip install" in run("learn", "mine", tmp_path).stderr


def test_each_skipped_file_has_its_reason(tmp_path):
    folder = loops(tmp_path, 2)
    free = skank(5, bars=16, played=False)
    free.notes["onset"] = free.notes["onset"] * 1.137
    files = {
        "z/copy.MID": (folder / "0.mid").read_bytes(),
        "torn.mid": b"not MIDI",
        "kit.mid": clip_file(replace(skank(3, tune=False), voice_names=("Drums",))),
        "line.mid": clip_file(skank(4, chords=False, played=False)),
        "free.mid": clip_file(free),
        "notes.txt": b"",
        "._0.mid": b"a Mac's leavings",
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    material = read(folder)
    reasons = ["not named", "ignore its beat", "drums", "single line", "not a MIDI", "same notes"]
    assert material.usable == 2
    for remark, reason in zip(material.remarks, reasons, strict=True):
        assert reason in remark


@pytest.mark.parametrize("tracks", [(0, 1), (1, 0), (0, 0)])
def test_the_tune_is_found_in_any_track(tmp_path, tracks):
    clip = skank(0)
    tune = clip.notes["pitch"][clip.notes["voice"] == 1]
    clip.notes["voice"] = np.take(tracks, clip.notes["voice"])
    (source,) = read(write_clips(tmp_path, [clip])).accompanied
    assert source.melody["pitch"].tolist() == tune.tolist()


def test_an_arpeggio_is_an_accompaniment_when_the_user_says_so(tmp_path):
    arpeggio = make_notes(np.arange(16) * BEAT // 2, BEAT // 2, [57, 64, 69, 64] * 4)
    folder = write_clips(tmp_path, [Clip(arpeggio, 8 * BEAT)])
    assert (read(folder).usable, read(folder, "chords").usable) == (0, 1)


def test_one_velocity_for_each_track_is_no_touch(tmp_path):
    clip = skank(0)
    clip.notes["velocity"] = 70 + 30 * clip.notes["voice"]
    assert not read(write_clips(tmp_path, [clip])).played


def test_copies_in_other_keys_are_held_out_together(tmp_path):
    clips = [skank(number // 3) for number in range(12)]
    for number, clip in enumerate(clips):
        clip.notes["pitch"] += number % 3
    _, held = hold_out(read(write_clips(tmp_path, clips)).accompanied, seed=0)
    assert len(held) == 3
    assert len({np.diff(source.clip.notes["pitch"]).tobytes() for source in held}) == 1


def test_the_shipped_arranger_plays_the_same_from_a_styles_file(home):
    network, kin = load_arranger(SHIPPED)
    textures = read_style(VERSION_1).arrays["textures"]
    network = for_styles(network, kin, ["ragtime", *kin])
    home.mkdir(parents=True)
    twin = phrase_style.phrase_style(network, kin["ragtime"], kin, textures)
    (home / "twin.stylebridge").write_bytes(twin.to_bytes())
    studio = Engine()
    assert (
        studio.transfer(TUNE, Options("twin")).notes
        == studio.transfer(TUNE, Options("ragtime")).notes
    ).all()
