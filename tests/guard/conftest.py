import pytest

from tests.cli.conftest import ctl, on_terminal
from tests.guard.clients import EVERY
from tests.support.mocks import tool

__all__ = ["ctl", "on_terminal"]


@pytest.fixture(params=EVERY, ids=lambda client: client.id)
def client(request):
    return request.param


@pytest.fixture
def notes(mock):
    return mock("notes", [tool("search"), tool("create")])
