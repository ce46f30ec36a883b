"""Implements `agents` and `conflicts`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Annotated

from tooldexd.cli.client import connect, segment
from tooldexd.cli.completion import agent_names
from tooldexd.cli.parameters import AtOption, JsonFlag, new_app, text_argument
from tooldexd.cli.terminal.output import (
    RED,
    YELLOW,
    Part,
    Span,
    bold,
    coloured,
    dim,
    echo,
    fields,
    heading,
    paragraph,
)
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.access import (
    ACCESS_HELP,
    access_counts,
    deciding_rule,
    destructive_mark,
    print_auto_note,
)
from tooldexd.cli.text.findings import print_findings
from tooldexd.cli.text.formatting import tokens
from tooldexd.cli.text.gaps import gaps_of, print_answer
from tooldexd.model.hints import ON_DEMAND
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import AgentDetailJson, AgentListJson, AgentServerJson, ConflictsJson


app = new_app()


@app.command(epilog=ACCESS_HELP)
def agents(
    agent: Annotated[
        str | None,
        text_argument(
            "AGENT", "One agent, with the rule behind each tool.", autocompletion=agent_names
        ),
    ] = None,
    at: AtOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List every agent, with its servers and their token cost."""
    if agent:
        print_answer(connect().get(f"/api/agents/{segment(agent)}", at=at), as_json, _print_agent)
    else:
        describe = partial(_print_agents, is_past=bool(at))
        print_answer(connect().get("/api/agents", at=at), as_json, describe)


@app.command()
def conflicts(at: AtOption = None, as_json: JsonFlag = False) -> None:
    """List the ids that several files of a tooldex.yml manifest define."""
    print_answer(connect().get("/api/conflicts", at=at), as_json, _print_conflicts)


def _print_agents(reply: AgentListJson, *, is_past: bool) -> None:
    if not reply["agents"]:
        advice = "Agents are clients that load a server, and those in a tooldex.yml."
        echo("No agent was known at that time." if is_past else f"No agent was found. {advice}")
        return
    rows = (
        [
            agent["id"],
            agent["kind"],
            f"{agent['total_tools']:,}{'+' if _has_unlisted(agent['servers']) else ''}",
            f"{'*' * agent.get('loads_on_demand', False)}{agent['tokens']:,}",
            ", ".join(
                server["name"] + ("" if server["listed"] else " (not listed)")
                for server in agent["servers"]
            ),
        ]
        for agent in reply["agents"]
    )
    headers = ["AGENT", "KIND", "TOOLS", "TOKENS", "SERVERS"]
    table(headers, rows, right={"TOOLS", "TOKENS"}, cut_last=True)
    if any(agent.get("loads_on_demand") for agent in reply["agents"]):
        paragraph(dim(f"* {ON_DEMAND}"), indent=0)
    if count := reply["conflict_errors"] + reply["conflict_warnings"]:
        echo()
        echo(Span(f"The manifest has {plural(count, 'conflict')}: `tooldexctl conflicts`.", YELLOW))


def _has_unlisted(servers: Iterable[AgentServerJson]) -> bool:
    return not all(server["listed"] for server in servers)


def _print_agent(agent: AgentDetailJson) -> None:
    echo(bold(agent["id"]), dim(f"  {agent['kind']}"))
    tools = [tool for server in agent["servers"] for tool in server["tools"]]
    delegation = agent["orchestration"]
    unlisted = ", besides those not listed" if _has_unlisted(agent["servers"]) else ""
    conflict = Span("Several files define it: `tooldexctl conflicts`.", RED)
    fields(
        [
            ("Name", agent["name"]),
            ("Description", agent["description"]),
            ("Project", agent["project_path"]),
            ("Owner", agent["owner"]),
            ("Status", None if agent["status"] == "active" else agent["status"]),
            ("Tools", f"{agent['total_tools']:,} ({tokens(agent['tokens'])}){unlisted}"),
            ("Tokens", ON_DEMAND if agent.get("loads_on_demand") else None),
            ("Access", access_counts(tools)),
            ("Delegates to", ", ".join(delegation["can_delegate_to"]) if delegation else None),
            ("Conflict", conflict if agent["conflicted"] else None),
        ]
    )
    if len(agent["servers"]) > 1:
        _print_costs(agent)
    for server in agent["servers"]:
        size = f"{plural(server['tool_count'], 'tool')}, {tokens(server['tokens'])}"
        heading(server["id"], dim(f"  {size if server['listed'] else 'never listed'}"))
        rows: list[list[Part]] = [
            [
                tool["name"],
                coloured(tool["effective_access"]),
                destructive_mark(tool.get("destructive")),
                deciding_rule(tool),
            ]
            for tool in server["tools"]
        ]
        table(["", "", "", ""], rows, indent=2)
    print_auto_note((agent["id"], tool) for tool in tools)
    print_findings(agent["findings"])


def _print_costs(agent: AgentDetailJson) -> None:
    """Print each server's part of an agent's context cost."""
    rows = [
        [
            server["id"],
            f"{server['tool_count']:,}",
            f"{server['tokens']:,}",
            f"{server['tokens'] / max(agent['tokens'], 1):.0%}",
        ]
        if server["listed"]
        else [server["id"], "not listed", "", ""]
        for server in agent["servers"]
    ]
    heading("Servers by cost")
    numbers = ["TOOLS", "TOKENS", "SHARE"]
    table(["SERVER", *numbers], rows, right=set(numbers), indent=2)


def _print_conflicts(reply: ConflictsJson) -> None:
    if not reply["has_issues"] and gaps_of(reply):
        echo("Conflicts could not be ruled out.")
    elif not reply["has_issues"]:
        echo("No conflicts: no id is defined in two files of a tooldex.yml.")
    for error in reply["errors"]:
        echo(Span("error", RED), "  ", bold(f"{error['entity_type']} {error['id']}"))
        paragraph(error["message"])
        fields([("In", file) for file in error["files"]])
    for warning in reply["warnings"]:
        echo(Span("warning", YELLOW), "  ", bold(f"{warning['entity_type']} {warning['id']}"))
        paragraph(warning["message"])
        fields([("Used", warning["winner_file"]), ("Ignored", warning["loser_file"])])
