import os
import shutil
import sqlite3
from contextlib import closing

from tests.support.daemons import command
from tooldexd.folders import locate_folders
from tooldexd.store.files import integrity_errors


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
