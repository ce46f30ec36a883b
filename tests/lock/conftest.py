import pytest

from tests.cli.conftest import ctl, notes
from tests.support.repositories import Repo

__all__ = ["ctl", "notes"]


@pytest.fixture
def repo(home):
    return Repo(home / "app")


@pytest.fixture
def locked(repo, notes, ctl):
    """A repository whose lock has the server `notes`."""
    repo.configure(notes=notes)
    ctl("lock", repo, "--trust-project")
    return repo


@pytest.fixture
def check(ctl):
    """Runs `check`, and returns whether each rule that it reports fails."""

    def run(repo, *flags, code):
        report = ctl.json("check", repo, *flags, code=code)
        assert report["passed"] is (code == 0)
        return {each["rule"]: each["fails"] for each in (*report["results"], *report["gaps"])}

    return run
