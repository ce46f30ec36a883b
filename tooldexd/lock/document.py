"""Defines the format of `tooldex.lock`, and converts between that and a lock."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from tooldexd.analysis.values import canonical
from tooldexd.files.formats.values import FormatError, cleaned, dig
from tooldexd.lock import yaml_text
from tooldexd.lock.contents import (
    Acceptance,
    EntryKey,
    Lock,
    LockedEntry,
    LockedLaunch,
    PortableListing,
)
from tooldexd.model.grouping import group_by
from tooldexd.model.package import Package
from tooldexd.model.status import Transport
from tooldexd.model.summary import MASK, MaskedLaunch
from tooldexd.model.surface import LISTED_SUBJECTS, Definition, Surface
from tooldexd.model.text import one_line

LOCK_VERSION = 1
_HEADER = (
    "# The MCP servers of this repository, as they were last reviewed.\n"
    "# `tooldexctl lock` writes this file, and `tooldexctl check` compares them with it.\n"
)
_FIRST_KEYS = ("name", "title", "description", "type")
_CONFLICT_MARKER = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)

_Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Definitions = Annotated[list[Definition], Field(fail_fast=True)]


class MergeConflict(FormatError):
    pass


class NewerFormat(FormatError):
    pass


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Entry(_Table):
    file: str
    disabled: bool = False
    transport: Transport
    command: str | None = None
    args: list[str] = []
    cwd: str | None = None
    url: str | None = None
    # Names only, since their values are all masked.
    env: list[str] = []
    headers: list[str] = []
    extras: dict[str, str] = {}
    digest: str


class _Accepted(_Table):
    id: str
    rule: str = ""
    reason: _Reason


class _Server(_Table):
    """Holds the entries of one name that differ in nothing but their files and launches."""

    name: str
    entries: list[_Entry] = Field(min_length=1)
    skip: _Reason | None = None
    accepted: list[_Accepted] = []
    package: Package | None = None
    instructions: str | None = None
    # None until the server has been listed.
    tools: _Definitions | None = None
    prompts: _Definitions = []
    resource_templates: _Definitions = []


class _Document(_Table):
    lock_version: int = Field(ge=1)
    servers: Annotated[list[_Server], Field(fail_fast=True)]


def lock_text(lock: Lock) -> str:
    alike = group_by(sorted(lock), lambda key: canonical([key.name, _shared_fields(lock[key])]))
    servers = [
        {
            "name": keys[0].name,
            "entries": [_entry_fields(key.file, lock[key].launch) for key in keys],
            **_shared_fields(lock[keys[0]]),
        }
        for keys in alike.values()
    ]
    return _HEADER + yaml_text.dump({"lock_version": LOCK_VERSION, "servers": servers})


def parse_lock(text: str) -> Lock:
    """Parse a lock's text, or raise FormatError."""
    if marker := _CONFLICT_MARKER.search(text):
        raise MergeConflict("a merge conflict", text.count("\n", 0, marker.start()) + 1)
    loaded = yaml_text.load(text)
    version = dig(loaded.data, "lock_version")
    if isinstance(version, int) and version > LOCK_VERSION:
        raise NewerFormat(f"it has format {version}, and this release reads up to {LOCK_VERSION}")
    if version is None:
        raise FormatError("it is empty" if loaded.data is None else "it has no `lock_version`")
    try:
        document = _Document.model_validate(loaded.data)
    except ValidationError as error:
        first = error.errors()[0]
        name = next(each for each in reversed(first["loc"]) if isinstance(each, str))
        cause = f"`{one_line(name, 40)}`: {first['msg'].lower()}"
        raise FormatError(cause, loaded.line(first["loc"])) from None
    lock: dict[EntryKey, LockedEntry] = {}
    for number, server in enumerate(document.servers):
        for key, entry in _locked_entries(server):
            if lock.setdefault(key, entry) is not entry:
                raise FormatError("an entry is locked twice", loaded.line(("servers", number)))
    return lock


def _entry_fields(file: str, launch: LockedLaunch) -> dict[str, Any]:
    masked = launch.masked
    names = {"env": sorted(masked.env), "headers": sorted(masked.headers)}
    fields = asdict(masked) | names | {"extras": _in_order(dict(masked.extras))}
    entry = _Entry(file=file, disabled=launch.off, digest=launch.digest, **fields)
    return entry.model_dump(mode="json", exclude_defaults=True)


def _shared_fields(entry: LockedEntry) -> dict[str, Any]:
    accepted = [{"id": key, **each._asdict()} for key, each in sorted(entry.accepted.items())]
    fields: dict[str, Any] = {"skip": entry.skip, "accepted": accepted or None}
    if entry.listing:
        surface, package = entry.listing.surface, entry.listing.package
        fields["package"] = package and {k: str(v) for k, v in asdict(package).items() if v}
        fields["instructions"] = surface.instructions
        fields |= {s.field: _in_order(list(surface.listed(s))) or None for s in LISTED_SUBJECTS}
        fields["tools"] = fields["tools"] or []
    return {name: value for name, value in fields.items() if value is not None}


def _in_order(value: Any) -> Any:
    """Sort the keys of every table, with those first that tell a reader what it is."""
    if isinstance(value, dict):
        keys = dict.fromkeys([*(key for key in _FIRST_KEYS if key in value), *sorted(value)])
        return {key: _in_order(value[key]) for key in keys}
    return list(map(_in_order, value)) if isinstance(value, list) else value


def _locked_entries(server: _Server) -> Iterator[tuple[EntryKey, LockedEntry]]:
    lists = {
        subject: tuple(cleaned(each, []) for each in getattr(server, subject.field) or ())
        for subject in LISTED_SUBJECTS
    }
    surface = Surface(instructions=server.instructions).with_lists(lists)
    listing = None if server.tools is None else PortableListing(surface, server.package)
    accepted = {each.id: Acceptance(each.rule, each.reason) for each in server.accepted}
    for each in server.entries:
        plain = each.model_dump(include={"transport", "command", "cwd", "url", "extras"})
        masked = MaskedLaunch(
            **plain,
            args=tuple(each.args),
            env=dict.fromkeys(each.env, MASK),
            headers=dict.fromkeys(each.headers, MASK),
        )
        launch = LockedLaunch(masked, each.digest, each.disabled)
        yield EntryKey(server.name, each.file), LockedEntry(launch, listing, server.skip, accepted)
