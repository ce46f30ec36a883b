"""Reads the two usual forms in which a client lists its projects."""

from collections.abc import Callable, Iterator

from tooldexd.discovery.spec import ListedFolder
from tooldexd.files.disk import Disk
from tooldexd.files.formats.values import table_at
from tooldexd.files.locations import Location

ProjectList = Callable[[Disk], Iterator[ListedFolder]]


def projects_in_table(file: Location, *keys: str) -> ProjectList:
    """List the keys of a table in a file. Without `keys`, the whole file is that table."""

    def listed(disk: Disk) -> Iterator[ListedFolder]:
        path = disk.path(file)
        table = table_at(disk.data(path, keys), *keys) if keys else disk.table(path)
        return ((written, path) for written in table)

    return listed


def projects_in_database(database: Location, query: str) -> ProjectList:
    def listed(disk: Disk) -> Iterator[ListedFolder]:
        document = disk.rows(disk.path(database), query)
        return ((str(folder), document.path) for (folder,) in document.data or ())

    return listed
