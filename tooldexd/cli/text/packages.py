"""Formats the packages in replies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tooldexd.model.package import Ecosystem, Package, package_step

if TYPE_CHECKING:
    from tooldexd.cli.replies import PackageJson


def as_package(found: PackageJson) -> Package:
    ecosystem = Ecosystem(found["ecosystem"])
    return Package(ecosystem, found["name"], found["version"], found["integrity"])


def format_step(old: PackageJson | None, new: PackageJson | None) -> str | None:
    return package_step(as_package(old) if old else None, as_package(new) if new else None)
