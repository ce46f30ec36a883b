"""Defines a change between two surfaces, and a finding in one."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Severity(StrEnum):
    """Grades a change. The worst comes first."""

    SECURITY = "security"
    BREAKING = "breaking"
    COMPATIBLE = "compatible"
    COSMETIC = "cosmetic"

    @property
    def rank(self) -> int:
        """Return the position in that order, with 0 for the worst."""
        return list(Severity).index(self)

    def at_least(self, threshold: "Severity") -> bool:
        return self.rank <= threshold.rank


def rank_of(severity: Severity | None) -> int:
    """Return a sort key that puts the worst first, and None last."""
    return severity.rank if severity else len(Severity)


def worst(severities: Iterable[Severity | None]) -> Severity | None:
    return min(filter(None, severities), key=lambda severity: severity.rank, default=None)


@dataclass(frozen=True, slots=True)
class Change:
    rule: str
    severity: Severity
    # The old name if the tool was renamed; None for the server itself.
    tool: str | None
    path: str
    before: Any
    after: Any
    # Does not name the tool, so that one change made to many tools can be said once.
    message: str
    # A later version took it back.
    undone: bool = False
    # The parts of the new definition with new text that no change's `after` holds, if any.
    also_new: Any = None


class Level(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """Return the position among the levels, with 0 for the highest."""
        return list(Level).index(self)


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    level: Level
    server_id: str | None
    tool: str | None
    path: str
    excerpt: str
    message: str
    # Set for a finding in what agents may call.
    agent_ids: tuple[str, ...] = ()
    # Other entries that it holds for, where it is said once for a package.
    also_in: tuple[str, ...] = ()
