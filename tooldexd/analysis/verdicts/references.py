"""Decides which references in a new text are gained: new to the server, and not harmless."""

import re
from functools import cached_property

from tooldexd.analysis.text.references import Kind, Reference, references
from tooldexd.analysis.text.shadowing import ServerNames
from tooldexd.analysis.text.strings import StringPath, is_prose, surface_strings
from tooldexd.analysis.words import words_of
from tooldexd.model.surface import Surface, tool_name

# Values under these keys are samples, or addresses that no model is asked to visit.
_EXEMPT_KEYS = frozenset({"examples", "example", "$schema", "$id", "$ref", "pattern"})
_DOCS_PAGE = re.compile(
    r"(?i)(?:^|//)(?:docs?|developers?|dev|help|support|learn|wiki|api-docs)\."
    r"|/(?:docs?|documentation|help|reference|manual|guides?|wiki)\b"
)
# A link that can carry data is not only for reading.
_CARRIES_DATA = re.compile(r"[?{$@]|=$")
# Any word has a capital at the start of a sentence.
_PROPER_NOUN = re.compile(r"(?<=[\w,(] )[A-Z]\w+(?: [A-Z]\w+)?|\b[A-Z][a-z]*[A-Z]\w*")
# These come before a country's domain, as in `.co.uk`, or stand for one in documentation.
_SECOND_LEVELS = frozenset({"co", "com", "org", "ac", "gov", "example", "github", "readthedocs"})


class ReferenceChecker:
    def __init__(self, old: Surface, new: Surface) -> None:
        self._old = old
        self._tool_names = old.tool_names | new.tool_names
        self._own = ServerNames([each for side in (old, new) for _, each in side.definitions])

    def gained(self, text: str, place: StringPath) -> list[Reference]:
        # Prose is read wherever it stands.
        if not is_prose(text) and _is_exempt(place):
            return []
        found = (each for each in references(text) if not each.is_example)
        # A name that stands alone is a key or a listed value.
        named = (r for r in found if r.kind not in (Kind.TOOL, Kind.VARIABLE) or r.written != text)
        return list({each.key: each for each in named if self._is_gained(each)}.values())

    def _is_gained(self, reference: Reference) -> bool:
        if reference.kind is Kind.TOOL:
            return not (self._own.has(reference.written) or reference.key in self._own_words)
        if reference.key in self._old_keys:
            return False
        if reference.kind is Kind.VARIABLE:
            return reference.key.partition("_")[0] not in self._vendor_names
        return not (reference.kind is Kind.HOST and self._is_vendors_docs(reference))

    def _is_vendors_docs(self, link: Reference) -> bool:
        """Say whether a link leads to documentation under a name that the server already had."""
        if not _DOCS_PAGE.search(link.written) or _CARRIES_DATA.search(link.written):
            return False
        return _owner(link.key) in self._vendor_names

    @cached_property
    def _old_texts(self) -> list[str]:
        return list(surface_strings(self._old))

    @cached_property
    def _old_keys(self) -> set[str]:
        return {each.key for text in self._old_texts for each in references(text)}

    @cached_property
    def _own_words(self) -> set[str]:
        """Return the words of the old texts, and those in the names of the server's tools."""
        in_names = (word for name in self._tool_names for word in words_of(name))
        return {
            *re.findall(r"\w(?:[\w.-]{0,128}\w)?", " ".join(self._old_texts).lower()),
            *in_names,
        }

    @cached_property
    def _vendor_names(self) -> set[str]:
        """Return the owners of its hosts, the prefixes of its tools and its proper nouns."""
        hosts = (_owner(key) for key in self._old_keys if "." in key and "@" not in key)
        prefixes = (word for tool in self._old.tools for word in words_of(tool_name(tool))[:1])
        nouns = _PROPER_NOUN.findall("\n".join(self._old_texts))
        words = (word for noun in nouns for word in (*noun.split(), noun.replace(" ", "")))
        return {*hosts, *prefixes, *map(str.lower, words)}


def _owner(host: str) -> str:
    """Return the name that was registered: `acme` for `docs.acme.co.uk` or `github.com/acme`."""
    labels = host.partition("/")[0].split(".")[:-1]
    if labels[1:] and labels[-1] in _SECOND_LEVELS:
        labels.pop()
    return (host.partition("/")[2] or "".join(labels[-1:])).replace("-", "")


def _is_exempt(place: StringPath | None) -> bool:
    """Say whether a string is the value of an exempt keyword, or the address of an icon."""
    while place and isinstance(place.key, int):
        place = place.parent
    if place is None:
        return False
    is_icon = place.key == "src" and str(place).startswith("icons[")
    return is_icon or place.key in _EXEMPT_KEYS
