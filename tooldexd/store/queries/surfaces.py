"""Stores surfaces and definitions, each once by its content."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from functools import cached_property
from weakref import WeakValueDictionary

from sqlalchemy import insert
from sqlmodel import Session, col, select

from tooldexd.analysis.fingerprint import fingerprint
from tooldexd.analysis.search_text import search_text
from tooldexd.analysis.tokens import surface_tokens, tool_tokens
from tooldexd.analysis.values import compact
from tooldexd.model.surface import LISTED_SUBJECTS, Definition, Subject, Surface, tool_name
from tooldexd.store.tables import (
    DefinitionRow,
    HandshakeRow,
    ServerRow,
    SurfaceRow,
    SurfaceToolRow,
    VersionRow,
)

IS_TOOL = col(SurfaceToolRow.subject) == Subject.TOOL
# Definitions that are parsed together share their keys, which saves memory.
_PARSED_TOGETHER = 100
# By digest. Requests that overlap would otherwise each hold a copy of a large listing.
_IN_USE: WeakValueDictionary[bytes, Surface] = WeakValueDictionary()


class PreparedSurface:
    """Holds a surface with what storing it needs, each part worked out when first asked for."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self._rows: dict[bytes, dict[str, object]] = {}

    @cached_property
    def digest(self) -> bytes:
        lists = {subject: list[str]() for subject in LISTED_SUBJECTS}
        for subject, _, raw, _ in self.definitions:
            lists[subject].append(raw)
        subjects = LISTED_SUBJECTS if self.surface.has_extras else [Subject.TOOL]
        parts = [compact(self.surface.instructions), *(f"[{','.join(lists[s])}]" for s in subjects)]
        return _digest(f"[{','.join(parts)}]")

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.surface)

    @cached_property
    def tokens(self) -> int:
        return surface_tokens(self.surface)

    @cached_property
    def definitions(self) -> list[tuple[Subject, Definition, str, bytes]]:
        """List each definition with its subject, its JSON and its digest."""
        # A prompt can be the same JSON as a tool, and is found by other words.
        return [
            (subject, each, raw, _digest(raw if subject is Subject.TOOL else subject + raw))
            for subject, each in self.surface.definitions
            for raw in [compact(each)]
        ]

    def stored_ids(self, db: Session) -> dict[bytes, int]:
        wanted = col(DefinitionRow.digest).in_({digest for *_, digest in self.definitions})
        return dict(db.exec(select(DefinitionRow.digest, DefinitionRow.id).where(wanted)).all())

    def new_rows(self, stored: Container[bytes]) -> list[dict[str, object]]:
        """Return a row for each distinct definition that is not stored."""
        new = {each[-1]: each for each in self.definitions if each[-1] not in stored}
        for subject, each, raw, digest in new.values():
            if digest not in self._rows:
                self._rows[digest] = {
                    "digest": digest,
                    "name": tool_name(each),
                    "tokens": tool_tokens(each) if subject is Subject.TOOL else 0,
                    "search_text": search_text(each, subject),
                    "raw": raw,
                }
        return [self._rows[digest] for digest in new]

    def prepare(self, db: Session) -> None:
        """Work out now all that `save` needs. It only reads."""
        self.new_rows(self.stored_ids(db))
        _ = self.digest, self.fingerprint, self.tokens


def row(db: Session, surface_id: int) -> SurfaceRow:
    return db.get_one(SurfaceRow, surface_id)


def save(db: Session, prepared: PreparedSurface) -> SurfaceRow:
    if known := db.exec(select(SurfaceRow).where(SurfaceRow.digest == prepared.digest)).first():
        return known
    saved = SurfaceRow(
        digest=prepared.digest,
        fingerprint=prepared.fingerprint,
        tool_count=len(prepared.surface.tools),
        tokens=prepared.tokens,
        instructions=prepared.surface.instructions,
    )
    db.add(saved)
    db.flush()
    ids = prepared.stored_ids(db)
    if rows := prepared.new_rows(ids):
        db.execute(insert(DefinitionRow), rows)
        ids = prepared.stored_ids(db)
    members = [
        {"surface_id": saved.id, "position": n, "definition_id": ids[digest], "subject": subject}
        for n, (subject, *_, digest) in enumerate(prepared.definitions)
    ]
    if members:
        db.execute(insert(SurfaceToolRow), members)
    return saved


def load(db: Session, surface_id: int) -> Surface:
    return load_many(db, [surface_id])[surface_id]


