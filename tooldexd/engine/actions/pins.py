"""Works out the edits that pin a server to one release. `tooldexctl` makes them."""

import re
import shlex
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field
from sqlmodel import Session

from tooldexd.analysis.releases import version_key
from tooldexd.analysis.runners import RunnerCall, runner_calls, with_spec
from tooldexd.analysis.specs import Spec, registry_spec
from tooldexd.engine.context import Context
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.errors import BadInput, Conflict, NotFound
from tooldexd.model.package import Ecosystem, Package
from tooldexd.model.text import path_text, some_of
from tooldexd.model.version_ranges import version_number
from tooldexd.model.when import WHEN_FORMS, WhenError, parse_when
from tooldexd.store.queries import advisories, packages, versions
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.queries.packages import Period
from tooldexd.store.tables import ServerRow

_NOT_EDITED = {
    Scope.MANAGED: "it is an administrator's file",
    Scope.PLUGIN: "it belongs to a plugin, whose next update would undo the edit",
}
_REINSTALL = {Ecosystem.NPM: "npm install {}@VERSION", Ecosystem.PYPI: "pip install {}==VERSION"}
# What each runner has for holding dependencies back: a date, or only an age.
_DEPENDENCY_FLAGS = {
    **dict.fromkeys(("npx", "npm"), "--before={date}"),
    **dict.fromkeys(("uvx", "uv"), "--exclude-newer={date}"),
    **dict.fromkeys(("pnpm", "pnpx"), "--config.minimum-release-age=MINUTES"),
    **dict.fromkeys(("bunx", "bun"), "--minimum-release-age=SECONDS"),
    "pipx": "--cooldown=DAYS",
}


class PinEdit(BaseModel):
    path: str
    server_ids: list[str]
    names: list[str] = Field(description="The entries' names in that file.")
    needs_trust: bool = Field(description="The edit withdraws trust, as any edit does.")
    refusal: str | None = Field(description="Why tooldexctl does not edit this file.")


class PinPlan(BaseModel):
    server_id: str
    name: str
    version: str
    old_spec: str
    new_spec: str
    command_line: list[str] = Field(description="As written, secrets included.")
    argument: int = Field(description="The position in `command_line` of the value to change.")
    new_argument: str
    edits: list[PinEdit] = Field(description="Empty if it has this pin already.")
    dependency_flag: str | None = Field(description="The runner's flag that holds those back too.")
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class _Target:
    version: str
    # When the entry first had it. None for a release that it never had.
    period: Period | None


def plan_pin(context: Context, text: str, to: str | None) -> PinPlan:
    entries = {key: resolved.entry for key, resolved in context.config.entries.items()}
    with context.store.read() as db:
        server = find_server(db, text)
        if not (entry := entries.get(server.id)):
            raise Conflict(f"{server.id} is not in a config file that can be read now.")
        history = _History(db, server)
        argv = _command_line(entry)
        call, spec = _only_call(server, argv, history)
        target = history.find(spec, to, context.clock())
        warnings = history.warnings(spec, target)
    new_spec = spec.pinned_to(target.version)
    is_pinned = spec.versions.lstrip("=") == target.version or call.spec.text.endswith(
        target.version
    )
    alike = [each for each in entries.values() if _command_line(each) == argv]
    if others := [e.id for e in entries.values() if e not in alike and _fetches(e, spec)]:
        warnings.append(f"Other command lines run it too, and stay as they are: {some_of(others)}.")
    # A whole second later, since both flags exclude what was published at their very time.
    date = (target.period.first_seen if target.period else context.clock()) + timedelta(seconds=1)
    flag = _DEPENDENCY_FLAGS.get(call.runner)
    return PinPlan(
        server_id=server.id,
        name=spec.name,
        version=target.version,
        old_spec=call.spec.text,
        new_spec=new_spec,
        command_line=argv,
        argument=call.spec.argument,
        new_argument=with_spec(argv, call, new_spec),
        edits=[] if is_pinned and not re.search("[<>^~*]", spec.versions) else _edits(alike),
        dependency_flag=flag and flag.format(date=f"{date.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"),
        warnings=warnings,
    )


