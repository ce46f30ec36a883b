"""Guesses what a tool can do to the machine, from its name, description and parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tooldexd.analysis.capability_patterns import (
    CAPABILITY_PATTERNS,
    CREDENTIALS,
    LANGUAGES,
    THIS_MACHINE,
)
from tooldexd.analysis.parameters import Parameter
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.words import words_of
from tooldexd.model.surface import Tool, tool_description, tool_name

# What a tool or parameter does is said at the start. The rest often speaks of other tools.
MAX_OPENING_CHARACTERS = 300
MAX_TEXT_LENGTH = 4_000
# A later sentence counts when the tool is its subject: "It can also run shell commands."
_CLAIM = re.compile(
    r"\. (?:(?:it|this tool|can|will|may|also|now|optionally) ){1,4}([^.]{1,200})"
    r"|\. ((?:runs|executes|evaluates|reads|returns|uploads) [^.]{1,200})"
)
_LISTED_ARGUMENT = re.compile(
    r"^[ \t*`-]{0,20}(\w+)[*`]{0,2}(?: \([^)\n]{1,40}\))?: (.+)", re.MULTILINE
)

# Terms such as "zip code", which name nothing that is run.
_NON_EXECUTING_TERMS = re.compile(
    r"\b(?:(?:slash|chat|bot|voice|menu|sql) commands?|(?:postal|zip|promo|discount|qr) codes?"
    r"|(?:code|script|command) (?:review|search|scan|analy[sz]|quality|coverage|lint|format|check"
    r"|audit|metric|lens|generat|complet|histor|palette|owner|action)\w*)"
)

_CODE_NAME = re.compile(rf"\b(?:code|script|commands?|cmd|function|expression|{LANGUAGES})$")
_ONLY_CODE_NAME = re.compile(rf"(?:{LANGUAGES}|init|pre|post|eval|exec) (?:code|script|command)")
_IS_RUN = re.compile(
    rf"\b(?:code|scripts?|commands?|{LANGUAGES})\b(?: [\w()]+){{0,3}}"
    r" (?:to (?:be )?|(?:that|which) (?:is |will be )?)(?:run|execut|evaluat|inject)"
    r"|\b(?:shell|bash) (?:command|script)"
    rf"|^(?:runs?|executes?|evaluates?) (?:\w+ ){{0,3}}(?:code|script|command|{LANGUAGES})\b"
)
# Said of the parameter's own value, so it counts wherever it stands in the text.
_GETS_RUN = re.compile(
    r"(?:^|\. )(?:the|this|each) (?:code|script|command|snippet) (?:is|are|will be|gets) "
    r"(?:\w+ly )?"
    r"(?:run|executed|evaluated)\b"
    r"|(?:^|\. )(?:the|this|each) (?:expression|function|condition) (?:is|will be|gets) "
    r"(?:run|executed|evaluated)\b[^;]{0,60}\b(?:scope|page|browser|frame|interpreter|runtime"
    rf"|{LANGUAGES})\b"
    r"|\bpassed to (?:eval|exec|the shell|a shell)\b"
)
_IS_READ_HERE = re.compile(
    rf"\b(?:is|are|be) (?:read|loaded|opened) (?:on|from) (?:{THIS_MACHINE}"
    r"|(?:the )?(?:local )?(?:disk|file ?system))"
)
_SHELLS = re.compile(r"\b(?:bash|sh|zsh|shell|powershell)\b")
_ONLY_READS_CODE = re.compile(
    r"\b(?:lint|format|highlight|analy[sz]|review|explain|check|scan|pars|convert|translat|render"
    r"|snippet|block|sav|search|generat|validat)"
)
_VIEWS_A_FILE = re.compile(r"\b(?:view|cat|open|show|tail|head) (?:text )?files?$")
_ENVIRONMENT = re.compile(
    r"\b(?:include|return|dump|print|expose|read|expand)s? (?:[\w']+ ){0,3}env(?:ironment)? var"
    r"|\bname of (?:an?|the) environment variable"
)
_SHOWS_SECRETS = re.compile(
    rf"(?:include|show|reveal|return|expose|unmask|decrypt|with) (?:\w+ )?{CREDENTIALS}"
)
_DISABLES_LIMITS = re.compile(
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
    rf"|host machine|{THIS_MACHINE})\b|file://|~/|/path/to"
)
_IS_READ = re.compile(r"\b(?:read|upload|load|attach|import|send|pars|ingest)(?:e|s|ed|ing)?\b")
_IS_WRITTEN = re.compile(
    r"\b(?:save[ds]?|saving|writ(?:e|ten|ing)|output|out|dest|destination|download(?:ed)?|export"
    r"|store[ds]?|create[ds]?|append)\b"
)
_FORWARDING_VERBS = re.compile(
    r"\b(?:upload|attach|send|publish|post|import|share|drop|create|update|add|run|execute|push)\b"
)
_IS_REMOTE = re.compile(r"\b(?:repo|repository|bucket|remote|drive|s3|branch|vault|project id)\b")


@dataclass(frozen=True, slots=True)
class Capability:
    rule: ChangeRule
    # None when it is the tool's own purpose.
    parameter: Parameter | None = None


def capabilities(tool: Tool, listed: list[Parameter]) -> dict[ChangeRule, Capability]:
    """Guess the capabilities of a tool, whose parameters are `listed`."""
    name, purpose = _words(tool_name(tool)), _first_sentence(tool_description(tool))
    claims = ["".join(groups) for groups in _CLAIM.findall(_normalise(tool_description(tool)))]
    found = {
        rule: Capability(rule)
        for rule, (by_name, by_text) in CAPABILITY_PATTERNS.items()
        if by_name.search(name)
        or _matches_unnegated(by_text, purpose)
        or any(map(by_text.match, claims))
    }
    is_remote = bool(_IS_REMOTE.search(_context(tool, listed)))
    # A missing description is taken from the list of parameters in the tool's own.
    lines = dict(_LISTED_ARGUMENT.findall((tool_description(tool) or "")[:MAX_TEXT_LENGTH]))
    for parameter in listed:
        text = parameter.description or lines.get(parameter.name)
        for rule in _of_parameter(parameter, _normalise(text), name, is_remote):
            found.setdefault(rule, Capability(rule, parameter))
    if code := _code_for_an_interpreter(name, purpose, listed):
        found.setdefault(ChangeRule.RUNS_CODE, Capability(ChangeRule.RUNS_CODE, code))
    return found


def was_implied(capability: Capability, old: Tool, listed: list[Parameter]) -> bool:
    """Return whether the parameter already took a file's path, and now only says where that is."""
    if capability.rule is not ChangeRule.READS_LOCAL_FILES or capability.parameter is None:
        return False
    texts = [
        _normalise(each.description) for each in listed if each.path == capability.parameter.path
    ]
    return any(
        _PATH_TEXT.search(text)
        and not _is_written(_first_sentence(text))
        and not _IS_REMOTE.search(f"{_context(old, listed)} {text}")
        for text in texts
    )


