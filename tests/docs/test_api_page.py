from collections import defaultdict

from tests.support.generated import DOCS, assert_generated, code
from tooldexd.model.status import EventKind


def test_every_route_is_on_the_page_and_describes_itself(start_daemon):
    groups = defaultdict(list)
    for path, ways in sorted(start_daemon().get("/openapi.json")["paths"].items()):
        for method, route in ways.items():
            assert route.get("description"), f"{method} {path} has no description"
            groups["security" in route, method.upper()].append(path)
    rows = [
        f"| {method} | {'Yes' if locked else 'No'} | {code(paths)} |"
        for (locked, method), paths in sorted(groups.items())
    ]
    lines = ["| Method | Token needed | Paths |", "|---|---|---|", *rows]
    assert_generated("reference/api.md", "routes", "\n".join(lines))


def test_every_kind_of_event_is_on_the_page():
    page = (DOCS / "reference/api.md").read_text()
    assert [kind for kind in EventKind if f"`{kind}`" not in page] == []
