"""Shows that agents which share work get the answers that each would get alone."""

from hypothesis import given
from hypothesis import strategies as st

from tooldexd.access.decide import tool_decisions
from tooldexd.access.policies import Decisions, policies_of
from tooldexd.access.snapshot import AccessSnapshot, Agent, Effect, LoadedServer, Match, Rule
from tooldexd.access.stored import dump_snapshot, parse_snapshot
from tooldexd.access.values import AgentKind
from tooldexd.access.views import agent_findings
from tooldexd.model.surface import Surface

SURFACES = {
    "c:a": Surface(({"name": "get"}, {"name": "delete"}, {"name": "x.y"}, {"name": "x_y"})),
    "c:b": Surface(({"name": "get"}, {"name": "put", "annotations": {"readOnlyHint": True}})),
    "c:c": Surface(({"name": "get"}, {"name": "put"})),
}
ASKS = Rule(effect=Effect.ASK, text="asks")

rules = st.builds(
    Rule,
    effect=st.sampled_from([Effect.ALLOW, Effect.HIDE, Effect.DENY, Effect.ASK_UNLESS_READ_ONLY]),
    text=st.sampled_from(["one", "two"]),
    server=st.sampled_from([None, "c:a", "c:b"]),
    patterns=st.sampled_from([None, ("get",), ("a__*",), ("?__put",), ("*",)]),
    match=st.sampled_from(Match),
    inverted=st.booleans(),
    subagent=st.sampled_from([None, None, "agent-0"]),
)


@st.composite
def snapshots(draw):
    agents = []
    for number in range(draw(st.integers(1, 5))):
        prefixed, ids = (
            draw(st.booleans()),
            sorted(draw(st.sets(st.sampled_from([*SURFACES, "c:d"])))),
        )
        agents.append(
            agent(
                f"agent-{number}",
                [LoadedServer(id=i, name=i[2:], prefix=f"{i[2:]}__" * prefixed) for i in ids],
                rules=draw(st.lists(rules, max_size=3)),
                cleans_names=draw(st.booleans()),
                keeps_apart=draw(st.booleans()),
            )
        )
    return AccessSnapshot(agents=agents)


def agent(name, servers, **fields):
    fields = {"kind": AgentKind.CLIENT, "client": "c", "fallback": ASKS, **fields}
    return Agent(id=name, name=name, servers=servers, **fields)


@given(snapshots())
def test_a_shared_policy_decides_as_each_of_its_agents_would(snapshot):
    policies, decisions = policies_of(snapshot), Decisions(SURFACES)
    for each in snapshot.agents:
        alone = [tool_decisions(each, server, SURFACES.get(server.id)) for server in each.servers]
        assert [decisions[policy] for policy in policies.of(each).values()] == alone


@given(snapshots())
def test_an_agents_findings_about_its_tools_do_not_depend_on_the_other_agents(snapshot):
    def about(agent_id, among):
        found = agent_findings(AccessSnapshot(agents=among), SURFACES)
        own = (f for f in found if agent_id in f.agent_ids and f.rule != "rule-matches-nothing")
        return sorted((f.rule, f.server_id, f.tool, f.message) for f in own)

    for each in snapshot.agents:
        assert about(each.id, snapshot.agents) == about(each.id, [each])


def test_a_dead_rules_words_do_not_depend_on_an_agent_that_lacks_it():
    a, b = (LoadedServer(id=f"c:{name}", name=name) for name in "ab")
    owner = agent("owner", [a, b], rules=[Rule(effect=Effect.DENY, text="no", patterns=("zap",))])
    found = agent_findings(AccessSnapshot(agents=[agent("other", [b]), owner]), SURFACES)
    (dead,) = (each for each in found if each.rule == "rule-matches-nothing")
    assert "matches no tool of c:a, c:b," in dead.message


@given(snapshots())
def test_a_snapshot_is_read_back_from_both_stored_formats(snapshot):
    assert parse_snapshot(dump_snapshot(snapshot)) == snapshot
    assert parse_snapshot(snapshot.model_dump_json()) == snapshot


def test_projects_that_differ_in_one_server_share_the_others():
    servers = [LoadedServer(id=f"c:s{n}", name=f"s{n}", prefix=f"s{n}__") for n in range(50)]
    own = [
        Rule(effect=Effect.ALLOW, text="allow", patterns=(f"s{n}__*",), match=Match.SENT_NAME)
        for n in range(50)
    ]
    snapshot = AccessSnapshot(agents=[agent(f"p{n}", servers, rules=[own[n]]) for n in range(50)])
    assert len(list(policies_of(snapshot).all)) == 2 * len(servers)
    assert dump_snapshot(snapshot).count('"c:s7"') == 1


def test_the_second_stored_format_stays_readable():
    stored = (
        '{"format":2,"servers":[{"id":"c:a","name":"a"}],"rules":[{"effect":"deny","text":"no"}],'
        '"agents":[{"id":"c","name":"c","kind":"client","client":"c","servers":[0],"rules":[0],'
        '"fallback":{"effect":"ask","text":"asks"}}]}'
    )
    denies, server = Rule(effect=Effect.DENY, text="no"), LoadedServer(id="c:a", name="a")
    assert parse_snapshot(stored).agents == (agent("c", [server], rules=[denies]),)
