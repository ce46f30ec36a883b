"""Turns untrusted text into HTML. Nothing else in the dashboard may mark text as safe."""

import json
import re

from markupsafe import Markup

from tooldexd.model.invisible import INVISIBLE_RUN, decode_invisible
from tooldexd.model.text import visible

# A text can hold a million runs of hidden characters. Those past this are shown without a mark.
MAX_MARKS = 2_000
# Excerpts come with their invisible characters already spelled out.
_HIDDEN = re.compile(rf"({INVISIBLE_RUN.pattern}|(?:<U\+[0-9A-F]{{4,5}}>)+)")


def printable(value: object) -> object:
    """Spell out hidden characters. This is applied to all that a template prints."""
    if value is None:
        return ""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def text(value: object) -> Markup:
    """Escape all of a text, marking its hidden characters and decoding those that spell words."""
    whole = "" if value is None else str(value).replace("\r\n", "\n")
    parts = _HIDDEN.split(whole, maxsplit=MAX_MARKS)
    return Markup().join(_hidden(part) if n % 2 else visible(part) for n, part in enumerate(parts))


def prose(value: str | None) -> Markup:
    """Render one of tooldexd's messages, with the parts in backticks as code."""
    parts = re.split(r"`([^`]+)`", value or "")
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(text(p)) if n % 2 else text(p) for n, p in enumerate(parts))


def as_json(value: object, indent: int | None = 2) -> Markup:
    return text(json.dumps(value, ensure_ascii=False, indent=indent))


def _hidden(run: str) -> Markup:
    decoded, rest = decode_invisible(run) if run[1:] else ("", run)
    shown = Markup("<b>hidden:</b> {}").format(visible(decoded)) if decoded else Markup()
    mark = Markup('<mark class="hidden-text" title="Invisible characters">{}{}</mark>')
    return mark.format(shown, visible(rest))