def load_many(db: Session, surface_ids: Iterable[int]) -> dict[int, Surface]:
    """Load surfaces, which must not be changed: one that is in use elsewhere is not read again."""
    heads = select(SurfaceRow.id, SurfaceRow.digest, SurfaceRow.instructions)
    rows = db.exec(heads.where(col(SurfaceRow.id).in_(set(surface_ids)))).all()
    loaded = {key: known for key, digest, _ in rows if (known := _IN_USE.get(digest))}
    lists = _load_lists(db, [key for key, *_ in rows if key not in loaded])
    for key, digest, text in rows:
        if key not in loaded:
            listed = {subject: tuple(lists[key, subject]) for subject in LISTED_SUBJECTS}
            loaded[key] = _IN_USE[digest] = Surface(instructions=text).with_lists(listed)
    return loaded


def _load_lists(db: Session, surface_ids: list[int]) -> dict[tuple[int, str], list[Definition]]:
    members = (
        select(
            SurfaceToolRow.surface_id, SurfaceToolRow.subject, DefinitionRow.id, DefinitionRow.raw
        )
        .join(DefinitionRow)
        .where(col(SurfaceToolRow.surface_id).in_(surface_ids))
        .order_by(col(SurfaceToolRow.surface_id), col(SurfaceToolRow.position))
    )
    parsed: dict[int, Definition] = {}
    lists: dict[tuple[int, str], list[Definition]] = defaultdict(list)
    for batch in db.exec(members).partitions(_PARSED_TOGETHER):
        new = {key: raw for _, _, key, raw in batch if key not in parsed}
        parsed.update(zip(new, json.loads(f"[{','.join(new.values())}]"), strict=True))
        for surface_id, subject, key, _ in batch:
            lists[surface_id, subject].append(parsed[key])
    return lists


def current_tool_names(db: Session, server_ids: Collection[str]) -> frozenset[str]:
    query = (
        select(DefinitionRow.name)
        .select_from(ServerRow)
        .join(VersionRow, col(VersionRow.id) == ServerRow.version_id)
        .join(SurfaceToolRow, col(SurfaceToolRow.surface_id) == VersionRow.surface_id)
        .join(DefinitionRow)
        .where(col(ServerRow.id).in_(server_ids), IS_TOOL)
    )
    return frozenset(db.exec(query))


def bare_fingerprints(db: Session, server_ids: Collection[str]) -> set[str]:
    """Return the fingerprints of those entries that were last listed by a bare probe."""
    query = (
        select(SurfaceRow.fingerprint, col(HandshakeRow.value))
        .select_from(ServerRow)
        .join(VersionRow, col(VersionRow.id) == ServerRow.version_id)
        .join(SurfaceRow)
        .join(HandshakeRow, col(HandshakeRow.id) == VersionRow.last_handshake_id)
        .where(col(ServerRow.id).in_(server_ids))
    )
    return {digest for digest, handshake in db.exec(query) if handshake.is_bare}


def listed_tools(db: Session, server_ids: Collection[str]) -> dict[str, dict[str, int]]:
    """Return the tokens of each tool that these entries last listed, by id and name."""
    query = (
        select(ServerRow.id, DefinitionRow.name, DefinitionRow.tokens)
        .select_from(ServerRow)
        .join(VersionRow, col(VersionRow.id) == ServerRow.version_id)
        .join(SurfaceToolRow, col(SurfaceToolRow.surface_id) == VersionRow.surface_id)
        .join(DefinitionRow)
        .where(col(ServerRow.id).in_(server_ids), IS_TOOL)
    )
    tools: dict[str, dict[str, int]] = {key: {} for key in server_ids}
    for key, name, tokens in db.exec(query):
        tools[key][name] = tools[key].get(name, 0) + tokens
    return tools


def tools_not_in(db: Session, surface_id: int, other_id: int) -> set[str]:
    """Return the names of a surface's tools that the other lacks, or defines otherwise."""
    others = select(SurfaceToolRow.definition_id).where(
        SurfaceToolRow.surface_id == other_id, IS_TOOL
    )
    query = (
        select(DefinitionRow.name)
        .join(SurfaceToolRow)
        .where(SurfaceToolRow.surface_id == surface_id)
    )
    return set(db.exec(query.where(IS_TOOL, col(DefinitionRow.id).not_in(others))))


def tool_names(db: Session, surface_ids: Collection[int]) -> dict[int, set[str]]:
    """Return the tool names of each surface, without parsing a definition."""
    query = (
        select(SurfaceToolRow.surface_id, DefinitionRow.name)
        .join(DefinitionRow)
        .where(col(SurfaceToolRow.surface_id).in_(surface_ids), IS_TOOL)
    )
    names: dict[int, set[str]] = {surface_id: set() for surface_id in surface_ids}
    for surface_id, name in db.exec(query):
        names[surface_id].add(name)
    return names


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
