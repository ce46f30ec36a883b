"""Keeps each read with its result, so that work done from the results can be kept too."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from tooldexd.files.documents import Document

T = TypeVar("T")


class ReadCache:
    def __init__(self) -> None:
        self._reads: dict[Hashable, tuple[Callable[[], Any], Any]] = {}

    def get(self, key: Hashable, read: Callable[[], T]) -> T:
        """Return the first result that `read` gave for this key."""
        if (known := self._reads.get(key)) is None:
            known = self._reads[key] = (read, read())
        result: T = known[1]
        return result

    def is_valid(self, keys: Iterable[Hashable] | None = None) -> bool:
        """Repeat these reads, or all, and say whether each result is the same."""
        reads = self._reads.values() if keys is None else (self._reads[key] for key in keys)
        return all(_same(read(), result) for read, result in reads)


def _same(now: object, before: object) -> bool:
    return now is before if isinstance(now, Document) and now.found else now == before
