import pytest

from stylebridge.engine.jobs import Engine
from stylebridge.engine.options import Options


@pytest.fixture(scope="session")
def transfer():
    studio = Engine()
    return lambda clip, style, **options: studio.transfer(clip, Options(style, **options))
