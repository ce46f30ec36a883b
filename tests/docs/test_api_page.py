from collections import defaultdict

from tests.support.generated import assert_generated, code, paragraph
from tooldexd.model.status import EventKind


def test_every_route_is_on_the_page_and_describes_itself(start_daemon):
    groups = defaultdict(list)
    for path, ways in sorted(start_daemon().get("/openapi.json")["paths"].items()):
        for method, route in ways.items():
            assert route.get("description"), f"{method} {path} has no description"
            groups["security" in route, method.upper()].append(path)
    rows = [
        f"| {method} | {'Needed' if locked else 'Not on loopback'} | {code(paths)} |"
        for (locked, method), paths in sorted(groups.items())
    ]
    lines = ["| Method | Token | Paths |", "|---|---|---|", *rows]
    assert_generated("reference/api.md", "routes", "\n".join(lines))


def test_every_kind_of_event_is_on_the_page():
    assert_generated("reference/api.md", "events", paragraph(f"{code(EventKind)}."))
