"""Prints one server in full, and lists of tools."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tooldexd.cli.terminal.output import (
    BOLD_RED,
    YELLOW,
    Part,
    Span,
    bold,
    coloured,
    dim,
    echo,
    fields,
    heading,
    paragraph,
)
from tooldexd.cli.terminal.tables import table
from tooldexd.cli.text.formatting import (
    ago,
    format_command,
    local_time,
    milliseconds,
    single_line,
    tokens,
)
from tooldexd.cli.text.gaps import gaps_of, print_gaps
from tooldexd.cli.text.packages import as_package
from tooldexd.files.formats.values import dig, list_at, table_at, text_at
from tooldexd.model.hints import MALWARE_NOTE, UNATTENDED_STARTS
from tooldexd.model.surface import EXTRA_SUBJECTS, Subject, arguments_schema
from tooldexd.model.text import plural

if TYPE_CHECKING:
    from tooldexd.cli.replies import ServerViewJson, ToolViewJson


_PARTIAL_SOURCES = {
    "catalog": "from a catalog, so partial",
    "client": "from the client, so partial",
}
_POINTER_TO_STDERR = re.compile(r"Its stderr, in `tooldexctl show .*?`, may say why\. ?")


def print_server(server: ServerViewJson, *, full: bool, is_past: bool) -> None:
    if is_past:
        # That was the next step then.
        server = server | {"probe_hint": None}
    gone = "" if server["present"] else "  (no longer in its config file)"
    echo(bold(server["id"]), "  ", status_word(server), Span(gone, YELLOW))
    fields([*_problem_fields(server), *_entry_fields(server), *_probe_fields(server)])
    for title, text in (
        ("Last lines of stderr", server["stderr_tail"]),
        ("Instructions", server["instructions"]),
    ):
        if text:
            heading(title)
            paragraph(text.strip("\n"))
    if tools := server["discovered_tools"]:
        remarks = [tokens(server["tokens"]), _PARTIAL_SOURCES.get(server["tools_from"] or "")]
        remarks.append("stale: from the last successful probe" if server["stale"] else None)
        heading(plural(len(tools), "tool"), dim(f" ({'; '.join(filter(None, remarks))})"))
        print_tools([("", tool) for tool in tools], full=full, indent=2)
    for subject, listed in zip(
        EXTRA_SUBJECTS, (server.get("prompts"), server.get("resource_templates")), strict=True
    ):
        if listed:
            heading(plural(len(listed), subject.noun))
            print_extras(subject, [("", each) for each in listed], full=full)
    # A problem with its next step has been printed above.
    is_said = (
        server["probe_error"]
        and not is_past
        and server["present"]
        and (server["probe_hint"] or server["probed_at"])
    )
    print_gaps([gap for gap in gaps_of(server) if not (is_said and gap["server_id"])])


def status_word(server: ServerViewJson) -> Span:
    """Colour a server's status, which is `found` only while its listing is current."""
    if not server["present"]:
        return dim("removed")
    if server.get("malware") and server["probe_status"] != "disabled":
        return Span("malware", BOLD_RED)
    if server["probe_status"] in ("found", "skipped", "pending") and server.get("overdue"):
        return Span("overdue", YELLOW)
    return coloured(server["probe_status"])


def package_text(server: ServerViewJson) -> str:
    """Name a server's package. It is empty for one that runs elsewhere or was never listed."""
    if package := server.get("package"):
        return str(as_package(package))
    return "unknown" if server["command"] and server["version"] and "package" in server else ""


def client_note(server: ServerViewJson) -> str:
    """Say that the client runs a server which tooldexd holds back. Empty if it is off there too."""
    if not server["present"] or server["probe_status"] == "disabled":
        return ""
    # Each of these can mean that the client does not load it.
    in_doubt = (
        server["client_approval"] or server["warnings"] or server["probe_status"] == "invalid"
    )
    return (
        f"Its client {'may still run' if in_doubt else 'still runs'} it. To stop that, switch it "
        f"off in the client, or remove it from {server['source_path']}."
    )


def print_tools(tools: Sequence[tuple[str, ToolViewJson]], *, full: bool, indent: int = 0) -> None:
    """Print tools, each beside its server's id. An empty id is left out."""
    if not full:
        rows = (
            [server_id, t["name"], f"{t['tokens']:,}", single_line(t["description"])]
            for server_id, t in tools
        )
        headers = ["SERVER", "TOOL", "TOKENS", "DESCRIPTION"]
        table(headers, rows, right={"TOKENS"}, cut_last=True, indent=indent)
        return
    for number, (server_id, tool) in enumerate(tools):
        if number:
            echo()
        facts = [server_id, tokens(tool["tokens"]), *_hints(tool["definition"])]
        echo(" " * indent, bold(tool["name"]), dim(f"  {', '.join(filter(None, facts))}"))
        paragraph((tool["description"] or "").strip("\n"), indent=indent + 2)
        for parts in _parameters(tool["input_schema"]):
            paragraph(*parts, indent=indent + 4, lead=" " * (indent + 2) + "•")


