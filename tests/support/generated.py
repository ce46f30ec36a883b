"""Keeps generated parts of the docs in step with the code."""

import os
import re
import textwrap
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def cell(text):
    """Make text fit one cell of a Markdown table."""
    return " ".join(text.split()).replace("|", "\\|")


def code(words):
    """List each of the words once, as code."""
    return ", ".join(f"`{word}`" for word in dict.fromkeys(words))


def paragraph(text):
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False)


def assert_generated(page, name, text):
    """Check the block between `<!-- begin NAME -->` and `<!-- end NAME -->`, or rewrite it."""
    path = DOCS / page
    block = re.compile(f"(?<=<!-- begin {name} -->\n).*?(?=<!-- end {name} -->)", re.DOTALL)
    expected = text.strip("\n") + "\n"
    rows = [line for line in expected.splitlines() if line.startswith("|")]
    assert [row for row in rows if not row.endswith("|")] == [], "pass its text through `cell`"
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(block.sub(lambda _: expected, path.read_text()))
    assert block.search(path.read_text())[0] == expected, f"{page} is out of date: run `make docs`"
