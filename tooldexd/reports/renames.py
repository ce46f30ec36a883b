"""Follows a tool through its renames, to the names that it had before and after."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from sqlmodel import Session

from tooldexd.analysis.pairing import pair_tools
from tooldexd.model.surface import tool_name
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.queries.versions import ToolStep


class Rename(NamedTuple):
    old: str
    new: str


class ToolVersion(NamedTuple):
    step: ToolStep
    # The tool's name in this version, after its old one if this version renamed it.
    names: tuple[str, ...]


def tool_versions(db: Session, server_key: int | None, name: str) -> dict[int, ToolVersion]:
    """Return the versions that changed a tool under any of its names, by their ids."""

    @cache
    def steps_of(key: int, name: str) -> Sequence[ToolStep]:
        return versions.changing_tool(db, key, name)

    @cache
    def renames_in(surface_ids: tuple[int, int]) -> list[Rename]:
        loaded = surfaces.load_many(db, surface_ids)
        pairing = pair_tools(*(loaded[key].tools for key in surface_ids))
        return [Rename(tool_name(was), tool_name(now)) for was, now in pairing.renamed]

    def rename_of(step: ToolStep, name: str) -> Rename | None:
        renames = renames_in(step.surface_ids) if step.came_or_went else []
        return next((rename for rename in renames if name in rename), None)

    by_server = defaultdict(list)
    for step in versions.changing_tool(db, server_key, name):
        by_server[step.server_key].append(step)
    found: dict[int, ToolVersion] = {}
    for steps in by_server.values():
        for step in steps:
            found[step.id] = ToolVersion(step, rename_of(step, name) or (name,))
        for step in steps:
            if rename := rename_of(step, name):
                _follow(step, rename, rename.old == name, steps_of, rename_of, found)
    return found


def _follow(
    start: ToolStep,
    rename: Rename,
    forwards: bool,
    steps_of: Callable[[int, str], Sequence[ToolStep]],
    rename_of: Callable[[ToolStep, str], Rename | None],
    found: dict[int, ToolVersion],
) -> None:
    """Add the versions on one side of a rename, up to where the name belongs to another tool."""
    while True:
        name = rename.new if forwards else rename.old
        steps = steps_of(start.server_key, name)
        beyond = [step for step in steps if step.id > start.id]
        if not forwards:
            beyond = [step for step in reversed(steps) if step.id < start.id]
        for step in beyond:
            further = rename_of(step, name)
            if step.id in found or (further and (further.old == name) != forwards):
                return
            found[step.id] = ToolVersion(step, further or (name,))
            if further:
                start, rename = step, further
                break
        else:
            return
