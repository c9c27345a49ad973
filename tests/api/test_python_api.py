import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import stylebridge as sb
from stylebridge.bridge.cli import main
from stylebridge.bridge.osc import protocol
from stylebridge.engine.jobs import JOBS
from stylebridge.engine.options import Options

ROOT = Path(__file__).parents[2]
ODE = ROOT / "examples/ode-to-joy.mid"
EXAMPLES = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if EXAMPLES.search(page.read_text("utf-8"))
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_in_the_docs_run(page, engine):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(ROOT / "tests/golden/inputs/beat.mid", "beat.mid")
    shutil.copy(ODE, "tune.mid")
    code = "\n".join(EXAMPLES.findall(page.read_text("utf-8")))
    exec(compile(code.replace("16850", str(engine.port)), page.name, "exec"), {})


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_every_option_of_every_job_is_in_every_interface(job):
    flags = {option.name for option in main.commands[job.name].params}
    message = protocol.REQUESTS[job.name]
    assert set(job.options) <= flags
    assert set(job.options) <= {field.name for field in (*message.fields, *message.options)}
    assert all(f"\n{name}: " in inspect.getdoc(getattr(sb, job.name)) for name in job.options)


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("transfer IN --to Bach --seed 3", lambda: sb.transfer(sb.read(ODE), "Bach", seed=3)),
        ("transfer IN --to pop --key Bm", lambda: sb.transfer(ODE, "pop", key="Bm", n=2)[0]),
        ("dynamics IN --to jazz --amount 0.3", lambda: sb.dynamics(ODE, "jazz", amount=0.3)),
        ("generate --style pop --seed 1", lambda: sb.generate("pop", n=2)[1]),
        ("vary IN", lambda: sb.vary(str(ODE))),
        ("morph IN IN --steps 1", lambda: sb.morph(ODE, ODE, steps=1)[0]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_function_gives_its_commands_file(line, call):
    result = CliRunner().invoke(main, line.replace("IN", f"'{ODE}'") + " -o out/")
    assert call().to_bytes() == Path(result.stdout.strip()).read_bytes()


def test_no_job_changes_the_clip_that_it_is_given():
    song = sb.read(ODE)
    before = song.to_bytes()
    sb.transfer(song, "pop"), sb.dynamics(song, "pop"), sb.vary(song), sb.morph(song, song, 1)
    assert song.to_bytes() == before


def test_notes_survive_a_clip_and_a_file():
    notes = [sb.Note(60, 0, 1 / 3, 80), sb.Note(48, 1, 2, 70, 1), sb.Note(64, 1, 1.5, 100)]
    sb.Clip.from_notes(notes, length=6, tempo=80, metre="3/4").save("new/clip.mid")
    clip = sb.read("new/clip.mid")
    assert (clip.to_notes(), clip.length, clip.tempo) == (notes, 6 * 960, 80)


def test_saving_replaces_other_contents_only_by_force():
    one, other = sb.generate("pop", n=2)
    one.save("phrase.mid")
    one.save("phrase.mid")
    with pytest.raises(sb.StylebridgeError, match="force"):
        other.save("phrase.mid")
    assert Path("phrase.mid").read_bytes() == one.to_bytes()
    other.save("phrase.mid", force=True)
    assert Path("phrase.mid").read_bytes() == other.to_bytes()


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: sb.read("gone.mid"), "gone.mid"),
        (lambda: sb.transfer(ODE, "bach", sead=1), "no option 'sead'"),
        (lambda: sb.dynamics(ODE, "jazz", seed=1), "no option 'seed'"),
        (lambda: sb.transfer(ODE, "bach", amount=2), "amount must be from 0 to 1"),
        (lambda: sb.transfer(ODE, "bach", amount="all"), "amount must be a number"),
        (lambda: sb.transfer(ODE, "bach", seed=0.5), "whole number"),
        (lambda: sb.transfer(ODE, "bach", loop="no"), "true or false"),
        (lambda: sb.transfer(ODE, "bach", role="drums"), "not a role"),
        (lambda: sb.transfer(ODE, "bach", n=0), "number of takes"),
        (lambda: sb.generate("bach", temperature=float("nan")), "temperature"),
        (lambda: sb.generate("bach", tempo=1), "tempo must be from 4"),
        (lambda: sb.Clip.from_notes([]), "no notes"),
        (lambda: sb.Clip.from_notes([(60, -1, 1)]), "start of a note"),
        (lambda: sb.Clip.from_notes([(60, 0, float("nan"))]), "length of a note"),
        (lambda: sb.Clip.from_notes([(200, 0, 1)]), "pitch of a note"),
        (lambda: Options(bars="4-3"), "names no bars"),
        (lambda: Options(bars="0"), "names no bars"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(call, named):
    with pytest.raises(sb.StylebridgeError, match=named):
        call()


def test_options_take_lists_and_numpys_numbers():
    options = Options(seed=np.int64(3), bars=[1, "3-4"], lock=("Bass", 2), keep=2, melody=1)
    assert (options.seed, options.bar_numbers, options.locked) == (3, {1, 3, 4}, ("bass", "2"))
    assert (options.keep, options.melody) == (("2",), "1")


def python(code, *flags, folder="."):
    command = [sys.executable, *flags, "-c", code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_importing_loads_nothing_heavy():
    loaded = python("import sys, stylebridge; print(*sys.modules)").split()
    assert not {"numpy", "onnxruntime", "click", "mido", "torch"}.intersection(loaded)


def test_it_imports_in_the_checkout_where_its_folder_hides_the_installed_one():
    """-S leaves out an editable install's finder, which would supply the subpackages."""
    found = python("import stylebridge.engine as e; print(e.__file__)", "-S", folder=ROOT)
    assert Path(found.strip()) == ROOT / "engine/__init__.py"


def test_a_users_own_engine_module_does_no_harm():
    for name in ("engine", "bridge", "weights"):
        Path(f"{name}.py").write_text("raise SystemExit('ours was imported')")
    assert "bach" in python("import stylebridge as sb; print(sb.styles())")
