"""Finds the agent that a client is when it runs in some folder."""

import os
from contextlib import suppress
from pathlib import PurePath

from tooldexd.access.snapshot import AccessSnapshot, Agent
from tooldexd.access.values import AgentKind


def agents_in(snapshot: AccessSnapshot, kind: str, folder: str, *, walks_up: bool) -> list[Agent]:
    """Return the client's agents in the project of that folder, or else those outside projects."""
    own = [a for a in snapshot.agents if a.client == kind and a.kind is AgentKind.CLIENT]
    known = {each.path for each in snapshot.projects} | {agent.project_path for agent in own}
    starts = [PurePath(folder)]
    with suppress(ValueError):
        starts[:0] = [PurePath(os.path.realpath(folder))] if starts[0].is_absolute() else []
    places = (str(p) for start in starts for p in [start, *(start.parents if walks_up else ())])
    project = next((place for place in places if place in known), None)
    # A project in which the client is as it is anywhere has no agent of its own.
    return [a for a in own if a.project_path == project] or [a for a in own if not a.project_path]
