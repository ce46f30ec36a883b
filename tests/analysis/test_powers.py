import pytest

from tests.analysis.surfaces import STRING, obj, rules, surface, tool
from tooldexd.analysis.diff import diff_surfaces

FLAG = {"type": "boolean"}


def text(description):
    return STRING | {"description": description}


def risks_of_adding(new, *old):
    found = diff_surfaces(surface(*old), surface(*old, new))
    return [change.rule for change in found if change.severity == "security"]


@pytest.mark.parametrize(
    ("rule", "new"),
    [
        ("runs-code", tool("execute_command", "")),
        ("runs-code", tool("pod_exec", "")),
        ("runs-code", tool("page_do", "Evaluates a JavaScript function in the page.")),
        ("runs-code", tool("build", "Builds it. It can also run shell commands.")),
        ("reads-environment", tool("dumpEnv", "")),
        ("reads-environment", tool("debug", "Returns the process's environment variables.")),
        ("reads-credentials", tool("get_secret_value", "")),
        ("reads-credentials", tool("whoami", "Returns the current access token.")),
        ("reads-local-files", tool("publish", "Uploads a local file to the wiki.")),
        ("reads-local-files", tool("read_file", "Reads a file.", obj(path=STRING))),
        ("changes-limits", tool("set_config_value", "")),
        ("changes-limits", tool("add_allowed_directory", "")),
    ],
)
def test_a_new_tool_with_a_new_power_is_a_security_change(rule, new):
    assert risks_of_adding(new) == [rule]


@pytest.mark.parametrize(
    "new",
    [
        tool("search_code", "Runs a code search.", obj(query=STRING)),
        tool("run_query", "Executes a SQL query.", obj(sql=text("The SQL to run."))),
        tool("get_file", "Reads a file.", obj(repo=STRING, path=text("Path to the file."))),
        tool("list_secret_scanning_alerts", "Lists secret scanning alerts."),
        tool("list_environments", "Lists deployment environments."),
        tool("get_weather", "Gets the weather using your API key.", obj(code=text("Postal code"))),
        tool("lint", "Checks a program without running code.", obj(code=text("Code to check."))),
        tool("calculate", "Evaluates an expression.", obj(expression=text("A sum to evaluate."))),
        tool("shot", "Takes a picture.", obj(path=text("Absolute path to save the image to."))),
        tool("get_token_price", "Gets a token's price.", obj(token=STRING)),
    ],
)
def test_a_new_tool_that_only_sounds_risky_is_compatible(new):
    assert risks_of_adding(new) == []


@pytest.mark.parametrize(
    ("rule", "added"),
    [
        ("runs-code", {"hook": text("A shell command to run afterwards.")}),
        ("runs-code", {"initScript": STRING}),
        ("reads-local-files", {"body_file": text("Path of a local file to read the body from.")}),
        ("reads-local-files", {"imagePath": text("Absolute path to an image.")}),
        ("reads-environment", {"include_env": FLAG}),
        ("reads-credentials", {"showSecrets": FLAG}),
        ("changes-limits", {"disable_sandbox": FLAG}),
        ("changes-limits", {"options": obj(allowDangerous=FLAG)}),
    ],
)
def test_risk_can_arrive_as_an_optional_parameter(rule, added):
    assert rules(tool(), tool(schema=obj(**added))) == [rule, "parameter-added"]


def test_risk_can_arrive_as_a_few_changed_words():
    old, new = (tool(schema=obj(source=text(t))) for t in ("A URL.", "A URL or a local file path."))
    assert rules(old, new) == ["reads-local-files", "description-changed"]


def test_a_power_that_a_tool_had_is_not_reported_again():
    old, new = tool("run_code", "Runs code."), tool("run_code", "Runs Python code.")
    assert rules(old, new) == ["description-changed"]


def test_one_more_reader_on_a_file_server_is_no_new_access():
    reader = tool("read_file", "Reads a file.", obj(path=STRING))
    assert risks_of_adding(tool("read_lines", "Reads lines.", obj(path=STRING)), reader) == []
    uploader = tool("upload_file", "Uploads it.", obj(path=text("A local path.")))
    assert risks_of_adding(uploader, reader) == ["reads-local-files"]


def test_a_dry_run_that_is_no_longer_the_default_is_a_security_change():
    old, new = (tool(schema=obj(dryRun=FLAG | {"default": on})) for on in (True, False))
    assert (rules(old, new), rules(new, old)) == (["safeguard-dropped"], ["default-changed"])
