import pytest

from tests.discovery.scene import Scene


@pytest.fixture
def scene(machine):
    return Scene(machine)
