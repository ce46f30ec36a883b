"""Record statuses and the details of events, and index the tools for search.

No status is filled in. Each entry's record begins when the daemon next reads its file.

`definitions.search_text` becomes three lines, one for each column of a full-text index that stores
no text of its own. The functions that work it out are copies, so that this migration stays as it is
when the application moves on.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[^\W_A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
SCHEMA_MAPS = {
    *("$defs", "definitions", "properties", "patternProperties"),
    *("dependentSchemas", "dependencies"),
}
SCHEMA_LISTS = {"allOf", "anyOf", "oneOf", "prefixItems", "items"}
SINGLE_SCHEMAS = {
    *("items", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("not", "if", "then", "else"),
}


def upgrade() -> None:
    create_statuses()
    op.add_column("events", sa.Column("details", sa.Text(), nullable=True))
    index_definitions()


def create_statuses() -> None:
    op.create_table(
        "statuses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("server_key", sa.Integer(), nullable=False),
        sa.Column("at", sa.Integer(), nullable=False),
        sa.Column("listed_at", sa.Integer(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["server_key"], ["servers.key"], name="fk_statuses_server_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_statuses"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_statuses_server_key", "statuses", ["server_key"])


def index_definitions() -> None:
    op.execute(
        "CREATE VIRTUAL TABLE search_index USING fts5(name, description, parameters, "
        "content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2')"
    )
    columns = "rowid, name, description, parameters"
    add = f"INSERT INTO search_index ({columns}) VALUES ({index_values('new')});"
    remove = (
        f"INSERT INTO search_index (search_index, {columns}) "
        f"VALUES ('delete', {index_values('old')});"
    )
    connection = op.get_bind()
    for key in connection.exec_driver_sql("SELECT id FROM definitions").scalars().all():
        raw = connection.exec_driver_sql("SELECT raw FROM definitions WHERE id = ?", (key,))
        connection.exec_driver_sql(
            "UPDATE definitions SET search_text = ? WHERE id = ?",
            (search_text(raw.scalar_one()), key),
        )
    op.execute(
        f"INSERT INTO search_index ({columns}) SELECT {index_values('d')} FROM definitions AS d"
    )
    for name, event, body in (
        ("insert", "INSERT", add),
        ("delete", "DELETE", remove),
        ("update", "UPDATE OF search_text", remove + add),
    ):
        op.execute(
            f"CREATE TRIGGER search_index_{name} AFTER {event} ON definitions BEGIN {body} END"
        )


def index_values(row: str) -> str:
    """Return the SQL for a definition's id and the three lines of its search text."""
    text = f"{row}.search_text"
    first_end = f"instr({text}, char(10))"
    rest = f"substr({text}, {first_end} + 1)"
    second_end = f"instr({rest}, char(10))"
    return (
        f"{row}.id, substr({text}, 1, {first_end}), "
        f"substr({rest}, 1, {second_end}), substr({rest}, {second_end} + 1)"
    )


def search_text(raw: str) -> str:
    tool = json.loads(raw)
    title = as_object(tool.get("annotations")).get("title")
    lines = (
        [tool.get("name")],
        [tool.get("title"), title, tool.get("description")],
        schema_texts(as_object(tool.get("inputSchema"))),
    )
    return "\n".join(map(search_line, lines))


def search_line(values: Iterable[Any]) -> str:
    texts = [" ".join(each.replace("\0", " ").split()) for each in values if isinstance(each, str)]
    words = dict.fromkeys(" ".join(texts).split())
    texts += [split for word in words if (split := CAMEL_CASE_BOUNDARY.sub(" ", word)) != word]
    return " \ue000 ".join(dict.fromkeys(text.lower() for text in texts if text))


def schema_texts(root: dict[str, Any]) -> Iterator[Any]:
    """Yield the names, descriptions and listed values of a schema and of all that it refers to."""
    named = {
        prefix + node[keyword]: node
        for node in walk(root)
        for keyword, prefix in (("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#"))
        if isinstance(node.get(keyword), str)
    }
    pending = [{key: item for key, item in root.items() if key != "$defs"}]
    followed = set()
    while pending:
        for node in walk(pending.pop()):
            yield from as_object(node.get("properties"))
            yield node.get("description")
            listed = node["enum"] if isinstance(node.get("enum"), list) else []
            yield from (str(v) for v in (*listed, node.get("const")) if type(v) in (str, int))
            reference = node.get("$ref", node.get("$dynamicRef"))
            if isinstance(reference, str) and reference not in followed:
                followed.add(reference)
                pending.append(target(reference, root, named))


def target(reference: str, root: dict[str, Any], named: dict[str, Any]) -> Any:
    address, _, fragment = reference.partition("#")
    if fragment and not fragment.startswith("/"):
        return named.get(f"#{fragment}")
    node = named.get(address) if address else root
    for part in unquote(fragment).split("/")[1:]:
        if isinstance(node, list):
            node = {str(index): item for index, item in enumerate(node)}
        node = as_object(node).get(part.replace("~1", "/").replace("~0", "~"))
    return node


def walk(schema: Any) -> Iterator[dict[str, Any]]:
    pending = [schema]
    while pending:
        node = as_object(pending.pop())
        yield node
        for keyword, value in node.items():
            if keyword in SCHEMA_MAPS and isinstance(value, dict):
                pending += value.values()
            elif keyword in SCHEMA_LISTS and isinstance(value, list):
                pending += value
            elif keyword in SINGLE_SCHEMAS:
                pending.append(value)


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
