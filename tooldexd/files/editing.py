"""Edits a client's file in place, or refuses. Only `tooldexctl` does, and only when asked."""

import hashlib
import os
import re
import secrets
import stat
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tooldexd.atomic_write import replacing
from tooldexd.files.documents import MAX_FILE_BYTES
from tooldexd.files.formats.parsing import Format, Parsed, parse
from tooldexd.files.formats.values import FormatError
from tooldexd.files.regular_file import Unreadable, check, read_bytes, stamp_of
from tooldexd.model.when import utc_now

# The keys and positions that lead to a value.
ValuePath = tuple[str | int, ...]
MAX_BACKUPS_PER_FILE = 10


class EditRefused(Exception):
    """A file is left as it is. The text is the cause."""


@dataclass(frozen=True, slots=True)
class FileEdit:
    # With its links followed, so that they stay links.
    path: Path
    # None for a file that is created, and for one that is deleted.
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    lines: tuple[int, ...] = ()


def plan_replacement(
    path: Path, old: str, new: Sequence[str], choose: Callable[[Any], Mapping[ValuePath, list[str]]]
) -> FileEdit:
    """Plan to replace a piece of text in some of a file's values, and to change no other byte.

    `choose` gets the file's data, and returns what each place that is to change must then hold.
    Several `new` pieces split an item of a list into as many.
    """
    real, form = Path(os.path.realpath(path)), Format.of(path)
    before = _read_editable(real)
    data = parsed_to_edit(before, form).data
    if not (wanted := choose(data)):
        raise EditRefused("the entry's command line is not written out in it")
    spans = _spans_in(before, form, old, new, wanted)
    after = before
    for start, end in reversed(spans):
        text = _item_separator(before, start, end).join(piece.encode() for piece in new)
        after = after[:start] + text + after[end:]
    # By `repr`, since equality takes 1 for true and overlooks the order of keys.
    if repr([parsed_to_edit(after, form).data]) != repr(_with_values(data, (), wanted)):
        raise EditRefused("the value is escaped, or another place in the file shares it")
    lines = (len(before[:end].splitlines()) for _, end in spans)
    return FileEdit(real, before, after, tuple(lines))


def spliced(before: str, pieces: Sequence[str], after: str) -> list[str]:
    """Return the items that a value is split into when these pieces are put in its middle."""
    items = [before + pieces[0], *pieces[1:]]
    return [*items[:-1], items[-1] + after]


def apply(edit: FileEdit, backups: Path) -> Path | None:
    """Make an edit, and return the path of a private copy of the file as it was, if it was."""
    try:
        backup = None if edit.before is None else _back_up(edit.path, edit.before, backups)
        if edit.after is None:
            _require_unchanged(edit)
            edit.path.unlink()
            return backup
        edit.path.parent.mkdir(parents=True, exist_ok=True)
        status = edit.path.stat() if backup else None
        with replacing(edit.path, stat.S_IMODE(status.st_mode) if status else 0o600) as draft:
            draft.write_bytes(edit.after)
            if status:
                os.chown(draft, status.st_uid, status.st_gid)
            # As late as can be, since a running client saves its file at any time.
            _require_unchanged(edit)
    except OSError as error:
        raise EditRefused(f"it cannot be replaced: {(error.strerror or '').lower()}") from None
    return backup


def read_to_edit(path: Path) -> bytes | None:
    """Return a file's content, or None if there is none. One that cannot be edited is refused."""
    return _read_editable(path) if os.path.lexists(path) else None


def _require_unchanged(edit: FileEdit) -> None:
    if read_to_edit(edit.path) != edit.before:
        raise EditRefused("it was changed meanwhile, so try again")


def values_in(data: Any, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any]]:
    """Yield every value in a file's data with its place, tables and lists too."""
    yield path, data
    if isinstance(data, dict | list):
        for key, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from values_in(child, (*path, key))


def _read_editable(path: Path) -> bytes:
    try:
        if not (stamp := stamp_of(path)):
            raise Unreadable("it is gone")
        check(stamp, MAX_FILE_BYTES)
        # One byte more, so that a file which has grown meanwhile cannot pass for unchanged.
        content, status = read_bytes(path, stamp.size + 1), path.stat()
    except Unreadable as error:
        raise EditRefused(str(error)) from None
    if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise EditRefused("it is read-only")
    if status.st_nlink > 1:
        raise EditRefused("it has hard links, which replacing it would break")
    return content


def parsed_to_edit(content: bytes, form: Format) -> Parsed:
    try:
        return parse(content, form)
    except FormatError as error:
        raise EditRefused(f"it cannot be read as {form}: {error}") from None


def _item_separator(content: bytes, start: int, end: int) -> bytes:
    """Return what ends the list's item at this place and starts another, in the same style."""
    quote = content[end : end + 1] if content[end : end + 1] in (b'"', b"'") else b""
    # YAML can have each item on a line of its own, after a dash.
    dash = re.search(rb"(\r\n?|\n) *- +(?=[^\s,\[]*\Z)", content[max(start - 500, 0) : start])
    return quote + (dash[0] if dash else b", ") + quote


def _spans_in(
    content: bytes,
    form: Format,
    old: str,
    new: Sequence[str],
    wanted: Mapping[ValuePath, list[str]],
) -> list[tuple[int, int]]:
    """Find where in a file the text of the wanted values is.

    No parser here reports that, so each occurrence gets a mark, and a parse shows where it ends up.
    """
    spans = [found.span() for found in re.finditer(re.escape(old.encode()), content)]
    mark = f"x{secrets.token_hex(8)}x"
    marks = re.compile(rf"{mark}(\d+)x")
    numbers = iter(range(len(spans)))
    marked = re.sub(
        re.escape(old.encode()), lambda m: m[0] + f"{mark}{next(numbers)}x".encode(), content
    )
    chosen = set()
    try:
        data = parse(marked, form).data
    except FormatError:
        raise EditRefused("the same text is also part of the file's own syntax") from None
    for path, value in values_in(data):
        place = tuple(marks.sub("", key) if isinstance(key, str) else key for key in path)
        if isinstance(value, str) and place in wanted:
            for found in marks.finditer(value):
                head, tail = value[: found.start() - len(old)], value[found.end() :]
                if spliced(marks.sub("", head), new, marks.sub("", tail)) == wanted[place]:
                    chosen.add(int(found[1]))
    if not chosen:
        raise EditRefused("the value is escaped, or the file is not in UTF-8")
    return [spans[number] for number in sorted(chosen)]


def _with_values(data: Any, path: ValuePath, values: Mapping[ValuePath, list[str]]) -> list[Any]:
    """Return what takes a value's place once the values at these paths have been replaced."""
    if isinstance(data, dict):
        return [{key: _with_values(child, (*path, key), values)[0] for key, child in data.items()}]
    if isinstance(data, list):
        items = (_with_values(child, (*path, at), values) for at, child in enumerate(data))
        return [[item for each in items for item in each]]
    return values.get(path, [data])


def _back_up(path: Path, content: bytes, folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    stem = f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}-{path.name}"
    backup = folder / f"{stem}.{utc_now():%Y%m%dT%H%M%S%fZ}"
    with replacing(backup) as draft:
        draft.write_bytes(content)
    _drop_oldest([each for each in folder.iterdir() if each.stem == stem])
    return backup


def _drop_oldest(backups: Collection[Path]) -> None:
    for old in sorted(backups)[:-MAX_BACKUPS_PER_FILE]:
        old.unlink()
