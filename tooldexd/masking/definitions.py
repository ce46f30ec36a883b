"""Removes a launch's secrets from what a server lists, without damaging the list."""

import re
from collections.abc import Iterator
from typing import Any

from tooldexd.masking.harmless import is_harmless, is_jumbled, is_mixed, is_unpronounceable
from tooldexd.masking.scrubber import Scrubber, is_one_word
from tooldexd.masking.spans import Hidden, masked
from tooldexd.model.probe import Secrets
from tooldexd.model.surface import LISTED_SUBJECTS, Surface, tool_name

_FIXED_VALUES = ("enum", "const", "pattern")
_HOLD_NAMES = ("name", "required", "$ref", *_FIXED_VALUES)
_WORD_AS_PASSWORD = re.compile(
    r"(?:(?i:password|passwd|pwd|secret|token|key|bearer)\W{1,4}|:(?=\w{1,12}@))([A-Za-z]{1,12})\b"
)


class DefinitionScrubber:
    """Scrubs the text of definitions.

    A value that the server uses as the name of a tool, a key, an enum's member or a pattern is just
    that, and stays everywhere. Only a credential that looks generated is removed from those too.
    Pieces of secrets stay, since honest text has them by chance.
    """

    def __init__(self, secrets: Secrets, surface: Surface) -> None:
        generated = {value for value in secrets.credentials if not could_be_a_name(value)}
        doubtful = {value for value in secrets.hidden - generated if _is_secret(value, secrets)}
        if doubtful:
            names = "\n".join({*map(tool_name, surface.tools), *_names(list(surface.tools))})
            doubtful -= Scrubber(doubtful).found_in(names)
        self._in_names = Scrubber(generated, whole_only=True)
        self._in_text = Scrubber(generated | doubtful, whole_only=True)
        self._words = set(filter(is_one_word, secrets.by_place))
        self._has_secrets = bool(generated or doubtful or self._words)

    def surface(self, surface: Surface) -> Surface:
        if not self._has_secrets:
            return surface
        lists = {
            subject: tuple(self._json(each, _HOLD_NAMES) for each in surface.listed(subject))
            for subject in LISTED_SUBJECTS
        }
        return Surface(instructions=self.free_text(surface.instructions)).with_lists(lists)

    def free_text(self, value: Any) -> Any:
        """Scrub JSON in which no value is a name that a client depends on."""
        return self._json(value, ())

    def _text(self, text: str) -> str:
        """Scrub a text. A password that is one word goes only from a password's place."""
        text = self._in_text.text(text)
        words = _WORD_AS_PASSWORD.finditer(text) if self._words else ()
        return masked(text, (Hidden(*word.span(1)) for word in words if word[1] in self._words))

    def _json(self, value: Any, hold_names: tuple[str, ...], is_name: bool = False) -> Any:
        if isinstance(value, str):
            return self._in_names.text(value) if is_name else self._text(value)
        if isinstance(value, list):
            return [self._json(item, hold_names, is_name) for item in value]
        if isinstance(value, dict):
            return {
                self._in_names.text(key): self._json(item, hold_names, key in hold_names)
                for key, item in value.items()
            }
        return value


def could_be_a_name(value: str) -> bool:
    return all(is_harmless(word, is_identifier=True) for word in value.split())


def _is_secret(value: str, secrets: Secrets) -> bool:
    """Say whether a value that may be part of an honest text is worth removing from it."""
    if value in secrets.by_place:
        return not is_one_word(value)
    # Some servers take their descriptions from a variable or an argument.
    if " " in value:
        return is_jumbled(value) or is_unpronounceable(value)
    return (
        is_mixed(value) or is_unpronounceable(value) or "@" in value or not could_be_a_name(value)
    )


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _names(item)
    elif isinstance(value, dict):
        yield from value
        yield from _names(list(value.values()))
        for fixed in map(value.get, _FIXED_VALUES):
            members = fixed if isinstance(fixed, list) else [fixed]
            yield from (member for member in members if isinstance(member, str))
