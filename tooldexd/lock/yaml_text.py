"""Writes JSON values as YAML that reads well in a diff, and reads them back exactly."""

import json
import math
import re
from typing import Any

import yaml

from tooldexd.files.formats.plain_yaml import YamlDocument, YamlOptions, load_document
from tooldexd.files.formats.values import MAX_DEPTH
from tooldexd.model.invisible import INVISIBLE

# A definition may nest as deep as any value, and sits this far inside the lock.
DEFINITION_DEPTH = 4
_JSON_SCALAR = re.compile(
    r"(?ai:true|false|null)|-?(0|[1-9][0-9]{0,2000})(\.[0-9]+)?([eE][-+]?[0-9]+)?"
)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "|" if "\n" in data else "'" if _scalar(data) is not data else None
        # A reviewer must see the characters that a screen does not show.
        style = '"' if INVISIBLE.search(data) else style
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        self.allow_unicode = not INVISIBLE.search(text)
        super().write_double_quoted(text, split)
        self.allow_unicode = True


_Dumper.add_representer(str, _Dumper.represent_str)


def dump(data: Any) -> str:
    # A line is never folded, since one new word would then change all the lines after it.
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf)


def load(text: str) -> YamlDocument:
    """Load a text, or raise a YamlError that quotes nothing of it."""
    limit = 2 * len(text) + 1
    options = YamlOptions(
        max_values=limit,
        max_characters=limit,
        max_depth=MAX_DEPTH + DEFINITION_DEPTH,
        convert=_scalar,
        strict=True,
        record_lines=True,
    )
    return load_document(text, options)


def _scalar(text: str) -> Any:
    return json.loads(text.lower()) if _JSON_SCALAR.fullmatch(text) else text or None
