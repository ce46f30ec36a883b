"""Estimates how much of a model's context a surface takes."""

import json
import math

from tooldexd.model.surface import Surface, Tool

# Real tokenizers differ by model, and each would add some 50 MB to the daemon.
BYTES_PER_TOKEN = 4.6
# What clients pass on to the model. Output schemas, annotations and icons stay in the client.
SENT_FIELDS = ("name", "description", "inputSchema")


def tool_tokens(tool: Tool) -> int:
    sent = {field: tool[field] for field in SENT_FIELDS if field in tool}
    return _tokens(json.dumps(sent, ensure_ascii=False, separators=(",", ":")))


def surface_tokens(surface: Surface) -> int:
    return sum(map(tool_tokens, surface.tools)) + _tokens(surface.instructions or "")


def _tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)
