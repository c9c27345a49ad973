"""`doctor`, with each thing broken in turn."""

import os
import re
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

from stylebridge.bridge.bench.processes import COMMAND
from stylebridge.bridge.doctor import running
from stylebridge.bridge.doctor.models import check_models
from stylebridge.engine.models.runtime import onnxruntime
from stylebridge.max4live import DEVICE
from stylebridge.weights import SHIPPED

IN_NO_JOB = ("arranger-", "dense-")  # only `learn` and `evaluate` load these


def findings(output):
    """By topic, its worst."""
    rows = sorted(re.findall(r"^(ok|note|FAULT) +(\w+) +(.*)", output, re.MULTILINE), reverse=True)
    return {topic: f"{verdict}: {text}" for verdict, topic, text in rows}


@pytest.fixture
def doctor(run, engine):
    def check(*options, faulty=()):
        found = findings(run("doctor", "--port", engine.port, *options, status=int(bool(faulty))))
        assert {topic for topic in found if found[topic].startswith("FAULT")} == set(faulty), found
        assert len(found) == 7
        return found

    return check


def test_a_sound_installation_has_no_faults(doctor, run):
    run("install-device", "device")
    found = doctor("--device", "device")
    assert all(name in found["Models"] for name in ("bach", "bossa", "quartet", "romantic"))
    assert "live harmony, perform, touch, live touch, drums, drum timing" in found["Models"]
    assert [found[topic][:2] for topic in ("Engine", "Device")] == ["ok", "ok"]
    assert "--no-midi" in found["MIDI"]


def test_what_is_not_set_up_is_no_fault(doctor, free_port):
    found = doctor("--port", free_port, "--device", "nowhere", "--midi-api", "jack")
    assert "stylebridge serve" in found["Engine"]
    assert "does not answer" in found["MIDI"]
    assert 'install-device "nowhere"' in found["Device"]
    assert "login on" in found["Login"]


def test_each_broken_thing_is_named_and_hides_no_other(doctor, run, user, monkeypatch):
    (user / "models").mkdir()
    for file in SHIPPED.iterdir():
        if file.name not in ("melody.onnx", "live.npz") and not file.name.startswith("g2"):
            (user / "models" / file.name).symlink_to(file)
    (user / "models/live.npz").write_bytes((SHIPPED / "live.npz").read_bytes()[:5000])
    (user / "mine/styles").mkdir(parents=True)
    (user / "mine/styles/torn.stylebridge").write_bytes(b"PK")
    run("install-device", "device")
    (user / "device" / DEVICE.name).write_text("of another release")
    monkeypatch.setattr(running, "version", lambda _: "99.0")
    broken = ("Models", "Styles", "Engine", "Device")
    options = ["--weights", "models", "--device", "device", "--midi-api", "jack"]
    found = doctor(*options, faulty=broken)
    assert "melody.onnx is missing or damaged" in found["Models"]
    assert "torn.stylebridge is damaged" in found["Styles"]
    assert "this is 99.0" in found["Engine"]
    assert "install-device" in found["Device"]


def test_the_trials_need_every_model_that_ships(tmp_path, monkeypatch):
    """So that a damaged one cannot go unnoticed."""
    opened = set()
    load, session = np.load, onnxruntime.InferenceSession

    def watched(real):
        return lambda file, *rest, **more: opened.add(file) or real(file, *rest, **more)

    monkeypatch.setattr(np, "load", watched(load))
    monkeypatch.setattr(onnxruntime, "InferenceSession", watched(session))
    for file in SHIPPED.iterdir():
        (tmp_path / file.name).symlink_to(file)
    assert [finding.verdict for finding in check_models(tmp_path)] == ["ok"]
    shipped = {file.name for file in SHIPPED.iterdir() if file.suffix in (".onnx", ".npz")}
    unopened = shipped - {Path(file).name for file in opened if not isinstance(file, bytes)}
    assert [name for name in unopened if not name.startswith(IN_NO_JOB)] == []


def test_another_program_on_the_port_is_named(doctor, monkeypatch):
    monkeypatch.setattr(running, "_TIMEOUT", 0.1)
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        found = doctor("--port", other.getsockname()[1], "--midi-api", "jack", faulty=["Engine"])
    assert f"(process {os.getpid()})" in found["Engine"]


@pytest.mark.parametrize(
    ("module", "source", "topic", "named"),
    [
        ("rtmidi", "raise ImportError('libasound.so.2: no such file')", "MIDI", "libasound2"),
        ("rtmidi", "import os; os._exit(134)", "MIDI", "crashed"),
        ("onnxruntime", "raise ImportError('DLL load failed')", "Models", "Visual C"),
        ("numpy", "raise ImportError('torn')", "Styles", "Install Stylebridge again"),
    ],
)
def test_a_library_that_cannot_load_is_named(user, free_port, module, source, topic, named):
    (user / f"{module}.py").write_text(source)
    command = [*COMMAND, "doctor", "--port", str(free_port), "--midi-api", "jack"]
    env = os.environ | {"PYTHONPATH": str(user)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert re.match(f"FAULT: .*{named}", findings(done.stdout)[topic])
