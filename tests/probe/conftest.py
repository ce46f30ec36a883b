import pytest

from tests.probe.launches import TRANSPORTS


@pytest.fixture
def server(mock):
    return mock("notes")


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param
