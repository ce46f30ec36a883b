"""Delays reports of broken files and missing entries, since a half-saved file looks the same."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tooldexd.access.broken_files import BROKEN_AFTER
from tooldexd.access.skipped_files import skipped_files
from tooldexd.access.snapshot import files_in_use
from tooldexd.engine.config.reader import ConfigSnapshot
from tooldexd.model.source import Source
from tooldexd.model.status import Mode, ProbeStatus
from tooldexd.model.text import path_text

# An editor that saves by deleting and writing is done well within this.
REMOVAL_DEBOUNCE_SECONDS = 0.4
EMPTY_FILE_ERROR = "The file is empty."


@dataclass(frozen=True, slots=True)
class SettledState:
    """Says which parts of a config snapshot have lasted long enough to be stored."""

    # As read, except that a file that is being debounced is shown as it last was.
    sources: tuple[Source, ...] = ()
    # The files that cannot be read just now or that their client skips, and of those the ones for
    # which that has lasted.
    unknown: frozenset[str] = frozenset()
    broken: Mapping[str, str] = field(default_factory=dict)
    gone: frozenset[str] = frozenset()
    # Entries to leave as they are, and not to start.
    held: frozenset[str] = frozenset()
    # Seconds until the next debounce ends; None when nothing is being debounced.
    settles_in: float | None = field(default=None, compare=False)


class Debouncer:
    def __init__(self, known_broken: Collection[str]) -> None:
        self._unknown_since = dict.fromkeys(known_broken, float("-inf"))
        self._changed_since: dict[str, float] = {}
        self._shown: dict[tuple[str, str], Source] = {}

    def update(self, config: ConfigSnapshot, now: float) -> SettledState:
        """Debounce a new snapshot. `now` is in seconds, from a monotonic clock."""
        files = {entry_id: policy.files for entry_id, policy in config.stored.items()}
        for entry_id, resolved in config.entries.items():
            files[entry_id] = (*files.get(entry_id, ()), *resolved.files)
        in_use = {path for paths in files.values() for path in paths}
        in_use |= files_in_use(config.access)
        # An empty file that never had entries or rules is just an empty file.
        errors = {
            path: source.error or EMPTY_FILE_ERROR
            for source in config.discovery.sources
            if source.unknown and ((path := path_text(source.path)) in in_use or not source.blank)
        }
        self._unknown_since = {path: self._unknown_since.get(path, now) for path in errors}
        file_waits = _remaining_delays(self._unknown_since, BROKEN_AFTER, now)
        held = {
            entry_id
            for entry_id, paths in files.items()
            if (unknown := errors.keys() & paths)
            and (unknown & file_waits.keys() or not _are_optional_files(unknown, entry_id, config))
        }
        missing = config.stored.keys() - config.entries.keys() - held
        # A list of off switches can be missing for the length of a save too.
        switched_on = {key for key in config.entries.keys() - held if _is_switched_on(key, config)}
        self._changed_since = {k: self._changed_since.get(k, now) for k in missing | switched_on}
        entry_waits = _remaining_delays(self._changed_since, REMOVAL_DEBOUNCE_SECONDS, now)
        lasting = {path: error for path, error in errors.items() if path not in file_waits}
        # These hold no entry back, and the access reader has already waited for a save to end.
        skipped = {path: each.summary for path, each in skipped_files(config.access.agents).items()}
        return SettledState(
            sources=self._sources(config, file_waits),
            unknown=frozenset(errors | skipped),
            broken=lasting | skipped,
            gone=frozenset(missing - entry_waits.keys()),
            held=frozenset(held | entry_waits.keys()),
            settles_in=min([*file_waits.values(), *entry_waits.values()], default=None),
        )

    def _sources(self, config: ConfigSnapshot, debouncing: Collection[str]) -> tuple[Source, ...]:
        shown = []
        for source in config.discovery.sources:
            key = (source.client, str(source.path))
            is_debouncing = source.unknown and path_text(source.path) in debouncing
            shown.append(self._shown.get(key, source) if is_debouncing else source)
        self._shown = {(source.client, str(source.path)): source for source in shown}
        return tuple(shown)


def _is_switched_on(entry_id: str, config: ConfigSnapshot) -> bool:
    stored = config.stored.get(entry_id)
    was_disabled = stored and stored.barred and stored.barred.status is ProbeStatus.DISABLED
    return bool(was_disabled) and not config.entries[entry_id].entry.disabled


def _are_optional_files(broken: Collection[str], entry_id: str, config: ConfigSnapshot) -> bool:
    """Return whether the broken files are only side files, whose loss changes nothing.

    The client cannot read them either. One broken file must not stop every entry that reads it.
    """
    now, stored = config.entries.get(entry_id), config.stored.get(entry_id)
    if now is None or path_text(now.entry.source_path) in broken:
        return False
    return stored is None or (stored.mode is not Mode.OFF and stored.launch == now.launch_digest)


def _remaining_delays(since: Mapping[str, float], delay: float, now: float) -> dict[str, float]:
    return {key: start + delay - now for key, start in since.items() if now < start + delay}
