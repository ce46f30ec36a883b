"""Defines a change between two surfaces, and a finding in one."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tooldexd.model.surface import Subject

FINDING_ID_LENGTH = 16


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
    # The subject's name, and the old one if it was renamed. None for the server itself.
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
    subject: Subject = Subject.TOOL

    @property
    def owner(self) -> tuple[Subject, str | None]:
        """Identify what changed. A prompt can have the name of a tool."""
        return self.subject, self.tool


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
    subject: Subject = Subject.TOOL
    # By default a digest of all that the finding says.
    id: str = ""
    # The reason that the user gave, if it is dismissed.
    dismissed: str | None = None

    def __post_init__(self) -> None:
        if self.tool is None:
            object.__setattr__(self, "subject", Subject.SERVER)
        if not self.id:
            said = self.level, self.server_id, self.tool, self.path, self.excerpt, self.message
            object.__setattr__(self, "id", finding_id(self.rule, *said, *self.agent_ids))


def finding_id(*parts: str | None) -> str:
    text = ascii([str(part) for part in parts])
    return hashlib.sha256(text.encode()).hexdigest()[:FINDING_ID_LENGTH]
