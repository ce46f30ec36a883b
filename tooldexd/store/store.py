"""Opens the database, with one writer thread and read-only connections for everyone else."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sqlmodel import Session

from tooldexd.model.errors import StoreError
from tooldexd.store.connections import reading_engine, writing_engine
from tooldexd.store.failures import as_store_error
from tooldexd.store.migrate import SecretsReader, upgrade
from tooldexd.store.search_index import PURGED

T = TypeVar("T")
_CHECKPOINT = "wal_checkpoint(TRUNCATE)"


class Store:
    def __init__(self, path: Path, configured_secrets: SecretsReader = dict) -> None:
        """Open the database, after creating or upgrading it. Raises StoreError."""
        self.path = path
        try:
            if not path.exists():
                path.touch(mode=0o600)
            path.chmod(0o600)
        except OSError as error:
            raise StoreError(f"The database {path} cannot be written: {error.strerror}.") from None
        upgrade(path, configured_secrets=configured_secrets)
        self._readers = reading_engine(path)
        self._writer = writing_engine(path)
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="writer")

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Yield one consistent view of the database. Its rows stay usable afterwards."""
        with as_store_error(self.path), Session(self._readers, autoflush=False) as db:
            yield db

    async def write(self, change: Callable[[Session], T]) -> T:
        """Run `change` as one transaction on the writer thread."""
        return await asyncio.wrap_future(self._thread.submit(self._transact, change))

    def write_now(self, change: Callable[[Session], T]) -> T:
        """Run `change` as `write` does, for callers outside the event loop."""
        return self._thread.submit(self._transact, change).result()

    def _transact(self, change: Callable[[Session], T]) -> T:
        with (
            as_store_error(self.path),
            Session(self._writer, expire_on_commit=False) as db,
            db.begin(),
        ):
            result = change(db)
        if db.info.get(PURGED):
            # The change is stored, whether or not the log can be emptied now.
            with suppress(StoreError):
                self._pragma(_CHECKPOINT)
        return result

    def checkpoint(self) -> None:
        """Move all of the write-ahead log into the database that is open, and empty the log."""
        self._thread.submit(self._pragma, _CHECKPOINT).result()

    def _pragma(self, pragma: str) -> None:
        with as_store_error(self.path), closing(self._writer.raw_connection()) as connection:
            connection.cursor().execute(f"PRAGMA {pragma}")

    def release_memory(self) -> None:
        """Drop the compiled statements, and the 2 MB of pages that each idle connection caches."""
        self._thread.submit(self._pragma, "shrink_memory")
        self._readers.pool.dispose()
        self._readers.clear_compiled_cache()
        self._writer.clear_compiled_cache()

    def close(self) -> None:
        self._thread.shutdown()
        self._readers.dispose()
        self._writer.dispose()
