"""Reads the OAuth client that an entry names, in its own client's spelling.

A field that cannot be used is a problem for `login` alone, and never keeps a probe from running.
"""

import re
from dataclasses import replace
from typing import Any

from tooldexd.discovery.dialect import Dialect, OAuthSpelling
from tooldexd.discovery.place import Place
from tooldexd.discovery.variables import CORRECT_ENTRY_HINT, VariableExpander
from tooldexd.files.documents import Files
from tooldexd.files.formats.values import dig
from tooldexd.model.entry import Entry
from tooldexd.model.login import (
    LOOPBACK_URI,
    MAX_PORT,
    ClientField,
    EntryOAuth,
    OAuthClient,
    is_loopback_uri,
    port_of,
    with_port,
)
from tooldexd.model.machine import Machine
from tooldexd.model.summary import MASK


def read_oauth(
    entry: Entry, dialect: Dialect, place: Place, machine: Machine, files: Files
) -> EntryOAuth:
    """Read the fields in the first spelling that names a client id, or else in the first."""
    raw = dict(entry.raw)
    named = (each for each in dialect.oauth if _find(raw, each.client_id))
    spelling = next(named, dialect.oauth[0])
    return _OAuthReader(entry, spelling, dialect, place, machine, files).read()


def port_number(value: Any) -> int | None:
    """Return a value as a port, whether it is written as a number or as text."""
    is_number = re.fullmatch(r"[0-9]{1,5}", str(value)) and isinstance(value, int | str)
    return int(value) if is_number and 0 < int(value) <= MAX_PORT else None


def _find(raw: dict[str, Any], keys: tuple[str, ...]) -> tuple[str, Any] | None:
    """Return the first of the keys that has a value, with that value."""
    values = ((key, dig(raw, *key.split("."))) for key in keys)
    return next(((key, value) for key, value in values if value not in (None, "", [])), None)


class _OAuthReader:
    def __init__(
        self,
        entry: Entry,
        spelling: OAuthSpelling,
        dialect: Dialect,
        place: Place,
        machine: Machine,
        files: Files,
    ) -> None:
        self._raw, self._spelling, self._dialect = dict(entry.raw), spelling, dialect
        self._place, self._machine, self._files = place, machine, files
        self._problems: dict[ClientField, str] = {}
        self._written: dict[str, str] = {}
        self._expanded: set[ClientField] = set()

    def read(self) -> EntryOAuth:
        spelling = self._spelling
        self._check_table()
        default = spelling.default_redirect_uri
        if port := port_number(self._machine.environ.get(spelling.port_variable or "")):
            default = with_port(default, port)
        client = OAuthClient(
            client_id=self._text(ClientField.CLIENT_ID, spelling.client_id),
            client_secret=self._secret(),
            scopes=self._scopes(),
            redirect_uri=self._redirect_uri(default),
            issuer=self._text(ClientField.ISSUER, spelling.issuer),
        )
        return EntryOAuth(client, default, self._problems, self._written, frozenset(self._expanded))

    def _check_table(self) -> None:
        for table in (key.partition(".")[0] for key in self._spelling.client_id if "." in key):
            # Some clients take `"oauth": false` as an off switch.
            if not isinstance(self._raw.get(table) or {}, dict | bool):
                self._problem(ClientField.CLIENT_ID, f"`{table}` must be a table.")

    def _secret(self) -> str | None:
        field = ClientField.CLIENT_SECRET
        if not (found := _find(self._raw, self._spelling.secret_variable)):
            return self._text(field, self._spelling.client_secret)
        key, name = found
        own = dig(self._raw, self._spelling.own_variables, str(name))
        if isinstance(own, str):
            return self._expand(field, key, own)
        expander = self._expander(field)
        return self._checked(field, key, "", expander.variable(str(name)) or "", expander)

    def _scopes(self) -> tuple[str, ...]:
        if not (found := _find(self._raw, self._spelling.scopes)):
            return ()
        key, value = found
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            self._problem(ClientField.SCOPES, f"`{key}` must be text, or a list of texts.")
            return ()
        return tuple((self._expand(ClientField.SCOPES, key, " ".join(items)) or "").split())

    def _redirect_uri(self, default: str) -> str | None:
        field, port = ClientField.REDIRECT_URI, self._port()
        found = _find(self._raw, self._spelling.redirect_uri)
        if not (found and (uri := self._text(field, self._spelling.redirect_uri))):
            return with_port(default, port) if port else None
        if "://" not in uri:
            uri = f"http://{uri}"
        if not is_loopback_uri(uri):
            hint = "Register such an address for the client, and give it by --redirect-uri."
            self._problem(field, f"`{found[0]}` is not {LOOPBACK_URI}.", hint)
            return None
        return uri if port_of(uri) else with_port(uri, port or 0)

    def _port(self) -> int | None:
        if not (found := _find(self._raw, self._spelling.callback_port)):
            return None
        key, value = found
        if port := port_number(value):
            self._written[key] = str(port)
        else:
            self._problem(ClientField.REDIRECT_URI, f"`{key}` must be from 1 to {MAX_PORT}.")
        return port

    def _text(self, field: ClientField, keys: tuple[str, ...]) -> str | None:
        if not (found := _find(self._raw, keys)):
            return None
        key, value = found
        if not isinstance(value, str):
            self._problem(field, f"`{key}` must be text.")
            return None
        return self._expand(field, key, value)

    def _expander(self, field: ClientField) -> VariableExpander:
        expands = field in self._spelling.expands
        dialect = self._dialect if expands else replace(self._dialect, variables=())
        return VariableExpander(dialect, self._place, self._machine, self._files)

    def _expand(self, field: ClientField, key: str, written: str) -> str | None:
        if field is ClientField.CLIENT_SECRET and self._spelling.runs_secret and written[:1] == "!":
            message = f"`{key}` is a command, which tooldexd does not run."
            self._problem(field, message, hint="")
            return None
        expander = self._expander(field)
        return self._checked(field, key, written, expander.expand(written, is_value=True), expander)

    def _checked(
        self, field: ClientField, key: str, written: str, value: str, expander: VariableExpander
    ) -> str | None:
        """Note where a value came from, and return it unless it cannot be used."""
        if field is ClientField.CLIENT_SECRET:
            sources = ", ".join(map(str, expander.files_read or expander.used))
            written = f"{MASK} (from {sources})" if sources else MASK
        self._written[key] = written
        if expander.used:
            self._expanded.add(field)
        if expander.missing:
            message = f"`{key}` needs {expander.missing[0]}, which is not set."
            self._problem(field, message, expander.missing_hint())
        elif expander.problems and field is ClientField.CLIENT_SECRET:
            # What looks like a reference may be a part of the secret, and must not be quoted.
            self._problem(field, f"`{key}` holds a reference that cannot be expanded.")
        elif expander.problems:
            self._problem(field, f"In `{key}`: {expander.problems[0]}", expander.hint())
        elif not value.strip().isprintable():
            self._problem(field, f"`{key}` holds a line break or a control character.")
        else:
            return value.strip() or None
        return None

    def _problem(self, field: ClientField, message: str, hint: str = CORRECT_ENTRY_HINT) -> None:
        self._problems.setdefault(field, f"{message} {hint}".strip())
