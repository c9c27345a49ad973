import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from stylebridge.bridge.bench.processes import EngineProcess
from stylebridge.bridge.osc.client import Client

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Before any fixture or engine starts, so that none sees the user's learned styles."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    os.environ["STYLEBRIDGE_HOME"] = folder.name


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty folder of learned styles for one test, and for the engines that it starts."""
    monkeypatch.setenv("STYLEBRIDGE_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "styles"


@pytest.fixture(scope="session")
def engine():
    """A running engine with MIDI off, shared by all tests: `.port` and `.process`."""
    with EngineProcess("--no-midi") as running:
        yield running


@pytest.fixture
def start_engine():
    """Starts engines for one test, with options for `serve`. Each has `.stop()` and `.kill()`.

    MIDI is off unless the options name a MIDI system, so that tests leave the user's ports alone.
    """
    started = []

    def start(*options, port=0):
        midi = () if "--midi-api" in options else ("--no-midi",)
        started.append(EngineProcess(*options, *midi, port=port))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def client(engine):
    with Client(engine.port, patience=60) as connected:
        yield connected


@pytest.fixture(scope="session")
def require():
    """Skips a test whose program is missing, except in CI, which installs them all."""

    def check(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")

    return check
