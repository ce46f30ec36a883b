"""Builds the dashboard's URLs. On a page about the past, each of them keeps the date."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import quote, urlencode

from tooldexd.api.routes.sessions import sign_in_command
from tooldexd.store.columns import TIME_STEP


@dataclass(frozen=True, slots=True)
class Links:
    # Of the page being shown; the path is escaped already.
    path: str
    query: Mapping[str, str]
    # As it was typed. Empty in the present.
    at: str = ""

    def __call__(self, path: str, /, **query: object) -> str:
        given = {name: value for name, value in {"at": self.at, **query}.items() if value}
        return f"{path}?{urlencode(given, errors='replace')}" if given else path

    @property
    def sign_in_command(self) -> str:
        """Return the command that signs a browser in and leads it back to this very page."""
        return sign_in_command(self(self.path, **self.query))

    def before(self, moment: datetime) -> "Links":
        """Return links to pages as they were just before something that was recorded."""
        # `at` includes its own moment.
        earlier = (moment - TIME_STEP).astimezone(UTC).isoformat(timespec="milliseconds")
        return replace(self, at=earlier.replace("+00:00", "Z"))

    def has(self, *names: str) -> bool:
        """Say whether any of these parameters has a value."""
        return any(self.query.get(name) for name in names)

    def here(self, **changes: object) -> str:
        """Link to this page with some parameters changed, starting again from the first page."""
        return self(self.path, **{**self.kept(), **changes})

    def kept(self, *dropped: str) -> dict[str, str]:
        paging = ("page", "cursor", "before", "at")
        return {k: v for k, v in self.query.items() if v and k not in (*paging, *dropped)}

    def server(self, server_id: str) -> str:
        return self(f"/servers/{segment(server_id)}")

    def agent(self, agent_id: str) -> str:
        return self(f"/agents/{segment(agent_id)}")

    def tool(self, server_id: str, name: str) -> str:
        return self("/tool", server=server_id, name=name)

    def diff(self, server_id: str, last: int, first: int | None = None) -> str:
        return self("/diff", server=server_id, **{"from": first, "to": last})

    def review(self, server_id: str, first: int, last: int) -> str:
        """Link to a diff of each step, since a change that was undone is absent from their sum."""
        if last - first == 1:
            return self.diff(server_id, last)
        return self("/diff", server=server_id, **{"from": first, "to": last}, each=1)

    def action(self, server_id: str, verb: str) -> str:
        return f"/api/servers/{segment(server_id)}/{verb}"


def segment(name: str) -> str:
    return quote(name, safe=":@", errors="replace")
