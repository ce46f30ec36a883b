import pytest

from tests.cli.conftest import Ctl


@pytest.fixture
def ctl():
    return Ctl()
