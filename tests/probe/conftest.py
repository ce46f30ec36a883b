import pytest

from tests.probe.launches import TRANSPORTS
from tests.support.mocks import MockServer


@pytest.fixture
def server(tmp_path):
    return MockServer(tmp_path / "mocks", "notes")


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param
