"""Reports what a rescan found."""

from collections.abc import Collection

from tooldexd.reports import gaps
from tooldexd.reports.inventory import list_servers
from tooldexd.reports.moment import Moment
from tooldexd.reports.views.controls import RescanResult, ServerRescanResult
from tooldexd.store.queries import scans, servers


def rescan_result(
    moment: Moment, scan_id: int | None, planned: Collection[str], *, signed_in: bool
) -> RescanResult:
    inventory = list_servers(moment, tools=False)
    # An entry that starts the same as a planned one takes its result.
    shared = scans.probes_in(moment.db, scan_id) if scan_id else ()
    probed = {*planned, *(server_id for server_id, _ in shared)}
    return RescanResult(
        status="ok",
        servers=inventory.total,
        tools=inventory.total_tools,
        scan_id=scan_id,
        gaps=gaps.of_rescan(moment, probed, signed_in=signed_in),
    )


def server_results(
    moment: Moment, entry_ids: Collection[str], scan_id: int | None
) -> list[ServerRescanResult]:
    db = moment.db
    keys = [server.key for server in servers.by_ids(db, entry_ids)]
    statuses = moment.statuses_of(entry_ids)
    changed = scans.changed_in(db, scan_id) if scan_id else set()
    return [
        ServerRescanResult(
            server_id=server.id,
            short_name=moment.short_name(server.id),
            status=state.status,
            tool_count=found.surface.tool_count if found.surface else 0,
            error=state.error,
            hint=moment.hint(server.id, state),
            duration_ms=server.health.duration_ms if server.health and state.probed else None,
            version=found.version.number if found.version else None,
            changed=server.key in changed,
        )
        for found in servers.snapshots(db, keys=keys, absent_too=True)
        for server in [found.server]
        for state in [statuses[server.id].state]
    ]
