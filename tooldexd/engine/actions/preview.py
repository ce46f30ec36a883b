"""What a daemon would start, and how often. It starts and stores nothing."""

import os
import secrets
from collections.abc import Mapping

from tooldexd.access.reader import AccessReader, AccessResult
from tooldexd.clients.registry import CLIENTS
from tooldexd.discovery.discoverer import Discoverer
from tooldexd.engine.config.resolve import ResolvedEntry, resolve_entry
from tooldexd.engine.keys import DigestKey
from tooldexd.engine.probing.gate import launch_policy
from tooldexd.masking.launches import secrets_in
from tooldexd.model.machine import Machine
from tooldexd.model.preview import Preview
from tooldexd.model.probe import Secrets
from tooldexd.model.source import Discovery, Roots
from tooldexd.model.state import LaunchPolicy
from tooldexd.model.status import Mode
from tooldexd.model.when import span_in_words
from tooldexd.settings import Settings, Setup
from tooldexd.store.choices import Choices, read_choices
from tooldexd.store.queries.roots import with_files

_HOW_OFTEN = {
    Mode.ON_CHANGE: "when it changes",
    Mode.ON_RESCAN: "when you rescan",
    Mode.MANUAL: "when you name it in a rescan",
    Mode.OFF: "never",
}


def discover(setup: Setup, named: Roots | None = None) -> Discovery:
    return read_once(setup, named).discovery


def read_once(setup: Setup, named: Roots | None = None) -> AccessResult:
    """Read the config files, rules and manifests once: by default, those that the daemon would."""
    named = named or read_choices(setup.folders.database).roots
    roots = with_files(named, setup.settings.config_files)
    return read_machine(Discoverer(CLIENTS), setup.machine(), roots, setup)


def read_machine(
    discoverer: Discoverer, machine: Machine, roots: Roots, setup: Setup
) -> AccessResult:
    access = AccessReader(CLIENTS, discoverer.documents, setup.folders.settings)
    return access.read(machine, discoverer.read(machine, roots), None)


def configured_secrets(setup: Setup) -> dict[str, Secrets]:
    """Return the secrets of each entry that the daemon would find, by its id."""
    return {each.id: secrets_in(each.launch or each.declared) for each in discover(setup).entries}


def preview(setup: Setup, discovery: Discovery) -> list[Preview]:
    choices, machine = read_choices(setup.folders.database), setup.machine()
    key_file = setup.folders.key_file
    key = DigestKey(key_file.read_text().strip() if key_file.is_file() else secrets.token_hex())
    projects = {project.path for project in discovery.projects}
    resolved = [
        resolve_entry(
            entry, None, None, settings=setup.settings, machine=machine, projects=projects, key=key
        )
        for entry in discovery.entries
    ]
    return [_preview(each, choices, setup.settings, machine.environ) for each in resolved]


def _preview(
    resolved: ResolvedEntry, choices: Choices, settings: Settings, environ: Mapping[str, str]
) -> Preview:
    entry, launch = resolved.entry, resolved.launch
    policy = launch_policy(resolved, choices.modes.get(entry.id), choices.trust.get(entry.id))
    passed = settings.for_server(entry).pass_env
    missing = (*entry.missing_variables, *(name for name in passed if name not in environ))
    program = resolved.program
    return Preview(
        id=entry.id,
        transport=entry.declared.transport,
        mode=policy.mode,
        reason=policy.barred.message if policy.barred else policy.mode_reason,
        how_often=_how_often(policy),
        barred=policy.barred is not None,
        trusted=policy.trusted,
        missing_variables=missing,
        needed_variables=tuple(sorted({*missing, *passed, *(launch.variables if launch else ())})),
        command=resolved.summary.command,
        program_found=not (launch and launch.command)
        or bool(program and os.access(program, os.X_OK)),
    )


def _how_often(policy: LaunchPolicy) -> str:
    if policy.barred and policy.mode is not Mode.OFF:
        return "not yet"
    if policy.mode is not Mode.SCHEDULED:
        return ("once, then " if policy.probe_when_new else "") + _HOW_OFTEN[policy.mode]
    return f"every {span_in_words(policy.stale_after).removeprefix('1 ')}, and when it changes"
