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
    # The ids of these versions and of the same ones in other entries, if there are any such.
    change_ids: Collection[int] = ()

    @property
    def command(self) -> str:
        if self.change_ids:
            return f"tooldexctl ack --change {format_ranges(self.change_ids)}"
        words = ["--only", format_ranges(self.versions)]
        if self.is_from_oldest:
            words = ["--through", str(self.versions[-1])]
        return shlex.join(["tooldexctl", "ack", self.server_id, *words])

    @property
    def request(self) -> dict[str, object]:
        """Return the body for `POST /api/ack`."""
        if self.change_ids:
            return {"change_ids": sorted(self.change_ids)}
        if self.is_from_oldest:
            return {"server": self.server_id, "through": self.versions[-1]}
        return {"server": self.server_id, "only": self.versions}


def acknowledgement(
    server_id: str, shown: Collection[int], waiting: Sequence[int], change_ids: Collection[int] = ()
) -> Acknowledgement | None:
    """Return what acknowledges the waiting versions that were shown. `waiting` is oldest first.

    `change_ids` has their ids, and those of the same versions that wait in other entries.
    """
    covered = [number for number in waiting if number in shown]
    if not (covered or change_ids):
        return None
    shared = change_ids if len(change_ids) > len(covered) else ()
    return Acknowledgement(server_id, covered, covered == list(waiting[: len(covered)]), shared)
