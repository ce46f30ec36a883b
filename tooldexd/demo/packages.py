"""Installs the invented servers as Python distributions, as far as tooldexd reads those."""

import hashlib
import shutil
from pathlib import Path

from tooldexd.demo.definitions import Release


def package_name(server: str) -> str:
    return f"example-{server}-mcp"


def install(release: Release, script: Path) -> None:
    """Describe a release and its dependencies in the environment whose `bin` has the script."""
    site = script.parents[1] / "lib/python3/site-packages"
    shutil.rmtree(site, ignore_errors=True)
    for name, version in release.requires.items():
        _write_distribution(site, name, version, [], [])
    program = f"../../../bin/{script.name},,"
    name = package_name(release.name)
    _write_distribution(site, name, release.version, [*release.requires], [program])


def _write_distribution(
    site: Path, name: str, version: str, requires: list[str], rows: list[str]
) -> None:
    module = name.replace("-", "_")
    info = site / f"{module}-{version}.dist-info"
    info.mkdir(parents=True)
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    (info / "METADATA").write_text("\n".join(headers))
    digest = hashlib.sha256(info.name.encode()).hexdigest()
    rows = [*rows, f"{module}.py,sha256={digest},0", f"{info.name}/RECORD,,"]
    (info / "RECORD").write_text("\n".join(rows))
