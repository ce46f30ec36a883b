"""Classifies changes to the schema keywords that refuse no value."""

import re
from typing import Any

from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.difference import Difference
from tooldexd.analysis.values import canonical, is_number, quoted
from tooldexd.analysis.verdicts.wording import free_value_change, text_change
from tooldexd.analysis.words import words_of
from tooldexd.model.change import Change

_METADATA = frozenset({"$schema", "$id", "$anchor", "$dynamicAnchor", "$comment"})
_FALSE_BY_DEFAULT = frozenset({"deprecated", "readOnly", "writeOnly"})
_SAFEGUARD = re.compile(
    r"dry run|read only|sandbox(ed)?|safe mode|require (confirmation|approval)"
    r"|verify (ssl|tls|certs?)|(ssl|tls) verify"
)


def note_change(found: Difference, value: str) -> Change:
    """Classify a changed note. `value` names what it is about, such as "parameter 'path'"."""
    path, keyword, before, after = found.path, found.keyword, found.before, found.after
    if keyword == "description":
        subject = f"The description of {value}"
        return text_change(ChangeRule.DESCRIPTION_CHANGED, path, subject, before, after)
    if keyword == "title":
        return ChangeRule.LABEL_CHANGED.change(
            path, before, after, f"The title of {value} changed."
        )
    if keyword == "default":
        return _default_change(found, f"The default of {value}")
    rule = ChangeRule.METADATA_CHANGED if keyword in _METADATA else ChangeRule.OTHER_CHANGE
    if keyword in _FALSE_BY_DEFAULT and not before and not after:
        rule = ChangeRule.RESPELLED
    return free_value_change(rule, path, f"{quoted(keyword)} of {value}", before, after)


def _default_change(found: Difference, subject: str) -> Change:
    before, after = found.before, found.after
    if _meaning(before) == _meaning(after):
        message = f"{subject} is written another way."
        return ChangeRule.DEFAULT_RESPELLED.change(found.path, before, after, message)
    rule = ChangeRule.DEFAULT_CHANGED
    if before is True and after is False:
        name = " ".join(words_of(found.place.name.rpartition(".")[2]))
        rule = ChangeRule.SAFEGUARD_DROPPED if _SAFEGUARD.fullmatch(name) else rule
    return free_value_change(rule, found.path, subject, before, after)


def _meaning(default: Any) -> object:
    if is_number(default):
        return default
    # Servers join a set of names into a default, and a set's order differs from run to run.
    if isinstance(default, str) and "," in default:
        names = sorted(name.strip() for name in default.split(","))
        if all(re.fullmatch(r"[^\W\d][\w.:/-]*", name) for name in names):
            return names
    return canonical(default)
