"""Builds small surfaces, and reads the verdicts on them."""

from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.findings import surface_findings
from tooldexd.model.surface import Surface

STRING, INTEGER, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


def obj(required=(), **properties):
    schema = {"type": "object", "properties": properties}
    return schema | {"required": list(required)} if required else schema


def tool(name="notes", description="Keeps notes.", schema=None, **fields):
    return {"name": name, "description": description, "inputSchema": schema or obj(), **fields}


def surface(*tools, instructions=None):
    return Surface(tools, instructions)


def changes(old, new):
    return diff_surfaces(surface(old), surface(new))


def rules(old, new):
    """All but the cosmetic ones."""
    return [change.rule for change in changes(old, new) if change.severity != "cosmetic"]


def findings(*tools, instructions=None):
    return surface_findings(surface(*tools, instructions=instructions), "client:server")
