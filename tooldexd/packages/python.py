"""Reads a Python distribution and its dependencies from their `.dist-info` folders."""

import csv
import hashlib
import re
from collections import deque
from collections.abc import Collection, Iterator
from email.parser import HeaderParser
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from tooldexd.files.documents import Documents, Format
from tooldexd.files.formats.values import dig
from tooldexd.files.regular_file import Unreadable, read_bytes
from tooldexd.model.package import Ecosystem, Install, Package, normalized_name
from tooldexd.packages.reading import NAME, VERSION, ComponentList, Reading, with_commit

# The largest distributions list some 30,000 files.
MAX_RECORD_BYTES = 32 * 2**20
# What `uv tool install` and `pipx install` leave in an environment that is one tool's alone.
_TOOL_RECEIPTS = ("uv-receipt.toml", "pipx_metadata.json")
_EXTRA = re.compile(r'extra == "([^"]+)"')
_PLATFORM_TAG = re.compile(r"^Tag: ([\w.-]{1,200})(?<!-any)\s*$", re.MULTILINE)
# A wheel for these may have been compiled here, which never gives the same bytes twice.
_MAY_BE_BUILT_HERE = re.compile(r"-(linux|macosx)_")


def site_folders(prefix: Path) -> list[Path]:
    return sorted(prefix.glob("lib/python*/*-packages"))


def owner_of(prefix: Path, files: Collection[str]) -> str | None:
    """Return the distribution that installed one of these files, named as in `RECORD`."""
    rows = [f"\n{file}," for file in files]
    for site in site_folders(prefix):
        for name, (info, *_) in _distributions(site).items():
            record = "\n" + _text(info / "RECORD")
            if any(row in record for row in rows):
                return name
    return None


def holds(prefix: Path, name: str) -> bool:
    return any(name in _distributions(site) for site in site_folders(prefix))


def read(install: Install) -> Reading | None:
    prefix = Path(install.folder)
    sites = [site for site in site_folders(prefix) if install.name in _distributions(site)]
    if not sites:
        return None
    infos, found = _distributions(sites[-1]), ComponentList()
    is_alone = install.cached or any((prefix / name).exists() for name in _TOOL_RECEIPTS)
    # Where others share the environment, nothing says which extras were asked for.
    reached = _add(found, infos, install.name, install.extras if install.cached else None, set())
    if not reached:
        return None
    if is_alone:
        # As from `--with`. Those that nothing else requires come first.
        rest = sorted(infos.keys() - {name for name, _ in reached})
        required = {normalized_name(each.name) for n in rest for each in _requirements(infos[n][0])}
        for name in sorted(rest, key=required.__contains__):
            _add(found, infos, name, (), reached)
    return found.reading(sites[-1].parent.name)


def _add(
    found: ComponentList,
    infos: dict[str, list[Path]],
    root: str,
    root_extras: Collection[str] | None,
    reached: set[tuple[str, frozenset[str] | None]],
) -> set[tuple[str, frozenset[str] | None]]:
    """Add a distribution and what it requires. With None, any extra counts that is installed."""
    waiting: deque[tuple[str, frozenset[str] | None, int | None]]
    waiting = deque([(root, None if root_extras is None else frozenset(root_extras), None)])
    while waiting and not found.is_full:
        name, extras, parent = waiting.popleft()
        if (name, extras) in reached:
            continue
        info, *others = infos[name]
        package, published = _package(name, info)
        found.is_complete &= bool(package) and not others and (info / "RECORD").is_file()
        if package is None:
            continue
        reached.add((name, extras))
        position = found.add(package, parent, published=published)
        for needed in _requirements(info):
            marker, child = str(needed.marker or ""), normalized_name(needed.name)
            under = set(map(normalized_name, _EXTRA.findall(marker)))
            if under and extras is not None and not under & extras:
                continue
            if child in infos:
                waiting.append((child, frozenset(map(normalized_name, needed.extras)), position))
            # Any other condition is about the server's interpreter, which is not this one.
            elif not marker or (extras and _EXTRA.fullmatch(marker)):
                found.is_complete = False
    return reached


def _distributions(site: Path) -> dict[str, list[Path]]:
    """Return the `.dist-info` folders by name. Midway through an upgrade, a name can have two."""
    found: dict[str, list[Path]] = {}
    for info in sorted(site.glob("*.dist-info")):
        if NAME.fullmatch(name := normalized_name(info.stem.rpartition("-")[0])):
            found.setdefault(name, []).append(info)
    return found


def _package(name: str, info: Path) -> tuple[Package | None, bool]:
    """Return a distribution's package, and whether that came from an index."""
    version = next(iter(_headers(info, "Version")), "").strip()
    if not VERSION.fullmatch(version):
        return None, False
    origin = Documents().read(info / "direct_url.json", Format.JSON).data
    version = with_commit(version, dig(origin, "vcs_info", "commit_id"))
    is_built = dig(origin, "dir_info") is not None
    return Package(Ecosystem.PYPI, name, version, None if is_built else _digest(info)), not origin


def _digest(info: Path) -> str | None:
    """Hash the rows of `RECORD` that came with the wheel, which are the same for pip and uv.

    One release has a wheel for each platform, so the hash of such a wheel ends with its tag.
    """
    tag = min(_PLATFORM_TAG.findall(_text(info / "WHEEL")), default="")
    unstable = (".pyc", ".so", ".dylib") if _MAY_BE_BUILT_HERE.search(tag) else (".pyc",)
    try:
        rows = list(csv.reader(_text(info / "RECORD").splitlines()))
    except csv.Error:
        return None
    # An installer always lists `RECORD` itself, so one without that row is damaged.
    if any(len(row) != 3 for row in rows) or [f"{info.name}/RECORD", "", ""] not in rows:
        return None
    own = sorted(
        f"{path},{digest}"
        for path, digest, _ in rows
        if not (path.startswith("../") or ".dist-info/" in path or path.endswith(unstable))
    )
    digest = hashlib.sha256("\n".join(own).encode()).hexdigest()
    return f"record-{digest}#{tag}".rstrip("#")


def _requirements(info: Path) -> Iterator[Requirement]:
    for line in sorted(_headers(info, "Requires-Dist")):
        try:
            yield Requirement(line)
        except InvalidRequirement:
            continue


def _headers(info: Path, name: str) -> list[str]:
    head = re.split(r"\r?\n\r?\n", _text(info / "METADATA"), maxsplit=1)[0]
    return list(map(str, HeaderParser().parsestr(head).get_all(name, [])))


def _text(path: Path) -> str:
    try:
        return read_bytes(path, MAX_RECORD_BYTES).decode(errors="replace")
    except Unreadable:
        return ""
