"""A refused parameter or body is explained in plain words."""

import re

from tooldexd.api.validation import describe_invalid

JARGON = re.compile(r"Input should|Field required|Extra inputs|literal\[|enum\[|valid integer")
SEVERITIES = "`security`, `breaking`, `compatible` or `cosmetic`"
MODES = "`scheduled`, `on_change`, `on_rescan`, `manual`, `off` or `default`"
QUERIES = {
    "/timeline?severity=bad": f"`severity` must be {SEVERITIES}, not 'bad'.",
    "/api/events?severity=bad": f"`severity` must be {SEVERITIES}, not 'bad'.",
    "/api/events?order=up": "`order` must be `oldest` or `newest`, not 'up'.",
    "/api/events?limit=0": "`limit` must be at least 1, not '0'.",
    "/api/events?limit=5000": "`limit` must be at most 1,000, not '5000'.",
    "/api/scans/first": "`n` must be a whole number, not 'first'.",
    "/servers?reverse=maybe": "`reverse` must be true or false, not 'maybe'.",
    "/compare": "`a` is required. `b` is required.",
}
BODIES = [
    ("/api/ack", '{"sever": "a"}', "`sever` is not a known field."),
    ("/api/ack", '{"server": 1}', "`server` must be text."),
    ("/api/ack", '{"server": ""}', "`server` must be filled in."),
    ("/api/ack", '{"server": ', "The request's body is not valid JSON."),
    ("/api/ack", "[]", "The request's body must be a JSON object, sent as `application/json`."),
    ("/api/trust", '{"digests": []}', "`digests` must be a JSON object."),
    ("/api/trust", '{"digests": {"": "a"}}', "A key of `digests` must be filled in."),
    ("/api/trust", "", "The request's body is required."),
    ("/api/servers/a/mode", '{"mode": "s3cret"}', f"`mode` must be {MODES}."),
]


def test_each_fault_gets_one_plain_sentence(start_daemon):
    http = start_daemon().http
    for path, sentence in QUERIES.items():
        assert http.get(path).json() == {"detail": {"error": sentence}}
    for path, body, sentence in BODIES:
        reply = http.post(path, content=body, headers={"content-type": "application/json"})
        assert (reply.status_code, reply.json()["detail"]["error"]) == (422, sentence)


def test_no_parameter_of_any_route_or_page_gives_the_validators_own_words(start_daemon):
    daemon = start_daemon()
    routes = {
        path.replace("{id}", "a").replace("{n}", "1"): [p["name"] for p in get["parameters"]]
        for path, methods in daemon.get("/openapi.json")["paths"].items()
        if "parameters" in (get := methods.get("get", {})) and "stream" not in path
    }
    names = "severity kind status level access destructive group sort page columns cursor days"
    pages = ("/", "/timeline", "/servers", "/findings", "/matrix", "/agents", "/tools", "/files")
    pages += ("/packages",)
    for path, parameters in (routes | dict.fromkeys(pages, names.split())).items():
        for value in ("nonsense", "-1"):
            query = dict.fromkeys(set(parameters) - {"at", "since", "until"}, value)
            reply = daemon.http.get(path, params=query, headers={"accept": "text/html"})
            assert reply.status_code < 500, path
            assert not JARGON.search(reply.text), path
            assert "is not valid" not in reply.text, path


def test_an_unknown_address_is_no_page_to_a_browser_and_no_route_to_a_program(start_daemon):
    http = start_daemon().http
    page = http.get("/nowhere", headers={"accept": "text/html"}).text
    assert "There is no page at this address." in page
    assert "There is no such route. /openapi.json" in http.get("/api/nowhere").text
    assert "this route does not take DELETE." in http.delete("/api/status").text


def test_a_fault_of_an_unknown_kind_still_names_its_field():
    detail = {"type": "new_kind", "loc": ("body", "scopes", 0), "input": "s3cret", "msg": "Input"}
    assert describe_invalid([detail]) == "`scopes.0` is not valid."
