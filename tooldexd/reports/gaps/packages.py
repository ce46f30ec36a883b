"""Describes what is not known of the code that servers run, or has not been checked."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from tooldexd.judging.audits import AUDIT_INTERVAL
from tooldexd.model.entry_state import STALE_TIMES_UNTIL_OVERDUE
from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.package import Ecosystem
from tooldexd.model.text import plural
from tooldexd.model.when import span_in_words
from tooldexd.reports.moment import Moment
from tooldexd.store.queries import flags, packages
from tooldexd.store.queries.flags import Flag
from tooldexd.store.queries.packages import Period
from tooldexd.store.queries.servers import EntrySnapshot

_INSTALLER_LOGS = "Its installer's own cache and logs may say."
_AUDIT = "Run `tooldexctl audit`."


def unknown_code(
    moment: Moment, entries: Iterable[EntrySnapshot], *, dependencies: bool
) -> Iterator[Gap]:
    """Yield the listed entries whose package, or whose `dependencies`, are not known."""
    code_ids = packages.code_ids_as_of(moment.db, moment.past)
    own = packages.own_packages(moment.db, code_ids.values())
    for entry in entries:
        server, package = entry.server, own.get(code_ids.get(entry.server.key))
        step = f"`tooldexctl show {moment.argument(server.id)}` has its command."
        if package is None and entry.version:
            step = f"A rescan records it where it can be known. {step}"
            yield Gap(GapKind.PACKAGE_UNKNOWN, "Its package is not known.", step, server.id)
        elif package and dependencies and moment.statuses[server.id].state.runs_other_code:
            summary = f"It also runs code from outside {package.name}, which is not recorded."
            yield Gap(GapKind.PACKAGE_UNKNOWN, summary, step, server.id)
        elif package and dependencies and package.ecosystem is Ecosystem.OCI:
            summary = "What is inside its image is not known."
            yield Gap(GapKind.PACKAGE_UNKNOWN, summary, "Use a scanner for images.", server.id)


def unrecorded_code(moment: Moment, ids: Collection[str], since: datetime) -> Iterator[Gap]:
    """Yield the entries that were configured in a period before their package was recorded."""
    for server_id, (listed_at, recorded_at) in packages.first_records(moment.db).items():
        if server_id in ids and max(since, listed_at) < recorded_at <= moment.time:
            summary = f"What it ran before {_day(recorded_at)} was not recorded."
            yield Gap(GapKind.PACKAGE_UNKNOWN, summary, _INSTALLER_LOGS, server_id)


def unwatched_code(moment: Moment, ids: Collection[str], since: datetime) -> Iterator[Gap]:
    """Yield the entries whose code changed in a period while the daemon was down."""
    for period in packages.periods(moment.db, since, moment.past):
        if period.after_downtime and period.server_id in ids and period.first_seen >= since:
            summary = (
                f"Its code changed while tooldexd was stopped, before {_day(period.first_seen)}. "
                "Other releases may have run meanwhile."
            )
            yield Gap(GapKind.PACKAGE_UNKNOWN, summary, _INSTALLER_LOGS, period.server_id)


def _day(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def unpublished_code(moment: Moment, periods: Iterable[Period]) -> Iterator[Gap]:
    """Yield the entries whose own package is in no registry, and so in no advisory."""
    local = packages.unpublished_codes(moment.db)
    for period in periods:
        if period.code_id in local:
            summary = "Its own package is from a folder or a repository, which OSV does not cover."
            yield Gap(GapKind.PACKAGE_UNKNOWN, summary, "Review its source.", period.server_id)


def audit_gap(
    moment: Moment, asked: int, answered: Collection[datetime], error: str | None
) -> Gap | None:
    """Return why OSV's answers may be incomplete or old. `answered` has the time of each."""
    kept = " What is shown is its last answer." if answered else ""
    if error or (asked and flags.since(moment.db, Flag.AUDIT_FAILED)):
        cause = error or "The last check failed."
        step = "Check the network and the `osv_url` setting, then run `tooldexctl audit`."
        return Gap(GapKind.NOT_AUDITED, f"Not checked against OSV. {cause}{kept}", step)
    if missing := asked - len(answered):
        count = plural(missing, "release has", "releases have")
        return Gap(GapKind.NOT_AUDITED, f"{count} not been checked against OSV.", _AUDIT)
    age = moment.now - min(answered, default=moment.now)
    if age > AUDIT_INTERVAL * STALE_TIMES_UNTIL_OVERDUE:
        return Gap(GapKind.NOT_AUDITED, f"OSV was last asked {span_in_words(age)} ago.", _AUDIT)
    return None
