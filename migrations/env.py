"""Runs migrations on the daemon's connection, or from the `alembic` command."""

import os
from pathlib import Path
from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection, TypeDecorator

from tooldexd.folders import locate_folders
from tooldexd.store.connections import migrating_engine
from tooldexd.store.masking import UNMASKED_FORMAT, mask_database
from tooldexd.store.migrate import stored_format
from tooldexd.store.search_index import INDEX_NAME
from tooldexd.store.tables import Table


def plain_type(kind: str, item: Any, _: Any) -> str | Literal[False]:
    """A migration must outlive the code, so it names SQL types and none of the project's."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{type(item.impl_instance).__name__}()"
    return False


def is_declared(name: str | None, kind: str, _: Any) -> bool:
    """Leave out the full-text index and its own tables, which SQLAlchemy cannot declare."""
    return not (kind == "table" and name and name.startswith(INDEX_NAME))


def migrate(connection: Connection) -> None:
    context.configure(
        connection=connection,
        target_metadata=Table.metadata,
        include_name=is_declared,
        render_as_batch=True,
        render_item=plain_type,
        transactional_ddl=True,
    )
    with context.begin_transaction():
        context.run_migrations()


def named_database() -> Path:
    named = context.get_x_argument(as_dictionary=True).get("database")
    path = Path(named) if named else locate_folders(os.environ).database
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    if stored_format(path) == UNMASKED_FORMAT:
        mask_database(path, {})
    return path


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with migrating_engine(named_database()).begin() as opened:
        migrate(opened)
