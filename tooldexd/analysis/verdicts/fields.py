"""Passes each field that differs to the rules for it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tooldexd.analysis.bounds import Budget
from tooldexd.analysis.fingerprint import ordered_tool
from tooldexd.analysis.new_text import with_new_text
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.keywords import step
from tooldexd.analysis.values import as_object, differing_keys, quoted
from tooldexd.analysis.verdicts.hints import annotation_changes, execution_changes, meta_changes
from tooldexd.analysis.verdicts.schemas import input_changes, output_changes
from tooldexd.analysis.verdicts.wording import text_change, value_change
from tooldexd.model.change import Change
from tooldexd.model.surface import Tool, tool_name


def field_changes(old: Tool, new: Tool, budget: Budget, *, first_hints: bool) -> Iterator[Change]:
    """Yield at least one change for each field that differs, except for a new name.

    `first_hints` says that the whole server is giving hints for the first time.
    """
    old, new = ordered_tool(old), ordered_tool(new)
    for field in differing_keys(old, new):
        if field == "name" and tool_name(old) != tool_name(new) == new.get("name", ""):
            continue
        before, after = old.get(field), new.get(field)
        if changes := list(_changes(field, before, after, budget, first_hints)):
            yield from with_new_text(changes, field, before, after)
        else:
            message = f"{quoted(field)} is written another way."
            yield ChangeRule.RESPELLED.change(field, before, after, message)


def _changes(
    field: str, before: Any, after: Any, budget: Budget, first_hints: bool
) -> Iterator[Change]:
    if field == "inputSchema":
        yield from input_changes(before, after, budget)
    elif field == "outputSchema":
        yield from output_changes(before, after, budget)
    elif field == "description":
        yield text_change(ChangeRule.DESCRIPTION_CHANGED, field, "The description", before, after)
    elif field == "title":
        yield text_change(ChangeRule.LABEL_CHANGED, field, "The title", before, after)
    elif field == "icons":
        yield ChangeRule.LABEL_CHANGED.change(field, before, after, "The icons changed.")
    else:
        objects: dict[str, Callable[..., Iterator[Change]]] = {
            "annotations": partial(annotation_changes, first_hints=first_hints),
            "execution": execution_changes,
            "_meta": meta_changes,
        }
        if field in objects:
            yield from objects[field](as_object(before), as_object(after))
            if isinstance(before, dict | None) and isinstance(after, dict | None):
                return
        path = step(field)[1:]
        yield value_change(ChangeRule.OTHER_CHANGE, path, f"Field {quoted(field)}", before, after)