class _History:
    """Looks up the releases that an entry has had."""

    def __init__(self, db: Session, server: ServerRow) -> None:
        self._db, self._server = db, server
        self._periods = packages.periods(db, packages.ALWAYS, None, server.key)
        self._own = packages.own_packages(db, [each.code_id for each in self._periods])

    @property
    def latest(self) -> Package | None:
        return self._own.get(self._periods[-1].code_id) if self._periods else None

    def find(self, spec: Spec, to: str | None, now: datetime) -> _Target:
        """Find what `to` names: a version of the history, a release or a time."""
        number = version_number(to or "")
        if to and number is None and (release := _as_release(spec.ecosystem, to)):
            return _Target(release, next(iter(self._with(spec, release)), None))
        code_id = self._code_of_version(number) if number is not None else self._code_at(to, now)
        if not (package := self._own.get(code_id)):
            raise NotFound(
                f"The package of {self._server.id} is not known{f' for {to}' if to else ''}. "
                f"Name a release, as in `--to {_example(spec.ecosystem)}`."
            )
        if package.name != spec.name:
            raise Conflict(f"{self._server.id} then ran {package}, and now names {spec.name}.")
        return _Target(_pin_of(package), next(p for p in self._periods if p.code_id == code_id))

    def warnings(self, spec: Spec, target: _Target) -> list[str]:
        """Say what speaks against a release. Raises if it is malware."""
        release = (spec.ecosystem, spec.name, target.version)
        found = [
            a
            for r, about in advisories.affected(self._db)
            for a in about
            if r.package.release == release
        ]
        if malware := [each.id for each in found if each.is_malware]:
            raise Conflict(
                f"{spec.name} {target.version} is known malware ({some_of(malware)}). Choose "
                f"another with --to. `tooldexctl packages {shlex.quote(spec.name)} --since 365d` "
                "lists those that ran here."
            )
        warnings = [f"OSV has advisories about it: {some_of([a.id for a in found])}."] * bool(found)
        if target.period is None:
            warnings.append("This entry has never run that release, so check that it exists.")
        elif target.period.code_id in advisories.infected_codes(self._db):
            warnings.append("It last had malware among its dependencies, and may get that again.")
        return warnings

    def _with(self, spec: Spec, pin: str) -> list[Period]:
        own = ((each, self._own.get(each.code_id)) for each in self._periods)
        return [
            p
            for p, package in own
            if package and (package.name, _pin_of(package)) == (spec.name, pin)
        ]

    def _code_of_version(self, number: int) -> int | None:
        if not (row := versions.numbered(self._db, self._server.key, number)):
            raise NotFound(f"{self._server.id} has no version {number}. See `tooldexctl history`.")
        # The first release with those tools, since a later one may be what the user is leaving.
        return row.code_id or row.last_code_id

    def _code_at(self, to: str | None, now: datetime) -> int | None:
        try:
            at = parse_when(to, now, end_of_day=True) if to else None
        except WhenError:
            raise BadInput(
                f"{to!r} is no version such as v3, no exact release and no time. For a time, use "
                f"{WHEN_FORMS}."
            ) from None
        return packages.code_ids_as_of(self._db, at, [self._server.key]).get(self._server.key)


def _command_line(entry: Entry) -> list[str]:
    return [entry.declared.command or "", *entry.declared.args]


def _only_call(server: ServerRow, argv: list[str], history: _History) -> tuple[RunnerCall, Spec]:
    calls = runner_calls(argv)
    if calls and (spec := registry_spec(calls[-1])):
        return calls[-1], spec
    if calls:
        raise Conflict(
            f"{server.id} gets its package from a folder, a repository or a variable, so there is "
            "no release to pin. Name a commit or a version there."
        )
    package, advice = history.latest, ""
    if package and package.ecosystem in _REINSTALL:
        example = _REINSTALL[package.ecosystem].format(package.name)
        advice = f" It runs {package}. Install another release as you did that one: `{example}`."
    raise Conflict(f"{server.id} calls no package runner, so its entry has nothing to pin.{advice}")


def _as_release(ecosystem: Ecosystem, text: str) -> str | None:
    if ecosystem is Ecosystem.OCI:
        return text if re.fullmatch(r"sha256:[0-9a-f]{64}", text) else None
    # Python would take a date for a release, with or without its dashes.
    is_dotted = re.fullmatch(r"v?\d+(!\d+)?\.[\w.+-]+", text, re.ASCII)
    return text.removeprefix("v") if is_dotted and version_key(ecosystem, text) else None


def _example(ecosystem: Ecosystem) -> str:
    return "sha256:DIGEST" if ecosystem is Ecosystem.OCI else "1.2.3"


def _pin_of(package: Package) -> str:
    return package.integrity or "" if package.ecosystem is Ecosystem.OCI else package.version


def _fetches(entry: Entry, spec: Spec) -> bool:
    specs = filter(None, map(registry_spec, runner_calls(_command_line(entry))))
    return any((each.ecosystem, each.name) == (spec.ecosystem, spec.name) for each in specs)


def _edits(entries: list[Entry]) -> list[PinEdit]:
    by_file: dict[str, list[Entry]] = {}
    for entry in entries:
        by_file.setdefault(path_text(entry.source_path), []).append(entry)
    return [
        PinEdit(
            path=path,
            server_ids=[each.id for each in alike],
            names=sorted({each.name for each in alike}),
            needs_trust=any(each.needs_trust for each in alike),
            refusal=next((_NOT_EDITED[e.scope] for e in alike if e.scope in _NOT_EDITED), None),
        )
        for path, alike in sorted(by_file.items())
    ]
