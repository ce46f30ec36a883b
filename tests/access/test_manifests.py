import re
from pathlib import Path

import pytest

from tooldexd.access.views import conflicts_view, orchestration_view
from tooldexd.model.status import ProbeStatus, Transport

ROOT = "settings/tooldex.yml"


def entries(world):
    return {entry.name: entry for entry in world.discovery.entries}


def test_the_example_in_the_docs_does_what_they_say(world):
    page = (Path(__file__).parents[2] / "docs/reference/manifest.md").read_text()
    world.tools["orders"] = [{"name": n} for n in ("find_order", "edit_order", "refund")]
    world.read({ROOT: re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0]})
    tools = world.tools_of("triage", "orders")
    assert {name: tool.effective_access for name, tool in tools.items()} == {
        "find_order": "allowed",
        "edit_order": "partial",
        "refund": "not_configured",
    }
    assert world.tools_of("refunds", "orders")["refund"].effective_access == "denied"
    assert (tools["edit_order"].risk, world.agent("triage").metadata.owner) == ("high", "helpdesk")
    assert world.source(ROOT).warnings == ()


@pytest.mark.parametrize(
    ("tool", "policy", "access"),
    [
        (
            "name: put, access: allowed, permissions: [{operations: x, access: denied}]",
            "",
            "allowed",
        ),
        ("name: put, access: denied", "", "denied"),
        ("name: put, permissions: [{operations: x, access: allowed}]", "", "allowed"),
        ("name: put, permissions: [{operations: x, access: denied}]", "", "denied"),
        (
            "name: put, permissions: [{operations: x, access: denied}, "
            "{operations: y, access: allowed}]",
            "",
            "partial",
        ),
        ("name: put", "", "unknown"),
        ("name: get", "", "not_configured"),
        ("name: put, access: allowed", "{tool: put, access: denied}", "denied"),
        ("name: put, access: allowed", "{tool: gh/p*, access: denied}", "denied"),
        ("name: put, access: allowed", "{tool: get, access: denied}", "allowed"),
        ("name: get", "{tool: put, access: denied}", "denied"),
        ("name: put", "{tool: put, access: allowed}", "unknown"),
    ],
)
def test_effective_access(world, tool, policy, access):
    agent = f"{{servers: [{{ref: gh, tools: [{{{tool}}}]}}], policies: [{{rules: [{policy}]}}]}}"
    world.read({ROOT: f"servers: {{gh: {{command: x}}}}\nagents: {{a: {agent}}}"})
    assert world.tools_of("a")["put"].effective_access == access


def test_servers_are_entries_and_a_projects_need_trust(world):
    world.machine.environ["MODE"] = "quiet"
    world.read(
        {
            ROOT: "servers: {own: {command: x, args: ['${MODE}', 1.10]}, "
            "bad: 3, told: {package: p}}",
            "app/tooldex.yaml": "servers: {web: {transport: sse, url: 'https://a.example/sse'}}",
        }
    )
    own, bad, told, web = (entries(world)[name] for name in ("own", "bad", "told", "web"))
    assert (own.id, own.needs_trust, own.launch.args) == ("manifest:own", False, ("quiet", "1.10"))
    assert (web.client, web.needs_trust, web.launch.transport) == ("manifest", True, Transport.SSE)
    assert (bad.blocker.status, told.blocker.status) == (ProbeStatus.INVALID, ProbeStatus.SKIPPED)


def test_a_manifest_is_watched_before_it_exists(world):
    world.read()
    assert {world.path(ROOT), world.app / "tooldex.yml"} <= world.discovery.watched_files


def test_includes_are_globs_read_once_and_watched(world):
    world.read(
        {
            ROOT: "include: ['teams/**/*.yml', teams/a.yml, tooldex.yml, none/*.yml]",
            "settings/teams/a.yml": "agents: {a: }\ninclude: [../other.yml]\nmetadata: {name: x}",
            "settings/teams/deep/b.yml": "agents: {b: }\nservers: {gh: {command: x}}",
            "settings/other.yml": "agents: {c: }",
        }
    )
    assert world.agent_ids == ["manifest:a", "manifest:b"]
    assert not conflicts_view(world.snapshot).has_issues
    assert world.source(ROOT).warnings == ("line 1: include `none/*.yml` matches no file.",)
    assert world.source("settings/teams/a.yml").warnings == (
        "line 3: `metadata` is ignored in an included file.",
        "line 2: `include` is ignored in an included file.",
    )
    assert world.path(ROOT) in entries(world)["gh"].depends_on
    assert world.path("settings/teams/deep") in world.discovery.watched_folders


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            "../outside/a.yml",
            "teams/../../outside/*.yml",
            "$HOME/outside/a.yml",
            "~/outside/a.yml",
        ),
        *("link.yml", "*.yml", "linked/a.yml", "linked/*.yml", "**/a.yml", "**/../outside/a.yml"),
    ],
)
def test_an_include_cannot_leave_the_manifests_folder(world, pattern):
    world.write({"outside/a.yml": "agents: {a: }\nservers: {s: {command: x}}"})
    (world.app / "link.yml").symlink_to("../outside/a.yml")
    (world.app / "linked").symlink_to("../outside")
    world.read({"app/tooldex.yml": f"include: ['{pattern}']"})
    assert (world.agent_ids, entries(world)) == ([], {})
    assert len(world.source("app/tooldex.yml").warnings) == 1


