import pytest
from osc_peer import Peer

from stylebridge.bridge.jobs import LocalEngine
from stylebridge.weights import SHIPPED


@pytest.fixture
def peer(engine):
    with Peer(engine.port) as connected:
        yield connected


@pytest.fixture(scope="session")
def local():
    return LocalEngine(SHIPPED)
