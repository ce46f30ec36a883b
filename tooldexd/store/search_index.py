"""Describes the full-text index of tool definitions, and matches other texts by the same rules.

Triggers on `definitions` keep the index in step. A migration that rebuilds that table must make
them again.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing

from sqlalchemy import column, insert, table
from sqlmodel import Session

from tooldexd.analysis.search_query import SearchTerm

INDEX_NAME = "search_index"
TOKENIZER = "porter unicode61 remove_diacritics 2"
# FTS5 takes queries and commands through a column that has the table's name.
INDEX = table(INDEX_NAME, column("rowid"), column(INDEX_NAME))
# Set in a session's `info` when the write-ahead log must be emptied after the commit.
PURGED = "purged"


def match_expression(term: SearchTerm, within: str | None = None, *, prefix: bool = False) -> str:
    """Write a term in FTS5's syntax, quoted so that none of it is an operator.

    `within` names a column: `name`, `description` or `parameters`.
    """
    quoted = ('"' + phrase.replace('"', '""') + '"' for phrase in term.phrases)
    either = " OR ".join(phrase + ("*" if prefix else "") for phrase in quoted)
    return f"{within}: ({either})" if within else either


def purge_deleted(db: Session) -> None:
    """Remove the words of deleted definitions, which FTS5 only marks until it merges its parts."""
    db.execute(insert(INDEX).values({INDEX_NAME: "optimize"}))
    db.info[PURGED] = True


def match_texts(texts: Iterable[str], terms: Sequence[SearchTerm]) -> list[set[int]]:
    """Return for each term the positions of the texts that have it. They need not be stored."""
    rows = list(enumerate(texts))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='{TOKENIZER}')")
        db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        query = (
            "SELECT rowid FROM texts WHERE texts MATCH ? "
            "UNION SELECT rowid FROM texts WHERE instr(text, ?)"
        )
        return [
            {position for (position,) in db.execute(query, (match_expression(t), t.substring))}
            for t in terms
        ]
