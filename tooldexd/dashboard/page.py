"""Gives every page its caller, the time it shows, and formats for times and paths."""

import re
import shlex
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from sqlmodel import Session

from tooldexd.api.callers import Caller
from tooldexd.api.errors import Problem
from tooldexd.api.parameters import CurrentCaller, Daemon
from tooldexd.api.services import Services
from tooldexd.dashboard.links import Links
from tooldexd.dashboard.names import Names
from tooldexd.dashboard.past import describe_past
from tooldexd.dashboard.renderer import Renderer
from tooldexd.judging.access_state import rules_as_of
from tooldexd.model.text import path_text
from tooldexd.model.when import parse_when, span_in_words
from tooldexd.reports.moment import Moment
from tooldexd.store.queries import trends

MAX_CHOICES = 100
# The parameters that name a server or an agent.
_NAME_PARAMETERS = ("server", "agent", "a", "b")


@dataclass(frozen=True, slots=True)
class Page:
    daemon: Services
    renderer: Renderer
    to: Links
    caller: Caller
    now: datetime
    # None in the present.
    at: datetime | None
    # Taken before anything is read, so that a change during the reading is fetched again.
    revision: int

    def render(self, db: Session, template: str, /, **values: Any) -> HTMLResponse:
        names = self.names(db)
        shared = {
            "page": self,
            "to": self.to,
            "demo": self.daemon.demo,
            "state": self.daemon.daemon_state(db),
            "entries": names.entries,
            "names": names,
            "past": describe_past(db, self.at, self.to.at) if self.at else None,
        }
        return HTMLResponse(self.renderer.render(template, shared | values))

    def read(self) -> AbstractContextManager[Moment]:
        return self.daemon.moment(self.at)

    def names(self, db: Session) -> Names:
        return Names(trends.entry_names(db), lambda: rules_as_of(db, self.at))

    @property
    def signed_in(self) -> bool:
        return self.caller >= Caller.BROWSER

    @property
    def shown_time(self) -> datetime:
        return self.at or self.now

    @property
    def demo_variable(self) -> str:
        """Return the variable that points `tooldexctl` at the demo's daemon."""
        return (
            f"TOOLDEX_STATE_DIR={shlex.quote(path_text(self.daemon.context.setup.folders.state))}"
        )

    def short(self, text: str | None) -> str:
        """Replace the home folder with `~`."""
        home = re.escape(path_text(self.daemon.context.setup.folders.home))
        return re.sub(rf"(?<![\w/.~-]){home}(?=/)", "~", text or "")

    def ago(self, moment: datetime) -> str:
        """Format a time as an age, or as a date if it is old or the page shows the past."""
        span = self.now - moment
        if self.at or span > timedelta(days=30):
            return self.day(moment)
        return "just now" if span < timedelta(minutes=1) else f"{span_in_words(span)} ago"

    def day(self, moment: date) -> str:
        local = moment.astimezone() if isinstance(moment, datetime) else moment
        year = "" if local.year == self.now.astimezone().year else f" {local.year}"
        return f"{local.day} {local:%b}{year}"

    def time(self, moment: datetime) -> str:
        return f"{self.day(moment)}, {moment.astimezone():%H:%M}"

    def window(self, after: datetime, before: datetime) -> str:
        if self.time(after) == self.time(before):
            return f"on {self.time(after)}"
        if self.day(after) == self.day(before):
            start, end = after.astimezone(), before.astimezone()
            return f"on {self.day(after)}, between {start:%H:%M} and {end:%H:%M}"
        return f"between {self.time(after)} and {self.time(before)}"

    def days_back(self, days: int) -> date:
        return self.now.astimezone().date() - timedelta(days=days)


async def _page(request: Request, daemon: Daemon, caller: CurrentCaller) -> Page:
    query = _query(request)
    now = daemon.context.clock()
    at = parse_when(query["at"], now, end_of_day=True) if query.get("at") else None
    past = at if at and at < now else None
    links = Links(_path(request), query, query["at"] if past else "")
    renderer, revision = request.app.state.renderer, daemon.context.change_signal.count
    return Page(daemon, renderer, links, caller, now, past, revision)


def _query(request: Request) -> dict[str, str]:
    """Return the parameters, with the date menu's `time` joined to its date in `at`."""
    query = dict(request.query_params)
    if (time := query.pop("time", "")) and query.get("at"):
        query["at"] += f"T{time}"
    return query


def _path(request: Request) -> str:
    """Return the path with one leading slash, since `//host` would leave the dashboard."""
    return "/" + quote(request.scope["path"].lstrip("/"), safe="/%:@")


CurrentPage = Annotated[Page, Depends(_page)]


def _choices(links: Links, problem: Problem) -> dict[str, str]:
    """Link to the same page for each candidate of an ambiguous name."""
    names = [
        key for key in _NAME_PARAMETERS if problem.error.startswith(repr(links.query.get(key)))
    ]
    by_path = links.agent if links.path.startswith("/agents") else links.server
    return {
        each: links.here(**{names[0]: each}) if names else by_path(each)
        for each in (problem.candidates or [])[:MAX_CHOICES]
    }


def error_page(request: Request, status: int, problem: Problem) -> HTMLResponse:
    """Render an error without reading the database, since refused callers get this page too."""
    renderer: Renderer = request.app.state.renderer
    query = _query(request)
    # The date itself may be what was refused.
    links = Links(_path(request), query, query.get("at", "") if status in (404, 409) else "")
    values = {
        "page": None,
        "to": links,
        "choices": _choices(links, problem),
        "demo": request.app.state.services.demo,
        "status": status,
        "problem": problem,
    }
    return HTMLResponse(renderer.render("error", values), status)
