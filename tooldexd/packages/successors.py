"""Finds the install that has taken another's place, for runners that keep the older ones.

uv and pnpm put each new install in a folder that all their tools share, under a hash.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tooldexd.analysis.releases import SEMANTIC_VERSION, is_later, version_key
from tooldexd.analysis.runners import RunnerCall, runner_calls
from tooldexd.analysis.specs import Spec, registry_spec
from tooldexd.model.entry import Launch
from tooldexd.model.package import Code, Ecosystem, Install, Package
from tooldexd.packages.installs import read_install, sibling_stores
from tooldexd.packages.node import NODE_MODULES, root_of

# With any other option, an entry may take less than the newest that its spec allows.
_NEUTRAL_OPTIONS = frozenset(
    {"--", "-y", "--yes", "-q", "--quiet", "-s", "--silent", "-v", "--verbose", "--no-progress"}
    | {"-p", "--python", "-w", "--with", "--refresh", "--isolated", "--backend", "--native-tls"}
    | {"--system-certs", "--env-file", "--directory", "--index", "--default-index", "--index-url"}
)
_LIMIT = re.compile(
    r"(UV_(EXCLUDE_NEWER|CONSTRAINT|OVERRIDE|RESOLUTION|CONFIG_FILE)|COOLDOWN|RELEASE_AGE)\b", re.I
)
# As in `--with mcp==1.2`.
_VERSION_LIMIT = re.compile(r"[<=~]=|<|@\d")


@dataclass(frozen=True, slots=True)
class Successor:
    install: Install
    code: Code
    # False if it may have been made for another entry, and this one would not take it.
    is_certain: bool


def find_successor(install: Install, known: Code, launch: Launch) -> Successor | None:
    """Return the newest later install of the same package that the launch could have made."""
    argv = [launch.command or "", *launch.args]
    call = next(reversed(runner_calls(argv)), None)
    spec = registry_spec(call) if call else None
    names_python = bool(call and call.options & {"-p", "--python"})
    for later in sorted(_later_installs(install), key=lambda each: -each.since):
        reading = read_install(later)
        if not (reading and reading.is_complete and _asked_for(reading.code) == _asked_for(known)):
            continue
        code = reading.code
        if (names_python and code.runtime != known.runtime) or (
            fits := _fits(spec, code, known)
        ) is False:
            continue
        indexes = indexes_of(later, code.package)
        # The same name at another index can be a stranger's package.
        is_elsewhere = install.indexes and not set(indexes) & set(install.indexes)
        is_certain = fits and call and not (is_elsewhere or _holds_back(call, [*argv, *launch.env]))
        return Successor(later, code, bool(is_certain))
    return None


def indexes_of(install: Install, package: Package) -> tuple[str, ...]:
    """Return the indexes from which uv's cache has a release, by the names of their folders."""
    if not (install.siblings and install.ecosystem is Ecosystem.PYPI):
        return ()
    cache, name, version = Path(install.siblings).parent, package.name, package.version
    patterns = (
        f"{kind}-v*/{index}/{name}/{release}"
        for kind, release in (("wheels", f"{version}-*"), ("sdists", version))
        for index in ("pypi", "index/*")
    )
    return tuple(sorted({path.parents[1].name for each in patterns for path in cache.glob(each)}))


def _holds_back(call: RunnerCall, words: Iterable[str]) -> bool:
    has_limit = any(map(_LIMIT.search, words)) or any(map(_VERSION_LIMIT.search, call.values))
    return has_limit or not call.options <= _NEUTRAL_OPTIONS


def _later_installs(install: Install) -> Iterator[Install]:
    is_node = install.ecosystem is Ecosystem.NPM
    old_root = root_of(Path(install.folder)) if is_node else Path(install.folder)
    for store in sibling_stores(install):
        # Both runners make the link last, once the install is whole.
        for link in store.glob("*/pkg" if is_node else "*/*/"):
            try:
                root, made_at = link.resolve(strict=True), link.lstat().st_mtime
            except (OSError, RuntimeError):
                continue
            if made_at > install.since and root != old_root.resolve():
                program = install.program and os.path.relpath(install.program, old_root)
                yield replace(
                    install,
                    folder=str(root / NODE_MODULES / install.name if is_node else root),
                    program=program and str(root / program),
                    siblings=str(store),
                    since=made_at,
                )


def _asked_for(code: Code) -> set[tuple[str, bool]]:
    """Return what an install was made for, which tells it from that of a tool that only uses it."""
    return {(each.package.name, each.published) for each in code.components if each.parent is None}


def _fits(spec: Spec | None, code: Code, known: Code) -> bool | None:
    """Say whether a spec leads to this code. Returns None where only the registry could tell."""
    if spec is None:
        return None
    ecosystem, version, was = spec.ecosystem, code.package.version, known.package.version
    # An open spec does not go back, so such an install is that of someone's pin.
    if is_later(ecosystem, was, version):
        return False
    if ecosystem is Ecosystem.NPM:
        if SEMANTIC_VERSION.fullmatch(spec.versions):
            return version == was
        return None if spec.versions else version == was or "-" not in version
    try:
        exact = spec.versions[:1].isalnum()
        allowed = SpecifierSet(f"=={spec.versions}" if exact else spec.versions)
    except InvalidSpecifier:
        return None
    if (parsed := version_key(ecosystem, version)) is None:
        return None
    on_prerelease = getattr(version_key(ecosystem, was), "is_prerelease", False)
    return allowed.contains(parsed, prereleases=on_prerelease or bool(allowed.prereleases))
