"""Offers the user's commands to the engine. Each returns once its effect is stored."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import Session

from tooldexd.engine.actions import trust
from tooldexd.engine.context import Context
from tooldexd.engine.probing.gate import ProbeReason, may_start, with_mode
from tooldexd.engine.scan import Scan
from tooldexd.engine.scanner import Scanner
from tooldexd.model.errors import Conflict, NotAllowed, NotFound
from tooldexd.model.source import Roots
from tooldexd.model.state import Trigger
from tooldexd.model.status import Mode
from tooldexd.store import retention
from tooldexd.store.queries import flags, roots, servers, statuses, versions
from tooldexd.store.queries.flags import Flag
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.tables import ServerRow


@dataclass(frozen=True, slots=True)
class DeletedHistory:
    server_id: str
    versions: int
    still_configured: bool


class Controls:
    def __init__(self, context: Context, scanner: Scanner) -> None:
        self._context = context
        self._scanner = scanner

    async def refresh(self) -> None:
        """Read the config files now. It does not wait for the probes that this calls for."""
        await self._scanner.request(Scan(Trigger.COMMAND)).begun()

    async def read_files(self) -> None:
        """Read the config files now, and probe nothing."""
        await self._scanner.request(Scan(Trigger.COMMAND, None)).begun()

    async def probe_if_stale(self, entry_ids: Collection[str]) -> None:
        """Ask for a probe of those that are stale and `scheduled`, without waiting for it."""
        self._scanner.request(Scan(Trigger.SCHEDULE, in_use=entry_ids))

    async def find(self, text: str) -> ServerRow:
        """Find an entry by its id or short form, even one that was saved a moment ago."""
        try:
            return self._find_stored(text)
        except NotFound:
            # What is found need not be probed here: the watcher is about to ask for that.
            await self.read_files()
            return self._find_stored(text)

    def rescan(self, reason: ProbeReason, just_trusted: Collection[str] = ()) -> Scan:
        return self._scanner.request(Scan(Trigger.RESCAN, reason, just_trusted))

    def rescan_one(self, server: ServerRow, reason: ProbeReason) -> Scan:
        """Request a probe of one entry. A blocked entry is no error: its status says why."""
        policy = server.policy
        if not server.present:
            raise Conflict(f"{server.id} is no longer in its config file, so it cannot be probed.")
        if not policy.barred and not may_start(policy, server.health, reason):
            name = shlex.quote(self._context.short_name(server))
            cause = f"The mode of {server.id} is {policy.mode}"
            if policy.runs_malware(server.health):
                cause = f"{server.id} runs known malware"
            raise NotAllowed(
                f"{cause}, so only you can start it. Run "
                f"`tooldexctl rescan {name}`, or sign in by `tooldexctl open`."
            )
        scan = Scan(Trigger.RESCAN, None)
        scan.named[server.id] = reason
        return self._scanner.request(scan)

    async def probe_one(self, server: ServerRow, reason: ProbeReason) -> Scan:
        """Probe one entry and wait for the result. Refuses if a broken file prevents that."""
        scan = self.rescan_one(server, reason)
        await scan.ended()
        settled = self._context.settled
        if not scan.planned and server.id in settled.held:
            causes = (
                f"{path}: {settled.broken[path]}"
                for path in server.policy.files
                if path in settled.broken
            )
            cause = next(causes, "A file that it depends on cannot be read")
            raise Conflict(
                f"{server.id} was not probed. {cause.rstrip('.')}. Fix the file, then try again."
            )
        return scan

    def rescan_url(self, server: ServerRow) -> Scan:
        """Request a probe of every entry with this one's URL, as they all share a login."""
        urls = {key: e.launch.url for key, e in self._context.config.entries.items() if e.launch}
        scan = self.rescan_one(server, ProbeReason.NAMED)
        for key, url in urls.items():
            if url == urls.get(server.id):
                scan.named.setdefault(key, ProbeReason.RESCAN)
        return scan

    def probe_trusted(self, entry_ids: Collection[str]) -> Scan:
        return self._scanner.request(Scan(Trigger.COMMAND, just_trusted=entry_ids))

    async def preview_trust(
        self, server: str | None = None, projects: Collection[Path] | None = None
    ) -> list[trust.TrustItem]:
        await self.refresh()
        with self._context.store.read() as db:
            rows = trust.select_entries(db, server, projects)
        items = trust.preview(self._context, rows)
        if server is not None and not items:
            raise Conflict(f"{rows[0].id} cannot be read now. `tooldexctl files` says why.")
        return items

    async def grant_trust(self, digests: Mapping[str, str], mode: Mode | None = None) -> list[str]:
        """Trust entries by digest, and return the ids of those not trusted before.

        Follow it with `probe_trusted`, or with a rescan that names them.
        """
        await self.refresh()
        return await self._context.write(lambda db: trust.grant(db, self._context, digests, mode))

    async def withdraw_trust(
        self, server: str | None = None, projects: Collection[Path] | None = None
    ) -> list[str]:
        withdrawn = await self._context.write(
            lambda db: trust.withdraw(db, self._context, trust.select_entries(db, server, projects))
        )
        await self.refresh()
        return withdrawn

    async def set_mode(self, text: str, mode: Mode | None) -> str:
        """Set an entry's mode and return its id. None goes back to the default."""
        server_id = (await self.find(text)).id

        def choose(db: Session) -> None:
            server = find_server(db, server_id)
            # The next snapshot recomputes the policy, unless the entry's file is broken.
            server.chosen_mode, server.policy = mode, with_mode(server.policy, mode)
            statuses.record(db, [server], self._context.clock())

        await self._context.write(choose)
        await self.refresh()
        return server_id

    async def set_paused(self, paused: bool) -> None:
        since = self._context.clock() if paused else None
        await self._context.write(lambda db: flags.set_flag(db, Flag.PAUSED, since))
        await self.refresh()

    async def forget(self, text: str) -> DeletedHistory:
        forgotten = await self._context.write(lambda db: _forget(db, text))
        await self.refresh()
        return forgotten

    async def add_roots(self, added: Roots, *, probe: bool = True) -> None:
        """Add projects or config files. Without `probe`, their entries wait for a rescan."""
        settings_files = self._context.setup.settings.config_files
        await self._context.write(lambda db: roots.add(db, added, settings_files))
        reason = ProbeReason.UNATTENDED if probe else None
        await self._scanner.request(Scan(Trigger.COMMAND, reason)).begun()

    async def remove_roots(self, paths: Collection[Path]) -> None:
        await self._context.write(lambda db: roots.remove(db, paths))
        await self.refresh()

    def _find_stored(self, text: str) -> ServerRow:
        with self._context.store.read() as db:
            return find_server(db, text)


def _forget(db: Session, text: str) -> DeletedHistory:
    server = find_server(db, text)
    last = versions.current(db, server)
    forgotten = DeletedHistory(
        server_id=server.id, versions=last.number if last else 0, still_configured=server.present
    )
    identity = {"id", "name", "client", "family", "scope", "project_path"}
    kept = server.model_dump(include=identity | {"chosen_mode", "trusted_digest"})
    retention.forget(db, server)
    if forgotten.still_configured:
        # Forgetting the past must not switch on a server that the user switched off.
        servers.add(db, ServerRow(**kept, mute=server.mute, block=server.block, present=False))
    return forgotten
