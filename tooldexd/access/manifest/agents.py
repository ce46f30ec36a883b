"""Turns what a manifest declares of an agent into servers and rules."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tooldexd.access.declared import AgentFields, Delegation, ToolFields
from tooldexd.access.manifest.parse import AgentSpec
from tooldexd.access.snapshot import Agent, Effect, LoadedServer, Match, Rule
from tooldexd.access.values import AgentKind
from tooldexd.model.entry import entry_id

CLIENT = "manifest"


def declared_agent(
    spec: AgentSpec, file: Path, project: Path | None, server_names: Mapping[str, str]
) -> Agent:
    """Build a manifest's agent. `server_names` has each server's name, by its id there."""

    def full_id(name: str) -> str:
        return entry_id(CLIENT, name, project)

    tools: dict[str, dict[str, ToolFields]] = {}
    for use in spec.servers:
        for tool in use.tools:
            tools.setdefault(use.ref, {}).setdefault(tool.name, tool)
        tools.setdefault(use.ref, {})
    rules = [*_policy_rules(spec, file, {ref: full_id(ref) for ref in tools})]
    for ref, declared in tools.items():
        rules += (_tool_rule(tool, full_id(ref), file) for tool in declared.values())
    fields = {name: getattr(spec, name) for name in AgentFields.model_fields}
    if links := spec.orchestration:
        fields["orchestration"] = Delegation(
            can_delegate_to=tuple(map(full_id, links.can_delegate_to)),
            receives_from=tuple(map(full_id, links.receives_from)),
        )
    return Agent(
        id=full_id(spec.id),
        name=spec.name or spec.id,
        kind=AgentKind.DECLARED,
        client=CLIENT,
        project_path=str(project) if project else None,
        servers=tuple(
            LoadedServer(
                id=full_id(ref),
                name=server_names[ref],
                declared_tools=tuple(declared.values()),
            )
            for ref, declared in tools.items()
            # An unknown server gives no tools. Its rules stay, to be found matching nothing.
            if ref in server_names
        ),
        unloaded=tuple(full_id(name) for name in server_names if name not in tools),
        unknown_servers=tuple(full_id(ref) for ref in tools if ref not in server_names),
        rules=tuple(rules),
        fallback=Rule(effect=Effect.NOT_CONFIGURED, text="not among its tools", file=str(file)),
        # The fields have been checked and masked once already.
        declared=AgentFields.model_construct(**fields),
    )


def _policy_rules(spec: AgentSpec, file: Path, servers: Mapping[str, str]) -> Iterator[Rule]:
    for rule in (rule for policy in spec.policies for rule in policy.rules):
        if rule.access != "denied":
            continue
        ref = next((ref for ref in servers if rule.tool.startswith(f"{ref}/")), None)
        yield Rule(
            effect=Effect.DENY,
            text=f"policy denies {rule.tool}" + (f": {rule.reason}" if rule.reason else ""),
            file=str(file),
            server=servers[ref] if ref else None,
            patterns=(rule.tool.removeprefix(f"{ref}/") if ref else rule.tool,),
            match=Match.GLOB,
        )


def _tool_rule(tool: ToolFields, server_id: str, file: Path) -> Rule:
    grants = {permission.access for permission in tool.permissions}
    if tool.access:
        effect = Effect.ALLOW if tool.access == "allowed" else Effect.DENY
        text = f"access: {tool.access}" + (f", by {tool.denied_by}" if tool.denied_by else "")
    elif not grants:
        effect, text = Effect.UNKNOWN, "neither access nor permissions"
    elif len(grants) > 1:
        effect, text = Effect.PARTIAL, "some permissions allowed, some denied"
    else:
        effect = Effect.ALLOW if "allowed" in grants else Effect.DENY
        text = f"all permissions {grants.pop()}"
    return Rule(
        effect=effect,
        text=f"{tool.name}: {text}",
        file=str(file),
        server=server_id,
        patterns=(tool.name,),
    )
