import os
import shutil
import sqlite3
from contextlib import closing

from tests.support.daemons import command
from tooldexd.daemon.first_start import creating_database
from tooldexd.daemon.state_folder import lock_state_folder
from tooldexd.folders import locate_folders
from tooldexd.store.files import integrity_errors
from tooldexd.store.migrate import known_formats, stored_format


def test_a_child_creates_a_private_database_and_runs_nothing_of_the_working_folder(home):
    (home / "alembic.py").write_text("open('ran', 'w').close()")
    folders = locate_folders(os.environ)
    with creating_database(folders):
        pass
    assert stored_format(folders.database) == known_formats()[-1]
    assert folders.database.stat().st_mode & 0o777 == 0o600
    assert not (home / "ran").exists()


def test_the_child_leaves_the_state_folder_of_another_daemon_alone():
    folders = locate_folders(os.environ)
    with lock_state_folder(folders), creating_database(folders):
        pass
    assert not folders.database.exists()


def test_a_start_undoes_a_write_that_was_killed_in_a_restored_backup(tmp_path):
    database, backup = locate_folders(os.environ).database, tmp_path / "backup.db"
    assert command("tooldexd", "run", "--no-serve").returncode == 0
    assert command("tooldexctl", "backup", backup).returncode == 0
    shutil.rmtree(database.parent)
    database.parent.mkdir(mode=0o700)
    with closing(sqlite3.connect(backup, isolation_level=None)) as writer:
        # More than the cache holds, so the files are now as a kill would leave them.
        writer.executescript(
            "PRAGMA cache_size = 1; BEGIN; CREATE TABLE half AS SELECT zeroblob(1000000)"
        )
        for ending in ("", "-journal"):
            shutil.copy(f"{backup}{ending}", f"{database}{ending}")
    ran = command("tooldexd", "run", "--no-serve")
    assert ran.returncode == 0, ran.stderr
    assert integrity_errors(database) == []
