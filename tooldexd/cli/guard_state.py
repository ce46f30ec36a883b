"""Finds out whether the guard is in force, for `guard status` and `doctor`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tooldexd.cli.client import NoDaemon, RequestRefused, connect
from tooldexd.clients.registry import CLIENTS
from tooldexd.engine.actions.preview import discover
from tooldexd.guard.status import ClientGuard, guard_status
from tooldexd.model.source import Project
from tooldexd.model.text import joined_with_and
from tooldexd.service.checks import Check
from tooldexd.settings import Setup

if TYPE_CHECKING:
    from tooldexd.cli.replies import GuardStatusJson

RESPONSE_TIMEOUT = 10.0
_OFF_DUTY = "The daemon does not answer, so every call goes through. Start or restart it."


@dataclass(frozen=True, slots=True)
class GuardState:
    clients: list[ClientGuard]
    # None if the daemon does not answer, or is of a release without the guard.
    reply: GuardStatusJson | None


def local_status(setup: Setup, projects: Sequence[Project] | None = None) -> GuardState:
    """Read the clients' files as this shell finds them, and ask the daemon what it holds."""
    projects = discover(setup).projects if projects is None else projects
    clients = guard_status(CLIENTS, setup.machine(), setup.folders, [p.path for p in projects])
    try:
        return GuardState(clients, connect(timeout=RESPONSE_TIMEOUT).get("/api/guard"))
    except (NoDaemon, RequestRefused):
        off = (replace(c, in_force=False, problem=_OFF_DUTY) if c.in_force else c for c in clients)
        return GuardState(list(off), None)


def check_guard(setup: Setup, projects: Sequence[Project]) -> Iterator[Check]:
    clients = local_status(setup, projects).clients
    for each in (each for each in clients if each.installed or each.problem):
        if not each.in_force:
            yield Check("guard", "problem", f"It is not in force in {each.title}.", each.problem)
            continue
        caveat = "" if each.verified else " That hook was never run against the real client."
        yield Check("guard", "ok", f"It is in force in {each.title}.{caveat}")
        for project, why in each.off_in.items():
            yield Check(
                "guard", "problem", f"It is not in force in {each.title} in {project}.", why
            )
    if bare := [
        each.title for each in clients if each.found and not (each.installed or each.problem)
    ]:
        fix = "Run `tooldexctl guard install` to have changed tools held until you review them."
        yield Check("guard", "note", f"It is not installed in {joined_with_and(bare)}.", fix)
