import pytest

from tests.cli.conftest import ctl, on_terminal
from tests.engine.conftest import configure, project
from tests.support.runners import NAME

__all__ = ["configure", "ctl", "on_terminal", "project"]


@pytest.fixture
def notes(runners, configure):
    """Configure `uvx notes-mcp@latest`, at 1.0.0, which needs `markup`, which needs `tiny`."""
    runners.publish_library("tiny", "1.0.0")
    runners.publish_library("markup", "3.0.0", requires=["tiny"])
    runners.publish("1.0.0", requires=["markup"])
    entry = runners.entry("uvx", f"{NAME}@latest")
    configure(notes=entry)
    return entry


@pytest.fixture
def start(notes, osv, alerting):
    """Starts a daemon on `notes` that asks the stand-in for OSV."""
    return lambda **settings: alerting(**{"osv_url": osv.url, **settings})
