"""Works out what an answer does not cover. Each function gives the gaps of one kind of answer."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from tooldexd.access.snapshot import Agent
from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.reports.entry_status import EntryStatus
from tooldexd.reports.gaps import agents, files, packages, periods
from tooldexd.reports.gaps.listings import listing_gap, unchecked_gap, unprobed_gap, unrecorded_gap
from tooldexd.reports.moment import Moment
from tooldexd.store.queries import servers
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.packages import Period


def of_machine(moment: Moment, also: Collection[str] = ()) -> list[Gap]:
    """Return the gaps of an answer about all servers. `also` has the ids of any that it shows."""
    entries = [e for e in moment.statuses.values() if e.id in also or _is_in_use(moment, e)]
    return _in_order(moment, [*files.every(moment), *_listings(moment, entries)])


def of_servers(moment: Moment, ids: Collection[str]) -> list[Gap]:
    entries = moment.statuses_of(ids).values()
    return _in_order(moment, [*files.of_entries(moment, entries), *_listings(moment, entries)])


def of_selection(moment: Moment, server: str | None) -> list[Gap]:
    """Return the gaps of the server that a user named, or of all if they named none."""
    return of_servers(moment, [find_server(moment.db, server).id]) if server else of_machine(moment)


def of_agents(
    moment: Moment, chosen: Collection[Agent] | None = None, server_id: str | None = None
) -> list[Gap]:
    """Return the gaps in what these agents may call, by default all, or in that on one server."""
    concerned = moment.rules.agents if chosen is None else chosen
    loaded = {
        server.id
        for agent in concerned
        for server in agent.servers
        if server_id in (None, server.id)
    }
    listings = (agents.server_gap(moment, each) for each in sorted(loaded))
    broken = files.every(moment) if chosen is None else files.of_agents(moment, chosen)
    return _in_order(moment, [*broken, *listings, *agents.unknown_servers(concerned)])


def of_agent(moment: Moment, agent: Agent) -> list[Gap]:
    """Return the gaps in what one agent may call, and in whom it hands work to."""
    return _in_order(moment, [*of_agents(moment, [agent]), *agents.left_out(moment.rules, [agent])])


def of_conflicts(moment: Moment) -> list[Gap]:
    return _in_order(moment, files.of_manifests(moment))


def of_delegation(moment: Moment, *, truncated: bool) -> list[Gap]:
    left_out = agents.left_out(moment.rules, moment.rules.agents)
    cut = agents.LOOPS_TRUNCATED if truncated else None
    return _in_order(moment, [*files.of_manifests(moment), *left_out, cut])


def of_period(
    moment: Moment, since: datetime | None, unchecked: Collection[str], server_id: str | None
) -> list[Gap]:
    """Return the gaps of a period that ends at this moment, in which those were not listed."""
    if server_id is None:
        found = of_machine(moment)
        entries = [e for e in moment.statuses.values() if _is_in_use(moment, e)]
    else:
        found = of_servers(moment, [server_id])
        entries = list(moment.statuses_of([server_id]).values())
    said = {gap.server_id for gap in found}
    more = [unchecked_gap(moment, e) for e in entries if e.id in unchecked and e.id not in said]
    return _in_order(
        moment,
        [
            *found,
            *more,
            *periods.unreviewed(moment, since, server_id),
            periods.before_history(moment, since),
        ],
    )


def of_packages(
    moment: Moment, server_id: str | None, since: datetime | None, *, dependencies: bool
) -> list[Gap]:
    """Return the gaps in which code ran on this machine, at this moment and back to `since`."""
    entries = [
        entry
        for entry in servers.snapshots(moment.db, moment.past, absent_too=True)
        if entry.revision.summary.transport is Transport.STDIO
        and server_id in (None, entry.server.id)
        if _is_in_use(moment, moment.statuses[entry.server.id])
        or (since and entry.revision.at >= since)
    ]
    ids = {entry.server.id for entry in entries}
    statuses = moment.statuses_of(ids).values()
    found = [
        *(files.of_entries(moment, statuses) if server_id else files.every(moment)),
        *(listing_gap(moment, each) for each in statuses if each.present or not each.listed_at),
        *packages.unknown_code(moment, entries, dependencies=dependencies),
        *(packages.unrecorded_code(moment, ids, since) if since else ()),
        *(packages.unwatched_code(moment, ids, since) if since else ()),
        periods.before_history(moment, since),
    ]
    return _in_order(moment, found)


def of_audit(moment: Moment, in_use: Iterable[Period]) -> list[Gap]:
    """Return the gaps in the code that OSV can be asked about."""
    found = of_packages(moment, None, None, dependencies=True)
    return _in_order(moment, [*found, *packages.unpublished_code(moment, in_use)])


def of_rescan(moment: Moment, probed: Collection[str], *, signed_in: bool) -> list[Gap]:
    listings = (
        listing_gap(moment, entry)
        if entry.id in probed
        else unprobed_gap(moment, entry, signed_in=signed_in)
        for entry in moment.statuses.values()
        if _is_in_use(moment, entry)
    )
    return _in_order(moment, [*files.every(moment), *listings])


def _listings(moment: Moment, entries: Collection[EntryStatus]) -> list[Gap | None]:
    return [*(listing_gap(moment, entry) for entry in entries), *map(unrecorded_gap, entries)]


def _is_in_use(moment: Moment, entry: EntryStatus) -> bool:
    """Say whether a client may run the entry, and no other entry's listing stands in for it."""
    twin = moment.statuses.get(entry.state.same_as or "")
    is_covered = twin and _is_on(twin) and twin.listed_at and not entry.listed_at
    return _is_on(entry) and not is_covered


def _is_on(entry: EntryStatus) -> bool:
    return entry.present and entry.state.status is not ProbeStatus.DISABLED


def _in_order(moment: Moment, gaps: Iterable[Gap | None]) -> list[Gap]:
    """Name, sort and deduplicate gaps. Add the one that every answer has before history begins."""
    kinds, found = list(GapKind), filter(None, [*gaps, periods.before_history(moment, moment.past)])
    named = (replace(g, short_name=g.server_id and moment.short_name(g.server_id)) for g in found)
    return sorted(dict.fromkeys(named), key=lambda gap: kinds.index(gap.kind))
