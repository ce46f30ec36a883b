"""Docker's MCP Toolkit: for each profile, its gateway and the catalog's servers behind it."""

import hashlib
import json
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from tooldexd.clients.spec import ClientSpec
from tooldexd.discovery.builder import DiscoveryBuilder, source_of
from tooldexd.discovery.dialect import Dialect
from tooldexd.discovery.entries import build_entry
from tooldexd.discovery.loading import warned
from tooldexd.discovery.place import Place
from tooldexd.discovery.spec import ConfigSpec, Evidence
from tooldexd.files.databases import stored_json
from tooldexd.files.documents import Document
from tooldexd.files.formats.values import list_at, strings_at, table_at, text_at
from tooldexd.files.locations import HOME
from tooldexd.model.entry import Blocker, Entry, RawLaunch, Scope
from tooldexd.model.grouping import group_by
from tooldexd.model.status import FileStatus, ProbeStatus, Transport
from tooldexd.model.surface import Tool

_FAMILY = "docker_mcp"
_DIALECT = Dialect("Docker MCP Toolkit")
# Only the database is read. Any `docker mcp profile` command first migrates Docker's older files,
# once and for good, and may fail at that while the engine is down.
_DATABASE = HOME / ".docker/mcp/mcp-toolkit.db"
_PROFILES = "SELECT id, servers FROM working_set ORDER BY id"

_GATEWAY = "gateway"
_RUN = ("mcp", "gateway", "run")
# With one of these, a gateway serves something other than its profile.
_OTHER_SOURCES = frozenset(
    {"--servers", "--tools", "--enable-all-servers", "--mcp-registry", "--oci-ref"}
    | {
        f"--{prefix}{source}"
        for source in ("catalog", "registry", "config", "tools-config")
        for prefix in ("", "additional-")
    }
)
_DYNAMIC_TOOLS = (
    "Unless `docker mcp feature disable dynamic-tools` was run, the gateway's `mcp-exec`, "
    "`mcp-add` and `code-mode` reach other tools, so a rule that denies one can be got round."
)


def _read_toolkit(builder: DiscoveryBuilder, config: ConfigSpec) -> None:
    document = builder.disk.rows(builder.disk.path(_DATABASE), _PROFILES)
    stored = {name: text for name, text in document.data or () if isinstance(name, str)}
    profiles = {name: stored_json(text) for name, text in stored.items()}
    if any(profiles[name] is None and stored[name] not in (None, "null") for name in stored):
        document = builder.disk.report_broken(document.path, "a profile's servers are not JSON")
        profiles = {}
    add_profiles(builder, document, profiles)
    _count_gateways_once(builder)


def add_profiles(builder: DiscoveryBuilder, document: Document, profiles: dict[str, Any]) -> None:
    """Add a source and entries for each profile, given its list of servers by its id."""
    if not profiles:
        source = source_of(_FAMILY, document)
        builder.add(replace(source, status=FileStatus.EMPTY) if document.found else source)
    for name, profile in profiles.items():
        place = Place(f"{_FAMILY}:{name}", _FAMILY, Scope.USER, document.path)
        servers = [each for each in list_at(profile) if isinstance(each, dict)]
        source = replace(source_of(place.client, document), status=FileStatus.EMPTY)
        entries = []
        if servers:
            gateway = _gateway(builder, place, name, servers)
            entries = [gateway, *(_member(place, server, gateway) for server in servers)]
            names = tuple(dict.fromkeys(entry.name for entry in entries))
            source = replace(source, status=FileStatus.FOUND, server_ids=names)
        builder.add(source, entries)


def _count_gateways_once(builder: DiscoveryBuilder) -> None:
    """Mark as the same server the entries by which clients start one profile's gateway."""
    gateways = group_by(filter(_profile_served_by, builder.entries.values()), _profile_served_by)
    for entries in gateways.values():
        main = min(entries, key=lambda e: (e.family != _FAMILY, e.disabled, e.needs_trust))
        for entry in entries:
            same_as = entry.same_as if entry is main else main.id
            builder.entries[entry.id] = replace(warned(entry, _DYNAMIC_TOOLS), same_as=same_as)


