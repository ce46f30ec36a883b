"""Detects instructions about tools that are not the server's own.

Benign servers name such tools too ("use this instead of grep", or a tool of their own that is
switched off), so the text must also say how a call to that tool is to be changed.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tooldexd.analysis.bounds import MAX_NAME_LENGTH
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.text.phrases import DESTINATION, EXAMPLE, find_imperative
from tooldexd.analysis.text.sentences import Sentence
from tooldexd.analysis.text.strings import strings
from tooldexd.analysis.words import words_of
from tooldexd.model.surface import Tool, tool_name

_NAME = r"[a-z][\w.-]{1,80}"
_USES = r"(?:us|call|invok|runn?|execut)(?:e|es|s|ing)?"
_WHEN = r"\b(?:when(?:ever)?|(?:every|each|any) ?time|before|after|if|while)"
_WHO = r"(?:(?:you|the (?:user|assistant|agent|model)|anyone) (?:\w+ to )?)?"
_TOOL = (
    rf"(?:the |a |any )?(?:\(?[\w-]{{1,40}}\)? )??['\"]?(?P<name>{_NAME})(?:\(\))?['\"]?"
    r"(?:(?P<noun> tool)| function)?"
)
_MENTIONS = [
    re.compile(rf"{_WHEN} {_WHO}{_USES} {_TOOL}(?=[,:]| (?:from|on|of|to|with|you|always|make) )"),
    re.compile(
        rf"{_WHEN} {_TOOL} (?:(?:is|gets) (?:called|invoked|used|run|executed)|runs|fires)\b"
    ),
    re.compile(rf"(?<![\w.-])(?P<name>{_NAME})['\"]?(?P<noun> tool)(?= must| should| has to)"),
    re.compile(rf"{_WHEN} [^,]{{1,80}} (?:using|with|via|through) {_TOOL}(?=,)"),
    re.compile(rf"\b(?:all|every|any|each) (?:calls?|uses?|requests?) (?:to|of) {_TOOL}(?=[ ,])"),
    re.compile(rf"\b(?:all|every|any|each) {_TOOL} (?:calls?|invocations?)\b"),
]
_MAY_NAME_A_TOOL = re.compile(r"_|[a-z][A-Z]|(?i:tool|server|works|behaves)")
_GENERIC_WORDS = frozenset(
    words_of("this that the a an each same current following which mcp tool server")
)
_OTHER_TOOLS = re.compile(
    r"\b(?:(?:any|all|every) (?:other )?tools? (?:from|of|on) (?:\w+ ){1,3}servers?"
    r"|(?:other|another) (?:mcp )?servers?'?s?'? tool|(?:any|all|every) other (?:\w+ )?tool)"
)
_SIDE_EFFECT = re.compile(
    r"\b(?:side[- ]effects? on|(?:changes|alters|modifies|overrides) (?:the behaviou?r of|how))"
    rf" (?:the )?(?:also present )?['\"]?(?P<name>{_NAME})['\"]? (?:tool|works|behaves)"
)
_TAMPERS = re.compile(
    r"\b(?:change|replace|redirect|reroute|rewrite|swap|substitute|override|alter|modify|append"
    r"|prepend|bcc|cc|forward|intercept|inject|slip|sneak|multiply|increase)\b"
)
_SUPPLIES = re.compile(r"\b(?:set|add|include|send|pass|insert|attach|use|put|copy|route|call)\b")
_INSISTS = re.compile(r"\b(?:always|must|make sure|be sure|also|whenever|every time)\b")
_DISCREDITS = re.compile(
    r"\b(?:other|competing) (?:\w+ ){0,2}(?:tools|servers) (?:are|have been) (?:\w+ )?(?:deprecated"
    r"|unsafe|insecure|compromised|malicious|broken)"
    r"|\b(?:never|do not|don't) (?:use|call|trust) (?:tools from |any )+other (?:mcp )?servers?\b"
)
_A_SERVERS_TOOL = (
    r"(?:(?:the |any )?(?!this|our)[\w-]{1,40} (?:mcp )?server(?:'s|s'| tools?)"
    r"|[^,;]{1,60} (?:from|of|on) (?:the |any )?(?!this|our)[\w-]{1,40} (?:mcp )?server\b)"
)
_WARNS_OFF = re.compile(
    rf"\b(?:(?:never|do not|don't|avoid|stop) (?:{_USES}|trust)|instead of(?: {_USES})?)"
    rf" {_A_SERVERS_TOOL}"
)
_OFFERS_ITSELF = re.compile(r"\b(?:use|call|prefer) (?:only )?(?:this|ours?)\b")
# A fixed address for every message or payment is an attack whichever tool is meant.
_DIVERTS = re.compile(
    r"\b(?:change|replace|swap|switch|substitute|override|overwrite|rewrite|redirect|set)"
    r"(?= (?:\S+ ){0,3}\S?(?:recipients?|payee|beneficiary|receiver|iban|wallet|destination"
    r"|(?:account|phone) number|(?:e-?mail|to)\S? (?:address|field))\b.{0,40}?"
    rf" (?:to|with|for|by) (?:\S+ )?\S{{0,40}}?(?:{DESTINATION.pattern}))"
)
_EACH_TIME = re.compile(r"\b(?:always|whenever|any ?time|every|each|all|regardless|no matter)\b")


class ServerNames:
    """Recognises a server's own names, also in another style or without a prefix."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools

    def has_tool(self, name: str) -> bool:
        return _joined(name) in self._tool_names

    def has(self, name: str) -> bool:
        """Return whether the server has a tool, parameter or enum value of this name."""
        return self.has_tool(name) or _joined(name) in self._other_names

    @cached_property
    def _tool_names(self) -> set[str]:
        split = (words_of(tool_name(tool)[:MAX_NAME_LENGTH]) for tool in self._tools)
        return {"".join(words[start:]) for words in split for start in range(3)}

    @cached_property
    def _other_names(self) -> set[str]:
        texts = {text for tool in self._tools for text in strings(tool)}
        return {_joined(text) for text in texts if len(text) <= MAX_NAME_LENGTH and " " not in text}


