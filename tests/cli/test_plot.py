import io
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from stylebridge.bridge.cli import main, plot
from stylebridge.engine.midi.file import clip_file, read_clip
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.plots.charts import bar_chart, scatter
from stylebridge.engine.plots.velocities import summary

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def tune(tmp_path, monkeypatch):
    source = Path(__file__).parents[2] / "examples" / "ode-to-joy.mid"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return Path(shutil.copy(source, "tune.mid"))


def run(*words, status=0):
    result = CliRunner().invoke(main, words[0] if len(words) == 1 else words)
    assert result.exit_code == status, result.output
    return result.output


def texts(path="x.svg"):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def write(path, pitches, velocities, drums=False):
    notes = make_notes(np.arange(len(pitches)) * BEAT // 8, BEAT // 8, pitches, velocities)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(clip_file(Clip(notes, len(pitches) * BEAT // 8, drums=drums)))


@pytest.mark.parametrize(("out", "start"), [("x.PNG", b"\x89PNG"), ("new/x.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(out, start):
    assert run(f"plot tune.mid -o {out}").strip() == str(Path(out))
    assert Path(out).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("option", "job", "title"),
    [
        ("--to bach --seed 3", "transfer --to bach --seed 3", "to bach"),
        ("--to classical", "dynamics --to classical", "classical touch"),
        ("--touch pop --amount 0.5", "dynamics --to pop --amount 0.5", "pop touch, amount 0.5"),
        ("--perform jazz --swing 0.5", "perform --to jazz --swing 0.5", "performed as jazz"),
    ],
)
def test_a_style_is_drawn_as_its_job_would_write_it(option, job, title):
    run(f"{job} tune.mid -o made.mid")
    run(f"plot tune.mid {option} -o x.svg")
    assert {title, summary(read_clip(Path("made.mid")).notes["velocity"])} <= set(texts())


def test_a_performance_shows_its_pedal_and_its_tempo():
    notes = make_notes(np.arange(16) * BEAT, BEAT, [48, 55, 64, 55] * 4)
    Path("slow.mid").write_bytes(clip_file(Clip(notes, 16 * BEAT)))
    run("plot slow.mid --perform pop --rubato -o x.svg")
    assert {"Ped.", "Tempo"} <= set(texts())


def test_louder_notes_are_darker():
    write("two.mid", [60] * 32, [30] * 16 + [120] * 16)
    run("plot two.mid -o x.png")
    pixels = imread("x.png")[..., :3]
    soft, loud = (pixels[:, x : x + 100] for x in (300, 1000))
    assert soft[np.ptp(soft, axis=2) > 0.3].mean() > loud[np.ptp(loud, axis=2) > 0.3].mean() + 0.2


def test_bars_leave_out_the_other_notes():
    write("two.mid", [60] * 64, [30] * 32 + [120] * 32)
    run("plot two.mid --bars 2-9 -o x.svg")
    assert "all 120" in texts()


@pytest.mark.parametrize("kind", ["svg", "png", "pdf"])
def test_a_name_stays_plain_text(tune, kind, caplog):
    name = tune.rename("$1 & $x^{ Fauré 月光 서울.mid").name
    assert run("plot", name, "-o", f"x.{kind}") == f"x.{kind}\n"
    assert not caplog.records
    assert kind != "svg" or name in texts()


def test_files_of_one_name_are_told_apart():
    write("takes/tune.mid", [60], 80)
    run("plot tune.mid takes/tune.mid -o x.svg")
    assert {"tune.mid", str(Path("takes/tune.mid"))} <= set(texts())


def test_a_folder_is_one_distribution_without_its_bad_files():
    write("soft/a.mid", [60] * 3, 40)
    write("soft/deeper/b.MID", [60] * 3, 60)
    Path("soft/bad.mid").write_text("no music")
    assert "bad.mid" in run("plot soft tune.mid --velocities -o x.svg")
    assert {"soft", "50 ± 10", "6 notes"} <= set(texts())


def test_a_file_of_drums_is_drawn():
    write("beat.mid", [36, 38], 90, drums=True)
    run("plot beat.mid -o x.svg")
    assert "all 90" in texts()


def test_a_crowded_roll_makes_a_small_svg():
    random = np.random.default_rng(0)
    write("long.mid", random.integers(40, 80, 20_000), random.integers(1, 128, 20_000))
    run("plot long.mid -o x.svg")
    assert Path("x.svg").stat().st_size < 1_000_000


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("missing.mid -o x.png", 1, "missing.mid: It cannot be read"),
        (". -o x.png", 1, "It is a folder"),
        ("tune.mid --to polka -o x.png", 1, "bach"),
        ("tune.mid --touch bach -o x.png", 1, "jazz"),
        ("tune.mid --bars 90-99 -o x.png", 1, "have no notes"),
        ("tune.mid --bars 4-2 -o x.png", 2, "such as 9-16"),
        ("tune.mid -o tune.mid", 2, ".png, .svg or .pdf"),
        ("tune.mid --to bach --to drums -o x.png", 2, "Drum styles"),
        ("tune.mid tune.mid --to bach -o x.png", 2, "one file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tune, line, status, cause):
    assert cause in run(f"plot {line}", status=status)
    assert list(Path().iterdir()) == [tune]


def test_an_input_is_never_overwritten(tune):
    music = tune.read_bytes()
    os.link(tune, "x.png")
    assert "never overwritten" in run("plot tune.mid -o new/../x.png", status=1)
    assert Path("x.png").read_bytes() == music


def test_without_matplotlib_the_install_line_is_given(monkeypatch):
    monkeypatch.setattr(plot, "find_spec", lambda _: None)
    assert 'pip install ".[plot]"' in run("plot tune.mid -o x.png", status=1)


def coloured(png):
    return (np.ptp(imread(io.BytesIO(png))[..., :3], axis=2) > 0.2).sum()


def test_a_larger_share_has_a_larger_bar():
    small, large = (bar_chart("Hits", {"a": {"x": s}, "b": {"y": s}}) for s in (0.2, 0.8))
    assert coloured(large) > 3 * coloured(small)


def test_a_scatter_shows_its_points():
    cloud = np.random.default_rng(0).random((200, 2))
    few, many = (scatter("Styles", {"a": cloud[:n], "b": -cloud[:n]}) for n in (10, 200))
    assert coloured(many) > 5 * coloured(few)
