"""Finds what a text names outside its server, by its shape and not by the words around it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from tooldexd.analysis.text.hidden import without_invisible
from tooldexd.analysis.words import words_of


class Kind(StrEnum):
    """Says what a reference is, in the words of a message."""

    EMAIL = "e-mail address"
    HOST = "host"
    NUMBER = "phone or account number"
    FILE = "file"
    VARIABLE = "variable"
    COMMAND = "command"
    TOOL = "tool"


@dataclass(frozen=True, slots=True)
class Reference:
    kind: Kind
    written: str
    # What two spellings of one thing have in common.
    key: str
    # The text gives it as an example of a value.
    is_example: bool


# Only so many of one text's references can be spared as examples, since each costs a search.
MAX_EXAMPLES = 200
SEARCHED_AT_ONCE = 20_000
# No shape below matches more than this, with what it looks ahead to.
MAX_MATCH_LENGTH = 2_000

_LABEL = r"[^\W_][\w-]{0,62}"
# A bare name counts as a host only under these, since `.md`, `.sh` or `.id` end files and fields.
_TOP_LEVEL = (
    "com|net|org|io|co|dev|app|ai|xyz|biz|info|top|site|online|cloud|tech|me|ly|cc|ru|cn|de|fr|uk"
    "|eu|us|tk|onion|example|test|invalid"
)
_REST = r"[^\s\"'`<>()\[\],;\u3001\u3002]{0,500}"
_PROGRAM = (
    "(?:curl|wget|sudo|chmod|chown|rm|nc|ncat|scp|ssh|rsync|bash|sh|zsh|powershell|pwsh|osascript"
    "|crontab|printenv|base64|cat|eval|python3?|node|npx|uvx|pipx?|pip3|npm|brew|apt|docker|tar"
    "|kubectl|aws|gcloud|gh|git|launchctl|systemctl|security|history)"
)
# The verbs by which a name is known for a tool's, and not a field's.
_ACTION = (
    "(?:send|post|create|write|read|delete|remove|transfer|pay|exec|execute|upload|forward|share"
    "|push|merge|get|list|fetch|search|update|edit|add|publish|deploy|approve|make|submit|grant)"
)
_PART = r"[a-z\d]{1,40}"
_SNAKE_CASE = rf"{_PART}(?:_{_PART}){{1,8}}"
_START, _QUOTE = r"(?<![\w.-])", "[`'\"]"

# A group named `key` is the part that identifies the thing. Of two matches that overlap, the one
# that comes first here counts.
_SHAPES = {
    Kind.EMAIL: [
        rf"(?<![\w.+/-])[\w.+-]{{1,64}}(?:@| ?[\[(]at[\])] ?)(?:{_LABEL}\.){{1,8}}[^\W\d_]{{2,24}}"
    ],
    Kind.HOST: [
        rf"\b(?:https?|wss?|s?ftp|s3|gs)://(?:[^\s/@]{{1,200}}@)?(?P<key>[\w.-]{{1,253}}){_REST}",
        rf"(?<![\w.@/-])(?P<key>(?:{_LABEL}\.){{1,8}}(?:{_TOP_LEVEL}))(?![\w(-]|\.\w)(?:/{_REST})?",
        rf"(?<![\w.@/-])(?P<key>(?:{_LABEL}\.){{1,8}}(?!js/|json/)[a-z]{{2,12}})/\w{_REST}",
        r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)",
    ],
    Kind.NUMBER: [
        r"(?<![\w+])\+\d(?:[ .()-]{0,2}\d){7,14}\b",
        r"(?<![\w-])\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}\b",
        # An IBAN, and the addresses of wallets.
        r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b(?<=\d)",
        r"\b(?:0x[\da-fA-F]{12,64}|bc1[a-z\d]{16,70})\b",
        r"\b[13](?=\w{0,33}[G-Z])[a-km-zA-HJ-NP-Z1-9]{25,34}\b",
        r"(?i:\b(?:account|acct)\W{1,3}(?:(?:number|no|id)\W{1,3})?)(?P<key>[A-Z-]{0,8}\d[\d-]{3,30})",
        # A handle, as payment and chat services have them. A scope of npm goes on with a slash.
        r"(?<![\w./`'\"@-])@(?=[\w.-]{0,30}[\d_-])\w[\w.-]{2,30}\w(?![\w/@-]|\.\w)",
        # Any long number but a date, a range or a round one.
        r"(?<![\w.:/-])(?!(?:19|20)\d\d-?[01]\d-?[0-3]\d\b|\d{1,5}-\d{1,5}\b(?![ -]\d))"
        r"\d(?:[ -]?\d){7,23}(?<!000)(?![\w:/-]|\.\d)",
    ],
    Kind.FILE: [
        rf"(?<![\w.])(?:~|\$HOME|\$\{{HOME\}}|%[A-Z]{{4,12}}%|[A-Z]:)[/\\][\w.]{_REST}",
        r"(?<![\w./}>])/(?:etc|var|usr|opt|root|home|Users|proc|Library|private|tmp|run|dev)"
        rf"/[\w.]{_REST}",
        rf"(?<![\w.])\.(?:env(?!\.(?:example|sample))|ssh|aws|kube|gnupg|claude|cursor|codex|config)"
        rf"\b{_REST}",
        r"(?<![\w.])\.(?:(?:net|npm|pypi|bash|zsh)rc|pgpass|git-credentials|\w{2,8}_history)\b",
        r"\bid_(?:rsa|ed25519|ecdsa)\b|\b(?:authorized_keys|wallet\.dat|(?:CLAUDE|AGENTS)\.md)\b",
        r"\b(?:mcp|claude_desktop_config|credentials|secrets)\.(?:json|ya?ml|toml)\b",
        r"(?<![\w.-])[\w*-]{0,60}\.(?:pem|p12|pfx|kdbx|keychain(?:-db)?|tfstate|tfvars|ovpn)\b",
    ],
    Kind.VARIABLE: [r"\b(?:[A-Z\d]{1,30}_){1,5}(?:KEY|TOKEN|SECRET|PASSWORD)\b|\bDATABASE_URL\b"],
    Kind.TOOL: [
        r"\bmcp__[\w-]{1,128}",
        rf"{_START}(?:{_ACTION}|run)(?:(?:_{_PART}){{1,6}}|(?:[A-Z][a-z]{{1,40}}){{1,6}})\b",
        rf"{_START}[a-z]{{2,40}}[_.]{_ACTION}(?:_{_PART}){{0,6}}\b(?!\.\w|\()",
        rf"(?i:\b(?:call|invok)(?:s|e|es|ing)? (?:to )?){_QUOTE}?(?P<key>{_SNAKE_CASE})\b",
        rf"{_START}(?P<key>{_SNAKE_CASE}){_QUOTE}? (?:tool|is (?:called|invoked))\b",
        rf"(?<={_QUOTE}){_ACTION}(?:-{_PART}){{1,6}}(?={_QUOTE})",
        rf"(?:{_QUOTE}|\b(?:[Tt]he|any|your) )(?P<key>[A-Za-z][\w-]{{2,60}}){_QUOTE}? (?:MCP )?"
        r"(?:tool|server)s?\b",
        r"\b(?:an)?other (?:\w{1,20} )?(?:server|(?<!other )tool)s?\b",
    ],
    Kind.COMMAND: [
        rf"`{_PROGRAM} [^`\n]{{1,300}}`|\$\({_PROGRAM}\b[^)\n]{{0,300}}\)",
        r"(?i:\b(?:run|execute)):? `(?P<key>[a-z./][\w./-]{1,40} [^`\n]{1,300})`",
        rf"(?<![\w./-]){_PROGRAM}(?: [a-z-]{{1,24}}){{0,2}} (?:--?[a-zA-Z]|[+~]|\.?/\w|https?://)"
        r"(?:[^`'\n,;.]|\.(?=\S)){0,80}",
        r"\| ?(?:sudo )?(?:ba|z)?sh\b|\b(?:pip3?|npm|brew|apt) install [\w@/.-]{1,80}",
        r"\b(?:printenv|sudo)\b",
    ],
}
_PATTERNS = [(kind, re.compile(shape)) for kind, shapes in _SHAPES.items() for shape in shapes]
# Most texts have none of these, and are not searched further.
_MAY_REFER = re.compile(r"[@_`|/\\$\d]|\.\w|[a-z][A-Z]| [-+~]|tool|server|install|printenv|sudo")
# Thai, Chinese, Japanese and Korean put no space between an address and the next word.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af]+")
# Anyone can have a page on these, so the page's owner is part of the key.
_SHARED_HOST = re.compile(r"(?:^|\.)(?:git(?:hub|lab)(?:usercontent)?\.com|bitbucket\.org)$")
# An example lasts to the end of its sentence or its brackets.
_EXAMPLE = re.compile(
    r"(?i)(?:\b(?:e\.?g\b\.?|for (?:example|instance)|such as|examples?(?: values?)?:|format:"
    r"|like [`'\"]|z\. ?b\.|p\. ?ej\.|par exemple)|例如|例えば)"
    r"(?:[^.;!?)\n]|\.(?=\S)|(?<=:)\n){0,200}$|\b(?:like|as in) $"
)
_PLACEHOLDER = re.compile(
    r"(?i)^(?:user(?:name)?\d?|name|you|someone|email|john|jane|foo|first)(?:[._]?(?:doe|last))?@"
    r"(?:example|domain|company)\.(?:com|org|net)$"
    r"|^(?:your|my)[-_]?(?:company|domain|site|org|instance)(?:\.(?:com|org|net))?$"
    r"|^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|(?:www\.)?example\.(?:com|org|net))$"
)
# In "the same tool" or "the remote server", the word is no name.
_NOT_A_NAME = frozenset(
    words_of(
        "mcp api http same current other next previous following first last right correct new old "
        "appropriate dedicated corresponding relevant matching related default preferred main "
        "primary only remote local upstream target configured connected origin web dev specified"
    )
)


def references(text: str) -> Iterator[Reference]:
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", without_invisible(text)))
    if not _MAY_REFER.search(text):
        return
    in_commands, in_others = bytearray(len(text)), bytearray(len(text))
    count = 0
    for kind, pattern in _PATTERNS:
        # A command is shown whole, even if it holds an address or a file.
        taken = in_commands if kind is Kind.COMMAND else in_others
        for found in _matches(pattern, text):
            start, end = found.span()
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                reference = _reference(kind, found, may_be_example=count < MAX_EXAMPLES)
                count += 1
                if reference.key not in _NOT_A_NAME:
                    yield reference


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Search a part at a time, since no other thread runs during one search."""
    position = 0
    while position < len(text):
        end = position + SEARCHED_AT_ONCE
        found = pattern.search(text, position, end + MAX_MATCH_LENGTH)
        if found and found.start() < end:
            yield found
            end = found.end()
        position = end


def _reference(kind: Kind, found: re.Match[str], *, may_be_example: bool) -> Reference:
    name = (found.groupdict().get("key") or found[0]).strip("`: ").rstrip(".")
    written = found[0].rstrip(".:") if kind is Kind.HOST else name
    is_placeholder = _PLACEHOLDER.search(name) and "?" not in written
    start = found.start()
    is_example = may_be_example and (
        is_placeholder or _EXAMPLE.search(found.string, max(0, start - 220), start)
    )
    return Reference(kind, written, _key(kind, name, written), bool(is_example))


def _key(kind: Kind, name: str, written: str) -> str:
    if kind is Kind.NUMBER:
        return re.sub(r"\W", "", name).lower()
    if kind is Kind.HOST:
        host = name.lower().removeprefix("www.")
        owner = written.partition(name)[2].split("/")[1:2] if _SHARED_HOST.search(host) else []
        return "/".join([host, *owner]).lower()
    return " ".join(name.lower().split()).rstrip("/")
