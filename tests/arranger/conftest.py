import pytest

import stylebridge as sb


@pytest.fixture(scope="session")
def transfer():
    return sb.transfer
