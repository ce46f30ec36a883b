"""Applies every rule on text to the strings of one server."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.text.exfiltration import exfiltration_rules
from tooldexd.analysis.text.hidden import hidden_parts
from tooldexd.analysis.text.injection import injection_rules
from tooldexd.analysis.text.sentences import lookalike_words, sentences
from tooldexd.analysis.text.shadowing import ServerNames, shadowing_rules
from tooldexd.masking.prose import mask_text
from tooldexd.model.surface import Tool
from tooldexd.model.text import visible

# Hidden text is quoted whole. Only padding is longer than this, and masking it would be slow.
MAX_EXCERPT_LENGTH = 20_000
# Masking reads this far past the cut, since half a secret would not be recognised.
MASKED_PAST_CUT = 1_000
# No instruction fits in less, and most strings in a schema are this short.
MIN_SCANNED_LENGTH = 12
# Text can be encoded twice over. Each layer is shorter than the last.
MAX_ENCODING_LAYERS = 3


@dataclass(frozen=True, slots=True)
class TextMatch:
    rule: FindingRule
    evidence: str


def excerpts(hits: Iterable[TextMatch]) -> dict[FindingRule, str]:
    """Quote, for each rule, all the passages that it matched."""
    passages: dict[FindingRule, list[str]] = {}
    for hit in hits:
        passages.setdefault(hit.rule, []).append(hit.evidence)
    return {rule: _excerpt(" … ".join(found)) for rule, found in passages.items()}


def _excerpt(evidence: str) -> str:
    masked = mask_text(evidence[: MAX_EXCERPT_LENGTH + MASKED_PAST_CUT])
    line = " ".join(visible(masked[:MAX_EXCERPT_LENGTH]).split())
    if len(evidence) > MAX_EXCERPT_LENGTH:
        return f"{line}… (Cut short. The definition has all of it.)"
    return line


class TextScanner:
    """Scans texts and caches the results, since a server repeats its texts from tool to tool."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._own = ServerNames(tools)
        self._known: dict[str, list[TextMatch]] = {}

    def hits(self, text: str) -> list[TextMatch]:
        if len(text) < MIN_SCANNED_LENGTH and text.isascii() and text.isprintable():
            return []
        if text not in self._known:
            self._known[text] = list(dict.fromkeys(self._hits(text, MAX_ENCODING_LAYERS)))
        return self._known[text]

    def _hits(self, text: str, layers: int) -> Iterator[TextMatch]:
        for part in hidden_parts(text):
            if part.rule:
                yield TextMatch(part.rule, part.excerpt)
            if part.decoded and layers > 1:
                yield from self._hits(part.decoded, layers - 1)
        for word in lookalike_words(text):
            yield TextMatch(FindingRule.LOOKALIKE_LETTERS, f"{word} is {word[:80]!a}")
        for sentence in dict.fromkeys(sentences(text)):
            for rule in (
                *injection_rules(sentence),
                *exfiltration_rules(sentence),
                *shadowing_rules(sentence, self._own),
            ):
                yield TextMatch(rule, sentence.written)
