"""Matches each tool of one surface with the tool that it became in the next."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from tooldexd.analysis.fingerprint import tool_fingerprint
from tooldexd.analysis.values import as_object, canonical
from tooldexd.analysis.words import DESTRUCTIVE_VERBS, words_of
from tooldexd.model.change import Change
from tooldexd.model.surface import Definition, Subject, Tool, tool_description, tool_name

# Similarity runs from 0 to 1. A rename seldom keeps more than one of name, text and parameters.
MIN_RENAME_SIMILARITY = 0.45
MIN_SUCCESSOR_SIMILARITY = 0.3
# Below this, a new tool that best matches several removed ones is taken as their merger.
MIN_CERTAIN_SIMILARITY = 0.75
# Each removed tool is compared with this many new ones, found by its rarest words.
MAX_CANDIDATES = 20
# A description says what the tool is in its first lines.
MAX_OPENING_CHARACTERS = 400

_STOP_WORDS = frozenset(
    words_of("a an and are as be by for from in is it of on or that the this to")
)
_VERB_KINDS = {
    verb: kind
    for kind, verbs in {
        "read": "get list read search find fetch query retrieve show view describe",
        "write": "create add update edit set write post put patch insert",
        "delete": " ".join([*DESTRUCTIVE_VERBS, "clear"]),
    }.items()
    for verb in words_of(verbs)
}


@dataclass(slots=True)
class Pairing:
    """Holds what became of each tool. Unchanged tools are left out."""

    changed: list[tuple[Tool, Tool]] = field(default_factory=list)
    renamed: list[tuple[Tool, Tool]] = field(default_factory=list)
    # Each with the name of a tool that may have taken over its job.
    removed: list[tuple[Tool, str | None]] = field(default_factory=list)
    added: list[Tool] = field(default_factory=list)
    copies_removed: list[Tool] = field(default_factory=list)
    copies_added: list[Tool] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Pair:
    """Holds two versions of a definition that differ. One is None if it came or went."""

    subject: Subject
    old: Definition | None
    new: Definition | None
    # That it came, went or was renamed.
    change: Change | None = None

    @property
    def sides(self) -> list[Definition]:
        return [side for side in (self.old, self.new) if side is not None]


def pair_tools(old: Sequence[Tool], new: Sequence[Tool]) -> Pairing:
    before, after, pairing = _by_name(old), _by_name(new), Pairing()
    gone = []
    for name in sorted(before.keys() | after.keys()):
        olds, news = _without_shared(before.get(name, []), after.get(name, []))
        if name not in after:
            gone.append(olds.pop())
        elif name not in before:
            pairing.added.append(news.pop())
        for was, now in zip_longest(olds, news):
            if was is None:
                pairing.copies_added.append(now)
            elif now is None:
                pairing.copies_removed.append(was)
            else:
                pairing.changed.append((was, now))
    if gone:
        _find_successors(gone, pairing)
    return pairing


def _by_name(tools: Sequence[Tool]) -> dict[str, list[Tool]]:
    named = defaultdict(list)
    for tool in tools:
        named[tool_name(tool)].append(tool)
    return named


def _without_shared(old: list[Tool], new: list[Tool]) -> tuple[list[Tool], list[Tool]]:
    if len(old) + len(new) == 1:
        return list(old), list(new)
    if len(old) == len(new) == 1 and canonical(old) == canonical(new):
        return [], []
    olds, news = ([(tool_fingerprint(tool), tool) for tool in side] for side in (old, new))
    before, after = (Counter(digest for digest, _ in side) for side in (olds, news))
    tools = dict(olds + news)
    lost, gained = (sorted(extra.elements()) for extra in (before - after, after - before))
    return [tools[digest] for digest in lost], [tools[digest] for digest in gained]


@dataclass(frozen=True, slots=True)
class _ToolFeatures:
    name: frozenset[str]
    text: frozenset[str]
    parameters: frozenset[str]

    @classmethod
    def of(cls, tool: Tool) -> "_ToolFeatures":
        name, text = (
            frozenset(word.removesuffix("s") for word in words_of(t[:MAX_OPENING_CHARACTERS]))
            - _STOP_WORDS
            for t in (tool_name(tool), tool_description(tool) or "")
        )
        names = as_object(as_object(tool.get("inputSchema")).get("properties"))
        return cls(
            name,
            text,
            frozenset("".join(words_of(name[:MAX_OPENING_CHARACTERS])) for name in names),
        )

    @property
    def index_terms(self) -> set[str]:
        return {*self.name, *self.text, *self.parameters, " ".join(sorted(self.name))}

    def similarity(self, other: "_ToolFeatures") -> float:
        name, text = _jaccard(self.name, other.name), _jaccard(self.text, other.text)
        # Parameters such as `id` or `path` are shared by tools that have nothing else in common.
        parameters = _jaccard(self.parameters, other.parameters) if name or text else 0
        if text > 0.5 and self.parameters == other.parameters:
            parameters = 1
        # Rewording keeps few words, so the square root gives those few more weight.
        score = 0.4 * name + 0.35 * math.sqrt(text) + 0.25 * parameters
        if self.name < other.name or other.name < self.name:
            # A prefix or suffix came or went.
            score += 0.2 * name + 0.1 * (self.parameters == other.parameters)
        if name == 1 or (text == 1 and self.parameters == other.parameters):
            return max(score, MIN_CERTAIN_SIMILARITY)
        ours, theirs = (
            {_VERB_KINDS[w] for w in side.name & _VERB_KINDS.keys()} for side in (self, other)
        )
        return score / 2 if name and ours and theirs and not ours & theirs else score


def _jaccard(ours: frozenset[str], theirs: frozenset[str]) -> float:
    both = len(ours & theirs)
    return both and both / (len(ours) + len(theirs) - both)


def _find_successors(gone: list[Tool], pairing: Pairing) -> None:
    # Tools are also merged into one that was there before, which then changes.
    targets = [*pairing.added, *(tool for _, tool in pairing.changed)]
    renamed: dict[int, int] = {}
    successors: dict[int, str] = {}
    unclaimed = dict(enumerate(pairing.added))
    ranked = sorted(_similarities(gone, targets), key=lambda found: -found[0])
    most_similar = {
        lost: target
        for similarity, lost, target in reversed(ranked)
        if similarity >= MIN_RENAME_SIMILARITY
    }
    claims = Counter(most_similar.values())
    for similarity, lost, target in ranked:
        is_new = target < len(pairing.added)
        needed = MIN_CERTAIN_SIMILARITY if claims[target] > 1 else MIN_RENAME_SIMILARITY
        if similarity >= needed and target in unclaimed and lost not in renamed:
            renamed[lost] = target
            del unclaimed[target]
        elif similarity >= (MIN_SUCCESSOR_SIMILARITY if is_new else MIN_RENAME_SIMILARITY):
            successors.setdefault(lost, tool_name(targets[target]))
    pairing.added = list(unclaimed.values())
    for index, tool in enumerate(gone):
        if index in renamed:
            pairing.renamed.append((tool, targets[renamed[index]]))
        else:
            pairing.removed.append((tool, successors.get(index)))


def _similarities(gone: list[Tool], targets: list[Tool]) -> Iterator[tuple[float, int, int]]:
    all_features = [_ToolFeatures.of(tool) for tool in targets]
    tools_by_term = defaultdict(list)
    for index, features in enumerate(all_features):
        for term in features.index_terms:
            tools_by_term[term].append(index)
    for lost, features in enumerate(map(_ToolFeatures.of, gone)):
        candidates: set[int] = set()
        for term in sorted(
            features.index_terms & tools_by_term.keys(), key=lambda c: (len(tools_by_term[c]), c)
        ):
            candidates.update(tools_by_term[term][:MAX_CANDIDATES])
            if len(candidates) >= MAX_CANDIDATES:
                break
        yield from (
            (features.similarity(all_features[target]), lost, target)
            for target in sorted(candidates)
        )
