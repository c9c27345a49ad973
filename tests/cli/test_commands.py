import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import mido
import pytest
from click.testing import CliRunner

from stylebridge.bridge.cli import main, models
from stylebridge.bridge.cli.tables import show
from stylebridge.engine.jobs import Engine
from stylebridge.engine.styles.builtin import PHRASE_STYLES

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def tune(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return Path(shutil.copy(EXAMPLES / "greensleeves.mid", "tune.mid"))


def run(line, status=0):
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def written(line):
    """The one file that a command writes."""
    return Path(CliRunner().invoke(main, line, catch_exceptions=False).stdout.strip())


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if path.is_file())


def test_a_chorale_has_four_tracks_soprano_first():
    run("transfer tune.mid --to bach -o 'new folder/chorale é.mid'")
    tracks = mido.MidiFile("new folder/chorale é.mid").tracks
    assert [track.name for track in tracks] == ["Soprano", "Alto", "Tenor", "Bass"]


@pytest.mark.parametrize("live", ["", "--live"])
def test_dynamics_changes_velocities_alone(tune, live):
    run(f"dynamics tune.mid --to jazz -o out.mid {live}")
    before, after = (list(mido.MidiFile(path)) for path in (tune, "out.mid"))
    assert before != after
    for old, new in zip(before, after, strict=True):
        assert old == (new.copy(velocity=old.velocity) if old.type == "note_on" else new)


@pytest.mark.parametrize("job", ["transfer --to bach", "dynamics --to jazz"])
def test_amount_0_writes_the_bytes_of_the_input(tune, job):
    run(f"{job} tune.mid --amount 0 -o out.mid")
    assert Path("out.mid").read_bytes() == tune.read_bytes()


@pytest.mark.parametrize(
    "job",
    [
        "transfer --to bach",
        "transfer --to pop:0.6,folk:0.4 --amount 0.7 --seed 9 --key Gm --pickup 0.5 --loop",
        "transfer --to ragtime --role bass",
        "dynamics --to classical --amount 0.3",
        "dynamics --to pop --live",
    ],
)
def test_a_running_engine_gives_the_same_bytes(engine, tune, job):
    midi = mido.MidiFile(tune)
    midi.tracks[0].insert(0, mido.MetaMessage("set_tempo", tempo=451_237))
    midi.tracks[0].insert(20, mido.MetaMessage("time_signature", numerator=5, denominator=4))
    midi.save(tune)
    run(f"{job} tune.mid -o here.mid")
    run(f"{job} tune.mid -o there.mid --engine {engine.port}")
    assert Path("here.mid").read_bytes() == Path("there.mid").read_bytes()


def test_the_seed_chooses_the_take():
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run(f"transfer tune.mid --to pop --seed {seed} -o {name}")
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_bad_files_are_reported_and_the_rest_are_done():
    Path("text.mid").write_text("no music")
    output = run("dynamics text.mid missing.mid tune.mid --to pop -o out", status=1)
    assert "text.mid: It is not a MIDI file" in output
    assert "missing.mid: It cannot be read" in output
    assert files() == ["out/tune.mid", "text.mid", "tune.mid"]


def test_one_input_goes_into_a_folder_that_is_named():
    run("dynamics tune.mid --to pop -o out/")
    assert files() == ["out/tune.mid", "tune.mid"]


@pytest.mark.parametrize("out", ["tune.mid", ".", "soft.mid", "hard.mid", "new/../tune.mid"])
def test_an_input_is_never_overwritten(tune, out):
    Path("soft.mid").symlink_to(tune)
    Path("hard.mid").hardlink_to(tune)
    assert "is an input" in run(f"transfer tune.mid --to folk -o {out}", status=1)
    assert tune.read_bytes() == (EXAMPLES / "greensleeves.mid").read_bytes()


def test_a_second_input_of_the_same_name_does_not_replace_the_first_result(tune):
    Path("other").mkdir()
    shutil.copy(EXAMPLES / "ode-to-joy.mid", "other/tune.mid")
    output = run("dynamics tune.mid other/tune.mid --to pop --amount 0 -o out", status=1)
    assert "same name" in output
    assert Path("out/tune.mid").read_bytes() == tune.read_bytes()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("out.mid").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in run("dynamics tune.mid --to pop -o out.mid --force", status=1)
    assert Path("out.mid").read_text() == "old"
    assert files() == ["out.mid", "tune.mid"]


def test_what_is_not_a_plain_file_is_not_replaced():
    os.mkfifo("pipe")
    assert "not a plain file" in run("dynamics tune.mid --to pop -o pipe", status=1)


