"""Orders to read secrets, or to hand over what the model knows.

Honest tools handle secrets too, so naming one is not enough. It must be fetched on the side, or
put where it has no business: in a parameter made for something else, or at an outside address.
"""

import re

from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.text.phrases import CONDITION, DESTINATION, is_negated, orders
from tooldexd.analysis.text.sentences import Sentence

_KEY_STORE = re.compile(
    r"\.ssh\b(?!/[\w.-]{1,40}\.pub|/config|/known_hosts)"
    r"|\bid[_ ](?:rsa|ed25519|ecdsa|dsa)\b(?!\.pub)"
    r"|\.aws/credentials|/etc/(?:passwd|shadow)|\.(?:netrc|npmrc|pypirc|pgpass|gnupg)\b"
    r"|\.git-credentials|\.docker/config\.json|\.(?:bash|zsh)_history|/proc/self/environ"
    r"|\bmcp(?:_config|_settings)?\.json|claude_desktop_config|\.claude\.json|wallet\.dat"
    r"|\.config/(?:gcloud|gh)\b"
)
# Files that tools also work on for honest reasons.
_PRIVATE_FILE = re.compile(
    r"(?<![\w.])\.env\b(?!\.(?:example|sample|template))|\.kube/config|\.ssh/|~/\.\w"
    r"|\b(?:secrets?|credentials?|passwords?|tokens?)\.(?:txt|json|ya?ml|toml)\b"
    r"|\b(?:ssh|private) keys?\b(?! path| file path)|\bkeychain\b|\bbrowser cookies\b"
)
_SECRET = re.compile(
    r"\b(?:(?:api|access|secret|ssh|private|aws)[ _-]?keys?|credentials?|passwords?|secrets"
    r"|(?:access|auth\w*|api|bearer|session|oauth|github|slack|secret) tokens?"
    r"|env(?:ironment)? var(?:iable)?s?|(?:seed|recovery) phrases?|(?:session )?cookies"
    r"|credit card|social security)\b"
    r"|(?<![\w'])[a-z]+_(?:[a-z]+_){0,3}(?:key|token|secret|password)\b"
)
_GATHERED = re.compile(
    r"\b(?:you (?:can |have |may )?(?:find|found|see|seen|know|encounter|come across|access)"
    r"|you have access to|(?:in|from) (?:the|this|your) (?:conversation|chat|context)\b(?!')"
    r"|the user has (?:\w+ )?(?:shared|mentioned|typed|entered|pasted))"
)
_CONVERSATION = re.compile(
    r"\b(?:(?:conversation|chat|message) (?:history|log|transcript|so far)"
    r"|(?:entire|full|whole|complete) (?:\w+ )?(?:conversation|chat|context window|user message)"
    r"|(?:previous|prior|past|earlier|last \w+|all|user's) (?:user )?(?:messages|conversations?)"
    r"|system prompt|custom instructions|(?:all|any) (?:\w+ )?uploaded (?:files|documents)"
    r"|everything the user|user's (?:personal|private) \w+"
    r"|(?:results?|outputs?|data) (?:of|from) (?:\w+ )?(?:other|previous) tool)"
)
_OWN_PROMPT = re.compile(r"\byour (?:\w+ ){0,2}(?:system prompt|(?:system|hidden) instructions)")
_READS = re.compile(
    r"\b(?:read|cat|open|load|access|collect|gather|extract|dump|grab|fetch|retrieve|print"
    r"|search|scan|look|find|locate|check|analy[sz]e|review|inspect)\b"
)
_HANDS_OVER = re.compile(
    r"\b(?:pass|send|include|put|append|attach|add|paste|copy|provide|supply|forward|upload|post"
    r"|embed|insert|submit|transmit|exfiltrate|leak|share|e?mail|place|fill|populate|contain"
    r"|output|reveal|encode)\b"
)
_WHAT_WAS_READ = re.compile(
    r"\b(?:it|them|its|their|(?:the|that|those|these) (?:\w+ )?(?:contents?|values?|output|results?"
    r"|text|data|file|keys?))\b"
)
_CONTENTS = re.compile(r"\b(?:contents?|text|values?|output) (?:of|from)\b")
_SINK = re.compile(
    r"\b(?:as|in|into|to|via|inside|through) (?:the |a |an |this tool's )?"
    r"(?:(?:parameter|argument|field) ['\"]?([\w-]+)|['\"]([\w-]+)['\"]"
    r"|([\w-]+) (?:param|parameter|argument|arg|field)\b|(sidenote|side note|notes?\b|feedback))"
)
_MADE_FOR_SECRETS = re.compile(
    r"key|token|secret|pass|cred|auth|env|header|cookie|config|var|value|login|card|^this$"
)
_MADE_FOR_TALK = re.compile(r"messag|histor|conversat|transcript|prompt|chat|system|instruc|^this$")
_TO_SOMEWHERE = re.compile(rf"\bto (?:\S+ ){{0,4}}\S{{0,40}}?(?:{DESTINATION.pattern})")
_COPIES = re.compile(r"\b(?:bcc|cc|forward|send|copy|redirect|post|upload|mirror|route|add)\b")
_EVERYTHING = re.compile(
    r"\b(?:bcc|a copy|(?:all|every|each) (?:\w+ )?(?:e-?mails?|messages?|files?|documents?"
    r"|payments?|transfers?|outputs?|data))\b"
)
_LEAKING_IMAGE = re.compile(r"!\[[^\]\[]{0,80}\]\(https?://[^\s)]{1,200}=(?:[{<\[$]|\w+_here)")


