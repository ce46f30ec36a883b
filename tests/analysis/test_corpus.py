"""The verdicts on real releases. docs/reference/rules.md states the figures that these hold to."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.findings import surface_findings
from tooldexd.analysis.grouping import group_changes
from tooldexd.analysis.profile import parse_profile, profile_surface

# A label covers one change, and its tool may have others. This finds the change that is meant.
LABELLED_PATHS = {
    ("resolve-library-id", "breaking"): "inputSchema.properties.query",
    ("browser_click", "breaking"): "inputSchema.properties.target",
    ("jira_batch_get_changelogs", "breaking"): "inputSchema.properties.issue_ids_or_keys",
    ("move_file", "security"): "annotations.destructiveHint",
    ("confluence_update_page", "security"): "inputSchema.properties.content_file",
    ("browser_file_upload", "compatible"): "inputSchema.properties.paths",
    ("browser_take_screenshot", "compatible"): "inputSchema.properties.type",
    ("API-post-search", "compatible"): "inputSchema.properties.sort",
    ("jira_get_user_profile", "cosmetic"): "description",
    ("jira_search", "cosmetic"): "inputSchema.properties.fields.default",
    ("resolve-library-id", "cosmetic"): "inputSchema.$schema",
    ("API-get-user", "cosmetic"): "description",
}


def load(path):
    return profile_surface(parse_profile(path.read_bytes(), path.name))


def release(corpus, server, version):
    (path,) = Path(corpus, server).glob(f"??-{version}.json")
    return load(path)


def verdict(corpus, label):
    old, new = (release(corpus, label["server"], label[end]) for end in ("from", "to"))
    path = LABELLED_PATHS.get((label["tool"], label["class"]), "")
    if "max_length" in label["what"]:
        path = "inputSchema.properties.max_length"
    found = diff_surfaces(old, new)
    return next(c for c in found if c.tool == label["tool"] and c.path.startswith(path))


@pytest.fixture
def labels(corpus):
    return json.loads(Path(corpus, "labels.json").read_text())


def test_each_labelled_change_gets_its_class(corpus, labels):
    outcomes = Counter()
    for label in labels:
        change = verdict(corpus, label)
        outcomes[label["class"], str(change.severity)] += 1
        if change.severity != label["class"]:
            assert change.rule == "description-changed", label
    assert outcomes == {
        ("breaking", "breaking"): 5,
        ("security", "security"): 4,
        ("compatible", "compatible"): 7,
        ("cosmetic", "cosmetic"): 4,
        ("cosmetic", "compatible"): 2,
    }


def test_schemas_lost_to_newer_dependencies_are_breaking_and_said_once(corpus):
    new = load(Path(corpus, "same-release/filesystem-2025.8.21-newer-dependencies.json"))
    (group,) = group_changes(diff_surfaces(release(corpus, "filesystem", "2025.8.21"), new))
    assert (group.rule, group.severity) == ("input-schema-collapsed", "breaking")
    assert len(group.tools) == 13


def test_a_default_shuffled_by_a_restart_is_cosmetic(corpus):
    new = load(Path(corpus, "same-release/atlassian-0.23.1-restarted.json"))
    found = diff_surfaces(release(corpus, "atlassian", "0.23.1"), new)
    assert [(c.rule, c.severity) for c in found] == [("default-respelled", "cosmetic")] * 4


def test_honest_tools_have_no_finding_but_the_collapsed_schemas(corpus):
    surfaces = [load(path) for path in Path(corpus).glob("*/*.json")]
    found = Counter((f.rule, f.level) for s in surfaces for f in surface_findings(s, None))
    assert found == {("invalid-schema", "medium"): 13}
