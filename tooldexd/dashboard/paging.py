"""Splits long lists into pages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Query

T = TypeVar("T")

PAGE_SIZE = 50
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]


@dataclass(frozen=True, slots=True)
class ListPage(Generic[T]):
    rows: Sequence[T]
    number: int
    total: int
    size: int = PAGE_SIZE
    # A later page was asked for, and this is the last.
    is_past_end: bool = False

    @property
    def pages(self) -> int:
        return page_count(self.total, self.size)

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.size


def page_count(total: int, size: int) -> int:
    return max(1, math.ceil(total / size))


def paginate(rows: Sequence[T], number: int, size: int = PAGE_SIZE) -> ListPage[T]:
    """Return one page of the rows.

    A list can shrink under an open page, so a number past its end gives the last page.
    """
    shown = min(number, page_count(len(rows), size))
    return ListPage(rows[(shown - 1) * size : shown * size], shown, len(rows), size, shown < number)
