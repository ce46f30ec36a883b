"""Classifies changes to prompts and resource templates."""

from collections.abc import Iterator
from dataclasses import replace

from tooldexd.analysis.bounds import Budget
from tooldexd.analysis.pairing import Pair, pair_tools
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.keywords import step
from tooldexd.analysis.values import as_list, as_object, differing_keys, quoted
from tooldexd.analysis.verdicts.fields import field_changes
from tooldexd.analysis.verdicts.risks import RiskChecker
from tooldexd.analysis.verdicts.wording import text_change, value_change
from tooldexd.model.change import Change
from tooldexd.model.surface import Definition, Subject, Surface, tool_name

_ADDED_AND_REMOVED = {
    Subject.PROMPT: (ChangeRule.PROMPT_ADDED, ChangeRule.PROMPT_REMOVED),
    Subject.RESOURCE_TEMPLATE: (
        ChangeRule.RESOURCE_TEMPLATE_ADDED,
        ChangeRule.RESOURCE_TEMPLATE_REMOVED,
    ),
}


def extra_pairs(subject: Subject, old: Surface, new: Surface) -> Iterator[Pair]:
    """Pair one of the two lists. A new name is one removal and one addition."""
    pairing = pair_tools(old.listed(subject), new.listed(subject))
    added, removed = _ADDED_AND_REMOVED[subject]
    for was in (
        *(pair[0] for pair in (*pairing.removed, *pairing.renamed)),
        *pairing.copies_removed,
    ):
        yield Pair(
            subject, was, None, removed.change("", was, None, f"The {subject.noun} is gone.")
        )
    for now in (*pairing.added, *pairing.copies_added, *(now for _, now in pairing.renamed)):
        yield Pair(subject, None, now, added.change("", None, now, f"New {subject.noun}."))
    yield from (Pair(subject, was, now) for was, now in pairing.changed)


def extra_changes(
    old: Definition | None, new: Definition, risks: RiskChecker, budget: Budget
) -> Iterator[Change]:
    yield from risks.of_text(_by_argument(old or {}), _by_argument(new))
    if old is not None:
        yield from _field_changes(old, new, budget)


def _by_argument(definition: Definition) -> Definition:
    """Key a prompt's arguments by name, as paths do, unless they are malformed."""
    arguments = _arguments(definition)
    return definition | {"arguments": arguments} if arguments else definition


def _arguments(definition: Definition) -> dict[str, Definition] | None:
    listed = definition.get("arguments", [])
    named = {tool_name(as_object(each)): each for each in as_list(listed)}
    is_valid = isinstance(listed, list) and len(named) == len(listed) and "" not in named
    return named if is_valid else None


def _field_changes(old: Definition, new: Definition, budget: Budget) -> Iterator[Change]:
    before, after = _arguments(old), _arguments(new)
    judged: dict[str, list[Change]] = {}
    if before is not None and after is not None:
        judged["arguments"] = list(_argument_changes(before, after))
    if (uris := (old.get("uriTemplate"), new.get("uriTemplate")))[0] != uris[1]:
        rule = ChangeRule.URI_TEMPLATE_CHANGED
        judged["uriTemplate"] = [value_change(rule, "uriTemplate", "The URI template", *uris)]
    for changes in judged.values():
        yield from changes
    was, now = ({k: v for k, v in side.items() if not judged.get(k)} for side in (old, new))
    for change in field_changes(was, now, budget, first_hints=False):
        # What is left of valid arguments is an empty list that came or went.
        is_spelling = change.path == "arguments" and before == after == {}
        rule = ChangeRule.RESPELLED
        yield replace(change, rule=rule.id, severity=rule.severity) if is_spelling else change


def _argument_changes(old: dict[str, Definition], new: dict[str, Definition]) -> Iterator[Change]:
    for name in differing_keys(old, new):
        path, what = f"arguments{step(name)}", f"argument {quoted(name)}"
        if name not in new:
            yield ChangeRule.PARAMETER_REMOVED.change(path, old[name], None, f"The {what} is gone.")
        elif name not in old:
            is_required = new[name].get("required") is True
            rule = (
                ChangeRule.REQUIRED_PARAMETER_ADDED if is_required else ChangeRule.PARAMETER_ADDED
            )
            message = f"New {'required' if is_required else 'optional'} {what}."
            yield rule.change(path, None, new[name], message)
        else:
            for key in differing_keys(old[name], new[name]):
                values = old[name].get(key), new[name].get(key)
                yield _argument_change(key, path + step(key), what, *values)
    # Clients fill a prompt's arguments from the words after its command, in their order.
    was, now = ([name for name in side if name in old and name in new] for side in (old, new))
    if was != now:
        yield value_change(ChangeRule.OTHER_CHANGE, "arguments", "The arguments' order", was, now)


def _argument_change(key: str, path: str, what: str, before: object, after: object) -> Change:
    if key in ("description", "title"):
        rule = ChangeRule.LABEL_CHANGED if key == "title" else ChangeRule.DESCRIPTION_CHANGED
        return text_change(rule, path, f"The {key} of {what}", before, after)
    if key == "required" and (before is True or after is True):
        is_required = after is True
        rule = (
            ChangeRule.PARAMETER_NOW_REQUIRED if is_required else ChangeRule.PARAMETER_NOW_OPTIONAL
        )
        message = f"The {what} is now {'required' if is_required else 'optional'}."
        return rule.change(path, before, after, message)
    is_spelling = key == "required" and not (before or after)
    rule = ChangeRule.RESPELLED if is_spelling else ChangeRule.OTHER_CHANGE
    return value_change(rule, path, f"{quoted(key)} of {what}", before, after)
