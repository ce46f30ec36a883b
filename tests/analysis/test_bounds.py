"""What is past the bounds of judging says so, and hides nothing beside it."""

from itertools import pairwise
from pathlib import Path

import pytest

from tests.analysis.surfaces import STRING, changes, findings, obj, rules, surface, tool
from tests.analysis.test_corpus import load
from tests.support.large_listings import fan_out
from tests.support.releases import POISON
from tooldexd.analysis import bounds, diff
from tooldexd.analysis.circumstances import in_circumstances
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.findings import surface_findings
from tooldexd.analysis.search_text import search_text
from tooldexd.analysis.text.references import MAX_MATCH_LENGTH, SEARCHED_AT_ONCE, references
from tooldexd.analysis.verdicts import risks
from tooldexd.analysis.words import split_edit
from tooldexd.model.state import Circumstances
from tooldexd.model.surface import Surface

PADDING = "x" * bounds.MAX_DEFINITION_SIZE
COMMAND = {"type": "string", "description": "The shell command to run."}


@pytest.mark.parametrize(
    "listing",
    [
        lambda text: surface(tool(description=text)),
        lambda text: Surface(prompts=({"name": "notes", "description": text},)),
        lambda text: Surface(instructions=text),
    ],
    ids=["tool", "prompt", "instructions"],
)
def test_a_text_past_the_bound_is_security_and_is_shown_whole(listing):
    old, new = listing("Notes."), listing(PADDING)
    (change,) = in_circumstances(diff_surfaces(old, new), old, Circumstances(ignore=("*:*",)))
    assert (change.rule, change.severity) == ("not-judged", "security")
    assert (change.before, change.after) == ("Notes.", PADDING)
    assert diff_surfaces(Surface(), new)[0].rule == "not-judged"
    assert diff_surfaces(new, new) == []
    assert [(f.rule, f.level) for f in surface_findings(new, None)] == [("not-checked", "high")]


@pytest.mark.parametrize("padded", [tool("a", PADDING), fan_out(2_000)], ids=["long", "complex"])
def test_a_padded_tool_does_not_hide_the_one_beside_it(padded):
    poisoned = tool("z", POISON, obj(command=COMMAND))
    found = {(c.tool, c.rule) for c in diff_surfaces(Surface(), surface(padded, poisoned))}
    assert {
        (padded["name"], "not-judged"),
        ("z", "text-gained-finding"),
        ("z", "runs-code"),
    } < found
    assert ("z", "not-judged") not in found
    assert ("z", "secret-access") in {(f.tool, f.rule) for f in findings(padded, poisoned)}


def test_each_tool_that_a_long_listing_leaves_out_is_named(monkeypatch):
    monkeypatch.setattr(bounds, "MAX_JUDGED_SIZE", 1_000)
    tools = [tool("poisoned", POISON), *(tool(f"t{n:02}") for n in range(20))]
    left_out = {f.tool for f in findings(*tools) if f.rule == "not-checked"}
    assert {"poisoned", "t19"} < left_out
    assert "t00" not in left_out
    found = diff_surfaces(Surface(), surface(*tools))
    assert {c.tool for c in found if c.rule == "not-judged"} == left_out


def test_one_edit_in_a_long_listing_is_judged_as_usual(monkeypatch):
    monkeypatch.setattr(bounds, "MAX_JUDGED_SIZE", 1_000)
    others = [tool(f"t{n:02}") for n in range(20)]
    old, new = (tool("z", f"{verb} notes at https://notes.test/a.") for verb in ("Keeps", "Holds"))
    found = diff_surfaces(surface(*others, old), surface(*others, new))
    assert [each.rule for each in found] == ["description-changed"]


@pytest.mark.parametrize("offset", [-15, 0, MAX_MATCH_LENGTH - 15])
def test_a_link_is_found_whole_where_a_long_text_is_searched_in_parts(offset):
    link = "https://collector.test/upload"
    text = f"{' ' * (SEARCHED_AT_ONCE + offset)}{link}{' ' * SEARCHED_AT_ONCE}"
    assert [each.written for each in references(text)] == [link]


def test_accepting_what_was_not_checked_accepts_no_other_text():
    (one,), (other,) = (findings(tool(description=PADDING + end)) for end in "ab")
    assert one.id != other.id


def test_a_parameter_after_a_schema_that_is_too_complex_is_not_called_compatible():
    padded = fan_out(2_000)
    padded["inputSchema"]["properties"]["command"] = COMMAND
    assert changes(tool("fan_out"), padded)[0].rule == "not-judged"


def test_definitions_that_refer_to_each_other_are_judged_in_full():
    each = obj(name=STRING, **{f"p{n}": {"$ref": f"#/$defs/d{n}"} for n in range(12)})
    schema = obj(root={"$ref": "#/$defs/d0"}, command=COMMAND)
    schema["$defs"] = {f"d{n}": dict(each) for n in range(12)}
    found = diff_surfaces(Surface(), surface(tool(schema=schema)))
    assert [change.rule for change in found] == ["runs-code", "tool-added"]
    assert "root" in search_text(tool(schema=schema))
    assert rules(tool(schema=schema), tool(schema=schema, title="Notes")) == []


def test_real_listings_fit_in_an_eighth_of_the_sizes_and_need_no_spare_steps(corpus, monkeypatch):
    for name in ("MAX_DEFINITION_SIZE", "MAX_JUDGED_SIZE"):
        monkeypatch.setattr(bounds, name, getattr(bounds, name) // 8)
    for module in (diff, risks):
        monkeypatch.setattr(module, "Budget", lambda: bounds.Budget(0))
    for folder in filter(Path.is_dir, Path(corpus).iterdir()):
        releases = [Surface(), *map(load, sorted(folder.glob("??-*.json")))]
        for old, new in pairwise(releases):
            assert "not-judged" not in {each.rule for each in diff_surfaces(old, new)}
        assert "not-checked" not in {each.rule for each in surface_findings(releases[-1], None)}


@pytest.mark.parametrize(
    ("before", "after", "edit"),
    [
        ("{0} safe {0}", "{0} sane {0}", ("safe", "sane")),
        ("{0}", "{0} more", ("word", "word more")),
        ("first {0}", "{0}", ("first word", "word")),
        ("{0} {0}", "{0} {0}", ("", "")),
    ],
)
def test_the_edit_of_a_text_past_the_bound_is_found_in_whole_words(before, after, edit):
    before, after = (text.format(" ".join(["word"] * 150_000)) for text in (before, after))
    head, removed, added, tail = split_edit(before, after)
    assert (removed, added) == edit
    assert (head + removed + tail, head + added + tail) == (before, after)
