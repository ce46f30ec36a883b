"""Configures the YAML loader for manifests, whose errors always give a line.

Scalars stay text, as they were typed, since the manifest's schema knows what each one is.
"""

import re

from tooldexd.files.formats.plain_yaml import (
    YamlDocument,
    YamlError,
    YamlOptions,
    YamlProblem,
    load_document,
)

MAX_VALUES = 200_000
MAX_EXPANDED_CHARACTERS = 8_000_000
MAX_DEPTH = 50

# PyYAML quotes aliases and tags, and an unquoted password that starts with * or ! is one.
_QUOTED_WORD = re.compile(r""" ?(?:'(?!<[a-z ]+>')[^' ]{3,}'|"[^"]{3,}")""")


class ManifestError(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def _syntax_message(problem: str, text: str, line: int) -> str:
    """Return PyYAML's message, unless the cause is a character that the reader cannot see."""
    if any(":\xa0" in near for near in text.split("\n")[max(line - 2, 0) : line]):
        return "a no-break space after a colon, here or on the line above. Type a plain space"
    return _QUOTED_WORD.sub("", problem) or "not YAML"


_OPTIONS = YamlOptions(
    max_values=MAX_VALUES,
    max_characters=MAX_EXPANDED_CHARACTERS,
    max_depth=MAX_DEPTH,
    convert=None,
    strict=True,
    skip_empty_documents=True,
    record_lines=True,
    messages={
        YamlProblem.CONTROL_CHARACTER: "a control character, which YAML does not allow",
        YamlProblem.OUT_OF_RANGE: "an escape such as \\U stands for no character",
        YamlProblem.SECOND_DOCUMENT: "a second document. Remove the `---` before it",
        YamlProblem.TOO_LARGE: "too large once its aliases are expanded",
        YamlProblem.TOO_DEEP: f"nested more than {MAX_DEPTH} deep, or an alias contains itself",
        YamlProblem.KEY_NOT_TEXT: "a key must be text. Quote a value that starts with {",
        YamlProblem.BAD_MERGE: "`<<` takes a mapping, or a list of mappings",
    },
    syntax_message=_syntax_message,
)


def load_manifest_yaml(text: str) -> YamlDocument:
    """Load one file of a manifest, or raise ManifestError."""
    try:
        return load_document(text, _OPTIONS)
    except YamlError as error:
        raise ManifestError(error.line or 1, error.cause) from None
