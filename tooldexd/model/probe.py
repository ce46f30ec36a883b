"""Defines the options and the result of a probe."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from tooldexd.model.login import LoginCheck
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.model.surface import Subject, Surface

# What a probe declares, as Claude Code does. Some servers list more tools to such a client.
CLIENT_CAPABILITIES: dict[str, Any] = {
    "elicitation": {"form": {}, "url": {}},
    "roots": {"listChanged": True},
}


class Era(StrEnum):
    """Says how a connection opens: with `server/discover` first, or only with `initialize`."""

    AUTO = "auto"
    LEGACY = "legacy"


@dataclass(frozen=True, slots=True)
class ProbeOptions:
    timeout: float = 10.0
    # Seconds to wait between the handshake and the listing. Not counted in the timeout.
    settle: float = 0.0
    # What worked last time for this launch, to be tried first.
    era: Era | None = None
    transport: Transport | None = None
    # The tools of the last surface. If one is gone, the probe lists again to confirm that.
    known_tools: frozenset[str] = frozenset()
    # An installed program, to be started in the place of the launch's package runner.
    program: str | None = None
    # Declare no capability and list only tools, as the first release did.
    bare: bool = False


@dataclass(frozen=True, slots=True, repr=False)
class Secrets:
    """Holds the values of a launch that must not be stored or shown."""

    # All that is masked, much of it only because it is not recognised.
    hidden: frozenset[str] = frozenset()
    # Those that stand where a secret may, as after `-p` or `key=`, and all credentials.
    by_place: frozenset[str] = frozenset()
    # Those that a name or their look marks as credentials.
    credentials: frozenset[str] = frozenset()

    @classmethod
    def joined(cls, parts: Sequence["Secrets"]) -> "Secrets":
        return cls(
            frozenset().union(*(part.hidden for part in parts)),
            frozenset().union(*(part.by_place for part in parts)),
            frozenset().union(*(part.credentials for part in parts)),
        )


@dataclass(frozen=True, slots=True, repr=False)
class Unmasked:
    """Holds a listing before it was scrubbed, to tell a new mask from a change. Never stored."""

    surface: Surface
    secrets: Secrets
    launch_values: tuple[str, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Process:
    """Describes a process that a probe started. It can hold secrets, and is never stored."""

    argv: tuple[str, ...]
    cwd: str
    search_path: str


@dataclass(frozen=True, slots=True)
class ProbeResult:
    """Holds a probe's outcome. Its text is scrubbed of secrets, and is valid JSON and UTF-8."""

    status: ProbeStatus
    duration_ms: int = 0
    # Set when, and only when, the status is `found`.
    surface: Surface | None = None
    unmasked: Unmasked | None = None
    # The lists that the server offers and failed to give.
    unlisted: tuple[Subject, ...] = ()
    # What the server lists to a bare probe, where that is needed to tell why its tools differ.
    bare: "ProbeResult | None" = None
    # Those of a stdio server, parents first.
    processes: tuple[Process, ...] = field(default=(), compare=False)
    protocol_version: str | None = None
    server_info: dict[str, Any] | None = None
    page_count: int = 0
    era: Era | None = None
    transport: Transport | None = None
    # The request carried a token from tooldexd's own login.
    signed_in: bool = False
    warnings: tuple[str, ...] = ()
    # The cause and the next step, a sentence each. The hint holds for any launch.
    error: str | None = None
    hint: str | None = None
    # Takes the hint's place when the launch is a configured entry's, so it may speak of the entry,
    # the settings or the daemon. It can hold `hints.ENTRY_ID`.
    entry_hint: str | None = None
    # Set when the server refused access, and a login would be used for this launch.
    login: LoginCheck | None = None
    exit_code: int | None = None
    stderr_tail: str | None = None
    # Seconds that the server asked to be left alone.
    retry_after: float | None = None
    # A remote host could not be resolved or reached: the fault may be this machine's network.
    unreachable: bool = False
