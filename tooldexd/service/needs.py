"""Works out what the entries need of the environment that a daemon runs in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tooldexd.model.preview import Preview
from tooldexd.service.env_file import EnvFile
from tooldexd.service.variables import FROM_THE_MANAGER


@dataclass(frozen=True, slots=True)
class EnvironmentNeeds:
    """Maps names of variables to the ids of the entries that use them."""

    only_in_the_shell: Mapping[str, list[str]]
    nowhere: Mapping[str, list[str]]
    # The shell has another value than the file, as after a token was rotated.
    differing: Mapping[str, list[str]]


def variables_needed(
    planned: Iterable[Preview], env_file: EnvFile, shell: Mapping[str, str]
) -> EnvironmentNeeds:
    only_in_the_shell: dict[str, list[str]] = {}
    nowhere: dict[str, list[str]] = {}
    differing: dict[str, list[str]] = {}
    kept = env_file.values
    for entry in planned:
        for name in entry.needed_variables:
            if name in kept:
                if name in env_file.own and shell.get(name, kept[name]) != kept[name]:
                    differing.setdefault(name, []).append(entry.id)
            elif name in shell:
                if name not in FROM_THE_MANAGER:
                    only_in_the_shell.setdefault(name, []).append(entry.id)
            elif name in entry.missing_variables:
                nowhere.setdefault(name, []).append(entry.id)
    return EnvironmentNeeds(only_in_the_shell, nowhere, differing)


def programs_missing(planned: Iterable[Preview]) -> dict[str, list[str]]:
    missing: dict[str, list[str]] = {}
    for entry in planned:
        if entry.command and not entry.program_found:
            missing.setdefault(entry.command, []).append(entry.id)
    return missing
