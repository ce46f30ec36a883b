"""The sub-agents that Markdown files define, each a narrower copy of its client."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tooldexd.access.decide import hides_all_of
from tooldexd.access.declared import AgentFields
from tooldexd.access.previous import PreviousSnapshot, stored
from tooldexd.access.snapshot import Agent, LoadedServer
from tooldexd.access.spec import AgentContext, ClientWithPermissions, PermissionSpec, Subagents
from tooldexd.access.values import AgentKind
from tooldexd.discovery.entries import build_entry
from tooldexd.discovery.place import Place
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Format
from tooldexd.files.formats.front_matter import front_matter
from tooldexd.files.formats.values import list_at, table_at, text_at
from tooldexd.masking.prose import mask_text
from tooldexd.model.entry import Entry, Scope, entry_id
from tooldexd.model.text import one_line


def subagents(
    spec: PermissionSpec, context: AgentContext, parent: Agent, previous: PreviousSnapshot
) -> list[Agent]:
    """Read those that the context's own folders define. Of two with one name, the first counts."""
    if (kind := spec.subagents) is None:
        return []
    disk = context.disk
    last_good = {
        agent.files[0]: agent
        for agent in previous.agents(parent.client, context.project)
        if agent.kind is AgentKind.SUBAGENT
    }
    found: dict[str, Agent] = {}
    for folder in map(context.path, [kind.project_folder] if context.project else kind.folders):
        for path in _files_in(disk, kind, folder):
            fields = read_front_matter(disk, path)
            agent = None
            if fields is None:
                agent = last_good.get(stored(path))
            elif isinstance(fields.get("name"), str | int):
                agent = _subagent(spec, kind, context, parent, fields, path)
            if agent:
                found.setdefault(agent.id, agent)
    return list(found.values())


def inline_entries(disk: Disk, client: ClientWithPermissions, project: Path) -> Iterator[Entry]:
    """Yield the servers that a project's sub-agents define. Only a lock has these."""
    config, kinds = client.config, filter(None, (spec.subagents for spec in client.permissions))
    files = (_files_in(disk, kind, disk.path(kind.project_folder, project)) for kind in kinds)
    for path in chain.from_iterable(files):
        place = Place(f"{config.family}_subagent", config.family, Scope.PROJECT, path, project)
        for name, raw in _inline_servers(read_front_matter(disk, path) or {}).items():
            yield build_entry(name, raw, config.dialect, place, disk.machine, disk)


def _files_in(disk: Disk, kind: Subagents, folder: Path) -> list[Path]:
    return disk.files_below(folder, ".md") if kind.deep else disk.children(folder, "*.md")


def read_front_matter(disk: Disk, path: Path) -> dict[str, Any] | None:
    """Return the fields at the top of a Markdown file. None if the file is broken."""
    document = disk.read(path, Format.TEXT)
    fields = front_matter(document.data) if document.found else {}
    if isinstance(fields, str):
        disk.report_broken(path, fields)
        return None
    return None if document.unknown else fields


def _subagent(
    spec: PermissionSpec,
    kind: Subagents,
    context: AgentContext,
    parent: Agent,
    fields: dict[str, Any],
    path: Path,
) -> Agent:
    name = one_line(mask_text(str(fields["name"])[:500]), 100)
    narrowed = kind.narrow(parent, context, fields, path)
    # A server that only a sub-agent defines is no entry: it is named, and never started.
    own = {
        server: LoadedServer(
            id=entry_id(f"{parent.client}_subagent", f"{name}/{server}", context.project),
            name=server,
            prefix=spec.prefix(server),
        )
        for server in map(mask_text, _inline_servers(fields))
    }
    inherited = [server for server in parent.servers if server.name not in own]
    servers = [server for server in inherited if not hides_all_of(narrowed, server)]
    description = one_line(mask_text(text_at(fields, "description")[:2000]))
    return narrowed.model_copy(
        update={
            "id": entry_id(parent.client, name, context.project),
            "name": name,
            "kind": AgentKind.SUBAGENT,
            "project_path": stored(context.project) if context.project else None,
            "parent": parent.id,
            "servers": (*servers, *own.values()),
            "unloaded": (*parent.unloaded, *(s.id for s in parent.servers if s not in servers)),
            "declared": AgentFields(description=description or None),
            "files": (stored(path),),
        }
    )


def _inline_servers(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the servers that a sub-agent defines, in a list of tables or in one table."""
    tables = [table_at(item) for item in list_at(fields, "mcpServers")]
    tables += (table_at(fields, key) for key in ("mcpServers", "mcp_servers"))
    return {name: raw for table in tables for name, raw in table.items()}
