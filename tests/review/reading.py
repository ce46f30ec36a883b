"""Reads a diff as its reviewer would, on the page and in the terminal."""

import io
import json
from contextlib import redirect_stdout
from functools import cache
from html.parser import HTMLParser

from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.grouping import listed_groups
from tooldexd.cli.text.changes import ChangePrinter
from tooldexd.dashboard.assets import Assets
from tooldexd.dashboard.changes import cards, grouped
from tooldexd.dashboard.renderer import Renderer

CARDS = """{% import "parts/changes.html" as changes with context %}
{% for severity, alike in cards.items() %}
{% for each in alike %}{{ changes.card(each, severity, none) }}{% endfor %}
{% endfor %}"""


def text_of(html):
    parts, parser = [], HTMLParser()
    parser.handle_data = parts.append
    parser.feed(html)
    parser.close()
    return squeezed("".join(parts))


def squeezed(text):
    return " ".join(text.split())


@cache
def _template():
    return Renderer(Assets())._environment.from_string(CARDS)


def on_page(old, new):
    """Return the text of the review page's cards, with no daemon."""
    changes = diff_surfaces(old, new)
    return text_of(_template().render(cards=cards(grouped(changes), changes)))


def in_terminal(old, new, *, full=True):
    printer = ChangePrinter(full=full)
    with redirect_stdout(io.StringIO()) as output:
        for group in listed_groups(diff_surfaces(old, new)):
            printer.print_group(group)
    return squeezed(output.getvalue())


def all_strings(value):
    if isinstance(value, dict):
        return set(value).union(*map(all_strings, value.values()))
    if isinstance(value, list | tuple):
        return set().union(*map(all_strings, value))
    return {value} if isinstance(value, str) else set()


def missing(old, new, shown):
    """List the strings that are new in a surface and are not shown, as they are or as JSON."""
    before, after = (all_strings([side.tools, side.instructions]) for side in (old, new))
    # A tool's name is shown without its key.
    return sorted(
        text
        for text in after - before - {"name", "description"}
        if squeezed(text) not in shown
        and squeezed(json.dumps(text, ensure_ascii=False)[1:-1]) not in shown
    )
