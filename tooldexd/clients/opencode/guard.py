"""How the guard works in OpenCode, whose hooks are plugins and can only refuse a call."""

import json

from tooldexd.access.patterns import cleaned
from tooldexd.clients.opencode.config import FOLDER, HOME_FOLDER, NAMES
from tooldexd.clients.opencode.rule_tables import prefix
from tooldexd.discovery.loading import ClientContext
from tooldexd.files.formats.values import text_at
from tooldexd.files.locations import PROJECT
from tooldexd.guard.command import HOOK_TIMEOUT_SECONDS
from tooldexd.guard.hook_files import InstalledHooks, PluginFile
from tooldexd.guard.spec import GuardSpec, HookEvent, OffSwitch, Payload, ToolNames, Unwanted
from tooldexd.model.guard import CalledName

_PLUGIN = """\
// Written by `tooldexctl guard install`. `tooldexctl guard uninstall` deletes it.
import { execFile } from "node:child_process";

const COMMAND = %s;

// Whatever goes wrong gives no answer, which lets the call run.
const ask = (payload) =>
  new Promise((resolve) => {
    const child = execFile("/bin/sh", ["-c", COMMAND], { timeout: %d }, (_, out) => resolve(out));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));

export const TooldexdGuard = async ({ client, directory }) => ({
  "tool.execute.before": async ({ tool }) => {
    const { reason } = await ask({ directory, tool });
    if (reason) throw new Error(reason);
  },
  event: async ({ event }) => {
    if (event.type !== "session.created" || event.properties?.info?.parentID) return;
    const show = (message) => client.tui.showToast({ body: { message, variant: "warning" } });
    ask({ directory, hook_event_name: event.type })
      .then(({ message }) => message && show(message))
      .catch(() => {});
  },
});
"""


def _read(payload: Payload) -> HookEvent | None:
    folders = [text_at(payload, "directory")]
    if sent := text_at(payload, "tool"):
        return HookEvent(folders, CalledName(sent))
    return HookEvent(folders) if payload.get("hook_event_name") == "session.created" else None


def _join(server: str, tool: str) -> str:
    return prefix(server) + cleaned(tool)


def _obstacle(context: ClientContext, installed: InstalledHooks) -> str | None:
    is_pure = context.disk.machine.environ.get("OPENCODE_PURE", "").lower() in ("1", "true")
    return "OPENCODE_PURE keeps every plugin from loading. Unset it." if is_pure else None


def _off_switch(unwanted: Unwanted) -> OffSwitch:
    if not unwanted.tools:
        return OffSwitch('"enabled": false', note="")
    rules = {_join(unwanted.server, tool): "deny" for tool in unwanted.tools}
    snippet = f'"permission": {json.dumps(rules)}'
    note = "Put it after the rules that the key has already, since the last one wins."
    return OffSwitch(snippet, FOLDER / NAMES[0], PROJECT / NAMES[0], note)


GUARD = GuardSpec(
    PluginFile(
        FOLDER / "plugins/tooldexd.js", lambda line: _PLUGIN % (line, HOOK_TIMEOUT_SECONDS * 1000)
    ),
    signs=(FOLDER, HOME_FOLDER),
    read=_read,
    answer=lambda decision, reason: {"decision": decision, "reason": reason},
    announce=lambda message: {"message": message},
    names=ToolNames(_join),
    off_switch=_off_switch,
    obstacle=_obstacle,
)
