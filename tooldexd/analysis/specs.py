"""Reads the spec by which a runner is given its package, such as `notes@latest`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tooldexd.analysis.runners import RunnerCall, runner_calls
from tooldexd.model.package import Ecosystem, normalized_name

_NPM, _PYPI, _OCI = Ecosystem.NPM, Ecosystem.PYPI, Ecosystem.OCI
_COMMIT = r"[@#][0-9a-f]{7,40}(#.*)?$"
_PINNED = {
    _NPM: re.compile(rf".@=?v?\d+\.\d+\.\d+([-+][\w.+-]+)?$|{_COMMIT}|#v?\d[\w.]*$|\.tgz$"),
    _PYPI: re.compile(rf"(==|@)v?\d[\w.+!-]*$|{_COMMIT}|\.(whl|tar\.gz)$"),
    _OCI: re.compile(r"@sha256:|:(?=[\w.-]{0,128}\d)[\w.-]{1,128}$"),
}
_LOCAL = re.compile(r"[./~]|file:|[A-Za-z]:[\\/]")
_FILE = re.compile(r".*\.(tgz|tar\.gz|whl|zip|py)")
# A package in a registry: what stays when it is pinned, and the versions that it allows.
_IN_REGISTRY = {
    _NPM: re.compile(r"(?P<kept>(?P<name>(@[\w.-]+/)?\w[\w.-]*))(@(?P<versions>[^:/]*))?"),
    _PYPI: re.compile(
        r"(?P<kept>(?P<name>\w[\w.-]*)(\[(?P<extras>[\w,. -]*)\])?)"
        r" *(@|(?=[<>=!~]))?(?P<versions>(?<=@)\w[\w.+!-]*|[<>=!~][^:/;@]*)?"
    ),
    _OCI: re.compile(
        r"(?P<kept>(?P<name>([\w.-]+(:\d+)?/)*[\w.-]+))(:(?P<versions>[\w.-]+))?(@sha256:\w+)?"
    ),
}
_PIN_SEPARATORS = {_NPM: "@", _PYPI: "==", _OCI: "@"}
# No registry takes a longer name.
MAX_SPEC_LENGTH = 500


@dataclass(frozen=True, slots=True)
class Spec:
    ecosystem: Ecosystem
    name: str
    # The name as typed, with its extras.
    kept: str
    # A version, a range or a tag. Empty for the latest.
    versions: str
    extras: tuple[str, ...]

    @property
    def typed_name(self) -> str:
        return self.kept.partition("[")[0]

    def pinned_to(self, version: str) -> str:
        return f"{self.kept}{_PIN_SEPARATORS[self.ecosystem]}{version}"


def registry_spec(call: RunnerCall) -> Spec | None:
    """Return a call's spec, unless it names a folder, a file, a repository or a variable."""
    text, ecosystem = call.spec.text, call.ecosystem
    is_usable = len(text) <= MAX_SPEC_LENGTH and not (_FILE.fullmatch(text) or "$" in text)
    if not (found := is_usable and _IN_REGISTRY[ecosystem].fullmatch(text)):
        return None
    name, versions = found["name"], found["versions"] or ""
    extras = re.findall(r"[\w.-]+", found.groupdict().get("extras") or "")
    return Spec(
        ecosystem,
        normalized_name(name) if ecosystem is _PYPI else name,
        found["kept"],
        "" if versions == "latest" else versions,
        tuple(map(normalized_name, extras)),
    )


def unpinned_package(command: str, args: Sequence[str]) -> str | None:
    """Return the package or image that a command line fetches, if its version is left open."""
    for call in runner_calls([command, *args]):
        spec = call.spec.text
        # A variable may well hold a version.
        if call.is_offline or "$" in spec or len(spec) > MAX_SPEC_LENGTH or _LOCAL.match(spec):
            continue
        if spec and not _PINNED[call.ecosystem].search(spec):
            return spec
    return None
