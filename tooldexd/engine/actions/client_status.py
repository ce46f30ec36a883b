"""Asks the clients what they make of their servers, where the gate allows it."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from tooldexd.client_status.ask import StatusReport, ask_clients, started_by
from tooldexd.clients.registry import CLIENTS
from tooldexd.engine.context import Context
from tooldexd.model.status import Mode, ProbeStatus
from tooldexd.store.queries import servers, statuses


@dataclass(frozen=True, slots=True)
class AskResult:
    asked: list[str]
    # The clients that were not asked, each with the guarded entries that it would start.
    needs_confirmation: dict[str, list[str]]
    report: StatusReport


async def ask(context: Context, *, confirmed: bool) -> AskResult:
    """Ask the clients. One that would start a guarded server is asked only if `confirmed`."""
    config = context.config
    with context.store.read() as db:
        rows = {row.id: row for row in servers.every(db) if row.present}
    entries = [each.entry for key, each in config.entries.items() if key in rows]
    guarded = [e for e in entries if rows[e.id].policy.mode in (Mode.MANUAL, Mode.OFF)]
    unconfirmed = {
        client.id: ids
        for client in CLIENTS
        if not confirmed and (ids := [e.id for e in guarded if started_by(client, e)])
    }
    asked = [client for client in CLIENTS if client.status and client.id not in unconfirmed]
    asked.sort(key=lambda client: client.id)
    # A broken file may hold anything, and a client may be able to read it.
    closed = {source.project_path for source in config.discovery.sources if source.unknown}
    closed |= {entry.project_path for entry in entries if not rows[entry.id].policy.trusted}
    answers = await ask_clients(
        asked,
        entries,
        config.machine,
        closed_projects={path for path in closed if path},
        unlisted={
            key
            for key, row in rows.items()
            if row.health and row.health.status is not ProbeStatus.FOUND
        },
    )
    await context.write(lambda db: _store(db, answers, context.clock()))
    return AskResult([client.id for client in asked], unconfirmed, answers)


def _store(db: Session, answers: StatusReport, now: datetime) -> None:
    rows = servers.by_ids(db, answers.views)
    for server in rows:
        server.client_view = answers.views[server.id]
    statuses.record(db, rows, now)
