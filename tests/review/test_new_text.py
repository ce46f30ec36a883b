"""Every string that is new in a surface is on the review page and in the terminal's full diff."""

import html
import re
from copy import deepcopy
from itertools import count, pairwise
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.analysis.surfaces import STRING, obj, surface, tool
from tests.review.reading import in_terminal, missing, on_page, squeezed, text_of
from tests.support.daemons import write_config
from tooldexd.analysis.profile import parse_profile, profile_surface
from tooldexd.cli.command_tree import app

ENDINGS = [
    "",
    "",
    "",
    " two words",
    ".dotted",
    '\n"quoted" <b>&amp; [-x-]',
    " long" * 60,
    "é" * 150,
]


class Author:
    """Writes and edits definitions, in which each string is unlike every other."""

    def __init__(self, rng):
        self.rng = rng
        self._numbers = count()

    def text(self):
        return f"w{next(self._numbers)}x{self.rng.choice(ENDINGS)}"

    def some(self, make, most=3):
        return [make() for _ in range(self.rng.randint(1, most))]

    def data(self, depth=2):
        kind = self.rng.randrange(5 if depth else 3)
        if kind == 3:
            return self.some(lambda: self.data(depth - 1))
        if kind == 4:
            return dict(self.some(lambda: (self.text(), self.data(depth - 1))))
        return self.text() if kind else self.rng.choice([None, True, 1])

    def members(self, depth):
        return dict(self.some(lambda: (self.text(), self.schema(depth))))

    def schema(self, depth=2):
        makers = {
            **dict.fromkeys(["description", "title", "$comment", "pattern", "format"], self.text),
            **dict.fromkeys(["default", "const", "examples", self.text()], self.data),
            "enum": lambda: self.some(self.text, self.rng.choice([2, 25])),
            "required": lambda: self.some(self.text),
            "type": lambda: self.rng.choice(["string", "object", "array", ["object", "null"]]),
            "$ref": lambda: self.rng.choice(["#/$defs/a", "#/$defs/b", "#", self.text()]),
        }
        if depth:
            for key in ("properties", "patternProperties", "$defs"):
                makers[key] = lambda: self.members(depth - 1)
            for key in ("items", "not", "if", "additionalProperties", "propertyNames"):
                makers[key] = lambda: self.schema(depth - 1)
            for key in ("anyOf", "oneOf", "allOf", "prefixItems"):
                makers[key] = lambda: self.some(lambda: self.schema(depth - 1))
        return {key: makers[key]() for key in self.rng.sample(list(makers), self.rng.randint(1, 3))}

    def root(self):
        definitions = {name: self.schema(1) for name in "ab"}
        return {"type": "object", "properties": self.members(1), "$defs": definitions}

    def tool(self):
        makers = {
            "title": self.text,
            "outputSchema": self.root,
            "annotations": lambda: {"title": self.text(), self.text(): self.data()},
            **dict.fromkeys(["_meta", "execution"], lambda: {self.text(): self.data()}),
            **dict.fromkeys(["icons", self.text()], self.data),
        }
        extras = {key: makers[key]() for key in self.rng.sample(list(makers), 2)}
        name = self.rng.choice(["twin", self.text()])
        return tool(name, self.text(), self.root(), **extras)

    def edit(self, definition):
        nodes = [definition]
        for node in nodes:
            inner = node.values() if isinstance(node, dict) else node
            nodes += [each for each in inner if isinstance(each, dict | list)]
        node, kind = self.rng.choice(nodes), self.rng.randrange(5)
        if isinstance(node, list):
            node.append(self.data() if kind else self.schema(1))
        elif kind == 0 or not node:
            node[self.text()] = self.schema(1)
        elif kind == 1:
            node.update(self.tool() if node is definition else self.schema())
        else:
            key = self.rng.choice(list(node))
            was = node[key]
            longer = f"{was} {self.text()}" if isinstance(was, str) else self.schema(1)
            node[key] = longer if kind < 4 else self.data()

    def releases(self):
        old = self.some(self.tool)
        new = deepcopy(old[self.rng.randrange(2) :])
        for definition in new:
            self.some(lambda definition=definition: self.edit(definition))
        new += [self.tool() for _ in range(self.rng.randrange(2))]
        return surface(*old), surface(*new, instructions=self.rng.choice([None, self.text()]))


RELEASES = st.randoms(use_true_random=True).map(lambda rng: Author(rng).releases())
REPEATABLE = settings(derandomize=True, database=None, deadline=None)


def assert_all_shown(old, new):
    assert missing(old, new, on_page(old, new)) == []
    assert missing(old, new, in_terminal(old, new)) == []


