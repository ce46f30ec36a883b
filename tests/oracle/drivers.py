"""Starts each client against the fake model, notes every prompt, and says yes to it."""

import json

from tests.oracle.pipes import PipedClient
from tests.oracle.run import MESSAGE
from tests.oracle.terminal import Prompt, Terminal

API_KEY = "made-up"
TEXT_MESSAGE = [{"type": "text", "text": MESSAGE}]


def claude_code(run):
    variables = {
        "ANTHROPIC_BASE_URL": run.url,
        "ANTHROPIC_API_KEY": API_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "ENABLE_TOOL_SEARCH": "false",
        # This lets root use bypassPermissions.
        "IS_SANDBOX": "1",
    }
    if run.drive.screen:
        claude_code_on_screen(run, variables)
    else:
        claude_code_headless(run, variables)


def claude_code_on_screen(run, variables):
    state = run.workspace.home / ".claude.json"
    approved_key = {"customApiKeyResponses": {"approved": [API_KEY]}}
    state.write_text(json.dumps(json.loads(state.read_text()) | approved_key))
    terminal = Terminal(run, [], variables)
    # A message on the command line would be sent before the servers have started.
    terminal.send_message(ready="Claude Code v")
    terminal.approve_until_finished(
        # The fake model is no classifier, so auto mode falls back on the user, and says so.
        Prompt("enter to stay in auto mode", "auto"),
        Prompt("so this one needs your approval", "auto", ("Down", "Enter")),
        Prompt("Do you want to proceed"),
    )


def claude_code_headless(run, variables):
    formats = ["--input-format", "stream-json", "--output-format", "stream-json"]
    arguments = ["-p", "--verbose", *formats, "--permission-prompt-tool", "stdio"]
    client = PipedClient(run, arguments, variables)
    client.send(type="user", message={"role": "user", "content": MESSAGE})
    for message in client.messages():
        if message["type"] == "result":
            return
        if message["type"] == "control_request":
            run.model.note("ask")
            yes = {"behavior": "allow", "updatedInput": message["request"].get("input", {})}
            said = {"behavior": "deny", "message": "No."} if run.drive.refuses else yes
            reply = {"subtype": "success", "request_id": message["request_id"], "response": said}
            client.send(type="control_response", response=reply)


def codex(run):
    provider = f'{{name="fake", base_url="{run.url}/v1", env_key="FAKE_KEY", wire_api="responses"}}'
    # Codex's default model is sent no tool definitions, so another is named.
    settings = ["model=fake", "model_provider=fake", f"model_providers.fake={provider}"]
    options = [word for setting in settings for word in ("-c", setting)]
    client = PipedClient(run, [*options, "app-server"], {"FAKE_KEY": API_KEY})
    about = {"name": "oracle", "version": "1"}
    client.request("initialize", {"clientInfo": about, "capabilities": {"experimentalApi": True}})
    client.send(method="initialized")
    thread = client.request("thread/start", {"cwd": str(run.cwd)})["thread"]["id"]
    run.wait_for_servers()
    client.request(
        "turn/start",
        {"threadId": thread, "input": TEXT_MESSAGE},
        approve=lambda _: {"action": "accept", "content": {}},
        until="turn/completed",
    )


def copilot_cli(run):
    variables = {
        "COPILOT_MODEL": "fake",
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_API_KEY": API_KEY,
        "COPILOT_PROVIDER_BASE_URL": f"{run.url}/v1",
        "XDG_CACHE_HOME": run.cache,
    }
    if run.drive.screen:
        prompt = Prompt("1. Yes", keys=("2", "Enter") if run.drive.refuses else ("Enter",))
        Terminal(run, ["-i", MESSAGE], variables).approve_until_finished(prompt)
    else:
        over_acp(run, ["--acp"], variables)


def gemini(run):
    """Drive Gemini CLI in a terminal. Over ACP it decides rules with `mcpName` differently."""
    variables = {
        "GEMINI_API_KEY": API_KEY,
        "GEMINI_CLI_NO_RELAUNCH": "1",
        "GOOGLE_GEMINI_BASE_URL": run.url,
        "NODE_COMPILE_CACHE": run.cache,
    }
    terminal = Terminal(run, ["-m", "gemini-2.5-flash"], variables)
    terminal.send_message(ready="MCP server")
    terminal.approve_until_finished(Prompt("Allow once"))


def opencode(run):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{run.url}/v1", "apiKey": API_KEY},
        "models": {"m": {}},
    }
    config = {"provider": {"fake": provider}, "model": "fake/m"}
    if run.drive.screen:
        # The session's title would be FINISHED, which ends the run.
        config["agent"] = {"title": {"disable": True}}
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",
    }
    if run.drive.screen:
        terminal = Terminal(run, [], variables)
        terminal.send_message(ready="Ask anything")
        terminal.approve_until_finished(Prompt("Allow once"))
    else:
        over_acp(run, ["acp"], variables)


def over_acp(run, arguments, variables):
    """Drive a client over the Agent Client Protocol."""

    def allow_once(params):
        option = next(option for option in params["options"] if option["kind"] == "allow_once")
        return {"outcome": {"outcome": "selected", "optionId": option["optionId"]}}

    client = PipedClient(run, arguments, variables)
    client.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
    session = client.request("session/new", {"cwd": str(run.cwd), "mcpServers": []})["sessionId"]
    run.wait_for_servers()
    client.request("session/prompt", {"sessionId": session, "prompt": TEXT_MESSAGE}, allow_once)


DRIVERS = {
    "claude_code": claude_code,
    "codex": codex,
    "copilot_cli": copilot_cli,
    "gemini": gemini,
    "opencode": opencode,
}
