from datetime import timedelta
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tooldexd.access.delegation import Edge, Orchestration
from tooldexd.access.matrix import AgentName
from tooldexd.dashboard.graph import draw
from tooldexd.reports.trends import recent_probes, totals_over_time


def test_the_chart_agrees_with_the_inventory_at_every_moment(home, mock, start_daemon):
    config, one, two = home / ".cursor/mcp.json", mock("one"), mock("two", [tool("a"), tool("b")])
    write_config(config, {"one": one})
    daemon = start_daemon()
    daemon.pass_time(days=2)
    write_config(config, {"one": one, "two": two})
    daemon.settle()
    one.set(tools=[tool("echo"), tool("more")])
    daemon.pass_time(days=2)
    daemon.pass_time(days=2)
    write_config(config, {"one": one})
    daemon.settle()

    now = daemon.now()
    with daemon.engine.context.store.read() as db:
        whole = totals_over_time(db, now - timedelta(days=30), now)
        last_day = totals_over_time(db, now - timedelta(days=1), now)
        probes = recent_probes(db, ["cursor_user:one"], now - timedelta(days=1), 2)
    assert list(dict.fromkeys(each.tools for each in whole)) == [1, 3, 4, 2]
    for each in [*whole[::10], last_day[0], last_day[-1]]:
        then = daemon.get("/api/servers", at=each.at.isoformat(), tools=False)
        assert (each.tools, each.tokens) == (then["total_tools"], then["total_tokens"])
    assert [beat.changed for beat in probes["cursor_user:one"]] == [False, True]


@given(st.sets(st.permutations("abcdefgh").map(lambda names: (names[0], names[1])), min_size=1))
def test_any_graph_is_drawn_whole_with_no_box_on_another(edges):
    view = Orchestration.model_construct(
        edges=[Edge(from_=a, to=b, intentional=True) for a, b in sorted(edges)],
        agents=[AgentName(id=name, name=name) for name in "abcdefgh"],
        issues=[],
    )
    drawing = draw(view, lambda name: name * (ord(name) % 8 * 9 + 1))
    assert {(arrow.source.id, arrow.target.id) for arrow in drawing.arrows} == edges
    assert all(arrow.source.x != arrow.target.x for arrow in drawing.arrows)
    for a, b in combinations(drawing.nodes, 2):
        assert abs(a.x - b.x) > a.width or abs(a.y - b.y) > a.height
    for node in drawing.nodes:
        assert node.x + node.width < drawing.width
        assert node.y + node.height < drawing.height
