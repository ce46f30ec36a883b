"""Defines an advisory, as far as tooldexd keeps it. It is stored as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tooldexd.model.change import Level


@dataclass(frozen=True, slots=True)
class Advisory:
    id: str
    # As OSV's list gave it, to tell when to fetch the record again. Empty until it was fetched.
    modified: str = ""
    summary: str = ""
    aliases: tuple[str, ...] = ()
    # None where the record has no rating in words.
    level: Level | None = None
    # The versions that end an affected range, by "ecosystem/name".
    fixes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    withdrawn: bool = False

    @property
    def ids(self) -> set[str]:
        return {self.id, *self.aliases}

    @property
    def is_malware(self) -> bool:
        return any(name.startswith("MAL-") for name in self.ids)
