"""Compares each entry's install on disk with the code that is stored for it. It blocks."""

import contextlib
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tooldexd.analysis.code_changes import is_same_code
from tooldexd.files.regular_file import Stamp, Unreadable, stamp_of
from tooldexd.model.entry import Launch
from tooldexd.model.package import Code, Install, InstallProblem, PackageState
from tooldexd.packages.installs import read_install, watched_paths
from tooldexd.packages.successors import find_successor
from tooldexd.store.queries import packages
from tooldexd.store.store import Store

# A change counts once the install has been left alone for this long. Installers write file by file.
QUIET_SECONDS = 1.0
# One that is missing or incomplete gets longer, since an upgrade passes through both.
PROBLEM_QUIET_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class Observation:
    """Holds what is on disk for an entry."""

    install: Install
    # Set if it differs from the stored code.
    code: Code | None = None
    problem: InstallProblem | None = None

    def is_news(self, state: PackageState) -> bool:
        return (self.install, self.code, self.problem) != (state.install, None, state.problem)


@dataclass(frozen=True, slots=True)
class InstallSurvey:
    # By entry id, each with the stored state that it was compared with.
    news: Mapping[str, tuple[PackageState, Observation]] = field(default_factory=dict)
    # The entries whose install has not once been as stored since the daemon started.
    unwatched: frozenset[str] = frozenset()
    # The entries whose install is changing, and the seconds until the first may have settled.
    unsettled: frozenset[str] = frozenset()
    settles_in: float | None = None
    files: frozenset[Path] = frozenset()
    folders: frozenset[Path] = frozenset()


@dataclass(frozen=True, slots=True)
class _Checked:
    stamps: list[Stamp | None]
    paths: tuple[list[Path], list[Path]]
    observation: Observation
    # When the install was first seen to be like this, on a monotonic clock.
    since: float


class InstallMonitor:
    """Reads an install again only when one of its watched paths has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._checked: dict[tuple[str, Install, int], _Checked] = {}
        self._unwatched: set[str] | None = None

    def survey(self, entries: Iterable[tuple[str, str, Launch, PackageState]]) -> InstallSurvey:
        """Check the installs of entries, each given as its id, launch digest, launch and state."""
        news, waits, current = {}, {}, {}
        for entry_id, digest, launch, state in entries:
            assert state.install is not None
            key = (digest, state.install, state.code_id)
            if key not in current:
                current[key] = self._check(self._checked.get(key), launch, state)
            seen = current[key].observation
            if not seen.is_news(state):
                continue
            quiet = PROBLEM_QUIET_SECONDS if seen.problem else QUIET_SECONDS
            if (wait := current[key].since + quiet - time.monotonic()) > 0:
                waits[entry_id] = wait
            else:
                news[entry_id] = state, seen
        self._checked = current
        differing = news.keys() | waits.keys()
        self._unwatched = differing if self._unwatched is None else self._unwatched & differing
        return InstallSurvey(
            news=news,
            unwatched=frozenset(self._unwatched),
            unsettled=frozenset(waits),
            settles_in=min(waits.values(), default=None),
            files=frozenset(path for each in current.values() for path in each.paths[0]),
            folders=frozenset(path for each in current.values() for path in each.paths[1]),
        )

    def has_changed(self, digest: str, launch: Launch, state: PackageState) -> bool:
        """Read an install afresh, and say whether it is no longer what is stored."""
        assert state.install is not None
        checked = self._check(None, launch, state)
        # So that the next survey cannot answer from an older reading, and disagree.
        self._checked = {**self._checked, (digest, state.install, state.code_id): checked}
        return checked.observation.is_news(state)

    def _check(self, last: _Checked | None, launch: Launch, state: PackageState) -> _Checked:
        assert state.install is not None
        try:
            return self._read(last, launch, state)
        except OSError:
            # One folder that may not be entered must not stop the scans of all the others.
            seen = Observation(state.install, problem=InstallProblem.INCOMPLETE)
            return _Checked([], ([], []), seen, _since(last, seen))

    def _read(self, last: _Checked | None, launch: Launch, state: PackageState) -> _Checked:
        assert state.install is not None
        paths = watched_paths(state.install)
        stamps = [_stamp(path) for group in paths for path in group]
        if last and last.stamps == stamps:
            return last
        # Within one tick of the file system's clock, a second write leaves a stamp as it is.
        is_settled = all(each.settled for each in stamps if each)
        with self._store.read() as db:
            known = packages.load_code(db, state.code_id)
        seen = _observe(state.install, known, launch)
        return _Checked(stamps if is_settled else [], paths, seen, _since(last, seen))


def _since(last: _Checked | None, seen: Observation) -> float:
    """Go by contents, since a busy neighbour in a shared cache changes the stamps without end."""
    return last.since if last and last.observation == seen else time.monotonic()


def _observe(install: Install, known: Code, launch: Launch) -> Observation:
    if successor := find_successor(install, known, launch):
        if is_same_code(known, successor.code):
            return Observation(successor.install)
        if successor.is_certain:
            return Observation(successor.install, successor.code)
        return Observation(install, problem=InstallProblem.AMBIGUOUS)
    if (reading := read_install(install)) is None:
        return Observation(install, problem=InstallProblem.GONE)
    is_same = is_same_code(known, reading.code)
    lacks_program = install.program and not _stamp(Path(install.program))
    if not (is_same or reading.is_complete) or (is_same and lacks_program):
        return Observation(install, problem=InstallProblem.INCOMPLETE)
    return Observation(install, None if is_same else reading.code)


def _stamp(path: Path) -> Stamp | None:
    with contextlib.suppress(Unreadable):
        return stamp_of(path)
    return None
