"""The benchmarks write their history with the engine's own code, and must keep up with it."""

import sqlite3
from contextlib import closing

from benchmarks import year


def test_a_week_of_the_benchmarks_history_has_two_versions_of_each_server(monkeypatch):
    monkeypatch.setattr(year, "WEEKS", 1)
    week = year.year.__wrapped__()
    with week.folder, closing(sqlite3.connect(week.database)) as db:
        counts = db.execute("SELECT count(*) FROM versions GROUP BY server_key").fetchall()
    assert counts == [(2,)] * year.SERVERS
