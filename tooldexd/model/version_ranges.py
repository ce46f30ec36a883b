"""Reads and writes sets of version numbers, such as `3,7-9`."""

import re
from collections.abc import Iterable
from itertools import groupby

from tooldexd.model.errors import BadInput

# Bounds the memory that a range such as `1-9999999` takes.
MAX_VERSIONS_NAMED = 50_000


def version_number(text: str) -> int | None:
    """Read one version, written as `3` or `v3`. Eight digits are a date."""
    found = re.fullmatch(r"\s*[vV]?([0-9]{1,7})\s*", text)
    return int(found[1]) if found else None


def format_ranges(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def parse_ranges(text: str, nouns: str = "versions") -> set[int]:
    numbers: set[int] = set()
    count = 0
    for part in text.split(","):
        match = re.fullmatch(r"v?([0-9]{1,7})(?:-v?([0-9]{1,7}))?", part.strip().lower())
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span or 0 in span:
            raise BadInput(f"{text!r} names no {nouns}. Write them as 12, or as 3,7-9.")
        if (count := count + len(span)) > MAX_VERSIONS_NAMED:
            raise BadInput(f"Name at most {MAX_VERSIONS_NAMED:,} {nouns} at once.")
        numbers.update(span)
    return numbers