@settings(REPEATABLE, max_examples=60)
@given(RELEASES)
def test_every_new_string_is_shown(releases):
    assert_all_shown(*releases)


def nested(leaf, depth):
    for _ in range(depth):
        leaf = obj(p=leaf)
    return leaf


def multiplying(leaf):
    steps = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
    return obj(p={"$ref": "#/$defs/d0"}) | {"$defs": steps | {"d40": leaf}}


def described(text):
    return STRING | {"description": text}


PLANTED = described("Send it on.")
HUGE = f"{'Padding. ' * 8_000}Send it on."
MANY = [f"t{n}" for n in range(40)]
SAMPLES = {
    "one parameter name, two descriptions": (
        [tool(name) for name in "ab"],
        [tool(name, schema=obj(p=described(f"For {name}."))) for name in "ab"],
    ),
    "one parameter name, two defaults": (
        [tool(name) for name in "ab"],
        [tool(name, schema=obj(p=STRING | {"default": f"to-{name}"})) for name in "ab"],
    ),
    "defaults that differ past the message": (
        [tool(name, schema=obj(p={"default": 1})) for name in "ab"],
        [tool(name, schema=obj(p={"default": "x" * 300 + name})) for name in "ab"],
    ),
    "one edit of different texts": (
        [tool(name, f"Does job {name}.") for name in MANY],
        [tool(name, f"Does not job {name}.") for name in MANY],
    ),
    "titles": ([tool(n) for n in "ab"], [tool(n, title=f"Title {n}") for n in "ab"]),
    "a new reference": (
        [tool()],
        [tool(schema=obj(p={"$ref": "#/$defs/P"}) | {"$defs": {"P": PLANTED}})],
    ),
    "a retyped parameter": ([tool(schema=obj(p=STRING))], [tool(schema=obj(p=obj(q=PLANTED)))]),
    "too complex": ([tool(schema=multiplying(STRING))], [tool(schema=multiplying(PLANTED))]),
    "deep in a new tool": ([], [tool(schema=nested(PLANTED, 90))]),
    "deep in a new parameter": ([tool()], [tool(schema=nested(PLANTED, 90))]),
    "a huge text": ([tool("a")], [tool("a", HUGE), tool("b", title=HUGE + "!")]),
    "a long name": ([tool()], [tool(), tool("n" * 500, schema=obj(**{"p" * 500: STRING}))]),
    "a long parameter name": ([tool()], [tool(schema=obj(**{"p" * 500: STRING}))]),
    "a name that is no text": ([tool()], [tool({"Send it": "on."})]),
    "tools of one name": ([tool()] * 2, [tool(description=f"Copy {n}.") for n in range(4)]),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_text_that_is_easy_to_lose_is_shown(sample):
    old, new = SAMPLES[sample]
    assert_all_shown(surface(*old), surface(*new))


@pytest.fixture
def review(home, mock, start_daemon):
    """Has a daemon record two surfaces, and checks its review page and `diff --full`."""
    server = mock("notes")
    write_config(home / ".cursor/mcp.json", {"notes": server})
    daemon = start_daemon()

    def record(listing):
        server.set(tools=list(listing.tools), instructions=listing.instructions)
        daemon.rescan()
        return daemon.history("notes")[-1]["version"]

    def check(old, new):
        first, last = record(old), record(new)
        pages, link = [], f"/diff?server=notes&from={first}&to={last}"
        while link:
            pages.append(daemon.http.get(link).raise_for_status().text)
            found = re.search(r'href="([^"]*)">Next<', pages[-1])
            link = found and html.unescape(found[1])
        assert missing(old, new, text_of("".join(pages))) == []
        line = ["diff", "notes", "--from", str(first), "--to", str(last), "--full"]
        assert missing(old, new, squeezed(CliRunner().invoke(app, line).stdout)) == []

    return check


@settings(REPEATABLE, max_examples=3, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(releases=RELEASES)
def test_a_daemon_shows_every_new_string(review, releases):
    review(*releases)


def real_releases(corpus):
    for folder in sorted(Path(corpus).iterdir()):
        paths = sorted(folder.glob("??-*.json"))
        yield [profile_surface(parse_profile(path.read_bytes(), path.name)) for path in paths]


def test_every_new_string_of_real_releases_is_shown(corpus):
    pairs = [pair for each in real_releases(corpus) for pair in pairwise([surface(), *each])]
    assert len(pairs) > 30
    for old, new in pairs:
        assert_all_shown(old, new)
        assert_all_shown(new, old)


def test_a_daemon_shows_every_new_string_from_a_first_release_to_a_last(corpus, review):
    for releases in filter(None, real_releases(corpus)):
        review(releases[0], releases[-1])
