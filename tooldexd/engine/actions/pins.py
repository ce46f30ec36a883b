"""Works out the edits that pin a server to one release. `tooldexctl` makes them."""

import os
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field

from tooldexd.analysis.runners import RunnerCall, runner_calls
from tooldexd.analysis.specs import Spec, registry_spec
from tooldexd.discovery.written import command_digest
from tooldexd.engine.actions.pin_targets import ReleaseHistory, Target, as_release
from tooldexd.engine.context import Context
from tooldexd.model.entry import Entry, Scope
from tooldexd.model.errors import Conflict
from tooldexd.model.grouping import group_by
from tooldexd.model.package import Ecosystem, Package
from tooldexd.model.text import path_text, some_of
from tooldexd.store.queries.lookup import find_server
from tooldexd.store.tables import ServerRow

_NOT_EDITED = {
    Scope.MANAGED: "it is an administrator's file",
    Scope.PLUGIN: "it belongs to a plugin, whose next update would undo the edit",
}
_REINSTALL = {Ecosystem.NPM: "npm install {}@{}", Ecosystem.PYPI: "pip install {}=={}"}
# The option by which a runner fixes dependencies at a date, or else holds back young ones.
_DATE_OPTIONS = {
    "npx": "--before",
    "npm": "--before",
    "uvx": "--exclude-newer",
    "uv": "--exclude-newer",
}
_AGE_FLAGS = {
    **dict.fromkeys(("pnpm", "pnpx"), "--config.minimum-release-age=MINUTES"),
    **dict.fromkeys(("bunx", "bun"), "--minimum-release-age=SECONDS"),
    "pipx": "--cooldown=DAYS",
}
_LETS_MALWARE_IN = "Malware has been among its dependencies, and a pin alone lets that back in. "
_NOT_FIXED = "A pin does not fix dependencies: a fresh install takes the newest that it may."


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
    new_words: list[str] = Field(description="What takes its place: `new_spec`, and any flag.")
    command_digest: str = Field(description="Identifies the command line, which can hold secrets.")
    argument: int = Field(description="Which of its words holds `old_spec`. The command is 0.")
    offset: int = Field(description="Where in that word it starts.")
    edits: list[PinEdit] = Field(description="Empty if it has this pin already.")
    dependency_flag: str | None = Field(description="The runner's flag that holds those back too.")
    dependency_note: str | None
    warnings: list[str]


def plan_pin(context: Context, text: str, to: str | None, *, dependencies: bool) -> PinPlan:
    """Plan a pin. With `dependencies`, or after malware among those, it fixes them too."""
    entries = {key: resolved.entry for key, resolved in context.config.entries.items()}
    with context.store.read() as db:
        server = find_server(db, text)
        if not (entry := entries.get(server.id)):
            raise Conflict(f"{server.id} is not in a config file that can be read now.")
        history, argv = ReleaseHistory(db, server), _command_line(entry)
        call, spec = _call_to_pin(server, argv, history.latest, to)
        target = history.find(spec, to, context.clock())
    warnings, flag = target.warnings, _dependency_flag(call, target.installed_at or context.clock())
    is_pinned = spec.versions.lstrip("=") == target.version or call.spec.text.endswith(
        f"@{target.version}"
    )
    new_spec = call.spec.text if is_pinned else spec.pinned_to(target.version)
    words, note = [new_spec], _dependency_note(call, flag)
    is_fixed = flag in " ".join(argv).split()
    if (dependencies or target.must_fix_dependencies) and not is_fixed:
        words = _with_flag(call, new_spec, flag, target)
        note = f"{_LETS_MALWARE_IN * target.must_fix_dependencies}`{flag}` fixes its dependencies."
        warnings += _same_spec_warnings(context, server) if is_pinned else ()
    elif not is_pinned and (option := _DATE_OPTIONS.get(call.runner)) in call.options:
        warnings.append(f"Its `{option}` stays, and must not be earlier than that release.")
    alike = [each for each in entries.values() if _command_line(each) == argv]
    if others := [e.id for e in entries.values() if e not in alike and _fetches(e, spec)]:
        warnings.append(f"Other command lines run it too, and stay as they are: {some_of(others)}.")
    return PinPlan(
        server_id=server.id,
        name=spec.name,
        version=target.version,
        old_spec=call.spec.text,
        new_spec=new_spec,
        new_words=[" ".join(words)] if call.spec.in_script else words,
        command_digest=command_digest(argv),
        argument=call.spec.argument,
        offset=call.spec.start,
        edits=[] if words == [call.spec.text] else _edits(alike),
        dependency_flag=flag,
        dependency_note=note,
        warnings=warnings,
    )