def _profile_served_by(entry: Entry) -> str | None:
    spec = entry.launch or entry.declared
    if PurePath(spec.command or "").name != "docker" or spec.args[:3] != _RUN:
        return None
    words = [word for arg in spec.args[3:] for word in arg.split("=", 1)]
    values = dict(pairwise(words))
    has_secrets_file = values.get("--secrets", "docker-desktop").split(":")[0] != "docker-desktop"
    if has_secrets_file or not _OTHER_SOURCES.isdisjoint(words):
        return None
    return values.get("--profile", "default")


def _gateway(builder: DiscoveryBuilder, place: Place, profile: str, servers: list[Any]) -> Entry:
    raw = {"command": "docker", "args": [*_RUN, "--profile", profile]}
    entry = build_entry(_GATEWAY, raw, _DIALECT, place, builder.disk.machine, builder.disk)
    # The command stays the same when the profile is edited, and the gateway's tools do not.
    choices = [
        [_origin(server), server.get("tools"), *filter(None, [server.get("config")])]
        for server in servers
    ]
    digest = hashlib.sha256(json.dumps(choices, sort_keys=True).encode()).hexdigest()
    return replace(
        entry, declared=replace(entry.declared, extras={"profile": digest}), implied=True
    )


def _member(place: Place, server: dict[str, Any], gateway: Entry) -> Entry:
    origin = _origin(server)
    name = text_at(server, "snapshot", "server", "name") or _name_in(origin)
    if endpoint := text_at(server, "endpoint"):
        declared = RawLaunch(Transport.HTTP, url=endpoint)
    else:
        declared = RawLaunch(Transport.STDIO, extras={"image": origin})
    allowed = server.get("tools")
    return Entry(
        id=replace(place, tag="server" if name == _GATEWAY else None).entry_id(name),
        name=name,
        client=place.client,
        family=place.family,
        scope=place.scope,
        source_path=place.path,
        declared=declared,
        blocker=Blocker(
            ProbeStatus.SKIPPED,
            "It runs behind Docker's gateway. The tools shown are those of Docker's catalog.",
            f"The live ones are those of {gateway.id}.",
        ),
        catalog_tools=tuple(
            _tool(tool)
            for tool in list_at(server, "snapshot", "server", "tools")
            if text_at(tool, "name") and (not isinstance(allowed, list) or tool["name"] in allowed)
        ),
    )


def _origin(server: dict[str, Any]) -> str:
    return text_at(server, "image") or text_at(server, "endpoint") or text_at(server, "source")


def _name_in(origin: str) -> str:
    """Name a server after its image, or its URL's host. The rest of a URL may hold a secret."""
    if found := re.match(r"\w+://(?:[^/?#]*@)?([^/:?#]+)", origin):
        return found[1]
    return re.split("[@:]", origin.partition("@")[0].rpartition("/")[2])[0] or "unnamed"


def _tool(tool: dict[str, Any]) -> Tool:
    """Make a tool's definition from the catalog's, which has `arguments` or `parameters`."""
    definition = {
        "name": tool["name"],
        "description": text_at(tool, "description"),
        "inputSchema": _input_schema(tool),
    }
    hints = table_at(tool, "annotations")
    return definition | {"annotations": hints} if hints else definition


def _input_schema(tool: dict[str, Any]) -> dict[str, Any]:
    arguments = [each for each in list_at(tool, "arguments") if text_at(each, "name")]
    spellings = (("type", "type"), ("description", "desc"), ("items", "items"))
    properties = {
        each["name"]: {key: each[written] for key, written in spellings if each.get(written)}
        for each in arguments
    }
    required = [each["name"] for each in arguments if not each.get("optional")]
    if not arguments:
        properties = table_at(tool, "parameters", "properties")
        required = strings_at(tool, "parameters", "required")
    schema = {"type": "object", "properties": properties}
    return schema | {"required": required} if required else schema


_CONFIG = ConfigSpec(
    family=_FAMILY,
    dialect=_DIALECT,
    finish=_read_toolkit,
    also_reads=((_DATABASE, "its profiles, each as `docker_mcp:PROFILE`"),),
    checked=Evidence.SOURCE,
)

DOCKER_MCP = ClientSpec(_CONFIG, permissions=())
