"""Estimates how much of a model's context a surface takes."""

import math

from tooldexd.analysis.values import compact
from tooldexd.model.surface import Surface, Tool

# Real tokenizers differ by model, and each would add some 50 MB to the daemon.
BYTES_PER_TOKEN = 4.6
# What clients pass on to the model. Output schemas, annotations and icons stay in the client.
SENT_FIELDS = ("name", "description", "inputSchema")
# Growth is large if it is this many tokens, or the smaller number and this share of what was there.
LARGE_GROWTH, LEAST_LARGE_GROWTH, LARGE_SHARE = 2_000, 500, 0.25


def large_growth(old: int, new: int) -> str | None:
    """Describe a growth in tokens that is worth telling, or return None."""
    more = new - old
    if more < min(LARGE_GROWTH, max(LEAST_LARGE_GROWTH, old * LARGE_SHARE)):
        return None
    share = f" (+{more / old:.0%})" if old else ""
    return f"It takes about {more:,} more tokens{share}, {new:,} in all."


def tool_tokens(tool: Tool) -> int:
    sent = {field: tool[field] for field in SENT_FIELDS if field in tool}
    return _tokens(compact(sent))


def surface_tokens(surface: Surface) -> int:
    return sum(map(tool_tokens, surface.tools)) + _tokens(surface.instructions or "")


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)
