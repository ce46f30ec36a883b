"""Delivers each alert to the user's own program, as one line of JSON on stdin."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tooldexd.folders import expand_home, setting_place
from tooldexd.model.alert import Alert
from tooldexd.model.text import visible
from tooldexd.notify.channel import DeliveryError
from tooldexd.notify.sender import run_sender


@dataclass(frozen=True, slots=True, repr=False)
class CommandChannel:
    argv: tuple[str, ...]
    environ: Mapping[str, str]
    label = "notify_command"

    @property
    def identity(self) -> str:
        return f"command:{json.dumps(self.argv)}"

    async def send(self, alert: Alert) -> None:
        program, *args = self.argv
        if program.startswith("~/"):
            program = str(expand_home(program, Path(self.environ.get("HOME", "/"))))
        place = setting_place("notify_command", self.environ)
        advice = f"Check {place}, then run `tooldexctl notify-test`."
        result = await run_sender(
            self.label, [program, *args], self.environ, stdin_text=_json_line(alert), advice=advice
        )
        if result.exit_code:
            raise DeliveryError(
                f"{self.label} {result.describe_exit(self.environ, args)}. {advice}"
            )


def _json_line(alert: Alert) -> str:
    """Encode an alert, with control codes spelt out since a script is likely to print it."""
    items = tuple(
        replace(
            item, summary=visible(item.summary), server_ids=tuple(map(visible, item.server_ids))
        )
        for item in alert.items
    )
    shown = replace(alert, title=visible(alert.title), body=visible(alert.body), items=items)
    return json.dumps(asdict(shown)) + "\n"
