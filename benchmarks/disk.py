"""Measures the disk space of a year of history, and of one unchanged probe."""

import shutil
import sqlite3
from contextlib import closing

from benchmarks.figures import Figure
from benchmarks.year import year


def measure():
    database = year().database
    with closing(sqlite3.connect(database)) as db:
        versions, kept, tool_bytes = db.execute(
            "SELECT (SELECT count(*) FROM versions), (SELECT count(*) FROM probes), "
            "(SELECT avg(length(raw)) FROM definitions)"
        ).fetchone()
    detail = (
        f"{year().probes:,} probes, of which {kept:,} are kept; {versions:,} versions; "
        f"{tool_bytes:,.0f} bytes a tool"
    )
    return [
        Figure("An unchanged probe on disk", _bytes_a_probe(database), "{:.0f} bytes", 200),
        Figure(
            "A year of 50 servers on disk, with packages",
            database.stat().st_size / 1e6,
            "{:.1f} MB",
            40,
            detail,
        ),
    ]


def _bytes_a_probe(database):
    """Measure a probe's size from the pages that a copy frees when all probes and scans go."""
    copy = shutil.copy(database, database.with_name("emptied.db"))
    with closing(sqlite3.connect(copy)) as db:

        def value(query):
            return db.execute(query).fetchone()[0]

        probes, free = value("SELECT count(*) FROM probes"), value("PRAGMA freelist_count")
        db.executescript("DELETE FROM probes; DELETE FROM scans")
        return (value("PRAGMA freelist_count") - free) * value("PRAGMA page_size") / probes
