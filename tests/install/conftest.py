import os
import socket

import pytest
from click.testing import CliRunner

from stylebridge.bridge.cli import main


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A home of the test's own, with a name that no launcher likes, and no real launcher."""
    folder = tmp_path / "Zoë O'Neil & 100%h $HOME"
    (folder / "bin").mkdir(parents=True)
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    monkeypatch.setenv("STYLEBRIDGE_HOME", str(folder / "mine"))
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "stylebridge-none")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as trial:
        trial.bind(("127.0.0.1", 0))
        return trial.getsockname()[1]


@pytest.fixture
def run():
    def command(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return command
