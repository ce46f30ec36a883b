"""Defines column types that keep Python values typed."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Dialect, Integer, Text, TypeDecorator, func, select

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Stored times are whole numbers of these.
TIME_STEP = timedelta(milliseconds=1)


class EpochMillis(TypeDecorator[datetime]):
    """Stores a time as milliseconds since 1970, in six bytes where text takes 26."""

    impl = Integer
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // TIME_STEP

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * TIME_STEP


class JsonText(TypeDecorator[Any]):
    """Stores a typed value as JSON text. The values are frozen: assign a new one to change it."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else _adapter(self.kind).dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else _adapter(self.kind).validate_json(value)


class EnumText(TypeDecorator[Any]):
    """Stores an enum by its value, with no constraint, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self.kind(value)


def is_among(column: Any, numbers: Iterable[int]) -> ColumnElement[bool]:
    """Build an `IN` test for more numbers than a statement can hold as values."""
    named = func.json_each(json.dumps(list(numbers))).table_valued("value")
    condition: ColumnElement[bool] = column.in_(select(named.c.value))
    return condition


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
