"""Describes how the code that a server runs differs from what it ran before."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tooldexd.analysis.releases import SEMANTIC_VERSION
from tooldexd.model.package import (
    SHORT_HASH_LENGTH,
    Code,
    Ecosystem,
    Package,
    Release,
    release_change,
)
from tooldexd.model.text import plural, some_of


@dataclass(frozen=True, slots=True)
class CodeChange:
    summary: str
    # One line for each dependency that changed, and for each release with other contents.
    details: tuple[str, ...]
    # A release has other contents than it had, which no honest upgrade causes.
    is_replacement: bool


def is_same_code(old: Code, new: Code) -> bool:
    """Say whether nothing is known to differ. A hash that one side lacks is no difference."""
    before, after = _packages(old), _packages(new)
    same_releases = {each.release for each in before} == {each.release for each in after}
    same_server = old.package.release == new.package.release
    return same_server and same_releases and not _with_other_contents(before, after)


def is_part_of(part: Code, whole: Code) -> bool:
    """Say whether a code is only what is left of another. A damaged lock also loses commits."""
    found, known = (
        {(each.name, each.version.partition("+")[0]) for each in _packages(code)}
        for code in (part, whole)
    )
    return found <= known and not _with_other_contents(_packages(whole), _packages(part))


def code_change(old: Code, new: Code, seen_before: Iterable[Package] = ()) -> CodeChange:
    """Describe a change. `seen_before` has what the server ran on this runtime, oldest first."""
    latest = {each.release: each for each in seen_before if each.integrity}
    current = [each for each in _packages(old) if each.integrity and old.runtime == new.runtime]
    for each in current:
        latest.pop(each.release, None)
    fixed = [each.package for each in new.components if each.published and _is_fixed(each.package)]
    replaced = _with_other_contents([*latest.values(), *current], fixed)
    moved = list(_dependency_changes(old, new))
    step = release_change(old.package, new.package)
    sentences = [f"{step}." if step else f"{new.package}:"]
    if replaced:
        names = some_of([f"{now.name} {now.version}" for _, now in replaced])
        is_alone = not step and [now for _, now in replaced] == [new.package]
        subject = "the same version" if is_alone else names
        sentences.append(
            f"{subject} {'have' if replaced[1:] else 'has'} other contents than before."
        )
    if moved:
        sentences.append(f"{plural(len(moved), 'dependency', 'dependencies')} changed.")
    if not (step or replaced or moved):
        is_moved = old.runtime != new.runtime
        sentences.append(f"installed again, for {new.runtime}." if is_moved else "built again.")
    hashes = (
        f"{now.name} {now.version}: contents {_short(was)} -> {_short(now)}"
        for was, now in replaced
    )
    return CodeChange(" ".join(sentences), (*hashes, *moved), bool(replaced))


def _packages(code: Code) -> list[Package]:
    return [each.package for each in code.components]


def _with_other_contents(
    before: Iterable[Package], after: Iterable[Package]
) -> list[tuple[Package, Package]]:
    """Pair each package with an earlier one of its release, if no earlier hash is the same."""
    known: dict[Release, list[Package]] = defaultdict(list)
    for each in before:
        known[each.release].append(each)
    pairs = ((each, [e for e in known[each.release] if _is_comparable(e, each)]) for each in after)
    return [(earlier[-1], each) for each, earlier in pairs if earlier and each not in earlier]


def _is_comparable(one: Package, other: Package) -> bool:
    """Say whether two hashes are of one kind, and not of the wheels for two platforms."""
    if not (one.integrity and other.integrity):
        return False
    hashes = (one.integrity, other.integrity)
    algorithms = {re.split("[-:]", each)[0] for each in hashes}
    platforms = {each.partition("#")[2] for each in hashes} - {""}
    return len(algorithms) == 1 and len(platforms) <= 1


def _is_fixed(package: Package) -> bool:
    """Say whether a version should always mean the same contents. A tag such as `latest` moves."""
    is_image = package.ecosystem is Ecosystem.OCI
    return not is_image or bool(SEMANTIC_VERSION.fullmatch(package.version))


def _short(package: Package) -> str:
    return f"{(package.integrity or '')[:SHORT_HASH_LENGTH]}…"


def _dependency_changes(old: Code, new: Code) -> Iterator[str]:
    before, after = _versions_by_name(old), _versions_by_name(new)
    for name in sorted(before.keys() | after.keys()):
        was, now = (", ".join(sorted(side.get(name, ()))) for side in (before, after))
        if was and now and was != now:
            yield f"{name} {was} -> {now}"
        elif was != now:
            yield f"{name} {was or now} {'removed' if was else 'added'}"


def _versions_by_name(code: Code) -> dict[str, set[str]]:
    versions = defaultdict(set)
    for each in _packages(code)[1:]:
        versions[each.name].add(each.version)
    return versions
