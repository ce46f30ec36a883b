"""Shows an alert as a desktop notification, through `notify-send` or `osascript`."""

import html
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tooldexd.folders import SETTINGS_FILE, fill_paths
from tooldexd.model.alert import Alert
from tooldexd.notify.channel import DeliveryError
from tooldexd.notify.sender import run_sender
from tooldexd.notify.wording import alert_body, alert_title

# More than a notification shows, even when opened.
MAX_BODY_CHARACTERS = 600
_ADVICE = f"On a machine with no desktop, set `notify_desktop = false` in {SETTINGS_FILE}."
# The text arrives as arguments, and so is never parsed as AppleScript.
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)",
    "end run",
)


@dataclass(frozen=True, slots=True)
class DesktopChannel:
    program: str
    arguments: Callable[[str, str], list[str]]
    environ: Mapping[str, str] = field(repr=False)
    identity = label = "desktop"

    async def send(self, alert: Alert) -> None:
        argv = [
            self.program,
            *self.arguments(alert_title(alert), alert_body(alert, MAX_BODY_CHARACTERS)),
        ]
        name = "The desktop notifier"
        advice = fill_paths(_ADVICE, self.environ)
        result = await run_sender(name, argv, self.environ, advice=advice)
        if result.exit_code:
            raise DeliveryError(f"{name} {result.describe_exit(self.environ)}. {advice}")


def desktop_program(platform: str) -> str:
    return "osascript" if platform == "darwin" else "notify-send"


def find_desktop(environ: Mapping[str, str], platform: str) -> DesktopChannel | None:
    program = shutil.which(desktop_program(platform), path=environ.get("PATH", os.defpath))
    if not program:
        return None
    if platform == "darwin":
        return DesktopChannel(program, _osascript_arguments, environ)
    # GLib refuses arguments that the locale cannot encode, and a service may have no locale.
    return DesktopChannel(program, _notify_send_arguments, {**environ, "LC_ALL": "C.UTF-8"})


def _osascript_arguments(title: str, body: str) -> list[str]:
    # Options end at the first plain word, so what follows it may start with a dash.
    return [*(word for line in _APPLESCRIPT for word in ("-e", line)), "tooldexd", title, body]


def _notify_send_arguments(title: str, body: str) -> list[str]:
    # The body is markup, and notify-send first decodes its backslashes: `\074` would give `<`.
    markup = html.escape(body, quote=False).replace("\\", "\\\\")
    return ["--app-name=tooldexd", "--", title or "tooldexd", markup]
