"""Implements `ack`, `mute`, `unmute`, `dismiss` and `undismiss`."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tooldexd.cli.client import connect, server_route
from tooldexd.cli.parameters import (
    AnyServer,
    JsonFlag,
    ServerArgument,
    absolute_path,
    new_app,
    reject_flags,
    text_option,
)
from tooldexd.cli.terminal.output import bullet, echo, echo_stderr, paragraph, print_reply
from tooldexd.cli.text.formatting import format_command, local_time
from tooldexd.lock import LOCK_NAME
from tooldexd.model.errors import BadInput
from tooldexd.model.text import plural, some_of
from tooldexd.model.version_ranges import parse_ranges

if TYPE_CHECKING:
    from tooldexd.cli.replies import AcknowledgedJson, DismissedJson, MutedJson, UnmutedJson


app = new_app()

FindingArgument = Annotated[str, typer.Argument(metavar="ID", help="As `findings` prints it.")]


@app.command()
def ack(
    server: AnyServer = None,
    lock: Annotated[
        bool,
        typer.Option(
            "--lock",
            help="Only the versions that equal a lock. Give its folder for SERVER, or none.",
        ),
    ] = False,
    through: Annotated[
        int | None, typer.Option(metavar="V", min=1, help="Leave later versions unreviewed.")
    ] = None,
    only: Annotated[str | None, text_option("V,...", "Only these versions, such as 3,7-9.")] = None,
    change: Annotated[
        str | None,
        text_option(
            "ID,...", "Only these versions of several entries, as `status` and `diff` name them."
        ),
    ] = None,
    event: Annotated[
        str | None,
        text_option("ID,...", "Only these events: a new server, launch, access or package."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Mark changes as reviewed, which takes them out of `status`."""
    if lock:
        others = {"--through": through, "--only": only, "--change": change, "--event": event}
        reject_flags("with --lock", others)
        _acknowledge_locked(absolute_path(server or "."), as_json)
        return
    if not server:
        reject_flags("without a SERVER", {"--through": through, "--only": only})
    review: dict[str, object] = {"server": server, "through": through}
    if change:
        reject_flags("with --change", {"SERVER": server, "--event": event})
        review["change_ids"] = sorted(parse_ranges(change, "changes"))
    if only:
        reject_flags("with --only", {"--through": through, "--event": event})
        review["only"] = sorted(parse_ranges(only))
    if event:
        first, *rest = sorted(parse_ranges(event, "events"))
        # A daemon that has not been restarted since an upgrade knows only `event`.
        review |= {"events": [first, *rest]} if rest else {"event": first}
    print_reply(connect().post("/api/ack", review), as_json, _print_ack)


@app.command()
def mute(
    server: ServerArgument,
    duration: Annotated[
        str | None,
        text_option("DURATION", "Such as 12h or 7d. By default until `unmute`.", "--for"),
    ] = None,
    reason: Annotated[str | None, text_option("TEXT", "Why.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Stop a server's alerts, except `security` ones. History and review go on."""
    reply = connect().post(server_route(server, "mute"), {"duration": duration, "reason": reason})
    print_reply(reply, as_json, lambda muted: _print_muted(muted, server))


@app.command()
def unmute(server: ServerArgument, as_json: JsonFlag = False) -> None:
    """End a mute."""
    print_reply(connect().post(server_route(server, "unmute")), as_json, _print_unmuted)


@app.command()
def dismiss(
    finding: FindingArgument,
    reason: Annotated[str, text_option("TEXT", "Why it is no problem.")],
    as_json: JsonFlag = False,
) -> None:
    """Leave out a finding that is false or accepted, until its text changes."""
    reply = connect().post(_finding_route(finding, "dismiss"), {"reason": reason})
    print_reply(reply, as_json, _print_dismissed)


@app.command()
def undismiss(finding: FindingArgument, as_json: JsonFlag = False) -> None:
    """Show a dismissed finding again."""
    reply = connect().post(_finding_route(finding, "undismiss"))
    print_reply(reply, as_json, lambda _: echo(f"Finding {reply['id']} is no longer dismissed."))


def _finding_route(text: str, action: str) -> str:
    if not re.fullmatch(r"[0-9a-f]+", finding_id := text.strip().lower()):
        raise BadInput(f"{text!r} is not a finding's id. `tooldexctl findings` prints each one's.")
    return f"/api/findings/{finding_id}/{action}"


def _print_ack(reply: AcknowledgedJson) -> None:
    if count := reply["acknowledged"]:
        echo(f"Marked {plural(count, 'change')} as reviewed.")
    elif reply.get("versions"):
        echo("Nothing was marked.")
    else:
        echo("Nothing was marked: no such change waits for review.")
    for each in reply.get("versions") or ():
        diff = format_command("diff", each["server_id"], "--to", each["version"])
        fate = (
            f"still waits. {each['objection']} Read {diff}." if each["objection"] else "is marked."
        )
        version = f"{each['server_id']} v{each['version']} ({each['severity']})"
        bullet(f"{version} {fate}")


def _acknowledge_locked(folder: Path, as_json: bool) -> None:
    from tooldexd.lock.repository import GitFailed, is_uncommitted

    reply: AcknowledgedJson = connect().post("/api/ack", {"lock": str(folder)})
    print_reply(reply, as_json, _print_ack)
    with suppress(GitFailed):
        if reply["acknowledged"] and is_uncommitted(folder / LOCK_NAME):
            echo_stderr(f"This {LOCK_NAME} is not committed, so your team may not have read it.")


def _print_muted(reply: MutedJson, name: str) -> None:
    until = local_time(reply["until"]) or format_command("unmute", name)
    paragraph(
        f"Muted {some_of(reply['muted'])} until {until}. `security` changes still give an alert.",
        indent=0,
    )


def _print_unmuted(reply: UnmutedJson) -> None:
    echo(f"Unmuted {some_of(reply['unmuted'])}." if reply["unmuted"] else "It was not muted.")


def _print_dismissed(reply: DismissedJson) -> None:
    places = f" in {reply['places']:,} places" if reply["places"] > 1 else ""
    undo = format_command("undismiss", reply["id"])
    paragraph(f"Dismissed {reply['rule']}{places}, until its text changes or {undo}.", indent=0)