@pytest.mark.parametrize(
    ("homes", "owner", "conflicted", "errors", "warnings"),
    [
        (["tooldex", "x"], "tooldex", False, 0, 2),
        (["x", "y"], None, False, 2, 0),
        (["tooldex", "x", "y"], "tooldex", True, 2, 0),
    ],
)
def test_an_id_in_several_files(world, homes, owner, conflicted, errors, warnings):
    texts = {
        name: f"agents: {{a: {{owner: {name}}}}}\nservers: {{s: {{command: {name}}}}}\n"
        for name in homes
    }
    texts["tooldex"] = texts.get("tooldex", "") + "include: '?.yml'"
    world.read({f"settings/{name}.yml": text for name, text in texts.items()})
    conflicts = conflicts_view(world.snapshot)
    assert (conflicts.total_errors, conflicts.total_warnings) == (errors, warnings)
    kept = [(agent.declared.owner, agent.conflicted) for agent in world.snapshot.agents]
    assert kept == ([(owner, conflicted)] if owner else [])
    assert [entry.launch.command for entry in entries(world).values()] == ([owner] if owner else [])


def test_unknown_references_are_warnings_with_their_line(world):
    agent = "{servers: [s], policy_engine: e, orchestration: {can_delegate_to: [b]}}"
    world.read({ROOT: f"agents:\n  a: {agent}"})
    assert world.source(ROOT).warnings == tuple(
        f"line 2: agent `a` names the unknown {what}."
        for what in ("server `s`", "agent `b`", "policy engine `e`")
    )


def test_a_broken_include_holds_up_the_whole_manifest_and_says_where(world):
    world.read({ROOT: "include: 'a*.yml'\nagents: {a: }\nservers: {s: {command: x}}"})
    world.read({"settings/a.yml": "agents:\n  b: {status: gone}"})
    assert world.agent_ids == ["manifest:a"]
    assert world.source(ROOT).unknown
    assert world.source(ROOT).error.startswith("included file `a.yml`: line 2: `agents.b.status`")


def test_an_include_that_was_only_just_created_holds_nothing_up(world):
    world.read({ROOT: "include: 'a*.yml'\nservers: {s: {command: x}}", "settings/a.yml": ""})
    assert list(entries(world)) == ["s"]


def graph(world, links, files=None):
    """`a>b` delegates, and `a>b!` does so with b's consent."""
    agents = {}
    for source, target, meant in re.findall(r"(\w+)>(\w+)(!?)", links):
        for name in (source, target):
            agents.setdefault(name, {"can_delegate_to": [], "receives_from": []})
        agents[source]["can_delegate_to"].append(target)
        agents[target]["receives_from"] += [source] if meant else []
    agents.pop("nobody", None)
    manifest = {"agents": {name: {"orchestration": each} for name, each in agents.items()}}
    world.read({ROOT: manifest | {"include": list(files or ())}})
    return orchestration_view(world.snapshot)


@pytest.mark.parametrize(
    ("links", "issues"),
    [
        ("a>b b>c", []),
        ("a>a a>nobody", []),
        ("a>b! b>a!", [("bidirectional", "aba", True)]),
        ("a>b! b>a", [("circular", "aba", False)]),
        ("a>b! b>c! c>a!", [("cycle", "abca", True)]),
        ("a>b! b>c c>a!", [("cycle", "abca", False)]),
        ("a>b b>c c>d d>a b>a", [("circular", "aba", False), ("cycle", "abcda", False)]),
    ],
)
def test_loops_of_delegation(world, links, issues):
    found = graph(world, links).issues
    assert [(i.type, "".join(a[-1] for a in i.path), i.intentional) for i in found] == issues


def test_there_is_one_issue_for_each_set_of_agents(world):
    view = graph(world, "a>b b>c c>a a>c c>b b>a")
    assert (view.circular_count, view.cycle_count, view.total_issues) == (3, 1, 4)
    assert view.edges[0].model_dump() == {
        "from": "manifest:a",
        "to": "manifest:b",
        "intentional": False,
    }


def test_a_conflicted_agent_is_left_out_of_the_graph(world):
    world.write({"settings/x.yml": "agents: {b: }", "settings/y.yml": "agents: {b: }"})
    view = graph(world, "a>b b>a", ["x.yml", "y.yml"])
    assert (view.edges, view.issues) == ([], [])


def test_a_dense_graph_lists_only_its_shortest_loops(world):
    view = graph(world, " ".join(f"a{m}>a{n}" for m in range(20) for n in range(20)))
    assert (view.truncated, view.circular_count, view.total_issues) == (True, 190, 500)


def test_an_unknown_server_gives_an_agent_no_tools(world):
    uses = "[{ref: gh, tools: [get]}, {ref: nope, tools: [{name: ghost, access: allowed}]}]"
    world.read({ROOT: f"servers: {{gh: {{command: x}}}}\nagents: {{a: {{servers: {uses}}}}}"})
    assert (world.loaded("manifest:a"), world.agent("manifest:a").total_tools) == (
        ["manifest:gh"],
        1,
    )
    assert world.source(ROOT).warnings == ("line 2: agent `a` names the unknown server `nope`.",)