def _dependency_flag(call: RunnerCall, installed_at: datetime) -> str | None:
    # Rounded up, so that all that was installed had been published by then.
    date = (installed_at + timedelta(seconds=1)).astimezone(UTC)
    option = _DATE_OPTIONS.get(call.runner)
    return f"{option}={date:%Y-%m-%dT%H:%M:%SZ}" if option else _AGE_FLAGS.get(call.runner)


def _dependency_note(call: RunnerCall, flag: str | None) -> str | None:
    if call.ecosystem is Ecosystem.OCI or _DATE_OPTIONS.get(call.runner) in call.options:
        return None
    if call.runner in _DATE_OPTIONS:
        return f"{_NOT_FIXED} `{flag}` fixes them too, and --with-dependencies adds that."
    return (
        f"{_NOT_FIXED} This runner can only hold back young ones, by `{flag}`."
        if flag
        else _NOT_FIXED
    )


def _with_flag(call: RunnerCall, spec: str, flag: str | None, target: Target) -> list[str]:
    """Return a spec with the flag that fixes dependencies beside it. Raises where none can be."""
    cause = _LETS_MALWARE_IN * target.must_fix_dependencies
    if not flag or call.runner not in _DATE_OPTIONS:
        advice = (
            "Switch the server off until that is removed from the registry, or run"
            if cause
            else "Run"
        )
        raise Conflict(f"{cause}{call.runner} cannot fix dependencies. {advice} it by npx or uvx.")
    if target.must_fix_dependencies and not target.installed_at:
        raise Conflict(
            f"{cause}Choose a release that has run here, since no date is known to be safe."
        )
    if call.options & {"--", _DATE_OPTIONS[call.runner]} or call.spec.quotes:
        raise Conflict(f"{cause}Edit this entry yourself: it needs `{flag}` before `{spec}`.")
    # Where an option names the package, the flag must not come between the two.
    return [spec, flag] if call.has_package_option else [flag, spec]


def _same_spec_warnings(context: Context, server: ServerRow) -> Iterator[str]:
    """Yield what a new flag leaves as it is: npm's install and a malware mark go by the spec."""
    state = server.policy.package_state(server.health)
    install = state.install if state else None
    if install and install.cached and install.ecosystem is Ecosystem.NPM:
        folder = install.folder.partition("/node_modules/")[0]
        yield f"npm keeps the install that it has. Delete {folder} before the edit."
    if server.policy.runs_malware(server.health):
        rescan = f"tooldexctl rescan {shlex.quote(context.short_name(server))}"
        yield f"Its spec stays the same, so after the edit it waits for `{rescan}`."


def _command_line(entry: Entry) -> list[str]:
    return [entry.declared.command or "", *entry.declared.args]


def _call_to_pin(
    server: ServerRow, argv: list[str], package: Package | None, to: str | None
) -> tuple[RunnerCall, Spec]:
    calls = runner_calls(argv)
    if calls and (spec := registry_spec(calls[-1])):
        return calls[-1], spec
    if calls:
        raise Conflict(
            f"{server.id} gets its package from a folder, a repository or a variable, so there is "
            "no release to pin. Name a commit or a version there."
        )
    advice = ""
    if package and package.ecosystem in _REINSTALL:
        version = as_release(package.ecosystem, to or "") or "VERSION"
        example = _REINSTALL[package.ecosystem].format(package.name, version)
        advice = f" It runs {package}. Install another release as you did that one: `{example}`."
    raise Conflict(f"{server.id} calls no package runner, so its entry has nothing to pin.{advice}")


def _fetches(entry: Entry, spec: Spec) -> bool:
    specs = filter(None, map(registry_spec, runner_calls(_command_line(entry))))
    return any((each.ecosystem, each.name) == (spec.ecosystem, spec.name) for each in specs)


def _edits(entries: list[Entry]) -> list[PinEdit]:
    # Several clients' files can be links to one.
    by_file = group_by(entries, lambda entry: os.path.realpath(entry.source_path))
    return [
        PinEdit(
            path=path_text(alike[0].source_path),
            server_ids=[each.id for each in alike],
            names=sorted({each.name for each in alike}),
            needs_trust=any(each.needs_trust for each in alike),
            refusal=next((_NOT_EDITED[e.scope] for e in alike if e.scope in _NOT_EDITED), None),
        )
        for _, alike in sorted(by_file.items())
    ]
