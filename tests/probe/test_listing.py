import json

import pytest

from tests.probe.launches import names, probe, probe_over, stdio
from tests.support.mocks import tool
from tooldexd.model.probe import CLIENT_CAPABILITIES
from tooldexd.probe.definitions import definition_warnings

A, B, C = map(tool, "abc")


def test_definitions_arrive_exactly_as_they_were_sent(server, transport):
    odd = tool("odd", "é\u2028😀", annotations={"readOnlyHint": "true", "x": None}, extra=[1.5])
    server.set(tools=[odd, A, A], instructions="Be brief.", server_info={"name": "no version"})
    result = probe_over(transport, server)
    assert json.dumps(result.surface.tools) == json.dumps([odd, A, A])
    assert result.surface.instructions == "Be brief."
    assert result.server_info == {"name": "no version"}
    assert (result.transport, result.warnings) == (transport, ())


def test_a_probe_declares_what_claude_code_does_and_calls_no_tool(server, transport):
    probe_over(transport, server, era=None)
    messages = [request["message"] or {} for request in server.requests]
    (greeting,) = (message for message in messages if message.get("method") == "initialize")
    assert greeting["params"]["capabilities"] == CLIENT_CAPABILITIES
    assert server.methods[-3:] == ["initialize", "notifications/initialized", "tools/list"]


def test_every_page_is_read(server, transport):
    server.set(tools=list(map(tool, "abcde")), page_size=2)
    result = probe_over(transport, server)
    assert (names(result), result.page_count) == (list("abcde"), 3)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"cursor": "repeat"}, "repeated a cursor"),
        ({"page_size": 1, "fail_page": 2}, "The page is lost"),
        ({"raw_result": "{}"}, "without a list of tools"),
        ({"raw_result": '{"tools": [], "nextCursor": 2}'}, "not a string"),
        ({"errors": {"tools/list": {"code": -32601, "message": "Gone"}}}, "Gone"),
        ({"protocol_version": "1999-01-01"}, "1999-01-01"),
    ],
)
def test_a_partial_listing_is_a_failure_with_its_cause(server, transport, spec, cause):
    server.set(tools=[A, B], **spec)
    result = probe_over(transport, server)
    assert (result.status, result.surface) == ("protocol_error", None)
    assert cause in result.error


def test_a_reply_that_is_not_json_rpc_is_a_protocol_error(server, transport):
    server.set(raw_result="[1]")
    assert (
        probe_over(transport, server).error == "The server sent a reply that is not valid JSON-RPC."
    )


def test_an_empty_cursor_that_starts_over_means_no_more(server):
    server.set(raw_result=json.dumps({"tools": [A], "nextCursor": ""}))
    assert names(probe(stdio(server))) == ["a"]


def test_faulty_definitions_are_kept_and_named(server, transport):
    tools = [
        {"name": "a"},
        {"name": "b", "inputSchema": {"anyOf": []}},
        tool("c"),
        tool("d", inputSchema={"type": "object", "properties": {"v": True}}),
    ]
    server.set(tools=[*tools, "stray"])
    result = probe_over(transport, server)
    assert list(result.surface.tools) == tools
    stray, schemaless, boolean = result.warnings
    assert "1 item" in stray
    assert schemaless.endswith(": a, b.")
    assert boolean.endswith(": d.")


def with_parameters(**properties):
    return tool("a", inputSchema={"type": "object", "properties": properties})


def header(name, kind="string"):
    return {"type": kind, "x-mcp-header": name}


