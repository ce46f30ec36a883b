"""Resolves the local references inside one schema. Nothing is ever fetched."""

from collections import defaultdict
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from tooldexd.analysis.bounds import Budget
from tooldexd.analysis.schema.keywords import DEFINITIONS, subschemas, walk
from tooldexd.analysis.values import as_object, canonical


class SchemaDocument:
    def __init__(self, root: Any) -> None:
        self.root = root
        # Each value is kept beside its text, so that its id cannot pass to another.
        self._texts: dict[int, tuple[Any, str]] = {}

    def text(self, value: Any) -> str:
        """Return the canonical form of a part of this schema."""
        if id(value) not in self._texts:
            self._texts[id(value)] = value, canonical(value)
        return self._texts[id(value)][1]

    def target(self, reference: str) -> Any:
        """Return what a `$ref` points to, or None if that is not a schema in this document."""
        address, _, fragment = reference.partition("#")
        node = self._named.get(address) if address else self.root
        if fragment and not fragment.startswith("/"):
            return self._named.get(f"#{fragment}")
        for part in unquote(fragment).split("/")[1:]:
            if isinstance(node, list):
                is_index = part.isascii() and part.isdigit() and len(part) < 10
                node = node[int(part)] if is_index and int(part) < len(node) else None
            else:
                node = as_object(node).get(part.replace("~1", "/").replace("~0", "~"))
        return node if isinstance(node, dict | bool) else None

    @cached_property
    def used_references(self) -> set[str]:
        """Return the references that the root uses, itself or through others."""
        used = {key: item for key, item in as_object(self.root).items() if key not in DEFINITIONS}
        found: set[str] = set()
        seen: set[int] = set()
        pending = [used]
        while pending:
            fresh = references(pending.pop(), seen) - found
            found |= fresh
            pending += map(self.target, fresh)
        return found

    def unused_definitions(self, keyword: str) -> dict[str, Any]:
        definitions = as_object(as_object(self.root).get(keyword))
        used = (
            {id(self.target(reference)) for reference in self.used_references}
            if definitions
            else ()
        )
        return {
            name: schema
            for name, schema in definitions.items()
            if not any(id(node) in used for _, node in walk(schema))
        }

    @cached_property
    def _named(self) -> dict[str, Any]:
        named = {}
        for node in subschemas(self.root):
            for keyword, prefix in (("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")):
                if isinstance(name := node.get(keyword), str):
                    named[prefix + name] = node
        return named


def references(schema: Any, seen: set[int] | None = None) -> set[str]:
    found = map(reference_of, subschemas(schema, seen))
    return {reference for reference in found if reference is not None}


def reference_of(schema: Any) -> str | None:
    keywords = as_object(schema)
    reference = keywords.get("$ref", keywords.get("$dynamicRef"))
    return reference if isinstance(reference, str) else None


def changed_references(old: SchemaDocument, new: SchemaDocument, budget: Budget) -> set[str]:
    """Return the references that read the same in both documents but may not mean the same."""
    referrers, pending = defaultdict(set), []
    for outer in old.used_references:
        was, now = (document.text(document.target(outer)) for document in (old, new))
        budget.spend_on(was + now)
        if was != now:
            pending.append(outer)
        for inner in references(old.target(outer)):
            referrers[inner].add(outer)
    changed = set(pending)
    while pending:
        reached = referrers[pending.pop()] - changed
        changed |= reached
        pending += reached
    return changed
