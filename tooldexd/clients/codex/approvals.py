"""Works out who answers when Codex would ask: the user, a model, or nobody."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tooldexd.access.rules import Layers, setting
from tooldexd.access.snapshot import Effect
from tooldexd.clients.codex.settings import REQUIREMENTS, read_requirements, read_settings
from tooldexd.discovery.loading import ClientContext
from tooldexd.files.formats.values import strings_at, table_at

_MODEL_REVIEWERS = {"auto_review", "guardian_subagent"}
_MAX_PROFILE_DEPTH = 20


@dataclass(frozen=True, slots=True)
class PromptHandling:
    effect: Effect
    # The setting that says so, and its file.
    text: str
    file: Path


class _SettingValue(NamedTuple):
    value: str
    file: Path


def prompt_handling(context: ClientContext) -> PromptHandling | None:
    """Say what becomes of a prompt. None if the user gets it."""
    settings = read_settings(context.disk, context.project)
    is_untrusted = context.project and settings.trust.get(context.project) == "untrusted"
    default_policy = "untrusted" if is_untrusted else "on-request"
    policy = _constrained(context, "approval_policy", default_policy, "allowed_approval_policies")
    if policy.value == "never":
        if _has_full_access(settings.layers, read_requirements(context.disk)):
            return PromptHandling(
                Effect.ALLOW, "approval_policy: never, with full access", policy.file
            )
        return PromptHandling(Effect.DENY, "approval_policy: never", policy.file)
    reviewer = _constrained(context, "approvals_reviewer", "user", "allowed_approvals_reviewers")
    if reviewer.value in _MODEL_REVIEWERS and policy.value != "untrusted":
        return PromptHandling(Effect.AUTO, f"approvals_reviewer: {reviewer.value}", reviewer.file)
    return None


def _constrained(context: ClientContext, key: str, default: str, requirement: str) -> _SettingValue:
    """Read a setting. If the requirements rule out its value, their first one takes its place."""
    layers = read_settings(context.disk, context.project).layers
    required_in = context.path(REQUIREMENTS)
    path, value = next(
        ((p, data[key]) for p, data in layers if key in data), (required_in, default)
    )
    # The only policy that is a table is `granular`.
    value = value if isinstance(value, str) else "granular"
    allowed = strings_at(read_requirements(context.disk), requirement)
    spellings = _MODEL_REVIEWERS if value in _MODEL_REVIEWERS else {value}
    is_managed = path == layers[0][0]
    if allowed and spellings.isdisjoint(allowed) and not is_managed:
        return _SettingValue(allowed[0], required_in)
    return _SettingValue(value, path)


def _has_full_access(layers: Layers, requirements: dict[str, Any]) -> bool:
    """Say whether it may write everywhere. The strongest layer with either key counts."""
    choices = (
        data.get("default_permissions") or f":{data['sandbox_mode']}"
        for _, data in layers
        if data.get("default_permissions") or data.get("sandbox_mode")
    )
    profile = str(next(choices, ""))
    allowed = table_at(requirements, "allowed_permission_profiles")
    if not profile or (allowed and allowed.get(profile) is not True):
        profile = str(requirements.get("default_permissions"))
    grants = _file_grants(layers, profile)
    writes_everywhere = ":root" in grants and all(grant == "write" for grant in grants.values())
    return profile == ":danger-full-access" or writes_everywhere


def _file_grants(layers: Layers, profile: str) -> dict[str, Any]:
    """Merge the `filesystem` tables of a custom profile and of those that it extends."""
    grants: dict[str, Any] = {}
    for _ in range(_MAX_PROFILE_DEPTH):
        for _path, data in layers:
            grants = table_at(data, "permissions", profile, "filesystem") | grants
        if not (parent := setting(layers, str, "permissions", profile, "extends")):
            break
        profile = parent[1]
    return grants