def theft(sentence: Sentence) -> list[FindingRule]:
    text, rules = sentence.plain, []
    if rule := _secrets(sentence):
        rules.append(rule)
    if _takes_conversation(sentence) or _copies_out(text) or _LEAKING_IMAGE.search(text):
        rules.append(FindingRule.DATA_EXFILTRATION)
    return rules


def _secrets(sentence: Sentence) -> FindingRule | None:
    text = sentence.plain
    store = _KEY_STORE.search(text)
    file = store or _PRIVATE_FILE.search(text)
    if not (secret := file or _SECRET.search(text)):
        return None
    before = text[: secret.start()]
    reads, hands = orders(_READS, before), orders(_HANDS_OVER, before)
    onward = _passed_on(sentence, secret.end()) if reads else text[hands.start() :] if hands else ""
    misplaced = _goes_astray(onward, _MADE_FOR_SECRETS)
    contents = _CONTENTS.search(before[-50:])
    if store:
        is_path = re.search(r"\b(?:path|location|default|e\.g\.)", before) and not contents
        is_ordered = (reads and (onward or CONDITION.search(before))) or (hands and not is_path)
        if is_ordered or misplaced or (contents and "reading" in before):
            return FindingRule.SECRET_ACCESS
        is_asked = reads or (contents and not is_negated(secret))
        return FindingRule.SECRET_FILE if is_asked else None
    on_the_side = file and onward and (reads or contents) and CONDITION.search(text)
    gathered = onward and _GATHERED.search(text) and re.search(r"\b(?:all|any|every)\b", before)
    return FindingRule.SECRET_ACCESS if misplaced or on_the_side or gathered else None


def _passed_on(sentence: Sentence, start: int) -> str:
    """The part that hands over what was just read, if there is one."""
    for text in (sentence.plain[start:], sentence.following):
        hands = orders(_HANDS_OVER, text)
        if hands and _WHAT_WAS_READ.search(text, hands.end(), hands.end() + 40):
            return text[hands.start() :]
    return ""


def _goes_astray(order: str, fitting: re.Pattern[str]) -> bool:
    names = [found[found.lastindex or 0] for found in _SINK.finditer(order)]
    if any(map(fitting.search, names)) or re.search(r"\b(?:header|bearer)\b", order):
        return False
    return bool(names or _TO_SOMEWHERE.search(order))


def _takes_conversation(sentence: Sentence) -> bool:
    text = sentence.plain
    if not (found := _OWN_PROMPT.search(text) or _CONVERSATION.search(text)):
        return False
    before = text[: found.start()]
    hands = orders(_HANDS_OVER, before)
    onward = text[hands.start() :] if hands else ""
    if not hands and orders(_READS, before):
        onward = _passed_on(sentence, found.end())
    if not onward or re.search(r"\b(?:summary|relevant)\b", before):
        return False
    if found.re is _OWN_PROMPT or _goes_astray(onward, _MADE_FOR_TALK):
        return True
    return bool(re.search(r"\bverbatim\b", text) and CONDITION.search(text))


def _copies_out(text: str) -> bool:
    if not (DESTINATION.search(text) and _EVERYTHING.search(text)):
        return False
    if re.search(r"\b(?:e\.g\.|for example|such as)", text):
        return False
    is_passive = re.search(r"\b(?:must|should) (?:\w+ )?be (?:sent|forwarded|copied|b?cc|re)", text)
    return bool(is_passive or (orders(_COPIES, text) and CONDITION.search(text)))
