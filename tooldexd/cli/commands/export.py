"""Implements `export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tooldexd.cli.client import connect
from tooldexd.cli.output_file import STANDARD_STREAM, check_target, write_output
from tooldexd.cli.parameters import AtOption, SinceOption, new_app, reject_flags, text_option
from tooldexd.cli.terminal.output import echo
from tooldexd.cli.text.gaps import gaps_of, warn_of_gaps
from tooldexd.model.export import ExportFormat

app = new_app()

EXAMPLES = """\b
Examples:
  tooldexctl export --format cyclonedx --at 2026-03-01 --output bom.cdx.json
  tooldexctl export --format markdown --since 30d
"""


@app.command(epilog=EXAMPLES)
def export(
    form: Annotated[
        ExportFormat,
        typer.Option("--format", help="A bill of materials, a period's report, or all tools."),
    ],
    at: AtOption = None,
    since: SinceOption = None,
    output: Annotated[str, text_option("FILE", "- is stdout.", "--output", "-o")] = STANDARD_STREAM,
) -> None:
    """Write the inventory for other programs, or a report of a period."""
    if form is not ExportFormat.MARKDOWN:
        reject_flags(f"with {form}, which is about one moment", {"--since": since})
    if output != STANDARD_STREAM:
        check_target(Path(output))
    client = connect()
    content = client.download("/api/export", format=form, at=at, since=since)
    if output == STANDARD_STREAM:
        # A byte-order mark helps a spreadsheet, and would only be in a script's way.
        sys.stdout.write(content.decode("utf-8-sig"))
    else:
        write_output(content.decode(), Path(output))
        echo(f"Wrote {output}.")
    if form is not ExportFormat.MARKDOWN:
        route = "/api/packages" if form is ExportFormat.CYCLONEDX else "/api/gaps"
        warn_of_gaps(gaps_of(client.get(route, at=at)))
