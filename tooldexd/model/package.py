"""Defines a package, the code that a server runs, and the place where that is installed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

# Enough of a hash to tell it from another: its algorithm, and twelve digits.
SHORT_HASH_LENGTH = 19


class Ecosystem(StrEnum):
    """Names a registry as OSV does. `oci` is for container images."""

    NPM = "npm"
    PYPI = "PyPI"
    OCI = "oci"


class Release(NamedTuple):
    """Names a version of a package, whatever its contents. Advisories are about these."""

    ecosystem: Ecosystem
    name: str
    version: str


@dataclass(frozen=True, slots=True)
class Package:
    ecosystem: Ecosystem
    name: str
    version: str
    # A hash of what was installed, where the installer kept one.
    integrity: str | None = None

    @property
    def release(self) -> Release:
        return Release(self.ecosystem, self.name, self.version)

    @property
    def shown_version(self) -> str:
        """Return the version. An image's has the start of its digest, since a tag can move."""
        if self.ecosystem == Ecosystem.OCI and self.integrity:
            return f"{self.version}@{self.integrity[:SHORT_HASH_LENGTH]}".lstrip("@")
        return self.version

    def __str__(self) -> str:
        return f"{self.name} {self.shown_version}"


def release_change(old: Package | None, new: Package | None) -> str | None:
    """Describe a step as "notion 1.9.1 -> 2.5.2". Returns None if no step is known."""
    if not (old and new) or str(old) == str(new):
        return None
    return f"{old} -> {new.shown_version if old.name == new.name else new}"


def package_step(old: Package | None, new: Package | None) -> str | None:
    """Name a package, or the step from one to another. A side that is None is not known."""
    if old and new:
        return release_change(old, new) or str(new)
    return f"{old or 'unknown'} -> {new or 'unknown'}" if old or new else None


def normalized_name(name: str) -> str:
    """Return a Python project's name as PyPI compares it."""
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass(frozen=True, slots=True)
class Component:
    """Holds one package among those that a server runs."""

    package: Package
    # The position of the component that pulls it in. None if it was asked for by name.
    parent: int | None = None
    # False for one from a folder or a repository, whose name means nothing in a registry.
    published: bool = True


@dataclass(frozen=True, slots=True)
class Code:
    """Holds a server's own package, followed by its dependencies, the nearest first."""

    components: tuple[Component, ...]
    # Such as "python3.12". Another interpreter gets other wheels of the same release.
    runtime: str = ""

    @property
    def package(self) -> Package:
        return self.components[0].package

    def pulled_in_by(self, component: Component) -> list[str]:
        """Return the names on the way to a dependency, from the server's own package down."""
        return [each.package.name for each in self._ancestors(component)][::-1]

    def _ancestors(self, component: Component) -> Iterator[Component]:
        while component.parent is not None:
            component = self.components[component.parent]
            yield component


@dataclass(frozen=True, slots=True)
class Install:
    """Says where a server's package is on disk. It is stored as JSON."""

    ecosystem: Ecosystem
    name: str
    # For npm the package's own folder, and for Python the prefix of its environment.
    folder: str
    # The folder is in a runner's cache, and holds nothing but what the server needs.
    cached: bool = False
    # The installed program that can be started in the runner's place.
    program: str | None = None
    # Where a runner that keeps its older installs makes the next, and from when one counts as new.
    siblings: str | None = None
    since: float = 0.0
    extras: tuple[str, ...] = ()
    # uv's names for the indexes from which its cache has this release.
    indexes: tuple[str, ...] = ()
    # The server also ran code that is not in this install, as one behind a proxy or a loader does.
    is_partial: bool = False


class InstallProblem(StrEnum):
    """Says why the disk does not tell which code a server would run."""

    GONE = "gone"
    INCOMPLETE = "incomplete"
    # A newer install of the package may or may not be this entry's.
    AMBIGUOUS = "ambiguous"


@dataclass(frozen=True, slots=True)
class PackageState:
    """Records what is known of an entry's package since its last listing. It is stored as JSON."""

    code_id: int
    # None for a container's image.
    install: Install | None = None
    problem: InstallProblem | None = None
    # The code changed since the last successful listing, and since the last probe of any outcome.
    unlisted: bool = False
    unprobed: bool = False
    malware: bool = False
    # The entry's `LaunchPolicy.source` when this was stored.
    source: str = ""
