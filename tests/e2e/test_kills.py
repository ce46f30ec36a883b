"""Sends SIGKILL at random moments. The long runs are opt-in."""

import contextlib
import gzip
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import httpx2
import pytest

from tests.store.test_migrations import ask, with_next_migration
from tests.store.test_released import RELEASED
from tests.support.daemons import write_config
from tests.support.mocks import tool
from tests.support.waiting import WAIT_TIMEOUT, eventually
from tooldexd.store.files import integrity_errors, roll_back_journal
from tooldexd.store.migrate import known_formats, stored_format, upgrade
from tooldexd.store.store import Store

pytestmark = pytest.mark.slow

RUNS = [3, pytest.param(200, marks=[pytest.mark.optin, pytest.mark.timeout(7200)])]
# Each counts rows that are half written.
HALVES = """
SELECT (SELECT count(*) FROM surfaces s WHERE tool_count !=
            (SELECT count(*) FROM surface_tools WHERE surface_id = s.id)),
       (SELECT count(*) FROM servers s WHERE version_id IS NOT
            (SELECT max(id) FROM versions WHERE server_key = s.key)),
       (SELECT count(*) FROM versions v WHERE 1 != (SELECT count(*) FROM events
            WHERE server_key = v.server_key AND version = v.number)),
       (SELECT count(*) FROM versions) - (SELECT count(*) FROM probes WHERE changed)
"""
# For each line of input, it upgrades in a fork, which it kills after that many seconds. It prints
# how long the fork ran, and its exit code.
MIGRATE = """
import os, pathlib, select, signal, sys, time
import alembic.command, alembic.config, tooldexd.store.tables
from tooldexd.store.migrate import upgrade
for line in sys.stdin:
    ended, held = os.pipe()
    began = time.monotonic()
    if not (pid := os.fork()):
        upgrade(*map(pathlib.Path, sys.argv[1:]))
        os._exit(0)
    os.close(held)
    select.select([ended], [], [], float(line))
    os.close(ended)
    os.kill(pid, signal.SIGKILL)
    status = os.waitpid(pid, 0)[1]
    print(time.monotonic() - began, os.waitstatus_to_exitcode(status), flush=True)
"""


def killed_upgrades(original, runs, *migrations):
    """Kill upgrades at moments spread over one. Yield each copy, and whether it was cut short."""
    database = original.parent / "run/tooldexd.db"
    argv = [sys.executable, "-c", MIGRATE, database, *migrations]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def migrate(kill_after):
            shutil.rmtree(database.parent, ignore_errors=True)
            database.parent.mkdir()
            shutil.copy(original, database)
            print(kill_after, file=child.stdin, flush=True)
            seconds, exit_code = child.stdout.readline().split()
            return float(seconds), int(exit_code)

        whole_time, exit_code = min(migrate(WAIT_TIMEOUT) for _ in range(3))
        assert exit_code == 0
        for number in range(runs):
            _, exit_code = migrate(whole_time * (number + 0.5) / runs)
            assert exit_code in (0, -signal.SIGKILL)
            yield database, exit_code != 0


def contents(database):
    with closing(sqlite3.connect(database)) as connection:
        # The search index has no pages of its own: its rows are in other tables.
        tables = connection.execute(
            "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage"
        )
        return {
            name: (sql, connection.execute(f"SELECT * FROM {name}").fetchall())
            for name, sql in tables.fetchall()
        }


@pytest.mark.parametrize("runs", RUNS)
def test_kills_during_scans_lose_no_reported_version(home, mock, run_daemon, runs):
    chance, reported = random.Random(1), set()
    servers = {name: mock(name) for name in "abcd"}
    write_config(home / ".claude.json", servers)
    database = home / ".local/state/tooldexd/tooldexd.db"
    for _ in range(runs):
        daemon = run_daemon(wait=False)
        daemon.rescan()
        killer = threading.Timer(chance.uniform(0, 0.6), daemon.process.kill)
        killer.start()
        with contextlib.suppress(httpx2.TransportError):
            while True:
                reported |= {(s["id"], s["version"]) for s in daemon.servers(tools=False).values()}
                for server in servers.values():
                    server.set(tools=[tool(f"t{n}", f"{chance.random()}") for n in range(20)])
                daemon.rescan()
        killer.join()
        daemon.stop()
        assert (integrity_errors(database), ask(database, HALVES)) == ([], [(0, 0, 0, 0)])
        stored = ask(
            database, "SELECT s.id, number FROM versions JOIN servers s ON key = server_key"
        )
        assert reported <= set(stored)
        eventually(lambda: not any(server.alive() for server in servers.values()))
    assert len(reported) > len(servers)


@pytest.mark.parametrize("runs", RUNS)
def test_kills_during_a_migration_leave_the_old_format_or_the_new(tmp_path, runs):
    original = tmp_path / "original.db"
    with closing(Store(original)):
        ask(
            original,
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000) "
            "INSERT INTO scans SELECT i, 'rescan', i, i, 0 FROM n",
        )
    migrations = with_next_migration(
        tmp_path,
        "with op.batch_alter_table('scans', recreate='always') as table:",
        "    table.add_column(sa.Column('more', sa.Text))",
        "op.execute('UPDATE scans SET more = id')",
    )
    for database, _ in killed_upgrades(original, runs, migrations):
        assert (integrity_errors(database), ask(database, "SELECT count(*) FROM scans")) == (
            [],
            [(100_000,)],
        )
        assert stored_format(database) in (known_formats()[-1], "9000")
        upgrade(database, migrations)
        assert ask(database, "SELECT count(more) FROM scans") == [(100_000,)]


# A daemon leaves its database in the first mode, and a restored backup is in the second.
@pytest.mark.parametrize("journal_mode", ["WAL", "DELETE"])
@pytest.mark.parametrize("runs", RUNS)
def test_kills_during_the_upgrade_from_the_first_format_lose_nothing(tmp_path, runs, journal_mode):
    original, undisturbed = tmp_path / "original.db", tmp_path / "undisturbed.db"
    for path in (original, undisturbed):
        path.write_bytes(gzip.decompress((RELEASED / "0001.db.gz").read_bytes()))
        ask(path, f"PRAGMA journal_mode = {journal_mode}")
    Store(undisturbed).close()
    old, new = contents(tmp_path / "undisturbed.db.format-0001.bak"), contents(undisturbed)
    stages = Counter()
    for database, was_cut_short in killed_upgrades(original, runs):
        backup = database.with_name("tooldexd.db.format-0001.bak")
        roll_back_journal(database)
        found = stored_format(database)
        assert found in ("0001", known_formats()[-1])
        stages[was_cut_short, found, backup.exists()] += 1
        Store(database).close()
        assert integrity_errors(database) == []
        assert (contents(backup), contents(database)) == (old, new)
    print(f"By whether it was cut short, its format, and whether it had a backup: {stages}")
    assert any(was_cut_short for was_cut_short, *_ in stages)
