"""Lists the routes, commands and pages that make a claim, and checks that each shows a gap."""

import html
import re
import shlex
from dataclasses import dataclass

REASSURANCES = re.compile(
    r"All is well|Nothing needs attention\.|No conflicts[.:<]|No findings[.<]|No differences"
    r"|No MCP server is configured|No server was found\.|There are no delegation loops\."
    r"|Both list the same tools|no changes\.|Nothing changed"
)


@dataclass(frozen=True)
class Answers:
    routes: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()

    def __add__(self, other):
        return Answers(
            self.routes + other.routes, self.commands + other.commands, self.pages + other.pages
        )


ABOUT_ALL = Answers(
    ("status", "gaps", "servers", "tools", "tools?q=nothing", "findings", "diff", "history"),
    (
        *("status", "gaps", "servers", "tools", "tools nothing", "findings", "history", "diff"),
        *("diff --since 7d --fail-on security", "findings --fail-on high"),
    ),
    ("/", "/servers", "/tools", "/tools?q=nothing", "/findings", "/timeline"),
)
ABOUT_AGENTS = Answers(
    ("agents", "agents/cursor", "policy/matrix"),
    ("agents", "agents cursor", "matrix", "matrix nothing", "matrix --csv"),
    ("/agents", "/agents/cursor", "/matrix"),
)
ABOUT_NOTES = Answers(
    ("servers/notes", "findings?server=notes", "tools?server=notes", "servers/notes/history"),
    ("show notes", "findings notes", "tools --server notes", "history notes"),
    ("/servers/notes", "/findings?server=notes", "/tools?server=notes", "/timeline?server=notes"),
)
ABOUT_ITS_TOOLS = Answers(
    ("compare?a=notes&b=other", "servers/notes/diff", "servers/notes/diff?since=7d"),
    ("diff notes other", "diff notes", "diff notes --since 7d", "profile notes --json"),
    ("/compare?a=notes&b=other", "/tool?server=notes&name=search", "/diff?server=notes"),
)
ABOUT_CONFLICTS = Answers(("conflicts",), ("conflicts",), ("/conflicts",))
ABOUT_DELEGATION = Answers(("orchestration",), (), ("/delegation",))


def missing(daemon, ctl, answers, kind, subject):
    """Return the answers that lack the gap with its next step, or that reassure."""
    wrong, shown = [], None
    for route in answers.routes:
        gaps = daemon.http.get(f"/api/{route}").json()["gaps"]
        own = [g for g in gaps if g["kind"] == kind and subject in str(g.values())]
        shown = shown or (own and own[0])
        if not own:
            wrong.append(route)
    assert shown
    texts = {line: ctl(*shlex.split(line)).output for line in answers.commands}
    for path in answers.pages:
        reply = daemon.http.get(path, follow_redirects=True)
        assert reply.status_code == 200, path
        texts[path] = html.unescape(re.sub("</?code>", "`", reply.text))
    # Where a server's problem is the subject, its own hint is the step.
    hint = (
        shown["server_id"] in daemon.servers() and daemon.server(shown["server_id"])["probe_hint"]
    )
    steps = [step.rpartition("/")[2][-30:] for step in (shown["next_step"], hint) if step]
    return wrong + [
        name
        for name, text in texts.items()
        if subject not in text
        or not any(step in text for step in steps)
        or REASSURANCES.search(text)
    ]
