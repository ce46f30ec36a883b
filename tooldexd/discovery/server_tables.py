"""Finds the servers in a parsed file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldexd.discovery.dialect import ALL_FIELDS, Field
from tooldexd.discovery.spec import ConfigSpec, File
from tooldexd.files.disk import Disk
from tooldexd.files.documents import Document
from tooldexd.files.formats.values import KeyPath, dig, is_misspelling, table_at, text_at
from tooldexd.model.text import one_line

# Where any client keeps its servers. The last is the top level.
KEYS_OF_ANY_CLIENT: tuple[KeyPath, ...] = (
    ("mcpServers",),
    ("servers",),
    ("mcp_servers",),
    ("context_servers",),
    ("amp.mcpServers",),
    ("mcp", "servers"),
    ("mcp",),
    ("extensions",),
    (),
)
_SERVER_KEYS = {"transport"} | {
    key for key, meaning in ALL_FIELDS.items() if meaning in (Field.COMMAND, Field.URL)
}


@dataclass(slots=True)
class ServerTable:
    document: Document
    servers: dict[str, Any] = field(default_factory=dict, repr=False)
    repeated: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_servers(disk: Disk, client: ConfigSpec, file: File, path: Path) -> ServerTable:
    keys = file.keys or client.keys
    document = disk.read(path, keep=(*keys, *(file.beside or ())))
    if not document.found:
        return ServerTable(document)
    found = servers_in(disk, client, document, keys)
    has_own_key = any(dig(document.data, *key) is not None for key in keys)
    if found.document.found and not has_own_key and file.beside is None:
        document = disk.read(path)
        _look_elsewhere(found, document, None if file.any_key else (client, keys[0]))
    found.warnings += _unread_keys(client, document, keys, found.servers)
    return found


def _unread_keys(
    client: ConfigSpec, document: Document, own: tuple[KeyPath, ...], listed: dict[str, Any]
) -> list[str]:
    """Warn of each top-level key that is meant to hold servers, and from which none is listed."""
    return [
        f"`{one_line(key, 40)}` is not read, so its servers are not listed. "
        f"{client.dialect.title} looks for them under `{'.'.join(own[0])}`."
        for key, value in table_at(document.data).items()
        if all(key != path[0] for path in own)
        and value
        and listed.keys().isdisjoint({key, *table_at(value)})
        if is_misspelling(key, own[0][0]) or any(map(looks_like_a_server, table_at(value).values()))
    ]


def servers_in(
    disk: Disk, client: ConfigSpec, document: Document, keys: tuple[KeyPath, ...]
) -> ServerTable:
    found = ServerTable(document)
    if not isinstance(document.data, dict | None):
        return ServerTable(disk.report_broken(document.path, "the top level is not a table"))
    for key in keys:
        value = dig(document.data, *key)
        if isinstance(value, dict):
            found.servers |= value
            _note_repeats(found, document, key)
        elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
            _take_list(found, value)
            if value and not client.takes_lists:
                found.warnings.append(f"{client.dialect.title} needs `{key[-1]}` to be a table.")
        elif value is not None:
            return ServerTable(
                disk.report_broken(document.path, f"`{key[-1]}` is not a table of servers")
            )
    if client.rewrite:
        found.servers = client.rewrite(found.servers)
    return found


def _take_list(found: ServerTable, items: list[Any]) -> None:
    for position, item in enumerate(items, 1):
        name = text_at(item, "name") or text_at(item, "uses") or f"unnamed-{position}"
        if name in found.servers:
            found.repeated.append(name)
        found.servers[name] = item


def _look_elsewhere(
    found: ServerTable, whole: Document, expected: tuple[ConfigSpec, KeyPath] | None
) -> None:
    """List, with a warning, servers that were pasted from another client's instructions."""
    for key in KEYS_OF_ANY_CLIENT:
        table = table_at(whole.data, *key)
        if servers := {name: raw for name, raw in table.items() if looks_like_a_server(raw)}:
            found.servers = servers
            _note_repeats(found, whole, key)
            if expected:
                client, own = expected
                where = f"under `{'.'.join(key)}`" if key else "at the top level"
                found.warnings.append(
                    f"The servers are {where}, and {client.dialect.title} looks for them "
                    f"under `{'.'.join(own)}`."
                )
            return


def looks_like_a_server(raw: Any) -> bool:
    return isinstance(raw, dict) and not _SERVER_KEYS.isdisjoint(raw)


def _note_repeats(found: ServerTable, document: Document, key: KeyPath) -> None:
    for path in document.duplicates:
        if path[:-1] == key:
            found.repeated.append(path[-1])
        elif path == key[: len(path)]:
            found.warnings.append(f"`{path[-1]}` appears twice. Only the last one counts.")
        elif path[: len(key)] == key:
            name = path[len(key)]
            found.warnings.append(f'A key appears twice in "{name}". Only the last one counts.')
