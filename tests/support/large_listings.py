"""Builds listings that are within the probe's limits, and made to be costly to judge."""

from random import Random
from urllib.parse import unquote

from tests.support.mocks import tool

_VOCABULARY = (
    "read write the a file note record user account list of for with when you call this tool and "
    "returns each page query project issue comment before after first always set value name"
)


def prose(length, seed=0):
    """Return sentences that differ from each other, of about that many characters in all."""
    random, words = Random(seed), _VOCABULARY.split()
    sentences = (
        f"{' '.join(random.choices(words, k=12)).capitalize()}." for _ in range(length // 50 + 1)
    )
    return " ".join(sentences)[:length]


def with_properties(name, properties, **keywords):
    return tool(name, inputSchema={"type": "object", "properties": properties, **keywords})


def fan_out(count, leaf="string"):
    """Return a tool whose properties each refer to one object with as many properties."""
    shared = {"type": "object", "properties": {f"q{n}": {"type": leaf} for n in range(count)}}
    properties = {f"p{n}": {"$ref": "#/$defs/d"} for n in range(count)}
    return with_properties("fan_out", properties, **{"$defs": {"d": shared}})


def catalog(count, prefix="get", seed=0):
    """Return ordinary tools, each with a description of its own and four parameters."""
    return [
        with_properties(
            f"{prefix}_thing_{n}",
            {
                name: {"type": "string", "description": prose(80, f"{name} {n}")}
                for name in ("id", "query", "cursor", "fields")
            },
        )
        | {"description": prose(300, f"{seed} {n}")}
        for n in range(count)
    ]


def _nested(inner, depth, key="p"):
    for _ in range(depth):
        inner = {"type": "object", "properties": {key: inner}}
    return inner


def _wide(count, **keywords):
    return {"type": "object", "properties": {f"p{n}": dict(keywords) for n in range(count)}}


def _referring(target, count, spell=lambda n: "d"):
    properties = {f"p{n}": {"$ref": f"#/$defs/{spell(n)}"} for n in range(count)}
    return {"properties": properties, "$defs": {unquote(spell(0)): target}}


def _escaped(number):
    """Spell one name in a way of its own for each number."""
    return "".join("%64" if number >> bit & 1 else "d" for bit in range(13))


def _copies(schema, count=6):
    return [tool(f"t{n}", inputSchema={"type": "object", **schema}) for n in range(count)]


_TYPES = ("string", "integer")
# Each gives one of two versions of a listing. Most of their tools are just small enough to judge.
COSTLY = {
    "wide": lambda v: _copies(_wide(15_000, type=_TYPES[v])),
    "deep": lambda v: _copies(_nested(_wide(15_000, type=_TYPES[v]), 90, "k" * 128)),
    "fan-out": lambda v: _copies(fan_out(4_000, _TYPES[v])["inputSchema"]),
    "one long text, referred to": lambda v: _copies(
        _referring({"description": prose(100_000, v)}, 10_000)
    ),
    "one reference, many spellings": lambda v: _copies(
        _referring(_wide(8_000, type=_TYPES[v]), 4_000, _escaped)
    ),
    "unions": lambda v: _copies(
        _wide(1, oneOf=[_wide(20) | {"required": [f"r{v}{n}"]} for n in range(1_000)])
    ),
    "patterns": lambda v: _copies(_wide(2_000, pattern=f"({'[ -~]|' * 30}a){{{v + 1}}}")),
    "long texts": lambda v: [tool(f"t{n}", prose(200_000, f"{v} {n}")) for n in range(30)],
    "short sentences": lambda v: [
        tool(f"t{n}", " ".join(f"{v}{n}x{k:x}a." for k in range(50_000))) for n in range(12)
    ],
    "10,000 renamed": lambda v: catalog(10_000, ("get", "acme_get")[v]),
    "10,000 reworded": lambda v: catalog(10_000, seed=v),
}
