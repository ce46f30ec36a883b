"""One raw server table in, one entry out."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tooldexd.discovery.dialect import Dialect
from tooldexd.discovery.fields import read_fields
from tooldexd.discovery.launches import Launcher
from tooldexd.discovery.place import Place
from tooldexd.files.documents import Files
from tooldexd.model.entry import Blocker, Entry, Launch, RawLaunch, Scope
from tooldexd.model.machine import Machine
from tooldexd.model.status import Transport

# The field of a launch that holds a digest of what `{file:...}` names as its host or program.
FILE_TARGET = "target named by a file"
FROM_A_PROJECT = "It gets variables from the `env` of the project's settings, which need trust."


def build_entry(
    name: str, raw: Any, dialect: Dialect, place: Place, machine: Machine, files: Files
) -> Entry:
    """Read one server as its client would. Whatever `raw` is, the result is an entry.

    `files` is a `Documents`, through which an `envFile` or `{file:...}` is read; those paths are
    added to `depends_on`. `dialect.ANY_DIALECT` suits a file that belongs to no client.
    """
    fields = read_fields(raw, dialect)
    if added := place.environment.values:
        machine = replace(machine, environ={**machine.environ, **added})
    launcher = Launcher(dialect, place, machine, files)
    outcome = fields.blocker or launcher.launch(fields)
    launch = outcome if isinstance(outcome, Launch) else None
    from_project = _project_variables(fields.declared, place, launcher)
    declared = replace(fields.declared, env={**from_project, **fields.declared.env})
    needs_trust = place.needs_trust or place.scope is Scope.PROJECT or bool(from_project)
    return Entry(
        id=place.entry_id(name),
        name=name,
        client=place.client,
        family=place.family,
        scope=place.scope,
        source_path=place.path,
        declared=_pinned(declared, launch) if needs_trust else declared,
        launch=launch,
        blocker=outcome if isinstance(outcome, Blocker) else None,
        project_path=place.project,
        switched_off=fields.switched_off or place.disabled,
        disabled=fields.disabled or place.disabled,
        needs_trust=needs_trust,
        startup_timeout=fields.startup_timeout,
        missing_variables=tuple(dict.fromkeys(launcher.expander.missing)),
        warnings=(
            *fields.warnings,
            *launcher.warnings,
            *([FROM_A_PROJECT] if from_project else []),
        ),
        depends_on=place.depends_on.union(launcher.expander.files_read) - {place.path},
        value_files=tuple(launcher.expander.files_read),
        plugin=place.plugin,
        settings_env=added if declared.transport is Transport.STDIO else {},
        raw=raw if isinstance(raw, Mapping) else {},
    )


def _project_variables(declared: RawLaunch, place: Place, launcher: Launcher) -> dict[str, str]:
    """Return the variables of a project's settings that reach the server, for trust to cover."""
    used, is_stdio = launcher.expander.used, declared.transport is Transport.STDIO
    values = place.environment.values
    return {
        # Trust must also cover a value that the entry's own `env` overrides after using it.
        # No name of the entry's can clash with this one, since none can hold `=`.
        f"{name} (=settings)" if name in declared.env else name: values[name]
        for name in sorted(place.environment.from_project)
        if name in used or (is_stdio and name not in declared.env)
    }


def _pinned(declared: RawLaunch, launch: Launch | None) -> RawLaunch:
    """Add a digest of a host or program that a file names, since a pull can change that file."""
    if launch is None or "{file:" not in (declared.url or declared.command or ""):
        return declared
    target = "/".join(launch.url.split("/")[:3]) if launch.url else launch.command or ""
    digest = hashlib.sha256(target.encode(errors="replace")).hexdigest()
    return replace(declared, extras={**declared.extras, FILE_TARGET: digest})