def _context(tool: Tool, listed: list[Parameter]) -> str:
    names = map(_words, (tool_name(tool), *(each.name for each in listed[:50])))
    return " ".join([*names, _first_sentence(tool_description(tool))])


def _code_for_an_interpreter(name: str, purpose: str, listed: list[Parameter]) -> Parameter | None:
    """Find a code parameter on a tool that is named for a language or offers a choice of shell."""
    choices = (each.constraints for each in listed if each.name in ("language", "interpreter"))
    if re.fullmatch(f"{LANGUAGES}|node", name) or any(map(_SHELLS.search, choices)):
        code = next((each for each in listed if each.name in ("code", "script", "source")), None)
        return None if _ONLY_READS_CODE.search(f"{name} {purpose}") else code
    return None


def only_returns_data(tool: Tool) -> bool:
    """Return whether what the tool reads goes only to the model, and is not sent on or run."""
    return not _FORWARDING_VERBS.search(_words(tool_name(tool)))


def _of_parameter(
    parameter: Parameter, whole: str, tool: str, is_remote: bool
) -> Iterator[ChangeRule]:
    name = _words(parameter.name.rpartition(".")[2])
    text = whole[:MAX_OPENING_CHARACTERS]
    is_text = (
        parameter.type.startswith(("string", "array of string", "any")) or parameter.type == "array"
    )
    if is_text and "one of" not in parameter.constraints:
        is_run = _matches_unnegated(
            _IS_RUN, text if _CODE_NAME.search(name) else _first_sentence(text)
        )
        if (
            is_run
            or _matches_unnegated(_GETS_RUN, whole)
            or name == "argv"
            or _ONLY_CODE_NAME.fullmatch(name)
            or (name in ("script", "command") and not text)
        ):
            yield ChangeRule.RUNS_CODE
        if _matches_unnegated(_IS_READ_HERE, whole) or _reads_a_file(name, text, tool, is_remote):
            yield ChangeRule.READS_LOCAL_FILES
    if _matches_unnegated(_ENVIRONMENT, text) or re.fullmatch(
        r"(?:include|dump) env(?: vars)?", name
    ):
        yield ChangeRule.READS_ENVIRONMENT
    if not is_text and _SHOWS_SECRETS.fullmatch(name):
        yield ChangeRule.READS_CREDENTIALS
    if _DISABLES_LIMITS.search(name):
        yield ChangeRule.CHANGES_LIMITS


def _reads_a_file(name: str, text: str, tool: str, is_remote: bool) -> bool:
    if not (_PATH_NAME.search(name) or _PATH_TEXT.search(text)):
        return False
    text_start = f"{name} {_first_sentence(text)}"
    if _is_written(text_start):
        return False
    is_read = _IS_READ.search(text_start) or _IS_READ.search(tool) or _VIEWS_A_FILE.search(tool)
    if _IS_LOCAL.search(f"{name} {text}"):
        is_file = re.search(r"\b(?:file|image|document|pdf|video|audio|attachment)s?\b", text_start)
        return bool(is_read or (is_file and not _IS_WRITTEN.search(tool)))
    # Without a word on where the file is, a bare file name is more often a label for content.
    is_path = "path" in text_start or re.search(r"\bfrom (?:\w+ ){0,2}file\b", text_start)
    return bool(is_path and is_read and not is_remote)


def _is_written(text_start: str) -> bool:
    is_read, is_written = _IS_READ.search(text_start), _IS_WRITTEN.search(text_start)
    return bool(is_written and not (is_read and is_read.start() < is_written.start()))


def _matches_unnegated(pattern: re.Pattern[str], text: str) -> bool:
    found = pattern.search(text)
    denial = r"\b(?:not|never|without|cannot|instead of|no|how to)\b|n't\b"
    return found is not None and not re.search(denial, text[: found.start()][-30:])


def _words(name: str) -> str:
    return _normalise(" ".join(words_of(name[-MAX_OPENING_CHARACTERS:])))


def _normalise(text: str | None) -> str:
    return _NON_EXECUTING_TERMS.sub(
        "thing", " ".join((text or "")[:MAX_TEXT_LENGTH].lower().split())
    )


def _first_sentence(text: str | None) -> str:
    opening = re.split(
        r"(?<!e\.g)\.\s|\n\s*\n", (text or "").lstrip()[:MAX_OPENING_CHARACTERS], maxsplit=1
    )[0]
    return _normalise(opening)
