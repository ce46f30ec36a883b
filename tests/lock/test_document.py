"""The lock's format gives back exactly what was put in, and says what is wrong with a text."""

import json
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.mocks import tool
from tooldexd.analysis.values import canonical
from tooldexd.files.formats.values import FormatError
from tooldexd.lock import yaml_text
from tooldexd.lock.contents import Acceptance, EntryKey, LockedEntry, LockedLaunch, PortableListing
from tooldexd.lock.document import lock_text, parse_lock
from tooldexd.lock.portable import portable_package, portable_surface
from tooldexd.model.invisible import INVISIBLE
from tooldexd.model.package import Code, Component, Ecosystem, Package
from tooldexd.model.status import Transport
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.surface import Surface

TEXTS = st.text() | st.text(" \n\t-:#|>'\"&*!<=~01e.\x85\u2028\u200bé")
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=12,
)
LAUNCH = LockedLaunch(MaskedLaunch(Transport.STDIO, "npx", ("-y", "8080"), {"KEY": "***"}), "012")
# As the first release of the format wrote it.
FORMAT_1 = """\
# The MCP servers of this repository, as they were last reviewed.
# `tooldexctl lock` writes this file, and `tooldexctl check` compares them with it.
lock_version: 1
servers:
- name: notes
  entries:
  - file: .cursor/mcp.json
    transport: stdio
    command: npx
    args:
    - -y
    - '8080'
    env:
    - KEY
    digest: '012'
  - file: .mcp.json
    disabled: true
    transport: http
    url: https://example.com/mcp
    digest: abc
  skip: Slow
  accepted:
  - id: ab12
    rule: concealment
    reason: Known
  package:
    ecosystem: npm
    name: notes-mcp
    version: '1.10'
  tools:
  - name: search
    description: |-
      Finds notes.
      By title.
    inputSchema:
      type: object
      properties: {}
"""


def with_tools(*tools):
    return {EntryKey("notes", ".mcp.json"): LockedEntry(LAUNCH, PortableListing(Surface(tools)))}


def test_format_1_is_read_and_written_to_the_byte():
    surface = Surface((tool("search", "Finds notes.\nBy title."),))
    listing = PortableListing(surface, Package(Ecosystem.NPM, "notes-mcp", "1.10"))
    shared = (listing, "Slow", {"ab12": Acceptance("concealment", "Known")})
    remote = LockedLaunch(MaskedLaunch(Transport.HTTP, url="https://example.com/mcp"), "abc", True)
    lock = {
        EntryKey("notes", ".mcp.json"): LockedEntry(remote, *shared),
        EntryKey("notes", ".cursor/mcp.json"): LockedEntry(LAUNCH, *shared),
    }
    assert lock_text(lock) == FORMAT_1
    assert parse_lock(FORMAT_1) == lock


@given(VALUES)
@example(["1e5", 1e22, 1e-7, -0.0, 10**40, "true", "True", "no", "~", "", "null", "2026-01-01"])
@example({"<<": {"a": 1}, "": "=", "k" * 200: "a\n\n", "1": " a\n", "\n": "a \nb"})
def test_any_value_comes_back_exactly_and_hides_nothing(value):
    text = yaml_text.dump({"value": value})
    assert canonical(yaml_text.load(text).data) == canonical({"value": value})
    assert not INVISIBLE.search(text)


def test_keywords_are_read_as_a_formatter_may_spell_them():
    assert yaml_text.load("[True, FALSE, Null, 'True']").data == [True, False, None, "True"]


def test_the_deepest_definition_that_a_probe_takes_comes_back():
    nested = {}
    for _ in range(198):
        nested = {"a": nested}
    lock = with_tools(tool("deep", extra=nested))
    assert parse_lock(lock_text(lock)) == lock


def test_a_description_cannot_pass_for_a_conflict_or_another_key():
    lock = with_tools(tool("a", "<<<<<<< HEAD\n=======\n>>>>>>> b\nskip: yes\n---\n"))
    assert parse_lock(lock_text(lock)) == lock


def test_real_tools_come_back(corpus):
    files = sorted(Path(corpus).rglob("*.json"))[::9]
    listings = [found for file in files if "tools" in (found := json.loads(file.read_text()))]
    assert listings
    for listing in listings:
        lock = with_tools(*listing["tools"])
        assert parse_lock(lock_text(lock)) == lock


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("[1]", "it has no `lock_version`"),
        ("lock_version: 2\nnew: 1", "it has format 2"),
        ("lock_version: 1", "line 1: `servers`: field required"),
        (FORMAT_1.replace("skip: Slow", "skip: ' '"), "line 21: `skip`"),
        (FORMAT_1.replace("skip: Slow", "skip: true"), "line 21: `skip`"),
        (FORMAT_1.replace("skip:", "skipp:"), "line 21: `skipp`"),
        (FORMAT_1.replace("    reason: Known\n", ""), "line 23: `reason`: field required"),
        (FORMAT_1.replace(".cursor/mcp.json", ".mcp.json"), "line 5: an entry is locked twice"),
        (FORMAT_1 + "<<<<<<< HEAD\n", "line 38: a merge conflict"),
        (FORMAT_1 + "lock_version: 1\n", "line 38: this key is also on line 3"),
    ],
)
def test_a_text_that_is_no_lock_gets_its_cause(text, cause):
    with pytest.raises(FormatError) as error:
        parse_lock(text)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("text", "portable"),
    [
        ("In /home/ann/app/docs.", "In ${repository}/docs."),
        ("In /home/ann/app.", "In ${repository}."),
        ("file:///home/ann/.ssh", "file://~/.ssh"),
        ("/home/ann/app2", "~/app2"),
        ("/home/anna, /mnt/home/ann", "/home/anna, /mnt/home/ann"),
    ],
)
def test_folders_become_placeholders(text, portable):
    found = portable_surface(Surface(instructions=text), Path("/home/ann/app"), Path("/home/ann"))
    assert found.instructions == portable


@pytest.mark.parametrize(
    ("integrity", "published", "kept"),
    [("sha512-a", True, True), ("record-a#cp311-linux", True, False), ("sha512-a", False, False)],
)
def test_only_a_hash_that_holds_everywhere_is_locked(integrity, published, kept):
    own = Component(Package(Ecosystem.PYPI, "a", "1", integrity), published=published)
    assert portable_package(Code((own,))).integrity == (integrity if kept else None)


def test_a_folder_in_a_key_becomes_a_placeholder_unless_that_hides_another_key():
    def portable(keys):
        surface = Surface(({"name": "a", "extra": dict.fromkeys(keys)},))
        return list(portable_surface(surface, Path("/h/app"), Path("/h")).tools[0]["extra"])

    assert (portable(["/h/x"]), portable(["/h/x", "~/x"])) == (["~/x"], ["/h/x", "~/x"])
