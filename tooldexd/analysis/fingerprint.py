"""Computes digests that ignore the order of keys, tools and set-like keywords, and nothing else."""

import hashlib

from tooldexd.analysis.schema.keywords import SCHEMA_FIELDS, in_order
from tooldexd.analysis.values import canonical
from tooldexd.model.surface import LISTED_SUBJECTS, Subject, Surface, Tool


def fingerprint(surface: Surface) -> str:
    # An empty list of extras is left out, so that stored fingerprints stay comparable.
    lists = {
        subject.field: sorted(map(tool_fingerprint, listed))
        for subject in LISTED_SUBJECTS
        if (listed := surface.listed(subject)) or subject is Subject.TOOL
    }
    return _digest({**lists, "instructions": surface.instructions})


def tool_fingerprint(tool: Tool) -> str:
    return _digest(ordered_tool(tool))


def ordered_tool(tool: Tool) -> Tool:
    return {key: in_order(value) if key in SCHEMA_FIELDS else value for key, value in tool.items()}


def _digest(value: object) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()
