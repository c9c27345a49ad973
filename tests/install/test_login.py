"""Start at login, with a real engine and a stand-in for each system's launcher."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from unittest import mock

import psutil
import pytest
import stand_ins

from stylebridge.bridge.login.launchers import find_launcher
from stylebridge.bridge.login.start import Start, engine_processes, log_path
from stylebridge.bridge.osc.client import Client
from stylebridge.weights import SHIPPED

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere HOME is not all")
MODEL_CHECK = "stylebridge.bridge.doctor.models.check_models"
STYLE = Path(__file__).parents[1] / "styles" / "version-1.stylebridge"


@pytest.fixture
def system(request, monkeypatch):
    name = getattr(request, "param", "Linux")
    stand_in = getattr(stand_ins, name)()

    def run(command, **_):
        stand_in.run(*map(str, command))
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr("platform.system", lambda: name)
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setitem(sys.modules, "winreg", stand_in)
    yield stand_in
    stand_in.stop()


@pytest.mark.parametrize("system", ["Darwin", "Linux", "Windows"], indirect=True)
def test_on_starts_the_engine_with_its_options_and_off_stops_it(system, run, user, free_port):
    (user / "mine/styles").mkdir(parents=True)
    shutil.copy(STYLE, user / "mine/styles/mine.stylebridge")
    (user / "my models").symlink_to(SHIPPED)
    awkward = '-Bus "1" \\ é %n ${HOME} & <a>\n;'
    options = ["--port", free_port, "--no-midi", "--live-style", "mine", "--midi-in", awkward]
    assert "It is running" in run("login", "on", *options, "--weights", "my models")
    with Client(free_port, patience=60) as client:
        assert client.ask("status")["style"] == "mine"
    assert f"--midi-in={awkward}" in psutil.Process(system.engine.pid).cmdline()
    assert f"serve --port={free_port} --live-style=mine" in run("login")

    assert f"login on --port={free_port}" in run("login", "off")
    assert not (system.registered or engine_processes() or find_launcher().entry.exists())
    assert "Off" in run("login", "status")
    run("login", "off")


def test_a_taken_port_is_named_and_leaves_nothing_behind(system, run):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        said = run("login", "on", "--no-midi", "--port", other.getsockname()[1], status=1)
    assert "Cannot listen" in said
    assert (system.launches, system.registered) == (1, False)
    assert not find_launcher().entry.exists()


def test_options_outlive_a_bad_change_a_crash_and_a_fresh_start(system, run, free_port):
    run("login", "on", "--no-midi", "--port", free_port)
    bad = ["--no-midi", "--port", free_port, "--live-style", "polka"]
    assert "no touch called 'polka'" in run("login", "on", *bad, status=1)
    assert find_launcher().read().options == [f"--port={free_port}", "--no-midi"]
    assert engine_processes()

    system.engine.kill()
    system.engine.wait()
    assert "not running" in run("login", "status")
    findings = run("doctor", status=1)
    assert f"port {free_port} is free" in findings
    assert "FAULT  Login    On, but that engine is not running" in findings
    assert f"--port={free_port} --no-midi\nIt is running" in run("login", "on")


@pytest.mark.parametrize("system", ["Darwin", "Linux", "Windows"], indirect=True)
@pytest.mark.parametrize("command", ["login", "doctor"])
def test_an_entry_of_release_0_2_is_mended_and_keeps_its_options(system, run, free_port, command):
    launcher, options = find_launcher(), [f"--port={free_port}", "--no-midi"]
    old = [sys.executable, "-P", "-m", "bridge", "serve", f"--log={log_path()}", *options]
    launcher.entry.parent.mkdir(parents=True)
    launcher.entry.write_bytes(launcher.contents(Start(old, {"STYLEBRIDGE_HOME": "/styles"})))
    with mock.patch("stylebridge.bridge.doctor.midi.check_midi"), mock.patch(MODEL_CHECK):
        assert "That is mended" in run(command)
    assert launcher.read() == Start(
        Start.with_options(options).command, {"STYLEBRIDGE_HOME": "/styles"}
    )
    assert "mended" not in run("login")
    assert system.launches == 0


@pytest.mark.parametrize("system", ["Windows"], indirect=True)
def test_on_replaces_a_running_engine_of_release_0_2(system, run, user, free_port):
    (user / "bridge.py").write_text("import time; time.sleep(60)")
    old = [sys.executable, "-P", "-m", "bridge", "serve", f"--log={log_path()}"]
    old += [f"--port={free_port}", "--no-midi"]
    launcher = find_launcher()
    launcher.entry.parent.mkdir(parents=True)
    launcher.entry.write_bytes(launcher.contents(Start(old, {})))
    with subprocess.Popen(old, env=os.environ | {"PYTHONPATH": str(user)}) as running:
        assert f"--port={free_port} --no-midi\nIt is running" in run("login", "on")
        assert running.wait(5) < 0


def test_a_damaged_entry_is_named_and_can_be_removed(system, run):
    entry = find_launcher().entry
    entry.parent.mkdir(parents=True)
    entry.write_bytes(b"")
    assert "is damaged" in run("login", "status", status=1)
    run("login", "off")
    assert not entry.exists()


def test_a_system_without_a_launcher_gets_advice(run, free_port):
    assert not shutil.which("systemctl")
    assert "startup programs" in run("login", "on", "--port", free_port, status=1)
    assert not find_launcher().entry.exists()


def test_port_0_is_refused(system, run):
    assert "Name a port" in run("login", "on", "--port", 0, status=2)
