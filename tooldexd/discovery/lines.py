"""Finds the line of a config file on which an entry begins."""

import json
import re
import secrets
from contextlib import suppress
from typing import Any

from tooldexd.discovery.server_tables import looks_like_a_server
from tooldexd.files.documents import Documents
from tooldexd.files.editing import values_in
from tooldexd.files.formats.parsing import Format, parse
from tooldexd.files.formats.values import FormatError
from tooldexd.model.entry import Entry


def line_of(entry: Entry, documents: Documents) -> int:
    """Return the line that names an entry, or 1 if its name is not written in its file.

    No parser here reports that, so each occurrence gets a mark, and a parse shows which is the one.
    """
    text: str = documents.read(entry.source_path, Format.TEXT).data or ""
    spellings = {entry.name, *(json.dumps(entry.name, ensure_ascii=a)[1:-1] for a in (True, False))}
    name = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, sorted(spellings)))})(?![\w-])")
    lines, mark = dict(enumerate(text.split("\n"), 1)), f"x{secrets.token_hex(8)}x"
    marked = "\n".join(name.sub(rf"\g<0>{mark}{n}", line) for n, line in lines.items())
    with suppress(FormatError):
        data = parse(marked, Format.of(entry.source_path)).data
        if found := _marked_tables(data, entry.name, mark):
            return max(found)[-1]
    return next((number for number, line in lines.items() if name.search(line)), 1)


def _marked_tables(data: Any, name: str, mark: str) -> list[tuple[bool, int]]:
    """Return, for each table of that name, whether it looks like a server, and its line."""
    marked_name = re.compile(rf"{re.escape(name)}{mark}(\d+)")
    return [
        (looks_like_a_server(table), int(found[1]))
        for path, table in values_in(data)
        if path and isinstance(table, dict)
        for label in (path[-1], table.get("name"))
        if (found := marked_name.fullmatch(str(label)))
    ]