@pytest.mark.parametrize(
    ("line", "status", "named"),
    [
        ("transfer tune.mid --to polka -o out.mid", 1, "bach"),
        ("transfer tune.mid --to polka --amount 0 -o out.mid", 1, "bach"),
        ("transfer tune.mid --to bach --key H -o out.mid", 1, "not a key"),
        ("transfer tune.mid --to bach --amount nan -o out.mid", 2, "from 0 to 1"),
        ("transfer tune.mid --to bach --pickup inf -o out.mid", 2, "pickup"),
        ("transfer tune.mid --to bach --seed -1 -o out.mid", 2, "seed"),
        ("transfer tune.mid --to bach --weights . -o out.mid", 1, "missing or damaged"),
        ("serve --no-midi --port 0 --live-style polka", 1, "jazz"),
        ("serve --no-midi --port 0 --midi-api oss", 2, "jack"),
    ],
)
def test_a_bad_option_is_named(line, status, named):
    command = [sys.executable, "-m", "stylebridge.bridge", *line.split()]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == status
    assert named in result.stderr
    assert "Traceback" not in result.stderr
    assert files() == ["tune.mid"]


def test_a_fault_is_one_line(monkeypatch):
    monkeypatch.setattr(Engine, "styles", lambda *_: 1 / 0)
    [line] = run("styles", status=1).splitlines()
    assert "ZeroDivisionError" in line


def test_styles_are_listed_by_job_here_and_by_a_running_engine(engine):
    listed = run("styles")
    assert listed.splitlines()[0].split() == ["transfer:", *PHRASE_STYLES]
    assert listed == run(f"styles --engine {engine.port}")


def test_the_running_engine_has_no_torch(engine):
    assert not [area for area in engine.family()[0].memory_maps() if "libtorch" in area.path]


def test_the_device_is_installed_in_a_folder():
    assert "Stylebridge.amxd" in run("install-device library")
    assert list(Path("library").rglob("Stylebridge.amxd"))


def test_a_model_is_trained_into_a_folder_and_scored_from_there(tune):
    midi = mido.MidiFile(tune)
    for message in (m for track in midi.tracks for m in track if m.type == "note_on"):
        message.velocity = message.velocity and 4 * message.note % 90 + 20
    for split in ("train", "valid"):
        Path("corpus/mine", split).mkdir(parents=True)
        midi.save(f"corpus/mine/{split}/tune.mid")
    for model in ("touch", "live"):
        run(f"train {model} corpus -o mine --steps 2 --styles mine")
    run("dynamics tune.mid --to mine --weights mine -o out.mid")
    line = "evaluate corpus --job dynamics --split valid --weights mine --json"
    scores = json.loads(CliRunner().invoke(main, line).stdout)["dynamics"]
    assert -1 <= scores["Pieces, r"]["mine"] <= 1


def test_training_spares_a_model_that_it_did_not_write():
    Path("touch.onnx").write_text("mine")
    assert "--force" in run("train touch . -o .", status=1)
    assert Path("touch.onnx").read_text() == "mine"


def test_training_without_its_extra_gives_the_install_line(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: name != "torch")
    assert 'pip install ".[train]"' in run("train touch . -o out", status=1)


def test_tables_are_markdown_or_json(capsys):
    tables = {"r": {"jazz": {"clip": 0.5678, "live": float("nan")}, "pop": {"live": 1200}}}
    show(tables, as_json=False)
    assert capsys.readouterr().out.splitlines()[2:] == [
        "| jazz | 0.568 |       |",
        "| pop  |       | 1,200 |",
    ]
    show(tables, as_json=True)
    assert json.loads(capsys.readouterr().out)["r"]["jazz"] == {"clip": 0.5678}


@pytest.mark.parametrize("style", ["Jazz", "DRUMS-Funk", "Pop --live"])
def test_capitals_in_a_style_count_as_small_letters(style):
    run(f"dynamics '{EXAMPLES}/ode-to-joy.mid' --to {style} -o one.mid")
    run(f"dynamics '{EXAMPLES}/ode-to-joy.mid' --to {style.lower()} -o other.mid")
    assert Path("one.mid").read_bytes() == Path("other.mid").read_bytes()


def test_a_file_in_place_of_a_folder_is_named_as_the_cause():
    assert "folders is a file" in run("dynamics tune.mid --to jazz -o tune.mid/out.mid", status=1)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(OSError(errno.ENOSPC, "No space"), "disk is full"), (MemoryError(), "not enough memory")],
)
def test_a_full_disk_or_memory_is_not_taken_for_a_bug(monkeypatch, fault, cause):
    monkeypatch.setattr(Engine, "run", Mock(side_effect=fault))
    assert cause in run("transfer tune.mid --to bach -o out.mid", status=1)
