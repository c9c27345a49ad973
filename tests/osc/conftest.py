import pytest
from osc_peer import Peer

from stylebridge.engine.jobs import Engine


@pytest.fixture
def peer(engine):
    with Peer(engine.port) as connected:
        yield connected


@pytest.fixture(scope="session")
def local():
    return Engine()