def print_extras(
    subject: Subject, listed: Sequence[tuple[str, Mapping[str, Any]]], *, full: bool
) -> None:
    """Print prompts or templates, each beside its server's id. An empty id is left out."""
    if not full:
        rows = (
            [
                server_id,
                *(
                    single_line(text_at(each, key))
                    for key in ("name", "uriTemplate", "description")
                ),
            ]
            for server_id, each in listed
        )
        table(["SERVER", subject.noun.upper(), "URI", "DESCRIPTION"], rows, cut_last=True, indent=2)
        return
    for server_id, each in listed:
        facts = ", ".join(filter(None, [server_id, text_at(each, "uriTemplate")]))
        echo("  ", bold(text_at(each, "name")), dim(f"  {facts}"))
        paragraph(text_at(each, "description").strip("\n"), indent=4)
        for parts in _parameters(arguments_schema(each)):
            paragraph(*parts, indent=6, lead="    •")


def _problem_fields(server: ServerViewJson) -> Iterator[tuple[str, Part | None]]:
    yield "Malware", Span(MALWARE_NOTE, BOLD_RED) if server.get("malware") else None
    yield (
        "Problem",
        coloured(server["probe_status"], server["probe_error"]) if server["probe_error"] else None,
    )
    yield "Next step", _next_step(server)
    yield "Failing", server["failing_since"] and f"since {_format_time(server['failing_since'])}"
    yield "Missing", ", ".join(server["missing_variables"])
    yield from (("Warning", Span(warning, YELLOW)) for warning in server["warnings"])


def _next_step(server: ServerViewJson) -> str:
    """Return the hint, which must not send the reader to the command that they have just run."""
    here = "Its stderr, below, may say why. " if server["stderr_tail"] else ""
    return _POINTER_TO_STDERR.sub(here, server["probe_hint"] or "")


def _entry_fields(server: ServerViewJson) -> Iterator[tuple[str, Part | None]]:
    yield "File", server["source_path"]
    yield "Project", server["project_path"]
    if server["command"]:
        yield "Runs", shlex.join([server["command"], *server["args"]]).replace("'***'", "***")
    yield "Package", package_text(server)
    yield "Integrity", package["integrity"] if (package := server.get("package")) else None
    yield "Unattended", UNATTENDED_STARTS.get(server.get("unattended_start") or "")
    yield "Folder", server["cwd"]
    yield "URL", server["url"] and f"{server['url']} ({server['transport']})"
    yield "Env", ", ".join(server["env"])
    yield "Headers", ", ".join(server["headers"])
    yield from (("Also", f"{name}: {value}") for name, value in server["extras"].items())
    if not server.get("status_recorded", True):
        yield "Mode", "not recorded"
        return
    yield "Mode", f"{server['mode']}: {server['mode_reason']}"
    if server["mode"] == "off":
        yield "", client_note(server)
    if server["needs_trust"]:
        yield "Trust", "trusted" if server["trusted"] else "not trusted"
    yield (
        "Client",
        "; ".join(filter(None, (server["connection_status"], server["client_approval"]))),
    )
    yield "Same as", server["same_as"]
    if mute := server.get("mute"):
        until = local_time(mute["until"]) or format_command("unmute", server["short_name"])
        yield "Muted", Span(": ".join(filter(None, [f"until {until}", mute["reason"]])), YELLOW)
    if block := server.get("block"):
        yield "Blocked", Span("all tools" if block["server"] else ", ".join(block["tools"]), YELLOW)
    yield "Ignored", ", ".join(server.get("ignore", ()))


def _probe_fields(server: ServerViewJson) -> Iterator[tuple[str, Part | None]]:
    if server["probed_at"]:
        took = milliseconds(server["duration_ms"])
        yield "Probed", _format_time(server["probed_at"]) + (took and f", in {took}")
    if server["version"] and server["changed_at"]:
        yield "Version", f"v{server['version']}, first seen {_format_time(server['changed_at'])}"
    info = server["server_info"] or {}
    yield "Reported as", " ".join(str(info[key]) for key in ("name", "version") if info.get(key))
    yield "Protocol", server["protocol_version"]
    if server["version"] and server.get("prompts", ()) is None:
        yield "Prompts", "not recorded"


def _format_time(moment: str) -> str:
    return f"{local_time(moment)} ({ago(moment)})"


def _hints(definition: Mapping[str, Any]) -> Iterator[str]:
    annotations = table_at(definition, "annotations")
    for key, word in (("readOnlyHint", "read-only"), ("destructiveHint", "destructive")):
        if annotations.get(key) is True:
            yield word


def _parameters(schema: Any) -> Iterator[list[Part]]:
    required = list_at(schema, "required")
    for name, member in table_at(schema, "properties").items():
        kind, description = dig(member, "type"), dig(member, "description")
        facts = [" or ".join(map(str, kind)) if isinstance(kind, list) else str(kind or "")]
        facts.append("required" if name in required else "")
        details = ", ".join(filter(None, facts))
        yield [
            single_line(name),
            dim(details and f" ({details})"),
            f": {description}" if description else "",
        ]
