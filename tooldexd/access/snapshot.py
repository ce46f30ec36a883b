"""All that the files say about access, apart from any tool list.

Snapshots are stored, and every later release must read them. Add fields with defaults; never
rename one or change a default, since values equal to their default are left out.
"""

from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from functools import lru_cache
from typing import Any, TypeVar, cast

from pydantic import SerializerFunctionWrapHandler, model_serializer

from tooldexd.access.declared import (
    AgentFields,
    ConflictError,
    ConflictWarning,
    Metadata,
    PolicyEngine,
    ToolFields,
)
from tooldexd.access.values import AgentKind, Frozen, Text

T = TypeVar("T", bound=Frozen)


class Effect(StrEnum):
    ALLOW = "allow"
    # A model decides in the user's place.
    AUTO = "auto"
    ASK = "ask"
    # Refused when called. The model is still told of the tool.
    DENY = "deny"
    # Denied, and kept from the model.
    HIDE = "hide"
    PARTIAL = "partial"
    UNKNOWN = "unknown"
    NOT_CONFIGURED = "not_configured"
    # These two go by the tool's annotations.
    ASK_UNLESS_READ_ONLY = "ask_unless_read_only"
    ASK_UNLESS_HARMLESS = "ask_unless_harmless"


class Match(StrEnum):
    """What a rule's patterns are."""

    NAME = "name"
    GLOB = "glob"
    # A glob for the name as the client sends it, with the server's prefix.
    SENT_NAME = "sent_name"


class _Lean(Frozen):
    @model_serializer(mode="wrap")
    def _without_defaults(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        return {
            name: value
            for name, value in serialize(self).items()
            if getattr(self, name) != fields[name].default
        }


class Rule(_Lean):
    """One rule of any client, in a form common to all."""

    effect: Effect
    # As a person would find it in the file.
    text: Text
    # None for what the client does when no file says anything.
    file: Text | None = None
    # An entry id, or None for every server. For a server that no file declares, its name.
    server: Text | None = None
    # None for every tool.
    patterns: tuple[Text, ...] | None = None
    match: Match = Match.NAME
    # The patterns are exact names, even if they hold `*` or `?`.
    literal: bool = False
    # The patterns may as well be meant for the client's own tools, so they need match nothing.
    also_built_in: bool = False
    # It applies to the tools that match no pattern, as a list of the only tools to load does.
    inverted: bool = False
    # It applies only to tools whose `_meta` sets this key to true.
    meta_flag: Text | None = None
    # It applies only to tools whose annotations have these values.
    annotations: tuple[tuple[Text, bool], ...] = ()
    # It applies only to the sub-agent of this name.
    subagent: Text | None = None
    # It applies only to some calls of a tool. The next rule decides about the others.
    for_some_arguments: bool = False
    # What happens where it would ask, if the client does not put that to the user.
    instead_of_asking: Effect = Effect.ASK

    @property
    def has_globs(self) -> bool:
        return self.match is not Match.NAME and not self.literal


class LoadedServer(_Lean):
    id: Text
    name: Text
    # What the client puts before each tool's name. Empty when it adds none, or that is not known.
    prefix: Text = ""
    declared_tools: tuple[ToolFields, ...] = ()

    def __hash__(self) -> int:
        return hash(self.id)


class SkippedFile(Frozen):
    """A file of rules that its client skips whole, and then goes on without."""

    file: Text
    # Completes "because ...". Never quotes a value.
    reason: Text


class ToolLimit(Frozen):
    """The tools that a client takes in one request. Limits move, so each has a date."""

    tools: int
    checked: date


class Agent(_Lean):
    id: Text
    name: Text
    kind: AgentKind
    client: Text
    project_path: Text | None = None
    # The agent that this one is a variation of: a client outside any project, or a sub-agent's
    # client.
    parent: Text | None = None
    servers: tuple[LoadedServer, ...] = ()
    # Entries within its reach that are switched off, await approval or are not given to it.
    unloaded: tuple[Text, ...] = ()
    # The first that applies decides.
    rules: tuple[Rule, ...] = ()
    fallback: Rule
    # The client turns characters outside [A-Za-z0-9_-] in a tool's name to "_".
    cleans_names: bool = False
    # The characters that it leaves as they are all the same.
    keeps_characters: Text = ""
    # It cuts the middle out of a longer name, and puts "..." there.
    max_name_length: int | None = None
    # It tells two servers' tools of one name apart, by some means other than a known prefix.
    keeps_apart: bool = False
    tool_limit: ToolLimit | None = None
    declared: AgentFields = AgentFields()
    # The root file of the manifest that declares it.
    manifest: Text | None = None
    conflicted: bool = False
    # The servers that it names and its manifest does not define.
    unknown_servers: tuple[Text, ...] = ()
    # The files it was read from. While one is broken, the agent is kept as it was.
    files: tuple[Text, ...] = ()
    # Broken files of which no good state is known. They make its access unknown.
    unreadable: tuple[Text, ...] = ()
    skipped_files: tuple[SkippedFile, ...] = ()
    # As `PermissionSpec.revision`. Agents that were read under different ones are not compared.
    revision: int = 0


class Manifest(_Lean):
    file: Text
    project_path: Text | None = None
    metadata: Metadata | None = None
    policy_engines: tuple[PolicyEngine, ...] = ()
    errors: tuple[ConflictError, ...] = ()
    warnings: tuple[ConflictWarning, ...] = ()
    includes: tuple[Text, ...] = ()
    # A sentence for each include, or other part, that was not read.
    unread: tuple[Text, ...] = ()


class KnownProject(_Lean):
    path: Text
    # As `Project.origin`.
    origin: Text


class AccessSnapshot(Frozen):
    agents: tuple[Agent, ...] = ()
    manifests: tuple[Manifest, ...] = ()
    # Tells a project that is new from one that has just got rules of its own.
    projects: tuple[KnownProject, ...] = ()
    # Files that were missing for the first time. They still count, until a second reading agrees.
    gone: tuple[Text, ...] = ()

    def __hash__(self) -> int:
        return hash(tuple(agent.id for agent in self.agents))


def shared(value: T) -> T:
    """Return one object for all equal values. Lists of the same objects compare at once."""
    return cast(T, _first_equal(value))


@lru_cache(maxsize=8192)
def _first_equal(value: Frozen) -> Frozen:
    return value


def files_in_use(snapshot: AccessSnapshot, agents: Iterable[Agent] | None = None) -> set[str]:
    """Return the files that these agents were read from. By default, all and every manifest."""
    chosen = snapshot.agents if agents is None else list(agents)
    roots = {agent.manifest for agent in chosen}
    manifests = [each for each in snapshot.manifests if agents is None or each.file in roots]
    return {
        *(file for agent in chosen for file in (*agent.files, *agent.unreadable)),
        *(each.file for agent in chosen for each in agent.skipped_files),
        *(file for manifest in manifests for file in (manifest.file, *manifest.includes)),
    }
