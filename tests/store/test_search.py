"""Tests what a search finds, in which order, and what the index keeps."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.daemons import write_config
from tests.support.mocks import tool
from tooldexd.analysis.search_query import MAX_QUERY_WORDS
from tooldexd.analysis.search_text import SEPARATOR, search_text
from tooldexd.model.when import utc_now
from tooldexd.reports.moment import Moment
from tooldexd.reports.search import filter_tools, matching_parameters, search_tools
from tooldexd.store.files import integrity_errors
from tooldexd.store.migrate import upgrade


def taking(name, description, **properties):
    schema = {"type": "object", "properties": properties}
    schema["$defs"] = {"Order": {"enum": ["newestFirst"]}, "Spare": {"enum": ["unused"]}}
    return tool(name, description, inputSchema=schema)


TOOLS = [
    tool("thread_profile", "Shows a person."),
    taking("open", "Shows it.", filePath={"description": "What to read."}),
    tool("cat", "Reads one of\n  the files."),
    tool("read_multiple_files", "Shows several."),
    tool("read_file", "Shows one."),
    tool("git_commit", "Records 100% of the changes."),
    tool("getHTTPResponse", "Asks GitHub for a pull request."),
    tool("list-repositories", "A request to pull.", title="Browse"),
    taking("merge", "Joins.", how={"enum": ["squash", 4096]}, by={"$ref": "#/$defs/Order"}),
    taking("tag", "Marks.", kinds={"type": "array", "items": {"anyOf": [{"const": "annotated"}]}}),
    tool("du", "读取文件内容。Café\0noir", annotations={"title": "Weigh"}),
]
READERS = ["read_file", "read_multiple_files", "cat", "open"]
FOUND = {
    "read files": READERS,
    "FILE reading": READERS,
    "read file": [*READERS, "thread_profile"],
    '"read files"': ["read_file"],
    "“read files”": ["read_file"],
    '"file"': READERS,
    "readFile": ["read_file"],
    "read_file": ["read_file"],
    "git-commit": ["git_commit"],
    "http responses": ["getHTTPResponse"],
    "gethttpresponse": ["getHTTPResponse"],
    "github": ["getHTTPResponse"],
    "pull requests": ["getHTTPResponse", "list-repositories"],
    '"pull requests" asks': ["getHTTPResponse"],
    '"of the file"': ["cat"],
    '"browse a request"': [],
    "list_repository": ["list-repositories"],
    "posit": ["list-repositories"],
    "browsing": ["list-repositories"],
    "weighs": ["du"],
    "file-paths": ["open"],
    "squash": ["merge"],
    "4096": ["merge"],
    "newest first": ["merge"],
    "annotated": ["tag"],
    "unused": [],
    "文件": ["du"],
    '"文件"': ["du"],
    "cafe\0noir": ["du"],
    "%": ["git_commit"],
    '"squash': ["merge"],
    "squash*": ["merge"],
    "squash OR commit": [],
    "NOT squash": [],
    "name:merge": [],
    "NEAR(read file)": [],
    '""': [],
    "* ^ ( {": [],
}


@pytest.fixture
def daemon(home, mock, start_daemon):
    write_config(home / ".claude.json", {"many": mock("many", TOOLS)})
    return start_daemon()


def names(daemon, query, **more):
    return [each["name"] for each in daemon.get("/api/tools", q=query, **more)["tools"]]


def test_a_search_finds_these_tools_in_this_order(daemon):
    assert {query: names(daemon, query) for query in FOUND} == FOUND


def test_any_query_is_answered_and_a_servers_filter_agrees(daemon):
    with daemon.engine.context.store.read() as db:
        every = search_tools(Moment(db, utc_now())).tools

        def agrees(query):
            found = search_tools(Moment(db, utc_now()), query).tools
            assert filter_tools(every, query) == [each for each in every if each in found]

        for query in FOUND:
            agrees(query)
        pieces = st.sampled_from([*"\"'*^:(){}+-_%\\\0 “”e文", "AND", "NEAR", "read", "Files"])
        queries = st.lists(pieces, max_size=8).map("".join) | st.text(max_size=10)
        options = {"derandomize": True, "deadline": None, "database": None, "max_examples": 60}
        settings(**options, suppress_health_check=list(HealthCheck))(given(queries)(agrees))()


def test_the_pages_show_what_the_search_finds(daemon):
    page = daemon.http.get("/servers/many", params={"q": "git-commits"}).text
    assert ("Records 100%" in page, "Shows several" in page) == (True, False)
    assert "Parameter <code>how</code>" in daemon.http.get("/tools?q=squashed").text


def test_the_parameters_that_match_are_named(daemon):
    expected = {"paths": ["filePath"], "newest squash": ["how", "by"], "annotate": ["kinds"]}
    with daemon.engine.context.store.read() as db:
        found = {
            query: search_tools(Moment(db, utc_now()), query).tools[0]
            for query in [*expected, "joins"]
        }
    assert {q: matching_parameters(each, q) for q, each in found.items()} == expected | {
        "joins": []
    }


def test_a_long_query_is_answered_in_full_or_refused(daemon):
    words = ["merge" + "." * count for count in range(MAX_QUERY_WORDS - 1)]
    assert names(daemon, " ".join([*words, "squash"])) == ["merge"]
    assert names(daemon, " ".join([*words, "absent"])) == []
    refused = daemon.http.get("/api/tools", params={"q": " ".join([*words, "a", "b"])})
    assert (refused.status_code, "101 words" in refused.text) == (400, True)


def test_a_search_keeps_to_its_time_and_server(home, mock, start_daemon):
    first, second = mock("first", [tool("read_file")]), mock("second", [tool("readFiles")])
    write_config(home / ".claude.json", {"first": first, "second": second})
    daemon = start_daemon()
    then = daemon.now().isoformat()
    first.set(tools=[tool("write_file")])
    daemon.rescan()
    assert names(daemon, "reading") == ["readFiles"]
    assert names(daemon, "reading", at=then) == ["read_file", "readFiles"]
    assert names(daemon, "files", at=then, server="first") == ["read_file"]


def test_forgetting_leaves_no_byte_of_a_definition(home, mock, start_daemon):
    # Enough text for pages of its own. The index shares the starts of words, so the ends count.
    words = [f"w{number}zqxjk" for number in range(3000)]
    gone = mock("gone", [tool("kjxqz_tool", " ".join(words)), tool("shared")])
    config = write_config(
        home / ".claude.json", {"gone": gone, "kept": mock("kept", [tool("shared")])}
    )
    daemon = start_daemon()
    write_config(config, {"kept": json.loads(config.read_text())["mcpServers"]["kept"]})
    daemon.settle()
    database = daemon.engine.context.store.path

    def has_traces():
        stored = b"".join(file.read_bytes() for file in database.parent.glob("tooldexd.db*"))
        return b"zqxjk" in stored or b"jxqz" in stored

    assert has_traces()
    daemon.post("/api/servers/gone/forget")
    assert not has_traces()
    assert (names(daemon, '"sharing"'), integrity_errors(database)) == (["shared"], [])


def test_an_upgrade_indexes_stored_tools_as_new_ones_are(tmp_path):
    database = tmp_path / "tooldexd.db"
    released = Path(__file__).parent / "released/0002.db.gz"
    database.write_bytes(gzip.decompress(released.read_bytes()))
    odd = [{"name": 5, "inputSchema": []}, taking("loop", None, a={"$ref": "#"}, b={"enum": 1})]
    with closing(sqlite3.connect(database)) as db, db:
        db.executemany(
            "INSERT INTO definitions (digest, name, tokens, search_text, raw) "
            "VALUES (randomblob(32), ?, 0, '', ?)",
            [(each["name"], json.dumps(each)) for each in [*TOOLS, *odd]],
        )
    upgrade(database)

    def texts(lines):
        return [set(line.split(SEPARATOR)) for line in lines.split("\n")]

    with closing(sqlite3.connect(database)) as db:
        for stored, raw in db.execute("SELECT search_text, raw FROM definitions"):
            assert texts(stored) == texts(search_text(json.loads(raw)))
        indexed = "SELECT name FROM definitions WHERE id IN (SELECT rowid FROM search_index(?))"
        assert db.execute(indexed, ["name: responses"]).fetchall() == [("getHTTPResponse",)]
        assert db.execute(indexed, ["parameters: squashed"]).fetchall() == [("merge",)]
