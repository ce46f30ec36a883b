"""Tests creating, upgrading and refusing a database."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.daemons import BIN
from tooldexd.folders import bundled
from tooldexd.model.errors import StoreRefused
from tooldexd.store.files import integrity_errors
from tooldexd.store.migrate import SCHEMA_FILE, known_formats, stored_format, upgrade
from tooldexd.store.store import Store


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "100% odd? #name" / "tooldexd.db"
    path.parent.mkdir()
    Store(path).close()
    return path


def ask(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def with_next_migration(tmp_path, *statements):
    folder = shutil.copytree(bundled("migrations"), tmp_path / "migrations")
    body = "".join(f"    {statement}\n" for statement in statements)
    (folder / "versions/9000_next.py").write_text(
        "import sqlalchemy as sa\nfrom alembic import op\n"
        f"revision, down_revision = '9000', '{known_formats()[-1]}'\ndef upgrade():\n{body}"
    )
    return folder


def test_a_new_database_is_private_and_in_wal(database):
    assert database.stat().st_mode & 0o777 == 0o600
    assert ask(database, "PRAGMA journal_mode") == [("wal",)]


def test_alembic_upgrades_from_a_checkout_and_finds_the_tables_as_declared(home):
    for arguments in (["upgrade", "head"], ["check"]):
        checkout = bundled("migrations").parent
        ran = subprocess.run([BIN / "alembic", *arguments], cwd=checkout, capture_output=True)
        assert ran.returncode == 0, ran.stderr.decode()
    assert stored_format(home / ".local/state/tooldexd/tooldexd.db") == known_formats()[-1]


def schema_of(database):
    """Write the SQL that makes the database's tables, other than those that SQLite adds itself."""
    own = "name NOT LIKE 'sqlite_%' AND (type != 'table' OR name NOT LIKE 'search_index_%')"
    order = "type != 'table', type, name"
    rows = ask(database, f"SELECT sql FROM sqlite_master WHERE {own} ORDER BY {order}")
    stamp = f"INSERT INTO alembic_version VALUES ('{stored_format(database)}')"
    text = "".join(f"{sql.strip()};\n" for sql in (*(sql for (sql,) in rows), stamp))
    return re.sub(r" +\n", "\n", text)


def test_a_new_database_is_what_the_migrations_make(home, tmp_path):
    checkout = bundled("migrations").parent
    subprocess.run([BIN / "alembic", "upgrade", "head"], cwd=checkout, check=True)
    migrated = schema_of(home / ".local/state/tooldexd/tooldexd.db")
    if os.environ.get("UPDATE_DOCS"):
        (bundled("migrations") / SCHEMA_FILE).write_text(migrated)
    Store(tmp_path / "new.db").close()
    assert sorted_lines(schema_of(tmp_path / "new.db")) == sorted_lines(migrated), "run `make docs`"


def sorted_lines(schema):
    """Alembic writes the constraints of a table that it rebuilds in no fixed order."""
    return [sorted(line.rstrip(",") for line in each.splitlines()) for each in schema.split(";\n")]


def test_a_migration_copies_the_database_first_and_keeps_child_rows(database, tmp_path):
    ask(database, "INSERT INTO scans VALUES (1, 'rescan', 0, 0, 0)")
    ask(database, "INSERT INTO notices (scan_id, kind, summary) VALUES (1, 'baseline', '')")
    before = stored_format(database)
    rebuild = (
        "with op.batch_alter_table('scans', recreate='always') as table:",
        "    table.add_column(sa.Column('more', sa.Text))",
    )
    upgrade(database, with_next_migration(tmp_path, *rebuild))
    assert (stored_format(database), ask(database, "SELECT scan_id FROM notices")) == (
        "9000",
        [(1,)],
    )
    copy = database.with_name(f"tooldexd.db.format-{before}.bak")
    assert (stored_format(copy), integrity_errors(copy), copy.stat().st_mode & 0o777) == (
        before,
        [],
        0o600,
    )


def test_a_migration_that_fails_changes_nothing(database, tmp_path):
    tables = ask(database, "SELECT sql FROM sqlite_master")
    migrations = with_next_migration(tmp_path, "op.drop_table('outbox')", "raise KeyError")
    with pytest.raises(KeyError):
        upgrade(database, migrations)
    assert ask(database, "SELECT sql FROM sqlite_master") == tables
    assert stored_format(database) == known_formats()[-1]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: ask(path, "UPDATE alembic_version SET version_num = 9000"), "newer release"),
        (lambda path: ask(path, "DROP TABLE alembic_version"), "not a tooldexd database"),
        (lambda path: path.write_bytes(b"?" * 8192), "is damaged. Nothing was deleted"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
    ],
)
def test_a_database_that_cannot_be_used_is_refused_untouched(database, spoil, said):
    spoil(database)
    before = database.read_bytes()
    with pytest.raises(StoreRefused, match=said):
        Store(database)
    assert database.read_bytes() == before
