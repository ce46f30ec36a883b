"""Describes malware and replaced releases as things that need attention."""

from collections.abc import Iterable, Iterator

from tooldexd.analysis.runners import runner_calls
from tooldexd.model.change import Severity
from tooldexd.model.status import EventKind
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.status import Attention
from tooldexd.store.queries import advisories, packages, servers
from tooldexd.store.queries.events import UnreviewedEvent
from tooldexd.store.tables import ServerRow

_REPLACE_CREDENTIALS = "Replace the credentials that it could read."


def package_attention(moment: Moment, found: UnreviewedEvent, ack: str) -> Attention:
    event, server = found.event, found.server
    assert server is not None
    step = (
        "A published release should never change. Find out which registry or mirror served it, "
        "and until you know, switch it off in its client."
    )
    if event.kind is EventKind.MALWARE_FOUND:
        step = f"{_way_out(moment, server)} {_REPLACE_CREDENTIALS}"
    return Attention(
        kind="package",
        server_id=server.id,
        severity=event.severity,
        summary=event.summary,
        details=list(event.details or ()),
        next_step=f"{step} Then run {ack}.",
        since=event.at,
        event_id=event.id,
    )


def lasting_malware(moment: Moment, said: Iterable[Attention]) -> Iterator[Attention]:
    """Yield the entries that still run malware after that was acknowledged."""
    waiting = {item.server_id for item in said if item.kind == "package"}
    ids = {key for key, status in moment.statuses.items() if status.runs_malware} - waiting
    for server in servers.by_ids(moment.db, ids) if ids else ():
        summary, step = "Its client still runs known malware.", _way_out(moment, server)
        if not server.policy.package_state(server.health):
            summary = "What it names was last found to hold malware, and its client may run that."
            rescan = f"tooldexctl rescan {moment.argument(server.id)}"
            step += f" If you have dealt with it already, `{rescan}` starts it once to check."
        yield Attention(
            kind="package",
            server_id=server.id,
            severity=Severity.SECURITY,
            summary=summary,
            next_step=step,
        )


def _way_out(moment: Moment, server: ServerRow) -> str:
    """Say how to stop running malware, with the last release that had none if there is one."""
    db, name = moment.db, moment.argument(server.id)
    if not moment.statuses[server.id].runs_malware:
        dates = f"tooldexctl packages '*' --server {name} --since 30d"
        return f"It no longer runs that. `{dates}` says when it did."
    infected = advisories.infected_codes(db)
    codes = [each.code_id for each in packages.periods(db, packages.ALWAYS, None, server.key)]
    own = packages.own_packages(db, codes)
    now = own.get(codes[-1]) if codes else None
    clean = [own[each] for each in codes if each and each not in infected]
    if not (earlier := [each for each in clean if now and each.name == now.name]):
        return "Switch it off in its client, or remove it."
    launch = servers.revision(db, server.revision_id).summary
    back = f"install {earlier[-1]} again, with the dependencies that it had"
    if runner_calls([launch.command or "", *launch.args]):
        back = f"go back: `tooldexctl pin {name} --to {earlier[-1].version}`"
    return f"Switch it off in its client, or {back}."
