"""Words the changes that are past the bounds of judging. They are `security`, as they may be."""

from collections.abc import Iterator

from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.keywords import step
from tooldexd.analysis.values import differing_keys
from tooldexd.model.change import Change
from tooldexd.model.surface import Definition

# A definition with more fields that differ is shown whole.
MAX_FIELDS = 10
_TOO_LARGE = "Not judged, since it or its listing is too large. Read all of it."


def too_large(old: Definition | None, new: Definition) -> Iterator[Change]:
    """Yield changes that hold all that differs. A new definition has its own change for that."""
    if old is None:
        yield ChangeRule.NOT_JUDGED.change("", None, None, _TOO_LARGE)
    elif len(fields := differing_keys(old, new)) > MAX_FIELDS:
        yield ChangeRule.NOT_JUDGED.change("", old, new, _TOO_LARGE)
    else:
        for key in fields:
            yield ChangeRule.NOT_JUDGED.change(
                step(key)[1:], old.get(key), new.get(key), _TOO_LARGE
            )


def too_complex() -> Change:
    message = "Not judged in full, since the input schema is too complex. Read all of it."
    return ChangeRule.NOT_JUDGED.change("inputSchema", None, None, message)
