"""tooldexd says of each tool what the real client was seen to do with it."""

import json
from pathlib import Path

import pytest

from tooldexd.access.views import MatrixSelection

OBSERVED = Path(__file__).parents[1] / "oracle/observed"
CASES = [case for file in sorted(OBSERVED.glob("*.json")) for case in json.loads(file.read_text())]
FOLDERS = {"home": "", "project": "app/", "system": "/"}


def write_case(world, case):
    (world.app / ".git").mkdir()
    for place, files in case["files"].items():
        for name, content in files.items():
            text = content if isinstance(content, str) else json.dumps(content)
            text = text.replace("$PROJECT", "$APP").replace("$SERVER", "/opt/server")
            world.write({FOLDERS[place] + name: text})
    start = world.app / case["start"]
    start.mkdir(parents=True, exist_ok=True)
    world.projects, world.start_folders = [], [start]
    world.tools.update(case["tools"])
    return start


def agent_in(world, case, folder):
    """A project that changes nothing has the client's own agent."""
    agents = [
        agent
        for agent in world.snapshot.agents
        if agent.client == case["client"]
        and (agent.name == case["agent"] if "agent" in case else agent.kind == "client")
    ]
    by_place = {agent.project_path: agent for agent in agents}
    return by_place.get(str(folder)) or by_place[None]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['client']}/{case['case']}")
def test_the_answer_is_what_the_real_client_did(world, case):
    start = write_case(world, case)
    world.read()
    world.wait_until_saves_are_over()
    world.read()
    agent = agent_in(world, case, start)
    listed = {e.id: world.surfaces[e.id] for e in world.discovery.entries if e.launch}
    cells = MatrixSelection(world.snapshot, listed).view().matrix[agent.id].tools
    loaded = {server.name: server.id for server in agent.servers}
    for server, tools in case["observed"].items():
        keys = {tool: f"{loaded.get(server)}/{tool}" for tool in tools}
        said = {
            t: cells[k].effective_access.value if k in cells else "denied" for t, k in keys.items()
        }
        assert said == tools, server
