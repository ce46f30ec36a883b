"""Builds the command and the request that acknowledge exactly the versions that were shown."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tooldexd.model.version_ranges import format_ranges


@dataclass(frozen=True, slots=True)
class Acknowledgement:
    server_id: str
    versions: list[int]
    # No version before the last of these is left waiting.
    is_from_oldest: bool

    @property
    def command(self) -> str:
        words = ["--only", format_ranges(self.versions)]
        if self.is_from_oldest:
            words = ["--through", str(self.versions[-1])]
        return shlex.join(["tooldexctl", "ack", self.server_id, *words])

    @property
    def request(self) -> dict[str, object]:
        """Return the body for `POST /api/ack`."""
        if self.is_from_oldest:
            return {"server": self.server_id, "through": self.versions[-1]}
        return {"server": self.server_id, "only": self.versions}


def acknowledgement(
    server_id: str, shown: Collection[int], waiting: Sequence[int]
) -> Acknowledgement | None:
    """Return what acknowledges the waiting versions that were shown. `waiting` is oldest first."""
    covered = [number for number in waiting if number in shown]
    if not covered:
        return None
    return Acknowledgement(server_id, covered, covered == list(waiting[: len(covered)]))
