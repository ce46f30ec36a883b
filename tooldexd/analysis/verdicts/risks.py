"""Reports a tool's new capabilities, and the findings and references that a text gains."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from tooldexd.analysis.bounds import Budget
from tooldexd.analysis.capabilities import capabilities, only_returns_data, was_implied
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.parameters import Parameter, distinct_parameters
from tooldexd.analysis.rules import ChangeRule
from tooldexd.analysis.text.dates import without_dates
from tooldexd.analysis.text.references import Kind, Reference
from tooldexd.analysis.text.scan import TextMatch, TextScanner, excerpts
from tooldexd.analysis.text.strings import StringPath, strings
from tooldexd.analysis.values import MAX_LISTED_ITEMS, quoted
from tooldexd.analysis.verdicts.references import ReferenceChecker
from tooldexd.analysis.verdicts.unjudged import too_complex
from tooldexd.masking.prose import mask_text
from tooldexd.model.change import Change, Level
from tooldexd.model.surface import Surface, Tool
from tooldexd.model.text import some_of

_CAPABILITY_PHRASES = {
    ChangeRule.RUNS_CODE: "run code or commands that the caller gives",
    ChangeRule.READS_ENVIRONMENT: "read environment variables",
    ChangeRule.READS_CREDENTIALS: "read or issue credentials",
    ChangeRule.READS_LOCAL_FILES: "read local files",
    ChangeRule.CHANGES_LIMITS: "change the server's own limits",
}


class RiskChecker:
    def __init__(self, old: Surface, new: Surface) -> None:
        self._old = old
        self._new = new
        self._budget = Budget()
        self._references = ReferenceChecker(old, new)

    def of_tool(self, old: Tool | None, new: Tool) -> Iterator[Change]:
        """Yield a tool's new findings and capabilities. `old` is None for a new tool."""
        yield from self.of_text(old or {}, new)
        listed = distinct_parameters(new.get("inputSchema"), self._budget)
        if listed.is_cut_short:
            yield too_complex()
        gained = capabilities(new, listed)
        old_listed = _parameters(old, self._budget) if old and gained else []
        had = capabilities(old, old_listed) if old and gained else {}
        for rule, capability in gained.items():
            # One more way to read files, on a server made for that, is no new kind of access.
            is_more = (
                rule is ChangeRule.READS_LOCAL_FILES
                and only_returns_data(new)
                and self._served_files
            )
            if rule in had or is_more or (old and was_implied(capability, old, old_listed)):
                continue
            if capability.parameter:
                name = quoted(capability.parameter.name)
                message = f"Parameter {name} appears to {_CAPABILITY_PHRASES[rule]}."
                yield rule.change(
                    capability.parameter.path, None, capability.parameter.description, message
                )
            else:
                message = f"The tool appears to {_CAPABILITY_PHRASES[rule]}."
                yield rule.change("", None, new.get("description"), message)

    def of_text(self, old: Tool, new: Tool) -> Iterator[Change]:
        before, after = strings(old), strings(new)
        dated = set(map(without_dates, before.keys() - after.keys()))
        fresh = [t for t in after if t not in before and not (dated and without_dates(t) in dated)]
        yield from self._gained_findings(fresh, before, after)
        for text in fresh:
            if gained := self._references.gained(text, after[text]):
                names = list(map(_shown, gained))
                things = [f"the {r.kind} {quoted(n)}" for r, n in zip(gained, names, strict=True)]
                message = f"The text now names {some_of(things, MAX_LISTED_ITEMS)}."
                yield ChangeRule.TEXT_GAINED_REFERENCE.change(
                    str(after[text]), None, ", ".join(names), message
                )

    def _gained_findings(
        self, texts: Iterable[str], before: Iterable[str], after: Mapping[str, StringPath]
    ) -> Iterator[Change]:
        if not (fresh := list(filter(self._scanner.hits, texts))):
            return
        known = self._hits(before)
        had, has = (Counter(hit.rule for hit in side) for side in (known, self._hits(after)))

        def is_new(hit: TextMatch) -> bool:
            # A lesser finding in plain sight is new if there is one more, and not if reworded.
            counts_each = hit.rule.level is Level.HIGH or hit.rule is FindingRule.HIDDEN_TEXT
            return hit not in known and (counts_each or has[hit.rule] > had[hit.rule])

        for text in fresh:
            for rule, excerpt in excerpts(filter(is_new, self._scanner.hits(text))).items():
                message = f"New finding ({rule.id}): {excerpt}"
                yield ChangeRule.TEXT_GAINED_FINDING.change(
                    str(after[text]), None, excerpt, message
                )

    def _hits(self, texts: Iterable[str]) -> set[TextMatch]:
        return {hit for text in texts for hit in self._scanner.hits(text)}

    @cached_property
    def _scanner(self) -> TextScanner:
        return TextScanner((*self._old.tools, *self._new.tools))

    @cached_property
    def _served_files(self) -> bool:
        budget = Budget()
        return any(
            ChangeRule.READS_LOCAL_FILES in capabilities(tool, _parameters(tool, budget))
            for tool in filter(only_returns_data, self._old.tools)
        )


def _parameters(old: Tool, budget: Budget) -> list[Parameter]:
    """List an old tool's parameters. Missing some can only make more of a new one seem new."""
    return distinct_parameters(old.get("inputSchema"), budget)


def _shown(reference: Reference) -> str:
    """Mask a credential in an address or a command. A wallet's address only looks like one."""
    return reference.written if reference.kind is Kind.NUMBER else mask_text(reference.written)
