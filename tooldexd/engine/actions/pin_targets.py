"""Finds the release that `pin --to` names, among those that an entry has had."""

import re
import shlex
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from tooldexd.analysis.releases import version_key
from tooldexd.analysis.specs import Spec
from tooldexd.model.errors import BadInput, Conflict, NotFound
from tooldexd.model.package import Ecosystem, Package
from tooldexd.model.text import some_of
from tooldexd.model.version_ranges import version_number
from tooldexd.model.when import WHEN_FORMS, WhenError, parse_when
from tooldexd.store.queries import advisories, packages, versions
from tooldexd.store.tables import ServerRow


@dataclass(frozen=True, slots=True)
class Target:
    version: str
    # When the entry had it, with no malware. None for a release that it never had.
    installed_at: datetime | None
    # Malware has been among the entry's dependencies, and a fresh install may get it again.
    must_fix_dependencies: bool
    warnings: list[str]


class ReleaseHistory:
    def __init__(self, db: Session, server: ServerRow) -> None:
        self._db, self._server = db, server
        self._periods = packages.periods(db, packages.ALWAYS, None, server.key)
        self._own = packages.own_packages(db, [each.code_id for each in self._periods])

    @property
    def latest(self) -> Package | None:
        return self._own.get(self._periods[-1].code_id) if self._periods else None

    def find(self, spec: Spec, to: str | None, now: datetime) -> Target:
        """Find what `to` names: a version of the history, a release or a time."""
        pin, code_id = self._resolve(spec, to, now)
        warnings = self._check_advisories(spec, pin)
        infected = advisories.infected_codes(self._db)
        own = ((period, self._own.get(period.code_id)) for period in self._periods)
        had = [
            (p, each) for p, each in own if each and (each.name, _pin_of(each)) == (spec.name, pin)
        ]
        clean = [period for period, _ in had if period.code_id not in infected]
        if had and not clean:
            raise Conflict(
                f"{spec.name} {pin} has only run here with malware among its dependencies. "
                f"{self._other_releases(spec)}"
            )
        if not had:
            warnings.append("This entry has never run that release, so check that it exists.")
        if len({each.integrity for _, each in had} - {None}) > 1:
            warnings.append("That release has had other contents, and a pin does not choose which.")
        chosen = next((p for p in clean if p.code_id == code_id), next(iter(clean), None))
        at_risk = {period.code_id for period in (*self._periods[-1:], *(p for p, _ in had))}
        in_dependencies = advisories.infected_codes(self._db, in_dependencies=True)
        return Target(pin, chosen and chosen.first_seen, bool(at_risk & in_dependencies), warnings)

    def _resolve(self, spec: Spec, to: str | None, now: datetime) -> tuple[str, int | None]:
        number = version_number(to or "")
        if to and number is None and (release := as_release(spec.ecosystem, to)):
            return release, None
        code_id = self._code_of_version(number) if number is not None else self._code_at(to, now)
        if not (package := packages.own_packages(self._db, [code_id]).get(code_id)):
            example = "sha256:DIGEST" if spec.ecosystem is Ecosystem.OCI else "1.2.3"
            raise NotFound(
                f"The package of {self._server.id} is not known{f' for {to}' if to else ''}. "
                f"Name a release, as in `--to {example}`."
            )
        if package.name != spec.name:
            raise Conflict(f"{self._server.id} then ran {package}, and now names {spec.name}.")
        return _pin_of(package), code_id

    def _check_advisories(self, spec: Spec, pin: str) -> list[str]:
        """Return a warning if OSV has named a release. Raises if it is malware."""
        release, affected = (spec.ecosystem, spec.name, pin), advisories.affected(self._db)
        found = next((about for row, about in affected if row.package.release == release), [])
        if malware := some_of([each.id for each in found if each.is_malware]):
            advice = self._other_releases(spec)
            raise Conflict(f"{spec.name} {pin} is known malware ({malware}). {advice}")
        return [f"OSV has advisories about it: {some_of([a.id for a in found])}."] if found else []

    def _other_releases(self, spec: Spec) -> str:
        command = f"tooldexctl packages {shlex.quote(spec.name)} --since 365d"
        return f"Choose another release with --to. `{command}` lists those that ran here."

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


def as_release(ecosystem: Ecosystem, text: str) -> str | None:
    if ecosystem is Ecosystem.OCI:
        return text if re.fullmatch(r"sha256:[0-9a-f]{64}", text) else None
    # Python would take a date for a release, with or without its dashes.
    is_dotted = re.fullmatch(r"v?\d+(!\d+)?\.[\w.+-]+", text, re.ASCII)
    return text.removeprefix("v") if is_dotted and version_key(ecosystem, text) else None


def _pin_of(package: Package) -> str:
    return package.integrity or "" if package.ecosystem is Ecosystem.OCI else package.version
