"""Defines what a daemon would do with an entry, as `install` and `doctor` show it."""

from dataclasses import dataclass

from tooldexd.model.status import Mode, Transport


@dataclass(frozen=True, slots=True)
class Preview:
    id: str
    transport: Transport
    mode: Mode
    reason: str
    how_often: str
    # Nothing may start it as things are; `reason` says why.
    barred: bool
    trusted: bool
    missing_variables: tuple[str, ...]
    # The names of all the variables that it takes from the environment.
    needed_variables: tuple[str, ...]
    command: str | None
    program_found: bool

    @property
    def is_startable(self) -> bool:
        """Say whether its needs count. An untrusted entry must not get a secret by naming it."""
        return self.mode is not Mode.OFF and self.trusted
