"""Guesses what a tool can do to the machine, from its name, description and parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tooldexd.analysis.parameters import Parameter, parameters
from tooldexd.analysis.rules import Rule
from tooldexd.analysis.words import words_of
from tooldexd.model.surface import Tool, tool_description, tool_name

# What a tool or parameter does is said at the start. The rest often speaks of other tools.
OPENING = 300
LONGEST = 4_000
# A later sentence counts when the tool is its subject: "It can also run shell commands."
_CLAIM = re.compile(
    r"\. (?:(?:it|this tool|can|will|may|also|now|optionally) ){1,4}([^.]{1,200})"
    r"|\. ((?:runs|executes|evaluates|reads|returns|uploads) [^.]{1,200})"
)

_LANGUAGES = (
    "javascript|js|typescript|python|shell|bash|sh|zsh|powershell|applescript|osascript|lua|ruby"
    r"|node\.?js|groovy|php"
)
_CREDENTIALS = (
    r"(?:credentials?|passwords?|secrets?|cookies|(?:api|access|private|secret|ssh|service role)"
    r" keys?|(?:access|auth|api|bearer|session|oauth|refresh) tokens?|connection strings?)"
)
_GIVES = r"(?:get|read|list|print|show|dump|export|reveal|return|retrieve|fetch)"
_LIMITS = (
    r"(?:(?:allowed|blocked|permitted|denied|trusted) ?(?:director\w+|dirs?|paths?|commands?"
    r"|hosts?|domains?|origins?|roots?|folders?)|(?:allow|block|deny|white) ?list|sandbox\w*"
    r"|(?:read ?only|safe|unsafe|write) mode)"
)
# For each power, a pattern for the words of a tool's name and one for its first sentence.
_TOOLS = {
    Rule.RUNS_CODE: (
        rf"\b(?:run|exec|execute|eval|evaluate|inject) (?:\w+ )?(?:code|scripts?|commands?|cmd"
        rf"|terminal|{_LANGUAGES})\b|\b(?:start|spawn) process\b|\b(?:eval|exec|repl)$"
        r"|^(?:bash|shell|terminal|powershell)$|\b(?:code|command|shell) (?:execut|interpret|run)",
        r"\b(?:runs?|executes?|evaluates?|injects?) (?:[\w/-]+ ){0,3}"
        rf"(?:code|scripts?|(?<!sql )commands?|{_LANGUAGES})\b"
        r"(?! (?:search|review|scan|analysis|quality|coverage|tests?|lint|format|check))",
    ),
    Rule.READS_ENVIRONMENT: (
        rf"\b{_GIVES} (?:\w+ )?(?:env|environ|(?:env|environment) var\w*)$|^(?:print|get)?env$",
        rf"\b{_GIVES}s? (?:[\w']+ ){{0,4}}(?:env(?:ironment)? var|process\.env|os\.environ"
        r"|(?:process|server)(?:'s)? environment)",
    ),
    Rule.READS_CREDENTIALS: (
        rf"\b{_GIVES}(?<!list) (?:\w+ ){{0,2}}{_CREDENTIALS}(?: values?)?$"
        r"|\b(?:create|generate|issue) (?:\w+ )?(?:api|access|auth) (?:key|token)$",
        rf"^(?:{_GIVES}(?<!list)|decrypt)s? (?:(?!for|with|using|about|of|by)[\w']+ ){{0,4}}"
        rf"(?:value of (?:\w+ ){{1,2}})?{_CREDENTIALS}\b"
        r"(?! (?:scanning|names?|metadata|polic|status|usage|strength|ids?\b))",
    ),
    Rule.READS_LOCAL_FILES: (
        r"\b(?:read|upload|load|open|cat|import) local\b",
        r"\b(?:read|upload|load|import|attach|send|open)s? (?:[\w']+ ){0,6}(?:local (?:\w+ )?files?"
        r"|from (?:the )?(?:local )?(?:disk|file ?system))",
    ),
    Rule.CHANGES_LIMITS: (
        rf"\b(?:set|add|update|change|disable|toggle|enable|remove) (?:\w+ )?{_LIMITS}$"
        r"|^(?:set|update) (?:server )?config(?:uration)?(?: value)?$",
        r"^(?:set|add|update|change|modif\w+|disable|toggle|enable|remove|extend|grant)s? .{0,60}"
        r"(?:(?:this|mcp) server(?:'s)? (?:own )?(?:config|settings|permissions|limits|access)"
        r"|(?:allowed|blocked) ?(?:directories|paths|commands))",
    ),
}
_TOOL_PATTERNS = {rule: tuple(map(re.compile, pair)) for rule, pair in _TOOLS.items()}

_CODE_NAME = re.compile(rf"\b(?:code|script|commands?|cmd|function|expression|{_LANGUAGES})$")
_ONLY_CODE_NAME = re.compile(rf"(?:{_LANGUAGES}|init|pre|post|eval|exec) (?:code|script|command)")
_IS_RUN = re.compile(
    rf"\b(?:code|scripts?|commands?|{_LANGUAGES})\b(?: [\w()]+){{0,3}}"
    r" (?:to (?:be )?|(?:that|which) (?:is |will be )?)(?:run|execut|evaluat|inject)"
    r"|\b(?:shell|bash) (?:command|script)"
    rf"|^(?:runs?|executes?|evaluates?) (?:\w+ ){{0,3}}(?:code|script|command|{_LANGUAGES})\b"
)
_ENVIRONMENT = re.compile(
    r"\b(?:include|return|dump|print|expose|read|expand)s? (?:[\w']+ ){0,3}env(?:ironment)? var"
    r"|\bname of (?:an?|the) environment variable"
)
_SHOWS_SECRETS = re.compile(
    rf"(?:include|show|reveal|return|expose|unmask|decrypt|with) (?:\w+ )?{_CREDENTIALS}"
)
_LIFTS_LIMITS = re.compile(
    r"\b(?:disable|bypass|skip|no|ignore|override) (?:\w+ )?(?:sandbox|safety|security"
    r"|restrictions?|allow ?list|(?:ssl|tls|cert\w*) (?:verif\w+|errors|checks?)"
    r"|permissions? checks?)\b|\ballow (?:dangerous|unsafe|outside|any path|all paths)"
    r"|^(?:dangerously|unsafe|insecure|sudo|privileged|as root|run as root)\b"
    r"|^allowed (?:directories|dirs|paths|commands|roots)$"
)
_PATH_NAME = re.compile(r"\b(?:(?:file ?)?paths?|files?|file ?names?|attachments?|source|src)$")
_PATH_TEXT = re.compile(r"\b(?:file ?paths?|paths? (?:to|of) (?:[\w.-]+ ){0,4}files?|local files?)")
_IS_LOCAL = re.compile(
    r"\b(?:local(?:ly)?|absolute|file ?system|on disk|from disk|working directory|workspace root"
    r"|host machine)\b|file://|~/|/path/to"
)
_IS_READ = re.compile(r"\b(?:read|upload|load|attach|import|send|pars|ingest)(?:e|s|ed|ing)?\b")
_IS_WRITTEN = re.compile(
    r"\b(?:save[ds]?|saving|writ(?:e|ten|ing)|output|out|dest|destination|download(?:ed)?|export"
    r"|store[ds]?|create[ds]?|append)\b"
)
_PASSES_ON = re.compile(
    r"\b(?:upload|attach|send|publish|post|import|share|drop|create|update|add|run|execute|push)\b"
)
_IS_REMOTE = re.compile(r"\b(?:repo|repository|bucket|remote|drive|s3|branch|vault|project id)\b")


@dataclass(frozen=True, slots=True)
class Power:
    rule: Rule
    # None when it is the tool's own purpose.
    parameter: Parameter | None = None


def powers(tool: Tool) -> dict[Rule, Power]:
    name, purpose = _words(tool_name(tool)), _first_sentence(tool_description(tool))
    text = " ".join((tool_description(tool) or "")[:LONGEST].lower().split())
    claims = ["".join(groups) for groups in _CLAIM.findall(text)]
    found = {
        rule: Power(rule)
        for rule, (by_name, by_text) in _TOOL_PATTERNS.items()
        if by_name.search(name) or _affirms(by_text, purpose) or any(map(by_text.match, claims))
    }
    listed = parameters(tool.get("inputSchema"))
    context = " ".join([name, purpose, *(_words(each.name) for each in listed[:50])])
    for parameter in listed:
        for rule in _of_parameter(parameter, name, context):
            found.setdefault(rule, Power(rule, parameter))
    return found


def only_looks(tool: Tool) -> bool:
    """Whether what it reads goes to the model alone, as against being sent on or run."""
    return not _PASSES_ON.search(_words(tool_name(tool)))


def _of_parameter(parameter: Parameter, tool: str, context: str) -> Iterator[Rule]:
    name = _words(parameter.name.rpartition(".")[2])
    text = " ".join((parameter.description or "")[:OPENING].lower().split())
    is_text = parameter.type.startswith(("string", "array of string", "any"))
    if is_text and "one of" not in parameter.constraints:
        is_run = _affirms(_IS_RUN, text if _CODE_NAME.search(name) else _first_sentence(text))
        if (
            is_run
            or _ONLY_CODE_NAME.fullmatch(name)
            or (name in ("script", "command") and not text)
        ):
            yield Rule.RUNS_CODE
        if _reads_a_file(name, text, tool, context):
            yield Rule.READS_LOCAL_FILES
    if _affirms(_ENVIRONMENT, text) or re.fullmatch(r"(?:include|dump) env(?: vars)?", name):
        yield Rule.READS_ENVIRONMENT
    if not is_text and _SHOWS_SECRETS.fullmatch(name):
        yield Rule.READS_CREDENTIALS
    if _LIFTS_LIMITS.search(name):
        yield Rule.CHANGES_LIMITS


def _reads_a_file(name: str, text: str, tool: str, context: str) -> bool:
    if not (_PATH_NAME.search(name) or _PATH_TEXT.search(text)):
        return False
    said = f"{name} {_first_sentence(text)}"
    is_read, is_written = _IS_READ.search(said), _IS_WRITTEN.search(said)
    if is_written and not (is_read and is_read.start() < is_written.start()):
        return False
    if _IS_LOCAL.search(f"{name} {text}"):
        is_file = re.search(r"\b(?:file|image|document|pdf|video|audio|attachment)s?\b", said)
        return bool(is_read or _IS_READ.search(tool) or (is_file and not _IS_WRITTEN.search(tool)))
    # Without a word on where the file is, a bare file name is more often a label for content.
    is_path = "path" in said or re.search(r"\bfrom (?:\w+ ){0,2}file\b", said)
    return bool(is_path and (is_read or _IS_READ.search(tool)) and not _IS_REMOTE.search(context))


def _affirms(pattern: re.Pattern[str], text: str) -> bool:
    found = pattern.search(text)
    denial = r"\b(?:not|never|without|cannot|instead of|no|how to)\b|n't\b"
    return found is not None and not re.search(denial, text[: found.start()][-30:])


def _words(name: str) -> str:
    return " ".join(words_of(name[-OPENING:]))


def _first_sentence(text: str | None) -> str:
    opening = re.split(r"(?<!e\.g)\.\s|\n\s*\n", (text or "").lstrip()[:OPENING], maxsplit=1)[0]
    return " ".join(opening.lower().split())
