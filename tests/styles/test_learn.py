"""`learn`, on generated loops and with a small share of its usual training."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from sketches import TUNE, VERSION_1, run, skank, write_clips

import stylebridge as sb
from stylebridge.bridge.cli import models
from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.music.clip import BEAT, Clip, Track, make_notes
from stylebridge.engine.styles import store
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.training.fine_tuning import phrase_style, touch
from stylebridge.engine.training.fine_tuning.folder import hold_out, read_folder
from stylebridge.engine.training.loop import Trainer
from stylebridge.weights import SHIPPED

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr(phrase_style, "_COMPARED", 3)
    monkeypatch.setattr(phrase_style, "_HARMONISED", 6)
    monkeypatch.setattr(touch, "_PIANO", replace(touch._PIANO, batch=8))


def read(folder, role="auto"):
    return read_folder(folder, MelodyFinder(SHIPPED), role, lambda items, _: items)


def accompaniment(result):
    return result.notes[result.notes["voice"] > 0]


def loops(folder, count=10, **kind):
    return write_clips(folder / "loops", [skank(seed, **kind) for seed in range(count)])


def test_loops_teach_their_rhythm_and_their_touch(tmp_path):
    clips = [skank(seed, bars=(2, 4)[seed % 2], tune=seed % 3 > 0) for seed in range(12)]
    result = run("learn", "Skank", write_clips(tmp_path / "loops", clips), "--effort", 30)
    assert "Phrase style: learned well, from 10 files. In 2 held-out files" in result.stdout
    assert "Touch: learned well" in result.stdout

    notes = accompaniment(sb.transfer(TUNE, "skank"))
    assert np.mean(notes["onset"] % BEAT == BEAT // 2) > 0.8
    registry = Engine().registry
    assert registry.resemblance(skank(99))["skank"] > 0.5
    assert registry.resemblance(sb.transfer(TUNE, "pop"))["skank"] < 0.5

    flat = skank(99, played=False)
    for live in (False, True):
        played = [sb.dynamics(flat, s, live=live).notes["velocity"] for s in ("skank", "pop")]
        pitch_r = np.corrcoef([flat.notes["pitch"], *played])[0]
        assert pitch_r[1] < -0.2 < 0.5 < pitch_r[2]


def test_the_same_files_and_seed_give_the_same_file(tmp_path, home):
    folder = loops(tmp_path, bars=2, played=False)
    for name in "ab":
        assert "No touch" in run("learn", name, folder, "--effort", 1).stdout
    assert (home / "a.stylebridge").read_bytes() == (home / "b.stylebridge").read_bytes()


def test_played_lines_teach_a_touch_alone(tmp_path):
    result = run("learn", "lead", loops(tmp_path, chords=False), "--effort", 1)
    assert "No phrase style" in result.stdout
    assert [job for job in store.JOB_PARTS if "lead" in store.names(job)] == ["dynamics", "live"]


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
        "kit.mid": clip_file(
            replace(skank(3, tune=False), tracks=(Track("Drums", drums=True), Track("")))
        ),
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
    assert len(material.usable) == 2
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
    assert len(read(folder, "chords").accompanied) == 1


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


def test_stabs_and_a_staccato_bass_stay_short(tmp_path):
    def stabs(seed):
        clip = skank(seed, played=False)
        chords = clip.notes[clip.notes["voice"] == 0][::12]
        bass = make_notes(chords["onset"] - BEAT // 2, BEAT // 4, 36 + chords["pitch"] % 12)
        return replace(clip, notes=np.concatenate([clip.notes, bass]))

    run("learn", "stabs", write_clips(tmp_path / "loops", map(stabs, range(10))))
    notes = accompaniment(sb.transfer(replace(TUNE, loop=True), "stabs"))
    assert set(notes["length"].tolist()) == {BEAT // 4}


def test_a_bare_tune_gets_the_chords_that_the_files_use(tmp_path):
    def sevenths(seed):
        roots = np.random.default_rng(seed).permutation([0, 1, 3, 5, 0, 1, 3, 5])
        degrees = roots[:, None] + np.array([0, 2, 4, 6])
        chords = 48 + 12 * (degrees // 7) + np.array([0, 2, 4, 5, 7, 9, 11])[degrees % 7]
        tune = make_notes(np.arange(16) * 2 * BEAT, 2 * BEAT, 72 + chords[:, 1:3].ravel() % 12)
        backing = make_notes(np.arange(8).repeat(4) * 4 * BEAT, 4 * BEAT, chords.ravel(), 100, 1)
        return Clip(np.concatenate([tune, backing]), 32 * BEAT)

    def share_of_sevenths(style):
        clip = sevenths(99)
        notes = accompaniment(sb.transfer(replace(clip, notes=clip.notes[:16], loop=True), style))
        bars = [notes["pitch"][notes["onset"] // (4 * BEAT) == bar] for bar in range(8)]
        return np.mean([((bar - bar.min()) % 12 >= 10).any() for bar in bars])

    run("learn", "soul", write_clips(tmp_path / "loops", map(sevenths, range(10))))
    assert share_of_sevenths("soul") >= 0.7
    assert read_style(store.find("soul").path).metadata["arranger"]["chords"]


def test_four_parts_give_a_style_in_four_voices(tmp_path):
    clips = [sb.transfer(skank(seed, chords=False), "hymn") for seed in range(10)]
    for clip in clips:
        clip.notes["velocity"] = 80
    assert "four parts" in run("learn", "choir", write_clips(tmp_path / "hymns", clips)).stdout
    assert len(sb.transfer(TUNE, "choir").tracks) == 4


def test_the_passages_are_kept_apart_and_go_with_the_style(tmp_path, home):
    folder = loops(tmp_path, played=False)
    run("learn", "mine", folder)
    first = (home / "mine.stylebridge").read_bytes()
    assert [path.name for path in home.iterdir()] == ["mine.stylebridge"]
    shutil.rmtree(folder)
    assert run("learn", "mine", "--replace").exit_code == 0
    assert (home / "mine.stylebridge").read_bytes() == first
    run("styles", "remove", "mine")
    assert not [path for path in home.parent.rglob("*") if path.is_file()]
    assert "no passages of mine" in run("learn", "mine").stderr