@pytest.mark.parametrize(
    ("definition", "faults"),
    [
        (tool("a", outputSchema={"type": "object"}), []),
        (tool("a", outputSchema=None), ["`outputSchema` that is not a JSON object"]),
        (tool("a", outputSchema="object"), ["`outputSchema` that is not a JSON object"]),
        (tool("a", outputSchema={"type": "array"}), ["`outputSchema` not of type object"]),
        (tool("a", inputSchema={}, outputSchema={}), ["no input schema", "`outputSchema`"]),
        (with_parameters(a=header("Region"), b=header("Page", "integer")), []),
        (with_parameters(**{"x-mcp-header": {"type": "string"}}), []),
        (with_parameters(a=header("")), ["x-mcp-header"]),
        (with_parameters(a=header("My Region")), ["x-mcp-header"]),
        (with_parameters(a=header(7)), ["x-mcp-header"]),
        (with_parameters(a=header("Tags", "array")), ["x-mcp-header"]),
        (with_parameters(a=header("Region"), b=header("region")), ["x-mcp-header"]),
        (with_parameters(a={"type": "array", "items": header("Item")}), ["x-mcp-header"]),
    ],
)
def test_each_fault_for_which_a_client_drops_a_tool_has_its_warning(definition, faults):
    for warning, fault in zip(definition_warnings([definition]), faults, strict=True):
        assert fault in warning
        assert warning.endswith(": a.")


def test_a_null_cursor_ends_the_list_with_a_warning_and_changes_no_definition(server, transport):
    tools = [tool("a", outputSchema=[]), with_parameters(a=header("a b"))]
    server.set(raw_result=json.dumps({"tools": tools, "nextCursor": None}))
    result = probe_over(transport, server)
    assert (list(result.surface.tools), len(result.warnings)) == (tools, 3)
    assert "`nextCursor: null`" in result.warnings[0]


def test_a_large_reply_is_read_whole(server, transport):
    server.set(tools=[tool("big", "x" * 3_000_000)], stream_replies=True)
    assert len(probe_over(transport, server).surface.tools[0]["description"]) == 3_000_000


def test_what_json_and_utf8_cannot_hold_is_replaced(server, transport):
    server.set(tools=[tool("a", "cut \ud83d, kept \\ud83d 😀", limit=float("inf"))])
    (found,) = probe_over(transport, server).surface.tools
    assert (found["description"], found["limit"]) == ("cut \ufffd, kept \\ud83d 😀", "Infinity")


def test_a_server_without_the_tools_capability_has_no_tools(server, transport):
    unknown = {"code": -32601, "message": "No such method"}
    server.set(capabilities={"prompts": {}}, errors={"tools/list": unknown})
    assert names(probe_over(transport, server)) == []


@pytest.mark.parametrize("banner", ["ready!\n\n42\n", "ready! ", '{"level": "info"}\n'])
def test_other_text_on_stdout_is_skipped_with_a_warning(server, banner):
    server.set(banner=banner)
    result = probe(stdio(server))
    assert names(result) == ["echo"]
    assert "not JSON-RPC" in result.warnings[0]


def test_a_server_that_asks_gets_no_root_and_no_choice(server):
    server.set(asks_first=True)
    assert names(probe(stdio(server))) == ["echo"]
    replies = [request["message"]["result"] for request in server.requests[-3:]]
    assert replies == [{}, {"roots": []}, {"action": "cancel"}]


def test_an_unchanged_list_is_read_once(server):
    probe(stdio(server), known_tools=frozenset({"echo"}))
    assert server.methods.count("tools/list") == 1


@pytest.mark.parametrize(("first", "known"), [([], ""), ([A], "abc")])
def test_a_list_that_seems_partial_is_read_again_on_the_same_connection(server, first, known):
    server.set(listings=[first, [A, B, C]])
    assert names(probe(stdio(server), known_tools=frozenset(known))) == ["a", "b", "c"]
    assert server.starts == 1


def test_a_removal_is_believed_after_a_second_listing(server):
    assert names(probe(stdio(server), known_tools=frozenset({"echo", "gone"}))) == ["echo"]
    assert server.methods.count("tools/list") == 2


def test_settling_catches_late_tools_in_a_first_listing(server):
    server.set(tools=[A], late_tools=[0.2, [A, B, C]])
    assert names(probe(stdio(server), settle=0.3)) == ["a", "b", "c"]


def test_a_change_announced_during_the_listing_is_picked_up(server, transport):
    server.set(listings=[[A], [A, B]], list_changed=1)
    assert names(probe_over(transport, server)) == ["a", "b"]


def test_a_server_that_always_announces_changes_is_listed_a_few_times(server):
    server.set(list_changed=1000)
    result = probe(stdio(server))
    assert (names(result), server.methods.count("tools/list")) == (["echo"], 4)
    assert "kept announcing" in result.warnings[0]
