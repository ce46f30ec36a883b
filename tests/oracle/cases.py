"""Reads and records the cases in observed/CLIENT.json. README.md describes their fields."""

import fcntl
import json
from dataclasses import dataclass, field
from pathlib import Path

OBSERVED = Path(__file__).parent / "observed"


@dataclass(frozen=True)
class Drive:
    """Says how to drive the client through one case. It is the case's `drive` key."""

    screen: bool = False
    refuses: bool = False
    ready: str | None = None
    steps: list[list[str]] = field(default_factory=list)
    arguments: list[str] = field(default_factory=lambda: ["1"])
    first: list[list] = field(default_factory=list)


def load_cases() -> list[dict]:
    files = sorted(OBSERVED.glob("*.json"))
    return [case for file in files for case in json.loads(file.read_text())]


def record(case, version, observed):
    """Write the client's version and answers into the case's line."""
    with (OBSERVED / f"{case['client']}.json").open("r+") as file:
        # Parallel test workers share the file.
        fcntl.flock(file, fcntl.LOCK_EX)
        cases = json.load(file)
        for stored in cases:
            if stored["case"] == case["case"]:
                stored.update(version=version, observed=observed)
        file.seek(0)
        file.write("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
        file.truncate()
