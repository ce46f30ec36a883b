"""The clients that are agents. Docker's profiles and shared files such as .mcp.json are not."""

from tooldexd.access.clients.client import Client
from tooldexd.access.clients.plain import Lists
from tooldexd.access.snapshot import Match

CLIENTS = (
    Client("claude_code", "Claude Code", Lists()),
    Client("codex", "Codex", Lists()),
    Client("cursor", "Cursor", Lists()),
    Client("gemini", "Gemini CLI", Lists()),
    Client("opencode", "OpenCode", Lists()),
    Client("vscode", "VS Code", Lists()),
    Client("amazon_q", "Amazon Q", Lists()),
    Client("amp", "Amp", Lists(loads_only="includeTools", match=Match.GLOB)),
    Client("antigravity", "Antigravity", Lists(hides="disabledTools")),
    Client("claude_desktop", "Claude Desktop", Lists()),
    Client("cline", "Cline", Lists(allows="autoApprove")),
    Client("continue", "Continue", Lists()),
    Client("copilot_cli", "Copilot CLI", Lists(loads_only="tools", match=Match.GLOB)),
    Client("goose", "Goose", Lists()),
    Client("junie", "Junie", Lists()),
    Client(
        "kiro",
        "Kiro",
        Lists(hides="disabledTools", allows="autoApprove", match=Match.GLOB, asks=True),
    ),
    Client("lm_studio", "LM Studio", Lists()),
    Client(
        "roo",
        "Roo Code",
        Lists(hides="disabledTools", allows="alwaysAllow", match=Match.GLOB, asks=True),
    ),
    Client("windsurf", "Windsurf", Lists(hides="disabledTools")),
    Client("zed", "Zed", Lists()),
)
