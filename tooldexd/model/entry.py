"""One server as one file declares it."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from tooldexd.model.login import EntryOAuth
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.model.surface import Tool


class Scope(StrEnum):
    USER = "user"
    # In the user's own file, but for one project only.
    LOCAL = "local"
    PROJECT = "project"
    PLUGIN = "plugin"
    MANAGED = "managed"
    CUSTOM = "custom"


class LoadStatus(StrEnum):
    """Whether a client loads an entry."""

    LOADED = "loaded"
    # Loaded, in a project that the user has approved or trusted in the client.
    APPROVED = "approved"
    SWITCHED_OFF = "switched_off"
    # Ruled out by a filter or an administrator.
    BLOCKED = "blocked"
    NOT_APPROVED = "not_approved"
    REJECTED = "rejected"
    # The client does not read its file there.
    IGNORED = "ignored"

    @property
    def is_loaded(self) -> bool:
        return self in (self.LOADED, self.APPROVED)

    @property
    def is_off(self) -> bool:
        """Say whether someone decided against it, so that tooldexd must not start it either."""
        return self in (self.SWITCHED_OFF, self.BLOCKED, self.REJECTED)

    @property
    def takes_its_name(self) -> bool:
        """Say whether it hides weaker entries of the same name, loaded or not."""
        return self not in (self.NOT_APPROVED, self.REJECTED, self.IGNORED)


# Of entries with one name, the one that most clients take.
STRONGEST_FIRST = (Scope.MANAGED, Scope.LOCAL, Scope.PROJECT, Scope.USER, Scope.PLUGIN)


@dataclass(frozen=True, slots=True, repr=False)
class RawLaunch:
    """An entry as written, before variables are expanded. It can hold literal secrets.

    Trust is bound to this, so it must hold all that decides what runs or where data is sent.
    """

    transport: Transport
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    # Other fields that shape the launch, by the client's name for them, such as `envFile`.
    extras: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"RawLaunch({self.transport}, ***)"


@dataclass(frozen=True, slots=True, repr=False)
class Launch:
    """What to start or contact, with real values. It lives in memory only."""

    transport: Transport
    command: str | None = None
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str | None = None
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    # A shell command that prints more headers as a JSON object. It runs in `cwd`.
    headers_helper: str | None = None
    # False when the entry gave a URL and left the transport to be found out.
    transport_declared: bool = True
    # The variables that were expanded into the fields above, so that their values can be scrubbed.
    variables: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Launch({self.transport}, ***)"


@dataclass(frozen=True, slots=True)
class Blocker:
    """Why an entry is not started, and what to do about it. Never quotes a value."""

    status: ProbeStatus
    message: str
    hint: str | None = None
    # tooldexd's own settings rule the entry out, whatever mode the user chooses.
    by_setting: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    name: str
    # The client id, such as "cursor_project", and the program behind it, such as "cursor".
    client: str
    family: str
    scope: Scope
    source_path: Path
    declared: RawLaunch
    # Exactly one of these two is set.
    launch: Launch | None = None
    blocker: Blocker | None = None
    project_path: Path | None = None
    # It has an off switch of its own that its client obeys.
    switched_off: bool = False
    # Whether its client loads it, in its own project.
    load: LoadStatus = LoadStatus.LOADED
    # tooldexd never starts it: it is off in its client, or has an off switch of any spelling.
    disabled: bool = False
    # Some of it comes from a file inside a project, and so may have arrived with a clone.
    needs_trust: bool = False
    # What the client itself has on record, in a few words. Shown as a fact; grants nothing.
    client_approval: str | None = None
    # Seconds, where the entry sets its own start-up limit.
    startup_timeout: float | None = None
    missing_variables: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # Every other file that decided what this entry is or that it exists: merged layers, off
    # switches, plugin and project lists. While one is broken, the entry is kept as it was.
    depends_on: frozenset[Path] = frozenset()
    # Those among them that it takes values from, as by `envFile`.
    value_files: tuple[Path, ...] = ()
    # Tools that a catalog says the server has. They are shown, and never make a version.
    catalog_tools: tuple[Tool, ...] = ()
    # The id of an entry that is the same running server, so that totals count it once.
    same_as: str | None = None
    # The key of the plugin that brings it, as the client spells that.
    plugin: str | None = None
    # tooldexd made it up, so its name is in no file.
    implied: bool = False
    # The variables that its client's settings add to those of the process.
    settings_env: Mapping[str, str] = field(default_factory=dict, repr=False)
    # What it would be without those that a project's settings give, if any reach it.
    without_project_env: "Entry | None" = None
    oauth: EntryOAuth = field(default_factory=EntryOAuth, repr=False)
    # The entry's object in its file, after merging, for its permission fields. Holds secrets.
    raw: Mapping[str, Any] = field(default_factory=dict, repr=False)


def entry_id(client: str, name: str, project: Path | None = None) -> str:
    if project is None:
        return f"{client}:{name}"
    return f"{client}:{name}@{project_label(project)}"


def project_label(project: Path) -> str:
    """Return the folder's name, made unique by a short hash of its path."""
    name = project.name.encode(errors="replace").decode()
    return f"{name}-{hashlib.sha256(os.fsencode(project)).hexdigest()[:6]}"
