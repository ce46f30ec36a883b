"""Reads the store as it is now or was at one time, once for all the parts of an answer."""

import shlex
from collections.abc import Collection
from datetime import datetime
from functools import cached_property

from sqlmodel import Session

from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.judging.access_state import rules_as_of
from tooldexd.model.entry_state import EntryState
from tooldexd.model.hints import fill_hint
from tooldexd.model.package import release_change
from tooldexd.reports.entry_status import EntryStatus, entry_statuses
from tooldexd.reports.login_advice import LoginAdvice, advise_login
from tooldexd.store.queries import flags, lookup, packages, trends, versions
from tooldexd.store.queries.flags import Flag
from tooldexd.store.tables import BrokenFileRow


class Moment:
    def __init__(self, db: Session, now: datetime, at: datetime | None = None) -> None:
        self.db = db
        self.now = now
        # As it was asked for. The end of today is not in the past.
        self.at = at
        self.past = at if at and at < now else None
        self.time = self.past or now
        self._loaded: dict[str, EntryStatus] = {}

    def earlier(self, at: datetime) -> "Moment":
        return self if at >= self.time else Moment(self.db, self.now, at)

    @cached_property
    def statuses(self) -> dict[str, EntryStatus]:
        """Return the status of each entry by its id, removed ones too."""
        self._loaded = entry_statuses(self.db, self.past, self.time)
        return self._loaded

    def statuses_of(self, ids: Collection[str]) -> dict[str, EntryStatus]:
        """Return the statuses of only these entries, if they had been read by then."""
        if missing := set(ids) - self._loaded.keys():
            self._loaded |= entry_statuses(self.db, self.past, self.time, missing)
        return {each: self._loaded[each] for each in ids if each in self._loaded}

    @cached_property
    def broken_files(self) -> dict[str, BrokenFileRow]:
        """Return the files that cannot be read, and those that their client skips."""
        db = self.db
        return flags.broken_files_at(db, self.past) if self.past else flags.broken_files(db)

    @cached_property
    def rules(self) -> AccessSnapshot:
        return rules_as_of(self.db, self.past)

    @cached_property
    def history_begins(self) -> datetime | None:
        return trends.history_begins(self.db)

    @cached_property
    def is_paused(self) -> bool:
        return flags.since(self.db, Flag.PAUSED) is not None

    def short_name(self, entry_id: str) -> str:
        """Return the shortest name by which a command finds the entry today."""
        return self._short_names.get(entry_id, entry_id)

    def argument(self, entry_id: str) -> str:
        """Return the short name, quoted for a shell."""
        return shlex.quote(self.short_name(entry_id))

    def login(self, entry_id: str, state: EntryState) -> LoginAdvice | None:
        if not (state.login and state.oauth):
            return None
        return advise_login(self.short_name(entry_id), state.login, state.oauth)

    def hint(self, entry_id: str, state: EntryState) -> str | None:
        """Return the next step that goes with an entry's status."""
        if (login := self.login(entry_id, state)) and login.hint:
            return login.hint
        hint = state.hint and fill_hint(state.hint, self.short_name(entry_id))
        if state.status.failed and state.package_changed:
            return f"{self._way_back(entry_id)} {hint or ''}".strip()
        return hint

    def _way_back(self, entry_id: str) -> str:
        """Name the upgrade since which an entry has failed, and the release that last worked."""
        key = self.statuses_of([entry_id])[entry_id].key
        listed = versions.as_of(self.db, key, self.time)
        codes = (
            listed.last_code_id if listed else None,
            packages.code_ids_as_of(self.db, self.past, [key]).get(key),
        )
        worked, fails = map(packages.own_packages(self.db, codes).get, codes)
        step = release_change(worked, fails) or "its dependencies"
        said = f"It has not worked since a change of its code ({step})."
        if not worked:
            return said
        pin = f"tooldexctl pin {self.argument(entry_id)} --to {worked.version}"
        return f"{said} To go back: `{pin}{' --with-dependencies' * (worked == fails)}`."

    @cached_property
    def _short_names(self) -> dict[str, str]:
        return lookup.short_names(self.db)
