"""Finds and ranks the tools, prompts or templates that servers had at one time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from operator import add
from typing import Any

from sqlalchemy import ColumnElement, case, false, func, or_
from sqlmodel import Session, col, select

from tooldexd.analysis.search_query import SearchTerm
from tooldexd.model.surface import Subject, Tool
from tooldexd.store.queries.servers import revision_id_at, version_id_at
from tooldexd.store.search_index import INDEX, INDEX_NAME, match_expression
from tooldexd.store.tables import DefinitionRow, RevisionRow, ServerRow, SurfaceToolRow, VersionRow


@dataclass(frozen=True, slots=True)
class ToolMatch:
    server_id: str
    tool: Tool
    tokens: int


def find_tools(
    db: Session,
    terms: Sequence[SearchTerm],
    *,
    at: datetime | None,
    server_key: int | None,
    offset: int,
    limit: int | None,
    subject: Subject = Subject.TOOL,
) -> tuple[list[ToolMatch], int]:
    """Return one page of the tools that have every term, the best first, and their total count."""
    query = (
        select(ServerRow.id, DefinitionRow.id, func.count().over())
        .select_from(ServerRow)
        .join(RevisionRow, col(RevisionRow.id) == revision_id_at(at))
        .join(VersionRow, col(VersionRow.id) == version_id_at(at))
        .join(SurfaceToolRow, col(SurfaceToolRow.surface_id) == VersionRow.surface_id)
        .join(DefinitionRow)
        .where(col(RevisionRow.present), SurfaceToolRow.subject == subject)
        .where(*(or_(_has_words(t), _contains(DefinitionRow.search_text, t)) for t in terms))
        .order_by(*_ranking(terms), col(ServerRow.id), col(SurfaceToolRow.position))
    )
    if server_key is not None:
        query = query.where(ServerRow.key == server_key)
    page = db.exec(query.offset(offset).limit(limit)).all()
    bodies = select(DefinitionRow.id, DefinitionRow.raw, DefinitionRow.tokens).where(
        col(DefinitionRow.id).in_({definition_id for _, definition_id, _ in page})
    )
    tools = {key: (json.loads(raw), tokens) for key, raw, tokens in db.exec(bodies)}
    matches = [ToolMatch(server_id, *tools[key]) for server_id, key, _ in page]
    return matches, page[0][2] if page else 0


def _ranking(terms: Sequence[SearchTerm]) -> list[ColumnElement[int]]:
    """Return the sort keys, on which a lower value is a better match."""
    if not terms:
        return []
    # Of two names that have the same words, the shorter says less besides.
    in_name = or_(*(_starts_word_of_name(term) for term in terms))
    name_length = case((in_name, func.length(DefinitionRow.name)), else_=0)
    return [reduce(add, map(_distance, terms)), name_length]


def _distance(term: SearchTerm) -> ColumnElement[int]:
    """Rate where a tool has a term. The gaps keep one word in the name ahead of several others."""
    return case(
        (_has_words(term, "name"), 0),
        (_starts_word_of_name(term), 1),
        (_has_words(term, "description"), 10),
        (_has_words(term), 11),
        (_contains(func.lower(DefinitionRow.name), term), 20),
        else_=21,
    )


def _starts_word_of_name(term: SearchTerm) -> ColumnElement[bool]:
    return _has_words(term, "name", prefix=True)


def _has_words(
    term: SearchTerm, within: str | None = None, *, prefix: bool = False
) -> ColumnElement[bool]:
    expression = match_expression(term, within, prefix=prefix)
    matching = select(INDEX.c.rowid).where(INDEX.c[INDEX_NAME].match(expression))
    # The sum keeps SQLite from looking up every match of all time once for each server.
    return (col(DefinitionRow.id) + 0).in_(matching)


def _contains(text: Any, term: SearchTerm) -> ColumnElement[bool]:
    return false() if term.substring is None else func.instr(text, term.substring) > 0
