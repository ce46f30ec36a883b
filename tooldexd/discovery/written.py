"""Finds where in a file's data an entry's command line is written."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tooldexd.files.editing import ValuePath, values_in


def places_of_argument(
    data: Any, names: Collection[str], argv: Sequence[str], argument: int
) -> Iterator[ValuePath]:
    """Yield the place of one argument, in each entry of these names that has this command line."""
    tables = {path: value for path, value in values_in(data) if isinstance(value, dict)}
    for path, table in tables.items():
        # An entry is named by its key or a field, and some clients nest its launch one deeper.
        owners = (tables.get(path[:-1], {}), table)
        own = [*path[-2:], *(each.get(key) for each in owners for key in ("name", "id"))]
        if any(name in own for name in names):
            yield from ((*path, *place) for place in _in_table(table, argv, argument))


def _in_table(table: dict[str, Any], argv: Sequence[str], argument: int) -> Iterator[ValuePath]:
    commands = [key for key, value in table.items() if value == argv[0]]
    lists = {key: [*map(str, value)] for key, value in table.items() if isinstance(value, list)}
    has_arguments = [key for key, words in lists.items() if words == list(argv[1:])]
    yield from ((key, argument) for key, words in lists.items() if words == list(argv))
    if commands and argument:
        yield from ((key, argument - 1) for key in has_arguments)
    elif has_arguments or not argv[1:]:
        yield from ((key,) for key in commands)
