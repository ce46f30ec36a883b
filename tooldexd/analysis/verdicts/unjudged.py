"""Words the changes that are past the bounds of judging. They are `security`, as they may be."""

from collections.abc import Iterator

from tooldexd.analysis.bounds import MAX_DEFINITION_SIZE
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.schema.keywords import step
from tooldexd.analysis.values import compact, differing_keys
from tooldexd.model.change import Change
from tooldexd.model.surface import Definition

# A definition with more fields that differ is shown whole.
MAX_FIELDS = 10


def too_large(old: Definition | None, new: Definition) -> Iterator[Change]:
    """Yield changes that hold all that differs. A new definition has its own change for that."""
    is_large = any(len(compact(side)) > MAX_DEFINITION_SIZE for side in (old, new))
    cause = "its definition is too large" if is_large else "too much changed at once"
    message = f"Not judged, since {cause}. Read all of it."
    if old is None:
        yield ChangeRule.NOT_JUDGED.change("", None, None, message)
    elif len(fields := differing_keys(old, new)) > MAX_FIELDS:
        yield ChangeRule.NOT_JUDGED.change("", old, new, message)
    else:
        for key in fields:
            yield ChangeRule.NOT_JUDGED.change(step(key)[1:], old.get(key), new.get(key), message)


def too_complex() -> Change:
    message = "Not judged in full, since the input schema is too complex. Read all of it."
    return ChangeRule.NOT_JUDGED.change("inputSchema", None, None, message)
