"""Works out all that follows from an entry and the settings, apart from the user's choices."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, auto
from pathlib import Path

from tooldexd.analysis.findings import entry_findings
from tooldexd.analysis.runners import runner_calls
from tooldexd.analysis.specs import registry_spec
from tooldexd.discovery.loading import warned
from tooldexd.engine.config.modes import DefaultMode, default_mode, runs_project_code
from tooldexd.engine.config.programs import (
    file_stamps,
    program_file,
    script_files,
    uses_package_runner,
)
from tooldexd.engine.keys import DigestKey
from tooldexd.folders import setting_place
from tooldexd.masking.launches import mask_launch
from tooldexd.model.change import Finding
from tooldexd.model.entry import Blocker, Entry, Launch, RawLaunch
from tooldexd.model.hosts import is_local_url
from tooldexd.model.machine import Machine
from tooldexd.model.names import answers_to
from tooldexd.model.package import Release
from tooldexd.model.state import Digests, LaunchPolicy
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.text import path_text
from tooldexd.settings import Settings

# A cold `npx` start downloads the package; killing it midway can corrupt npm's cache.
PACKAGE_RUNNER_TIMEOUT = 60.0

_NO_PROBE = "It is named in --no-probe or the `no_probe` setting."
_ENV_WITHHELD = (
    "It is probed without the `env` of the project's settings, which you have not trusted, so its "
    "client may get other tools. You are asked once the entry or that `env` changes."
)


class NetworkUse(Enum):
    """Says what must work, besides the server itself, for a probe to succeed."""

    NOTHING = auto()
    LOOPBACK = auto()
    NETWORK = auto()


@dataclass(frozen=True, slots=True)
class ResolvedEntry:
    entry: Entry
    summary: MaskedLaunch
    digests: Digests
    trust_digest: str
    withheld_env: str
    findings: tuple[Finding, ...]
    runs_project_code: bool
    default: DefaultMode
    # Set if `no_probe` names it.
    no_probe: Blocker | None
    # With the variables of `pass_env`. None while the entry has a blocker.
    launch: Launch | None
    launch_digest: str | None
    program: Path | None
    # The program and the scripts that it names.
    programs: tuple[Path, ...]
    programs_digest: str
    timeout: float
    settle: float
    stale_after: timedelta
    uses_runner: bool
    follow_latest: bool
    ignore: tuple[str, ...]
    source: str
    # What its runner is asked for. A range or a tag gives a version that no package has.
    release: Release | None

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(sorted(map(path_text, {self.entry.source_path, *self.entry.depends_on})))

    @property
    def is_remote(self) -> bool:
        return self.entry.declared.transport is not Transport.STDIO

    @property
    def needs(self) -> NetworkUse:
        if self.launch and self.launch.url:
            return NetworkUse.LOOPBACK if is_local_url(self.launch.url) else NetworkUse.NETWORK
        return (
            NetworkUse.NETWORK if uses_package_runner(self.entry.declared) else NetworkUse.NOTHING
        )


def resolve_entry(
    entry: Entry,
    earlier: ResolvedEntry | None,
    stored: LaunchPolicy | None,
    *,
    settings: Settings,
    machine: Machine,
    projects: Collection[Path],
    key: DigestKey,
) -> ResolvedEntry:
    """Resolve an entry. `earlier` is from the last snapshot, and `stored` from the database."""
    entry, withheld_env = _as_trusted(entry, stored, key)
    own = settings.for_server(entry)
    launch = entry.launch and _with_variables(entry.launch, own.pass_env, machine)
    program = program_file(launch, machine.environ) if launch else None
    programs = tuple(filter(None, [program, *(script_files(launch) if launch else ())]))
    in_project = bool(launch and runs_project_code(launch, programs, projects))
    written = key.of_spec(entry.declared)
    # Keep `needs_trust` while a project is missing, so that unmounting a disk cannot grant trust.
    if stored and stored.written == written:
        entry = replace(entry, needs_trust=entry.needs_trust or stored.needs_trust)
        in_project = in_project or stored.runs_project_code
    # Masking and findings are the costly part, and most snapshots change no entry.
    known = earlier if earlier and earlier.entry == entry and earlier.launch == launch else None
    summary = known.summary if known else mask_launch(entry.declared)
    source, release = (
        (known.source, known.release) if known else _named_code(launch or entry.declared, key)
    )
    is_stdio = entry.declared.transport is Transport.STDIO
    uses_runner = uses_package_runner(entry.launch or entry.declared)
    return ResolvedEntry(
        entry=entry,
        summary=summary,
        digests=known.digests if known else key.of_fields(_with_settings_env(entry), launch),
        trust_digest=written,
        withheld_env=withheld_env,
        findings=known.findings if known else _findings(entry, summary),
        runs_project_code=in_project,
        default=default_mode(entry, machine.home, in_project=in_project),
        no_probe=_no_probe(entry, settings, machine),
        launch=launch,
        launch_digest=key.of_spec(launch) if launch else None,
        program=program,
        programs=programs,
        programs_digest=key.digest(file_stamps(programs)),
        timeout=own.timeout or _timeout(entry, settings, is_slow=uses_runner),
        settle=own.settle,
        stale_after=settings.stale_after_stdio if is_stdio else settings.stale_after_remote,
        uses_runner=uses_runner,
        ignore=own.ignore,
        source=source,
        release=release,
        follow_latest=settings.follow_latest if own.follow_latest is None else own.follow_latest,
    )


def _named_code(launch: Launch | RawLaunch, key: DigestKey) -> tuple[str, Release | None]:
    """Return a digest of the words that say which code a launch runs, and the release they name."""
    argv = [launch.command or "", *launch.args]
    if not (calls := runner_calls(argv)):
        return key.digest(argv), None
    call, spec = calls[-1], registry_spec(calls[-1])
    source = key.digest([call.ecosystem, call.spec.text.removesuffix("@latest")])
    return source, Release(spec.ecosystem, spec.name, spec.versions.lstrip("=v")) if spec else None


def _as_trusted(entry: Entry, stored: LaunchPolicy | None, key: DigestKey) -> tuple[Entry, str]:
    """Keep trust that was given before a project's `env` was read, by withholding that `env`.

    It lasts until the entry or the `env` changes. Returns the entry to start and `withheld_env`.
    """
    plain = entry.without_project_env
    if not (plain and stored and stored.trusted) or (entry.launch and not plain.launch):
        return entry, ""
    whole = key.of_spec(entry.declared)
    if stored.written == key.of_spec(plain.declared) and stored.withheld_env in (None, whole):
        return warned(plain, _ENV_WITHHELD), whole
    return entry, ""


def _no_probe(entry: Entry, settings: Settings, machine: Machine) -> Blocker | None:
    if not any(answers_to(entry, name) for name in settings.no_probe):
        return None
    place = setting_place("no_probe", machine.environ)
    hint = f"To have it listed, restart the daemon without it in --no-probe or {place}."
    return Blocker(ProbeStatus.SKIPPED, _NO_PROBE, hint, by_setting=True)


def _with_settings_env(entry: Entry) -> RawLaunch:
    return replace(entry.declared, env={**entry.settings_env, **entry.declared.env})


def _findings(entry: Entry, summary: MaskedLaunch) -> tuple[Finding, ...]:
    """Return those about the entry's own text, and none about a project's settings."""
    entry = entry.without_project_env or entry
    return tuple(
        entry_findings(entry.declared, summary, entry.id, in_project_file=entry.needs_trust)
    )


def _with_variables(launch: Launch, names: Collection[str], machine: Machine) -> Launch:
    passed = {name: machine.environ[name] for name in names if name in machine.environ}
    return replace(launch, env={**passed, **launch.env}) if passed else launch


def _timeout(entry: Entry, settings: Settings, *, is_slow: bool) -> float:
    if settings.timeout_is_set:
        return settings.timeout
    return max(PACKAGE_RUNNER_TIMEOUT if is_slow else settings.timeout, entry.startup_timeout or 0)
