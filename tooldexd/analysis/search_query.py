"""Parses what a user types into a search. No character of it is an operator, except quotes."""

import re
from dataclasses import dataclass

from tooldexd.analysis.search_text import split_camel_case
from tooldexd.model.errors import BadInput

# Each word is a few lookups in one SQL statement.
MAX_QUERY_WORDS = 100
_TERM = re.compile(r'(?<!\S)["“]\s*+(?P<phrase>[^"“”]++)["”](?!\S)|\S+')
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class SearchTerm:
    """Holds one word or quoted phrase, which a tool must have."""

    # Any of these may be there, as whole words in any of their forms.
    phrases: tuple[str, ...]
    # Or this may be there, even inside a word. None where only whole words count.
    substring: str | None


def parse_query(query: str) -> list[SearchTerm]:
    """List a query's terms. Raises BadInput for one that is too long to answer in full."""
    terms = list(dict.fromkeys(map(_term, _TERM.finditer(query.replace("\0", " ")))))
    count = sum(max(1, len(_WORD.findall(term.phrases[-1]))) for term in terms)
    if count > MAX_QUERY_WORDS:
        raise BadInput(f"The search has {count:,} words. Use at most {MAX_QUERY_WORDS}.")
    return terms


def _term(found: re.Match[str]) -> SearchTerm:
    text = " ".join((found["phrase"] or found[0]).split())
    phrases = tuple(dict.fromkeys((text.lower(), split_camel_case(text).lower())))
    # The index holds no punctuation, and cannot find the words of a script that has no spaces.
    whole_words = found["phrase"] and text.isascii() and _WORD.search(text)
    return SearchTerm(phrases, None if whole_words else text.lower())
