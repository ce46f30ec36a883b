"""`rescan`."""

import sys
from typing import Annotated

import typer

from tooldexd.cli.client import Client, NoDaemon, Refused, connect, server_route
from tooldexd.cli.output import Reply, answer, dim, heading, note, paragraph, print_json, say
from tooldexd.cli.parameters import AnyServer, Json, new_app, refuse
from tooldexd.cli.probe_text import print_probe
from tooldexd.cli.progress import progress_line
from tooldexd.cli.tables import WIDEST_COLUMN, table
from tooldexd.cli.trust_prompt import can_ask, confirm
from tooldexd.model.text import plural

app = new_app()


@app.command()
def rescan(
    server: AnyServer = None,
    ask_clients: Annotated[
        bool,
        typer.Option(
            "--ask-clients", help="Also run the clients' own listings, which start their servers."
        ),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Let a client start `manual` and `off` servers.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Read the files and probe now; return once that is stored."""
    if server:
        refuse("with one server", {"--ask-clients": ask_clients})
        with progress_line() as show:
            show(f"Probing {server}")
            result = connect().post(server_route(server, "rescan"))
        answer(result, as_json, print_probe)
        return
    client = connect()
    done = _rescan_all(client, quiet=as_json)
    if not as_json:
        _print_totals(done)
    if ask_clients:
        answers = _ask_clients(client, yes)
        answer({**done, "clients": answers}, as_json, _print_answers)
    elif as_json:
        print_json(done)


def _rescan_all(client: Client, *, quiet: bool) -> Reply:
    waiting: dict[str, None] = {}
    total = width = 0
    with progress_line() as show:
        try:
            for name, data in client.stream("POST", "/api/rescan/stream"):
                show("")
                if name == "done":
                    return dict(data)
                if name == "planned":
                    waiting = dict.fromkeys(data["server_ids"])
                    total, width = (
                        len(waiting),
                        min(max(map(len, waiting), default=0), WIDEST_COLUMN),
                    )
                elif name == "probed":
                    waiting.pop(data["server_id"], None)
                    if not quiet:
                        print_probe(data, width)
                        sys.stdout.flush()
                if waiting:
                    show(f"{total - len(waiting)}/{total}, waiting for {next(iter(waiting))}")
        except Refused as error:
            # Nothing was given that could be wrong.
            raise NoDaemon(str(error)) from None
    raise client.silence()


def _print_totals(done: Reply) -> None:
    counts = f"{plural(done['servers'], 'server')}, {plural(done['tools'], 'tool')}"
    say(f"Scan {done['scan_id']}: {counts}." if done["scan_id"] else f"{counts}.")


def _ask_clients(client: Client, confirmed: bool) -> Reply:
    with progress_line() as show:
        show("Asking the clients")
        answers: Reply = client.post("/api/clients/ask", confirmed=confirmed)
    if not answers["needs_confirmation"]:
        return answers
    for family, ids in answers["needs_confirmation"].items():
        note(f"Asking {family} would start what is `manual` or `off` here: {', '.join(ids)}")
    if can_ask() and confirm("Ask all the same?") == "y":
        return _ask_clients(client, True)
    note(f"Not asked: {', '.join(answers['needs_confirmation'])}. --yes allows it.")
    return answers


def _print_answers(reply: Reply) -> None:
    answers = reply["clients"]
    heading("What the clients say")
    table(["", ""], answers["connection_status"].items(), indent=2)
    if not answers["connection_status"]:
        paragraph("Nothing. Only Claude Code, Codex and Cursor can be asked, by their commands.")
    for remark in answers["notes"]:
        paragraph(dim(remark))
