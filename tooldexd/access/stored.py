"""Turns a snapshot into the text that is stored, and back.

Format 1 is the model's own JSON, in which each agent spells out its servers and rules. In format 2
each distinct server and rule stands once, and an agent has their positions.
"""

import json
from typing import Any

from tooldexd.access.snapshot import AccessSnapshot, LoadedServer, Rule, shared

FORMAT = 2
_TABLES: dict[str, type[LoadedServer | Rule]] = {"servers": LoadedServer, "rules": Rule}


def dump_snapshot(snapshot: AccessSnapshot) -> str:
    data = snapshot.model_dump(mode="json", exclude={"agents": {"__all__": set(_TABLES)}})
    for name in _TABLES:
        positions: dict[LoadedServer | Rule, int] = {}
        for agent, fields in zip(snapshot.agents, data["agents"], strict=True):
            fields[name] = [positions.setdefault(v, len(positions)) for v in getattr(agent, name)]
        data[name] = [each.model_dump(mode="json") for each in positions]
    return json.dumps({**data, "format": FORMAT}, ensure_ascii=False, separators=(",", ":"))


def parse_snapshot(text: str | bytes) -> AccessSnapshot:
    data: dict[str, Any] = json.loads(text)
    is_tabled = data.pop("format", 1) == FORMAT
    for name, model in _TABLES.items():
        table = [shared(model.model_validate(each)) for each in data.pop(name, ())]
        for agent in data.get("agents", ()):
            agent[name] = [
                table[each] if is_tabled else shared(model.model_validate(each))
                for each in agent.get(name, ())
            ]
    return AccessSnapshot.model_validate(data)
