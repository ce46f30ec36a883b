import pytest

from tests.cli.conftest import ctl
from tests.engine.conftest import configure, notes
from tests.support.collectors import Sink

__all__ = ["configure", "ctl", "notes"]


@pytest.fixture
def sink():
    with Sink() as server:
        yield server
