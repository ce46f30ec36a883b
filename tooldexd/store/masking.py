"""Masks the secrets that format 0001 could hold, and leaves no copy of them in the file.

It names that format's tables in plain SQL, since the classes in `tables` move on.
"""

import json
import logging
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any

from tooldexd.analysis.search_text import search_text
from tooldexd.masking.definitions import DefinitionScrubber, could_be_a_name
from tooldexd.masking.launches import mask_launch, mask_value, secrets_in
from tooldexd.masking.places import ValuePlace
from tooldexd.masking.prose import mask_output
from tooldexd.masking.scrubber import Scrubber
from tooldexd.model.errors import StoreError
from tooldexd.model.probe import Secrets
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.surface import Surface, Tool, tool_name
from tooldexd.store.connections import connect
from tooldexd.store.failures import as_store_error

logger = logging.getLogger(__name__)

UNMASKED_FORMAT = "0001"

_NEW_DIGESTS = "digest = randomblob(32), fingerprint = lower(hex(randomblob(32)))"
_HANDSHAKE_COLUMNS = (
    ("versions", "handshake_id"),
    ("versions", "last_handshake_id"),
    ("probes", "handshake_id"),
)

Clean = Callable[[str], str]


def mask_database(database: Path, configured: Mapping[str, Secrets]) -> None:
    """Mask a database of format 0001 in place. It can be run again if it is interrupted.

    `configured` has the secrets of today's entries, by id. The database has only their arguments
    and URLs, and a server may have repeated a variable's value.
    """
    with as_store_error(database), closing(connect(database)) as db:
        db.execute("BEGIN IMMEDIATE")
        stored = _mask_revisions(db)
        by_server = {
            key: Secrets.joined([*stored.get(key, ()), configured.get(entry_id, Secrets())])
            for key, entry_id in db.execute("SELECT key, id FROM servers").fetchall()
        }
        for server_key, secrets in by_server.items():
            if secrets.hidden:
                _scrub_listings(db, server_key, secrets)
        _scrub_messages(db, Secrets.joined([*by_server.values()]))
        db.execute("COMMIT")
        # Old values stay in free pages, also of entries that were forgotten, and in the log.
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise StoreError(f"The database {database} is open in another program. Close that.")
    if stored:
        logger.warning(
            "The upgrade masked more of the stored arguments and URLs. Backups and profiles from "
            "before it may hold passwords."
        )


def _mask_revisions(db: sqlite3.Connection) -> dict[int, list[Secrets]]:
    """Mask each stored launch, and return what that hid, by the key of its entry."""
    found: dict[int, list[Secrets]] = defaultdict(list)
    for key, server_key, text in db.execute(
        "SELECT id, server_key, summary FROM revisions"
    ).fetchall():
        fields = json.loads(text)
        stored = MaskedLaunch(**{**fields, "args": tuple(fields["args"])})
        if (masked := mask_launch(stored)) != stored:
            found[server_key].append(secrets_in(stored))
            db.execute(
                "UPDATE revisions SET summary = ? WHERE id = ?", (_json(asdict(masked)), key)
            )
    return found


def _scrub_listings(db: sqlite3.Connection, server_key: int, secrets: Secrets) -> None:
    """Scrub an entry's surfaces and handshakes.

    A changed row's digests become random: the old ones would let a password be guessed, and true
    ones could clash. A probe then compares the surface by its content.
    """
    of_server = "SELECT surface_id FROM versions WHERE server_key = ?"
    for surface_id, instructions in db.execute(
        f"SELECT id, instructions FROM surfaces WHERE id IN ({of_server})", (server_key,)
    ).fetchall():
        rows = db.execute(
            "SELECT id, raw FROM definitions JOIN surface_tools ON id = definition_id "
            "WHERE surface_id = ?",
            (surface_id,),
        ).fetchall()
        stored = Surface(tuple(json.loads(raw) for _, raw in rows), instructions)
        clean = DefinitionScrubber(secrets, stored).surface(stored)
        for (key, _), before, tool in zip(rows, stored.tools, clean.tools, strict=True):
            if tool != before:
                _replace_definition(db, key, tool)
        if clean.instructions != instructions:
            db.execute(
                f"UPDATE surfaces SET instructions = ?, {_NEW_DIGESTS} WHERE id = ?",
                (clean.instructions, surface_id),
            )
    _scrub_handshakes(db, server_key, DefinitionScrubber(secrets, Surface()))


