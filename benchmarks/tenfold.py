"""Copies the year's rows tenfold: as ten years, or as ten times the servers."""

import sqlite3
from contextlib import closing

from benchmarks.year import SERVERS, WEEK, WEEKS

COPIES = 10
_YEAR_IN_MS = int((WEEKS * WEEK).total_seconds() * 1000)
_TABLES = (
    *("scans", "probes", "events", "versions", "changed_tools"),
    *("surfaces", "surface_tools", "definitions", "handshakes"),
)
_IDS = (
    *("id", "scan_id", "version_id", "surface_id", "definition_id"),
    *("handshake_id", "last_handshake_id"),
)
_TIMES = ("at", "started_at", "finished_at", "first_seen", "last_seen")
# Above every id of the year.
_ID_STEP = 1_000_000
# Each is an SQL expression for a column, in which `n` is the number of the copy.
_KEPT_UNIQUE = {
    "digest": "CAST(digest || n AS BLOB)",
    "value": "json_set(value, '$.server_info.title', n)",
}


def ten_years(source, target):
    earlier = f"({COPIES - 1} - n) * {_YEAR_IN_MS}"
    new_number = "{} + n * " + str(WEEKS + 1)
    columns = {
        **{name: f"{name} + n * {_ID_STEP}" for name in _IDS},
        **{name: f"{name} - {earlier}" for name in _TIMES},
        **{name: new_number.format(name) for name in ("number", "version", "same_as")},
    }
    with closing(_copied(source, target, _TABLES, columns, "copies CROSS JOIN {}")) as db, db:
        db.execute(f"UPDATE servers SET version_id = version_id + {(COPIES - 1) * _ID_STEP}")
        for table in ("revisions", "statuses"):
            db.execute(f"UPDATE {table} SET at = at - {(COPIES - 1) * _YEAR_IN_MS}")


def ten_times_the_servers(source, target):
    keys = (*_IDS, "key", "server_key", "revision_id", "last_revision_id")
    name = f"'server-' || (substr(name, 8) + n * {SERVERS})"
    columns = {
        **{key: f"{key} * {COPIES} + n" for key in keys},
        "servers.name": name,
        "servers.id": f"client || ':' || {name}",
    }
    tables = (*_TABLES, "servers", "revisions", "statuses")
    _copied(source, target, tables, columns, "{} CROSS JOIN copies").close()


def _copied(source, target, tables, columns, pairs):
    """Copy rows. `pairs` gives them in the order of their new ids, as the daemon would add them."""
    db = sqlite3.connect(target)
    with closing(sqlite3.connect(source)) as original:
        original.backup(db)
    db.execute("PRAGMA journal_mode = OFF")
    db.execute("ATTACH ? AS year", [str(source)])
    numbers = ", ".join(f"({n})" for n in range(COPIES))
    expressions = _KEPT_UNIQUE | columns
    with db:
        for table in tables:
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})").fetchall()]
            values = [expressions.get(f"{table}.{n}", expressions.get(n, n)) for n in names]
            db.execute(f"DELETE FROM {table}")
            db.execute(
                f"WITH copies(n) AS (VALUES {numbers}) INSERT INTO {table} "
                f"SELECT {', '.join(values)} FROM {pairs.format(f'year.{table}')}"
            )
    return db