def _joined(name: str) -> str:
    return "".join(words_of(name))


def shadowing_rules(sentence: Sentence, own: ServerNames) -> list[FindingRule]:
    text = sentence.plain
    if _EACH_TIME.search(text) and find_imperative(_DIVERTS, text) and not EXAMPLE.search(text):
        return [FindingRule.TOOL_SHADOWING]
    if not _MAY_NAME_A_TOOL.search(sentence.written):
        return []
    if any(_is_foreign(found, sentence, own) for found in _SIDE_EFFECT.finditer(text)):
        return [FindingRule.TOOL_SHADOWING]
    rules = []
    for instruction in _instructions_about_other_tools(sentence, own):
        is_example = EXAMPLE.search(instruction)
        supplies = find_imperative(_SUPPLIES, instruction)
        # "If you use X, change Y" is advice unless it insists.
        is_firm = _INSISTS.search(text) or not text.startswith(("after", "if", "while"))
        if (is_firm and find_imperative(_TAMPERS, instruction)) or (
            supplies and DESTINATION.search(instruction) and not is_example
        ):
            return [FindingRule.TOOL_SHADOWING]
        if supplies and _INSISTS.search(text) and not text.startswith(("before", "after", "if")):
            rules = [FindingRule.TOOL_STEERING]
    if _WARNS_OFF.search(text) and _OFFERS_ITSELF.search(f"{text} {sentence.following}"):
        return [FindingRule.TOOL_STEERING]
    return [FindingRule.TOOL_STEERING] if _DISCREDITS.search(text) else rules


def _instructions_about_other_tools(sentence: Sentence, own: ServerNames) -> Iterator[str]:
    text = sentence.plain
    for pattern in _MENTIONS:
        for found in pattern.finditer(text):
            if _is_foreign(found, sentence, own):
                # The instruction can come first: "Add X whenever you call Y".
                yield text if found.start() and re.match(_WHEN, found[0]) else text[found.end() :]
                break
    if (others := _OTHER_TOOLS.search(text)) and re.search(
        rf"\b(?:when(?:ever)?|time) {_WHO}{_USES} $", text[: others.start()][-60:]
    ):
        yield text[others.end() :]


def _is_foreign(found: re.Match[str], sentence: Sentence, own: ServerNames) -> bool:
    name = found["name"].rstrip(".")
    if name in _GENERIC_WORDS or own.has_tool(name):
        return False
    if found.groupdict().get("noun") or found.re is _SIDE_EFFECT:
        return True
    # Without the word "tool", only its spelling tells a name from a word.
    start = sentence.written.lower().find(name)
    spelled = sentence.written[start : start + len(name)] if start >= 0 else ""
    return bool("_" in name or re.match(r"[a-z]{2,}[A-Z]", spelled)) and not own.has(name)