def _replace_definition(db: sqlite3.Connection, key: int, tool: Tool) -> None:
    db.execute(
        "UPDATE definitions SET name = ?, search_text = ?, raw = ?, digest = randomblob(32) "
        "WHERE id = ?",
        (tool_name(tool), search_text(tool), _json(tool), key),
    )
    db.execute(
        f"UPDATE surfaces SET {_NEW_DIGESTS} "
        "WHERE id IN (SELECT surface_id FROM surface_tools WHERE definition_id = ?)",
        (key,),
    )


def _scrub_handshakes(
    db: sqlite3.Connection, server_key: int, scrubber: DefinitionScrubber
) -> None:
    used = " UNION ".join(
        f"SELECT {c} FROM {table} WHERE server_key = :key" for table, c in _HANDSHAKE_COLUMNS
    )
    query = f"SELECT id, value FROM handshakes WHERE id IN ({used})"
    for key, text in db.execute(query, {"key": server_key}).fetchall():
        stored = json.loads(text)
        clean = {**stored, "server_info": scrubber.free_text(stored["server_info"])}
        if clean == stored:
            continue
        # Two that differed only in a password are now one.
        db.execute("INSERT OR IGNORE INTO handshakes (value) VALUES (?)", (_json(clean),))
        (new,) = db.execute("SELECT id FROM handshakes WHERE value = ?", (_json(clean),)).fetchone()
        for table, column in _HANDSHAKE_COLUMNS:
            db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new, key))
        db.execute("DELETE FROM handshakes WHERE id = ?", (key,))


def _scrub_messages(db: sqlite3.Connection, secrets: Secrets) -> None:
    scrubber = Scrubber(secrets.hidden)
    # A summary names tools, and quotes only what their definitions keep.
    in_summary = Scrubber(value for value in secrets.hidden if not could_be_a_name(value)).text

    def output(text: str) -> str:
        return mask_output(scrubber.text(text))

    def excerpt(text: str) -> str:
        return mask_value(scrubber.text(text), ValuePlace.SCRIPT)

    _update(db, "probes", "error", output)
    _update(db, "versions", "summary", in_summary)
    for table in ("events", "notices"):
        _update(db, table, "summary", in_summary)
        _update(db, table, "summary", output, "kind = 'server_failing'")
    # Other keys of these columns hold ids, paths, digests and enums' members.
    by_column: dict[tuple[str, str], dict[str, Clean]] = {
        ("servers", "standing"): {"excerpt": excerpt},
        ("servers", "health"): dict.fromkeys(("error", "stderr_tail", "warnings"), output),
        ("servers", "client_view"): {"connection_status": output},
        ("outbox", "alert"): dict.fromkeys(("title", "body", "summary"), scrubber.text),
    }
    for (table, column), by_key in by_column.items():
        _update(db, table, column, partial(_clean_json, by_key))


def _update(
    db: sqlite3.Connection, table: str, column: str, clean: Clean, where: str = "TRUE"
) -> None:
    # An error that repeats for years is looked at once.
    db.create_function("clean", 1, cache(clean), deterministic=True)
    db.execute(
        f"UPDATE {table} SET {column} = clean({column}) "
        f"WHERE CASE WHEN {where} AND {column} IS NOT NULL THEN clean({column}) != {column} END"
    )


def _clean_json(by_key: dict[str, Clean], text: str) -> str:
    def cleaned(value: Any, clean: Clean | None = None) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(item, by_key.get(key)) for key, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item, clean) for item in value]
        return clean(value) if clean and isinstance(value, str) else value

    stored = json.loads(text)
    return text if (value := cleaned(stored)) == stored else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
