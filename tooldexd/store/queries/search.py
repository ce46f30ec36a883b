"""Finds and ranks the tools, prompts and templates that servers had at one time."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import reduce
from operator import add
from typing import Any, NamedTuple, cast

from sqlalchemy import ColumnElement, Text, case, false, func, literal, or_, type_coerce
from sqlmodel import Session, col, select

from tooldexd.analysis.search_query import SearchTerm
from tooldexd.model.surface import Definition
from tooldexd.store.columns import is_among
from tooldexd.store.queries.servers import revision_id_at, version_id_at
from tooldexd.store.search_index import INDEX, INDEX_NAME, match_expression
from tooldexd.store.tables import DefinitionRow, RevisionRow, ServerRow, SurfaceToolRow, VersionRow


class Match(NamedTuple):
    server_id: str
    # The value of a `Subject`.
    subject: str
    definition_id: int


def find(
    db: Session, terms: Sequence[SearchTerm], at: datetime | None, server_key: int | None
) -> Sequence[Match]:
    """Return all that has every term, the best first."""
    distance = reduce(add, map(_distance, terms)) if terms else literal(0)
    query = (
        select(
            col(ServerRow.id).label("server_id"),
            type_coerce(SurfaceToolRow.subject, Text).label("subject"),
        )
        .add_columns(col(SurfaceToolRow.definition_id), col(SurfaceToolRow.position))
        .add_columns(distance.label("distance"), _name_length(terms).label("name_length"))
        .select_from(ServerRow)
        .join(RevisionRow, col(RevisionRow.id) == revision_id_at(at))
        .join(VersionRow, col(VersionRow.id) == version_id_at(at))
        .join(SurfaceToolRow, col(SurfaceToolRow.surface_id) == VersionRow.surface_id)
        .where(col(RevisionRow.present))
    )
    if server_key is not None:
        query = query.where(col(ServerRow.key) == server_key)
    # With an offset, SQLite rates each row once, and not for the filter and again for the order.
    rated = query.offset(0).subquery().c
    ranked = (
        select(rated.server_id, rated.subject, rated.definition_id)
        .where(rated.distance.is_not(None))
        .order_by(rated.distance, rated.name_length, rated.server_id, rated.position)
    )
    return cast(Sequence[Match], db.connection().execute(ranked).all())


def definitions(db: Session, ids: Collection[int]) -> dict[int, tuple[Definition, int]]:
    """Return these definitions, each with its tokens."""
    query = select(DefinitionRow.id, DefinitionRow.raw, DefinitionRow.tokens)
    rows = db.exec(query.where(is_among(col(DefinitionRow.id), ids)))
    return {key: (json.loads(raw), tokens) for key, raw, tokens in rows}


def _distance(term: SearchTerm) -> ColumnElement[int]:
    """Rate where a tool has a term, or give NULL.

    Lower is better, and the gaps keep one word in the name ahead of several others.
    """
    in_name = _contains(func.lower(DefinitionRow.name), term)
    inside_a_word = case(
        (_contains(DefinitionRow.search_text, term), case((in_name, 20), else_=21))
    )
    return case(
        (_has_words(term, "name"), 0),
        (_starts_word_of_name(term), 1),
        (_has_words(term, "description"), 10),
        (_has_words(term, "parameters"), 11),
        else_=_of_definition(inside_a_word),
    )


def _name_length(terms: Sequence[SearchTerm]) -> ColumnElement[int]:
    """Give the length of a name that has a term. Of two such, the shorter says less besides."""
    in_name = or_(false(), *map(_starts_word_of_name, terms))
    return case((in_name, _of_definition(func.length(DefinitionRow.name))), else_=0)


def _of_definition(value: ColumnElement[int]) -> ColumnElement[int]:
    """Read a definition's row only where it is needed, since each costs a page of the file."""
    own = select(value).where(DefinitionRow.id == SurfaceToolRow.definition_id)
    return own.correlate(SurfaceToolRow).scalar_subquery()


def _starts_word_of_name(term: SearchTerm) -> ColumnElement[bool]:
    return _has_words(term, "name", prefix=True)


def _has_words(term: SearchTerm, within: str, *, prefix: bool = False) -> ColumnElement[bool]:
    expression = match_expression(term, within, prefix=prefix)
    matching = select(INDEX.c.rowid).where(INDEX.c[INDEX_NAME].match(expression))
    return col(SurfaceToolRow.definition_id).in_(matching)


def _contains(text: Any, term: SearchTerm) -> ColumnElement[bool]:
    return false() if term.substring is None else func.instr(text, term.substring) > 0
