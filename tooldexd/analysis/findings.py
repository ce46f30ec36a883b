"""Finds problems in a surface or an entry, by heuristics that are offline and repeatable."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tooldexd.analysis.bounds import bounded_surface, within_bounds
from tooldexd.analysis.entries import entry_problems
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.fingerprint import tool_fingerprint
from tooldexd.analysis.schema.keywords import step
from tooldexd.analysis.schema.validity import first_schema_error
from tooldexd.analysis.text.dates import without_dates
from tooldexd.analysis.text.scan import TextScanner, excerpts
from tooldexd.analysis.text.strings import strings
from tooldexd.analysis.values import as_object, compact, quoted
from tooldexd.model.change import Finding, Level, finding_id
from tooldexd.model.entry import RawLaunch
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.surface import Subject, Surface, Tool, tool_name

_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")


def surface_findings(surface: Surface, server_id: str | None) -> list[Finding]:
    """List the findings in a surface, highest level first."""
    every = [*surface.definitions, (Subject.SERVER, {"instructions": surface.instructions})]
    checked = within_bounds([[each] for _, each in every])
    scanner = TextScanner(bounded_surface(surface).tools)
    # One id covers all that was left out, so that a dismissal ends when any of it changes.
    left_out = (each for (_, each), fits in zip(every, checked, strict=True) if not fits)
    unchecked_id = finding_id(FindingRule.NOT_CHECKED.id, *sorted(map(tool_fingerprint, left_out)))
    findings: list[Finding] = []
    for (subject, each), fits in zip(every, checked, strict=True):
        name = None if subject is Subject.SERVER else tool_name(each)
        if not fits:
            size = f"{len(compact(each)):,} characters"
            finding = FindingRule.NOT_CHECKED.finding(server_id, name, "", size)
            findings.append(replace(finding, subject=subject, id=unchecked_id))
            continue
        faults = _definition_problems(each) if subject is Subject.TOOL else ()
        # One fault in many tools has one id, so that it is shown and dismissed once.
        problems = [*_text_problems(each, scanner), *((*f, f"{f[1]} {f[2]}") for f in faults)]
        findings += (
            replace(rule.finding(server_id, name, path, excerpt), subject=subject, id=key)
            for rule, path, excerpt, text in problems
            for key in [finding_id(rule.id, without_dates(text))]
        )
    findings += [
        FindingRule.DUPLICATE_NAME.finding(server_id, name, "name", f"{quoted(name)}, {n:,} times")
        for name, n in Counter(map(tool_name, surface.tools)).items()
        if name and n > 1
    ]
    return _highest_first(findings)


def entry_findings(
    declared: RawLaunch, shown: MaskedLaunch, server_id: str | None, *, in_project_file: bool
) -> list[Finding]:
    problems = entry_problems(declared, shown, in_project_file)
    return _highest_first(rule.finding(server_id, None, *where) for rule, *where in problems)


def _highest_first(findings: Iterable[Finding]) -> list[Finding]:
    levels = list(Level)
    return sorted(findings, key=lambda finding: (levels.index(finding.level), finding.tool or ""))


def _text_problems(
    definition: Tool, scanner: TextScanner
) -> Iterator[tuple[FindingRule, str, str, str]]:
    """Yield each rule once for a string, with its path, the matched passages and all of it."""
    for text, location in strings(definition).items():
        for rule, excerpt in excerpts(scanner.hits(text)).items():
            yield rule, str(location), excerpt, text


def _definition_problems(tool: Tool) -> Iterator[tuple[FindingRule, str, str]]:
    if not _NAME.fullmatch(tool_name(tool)):
        yield FindingRule.INVALID_NAME, "name", quoted(tool.get("name"))
    for field in ("inputSchema", "outputSchema"):
        schema = tool.get(field)
        if schema is None and field == "outputSchema":
            continue
        if error := first_schema_error(schema, field):
            yield FindingRule.INVALID_SCHEMA, error.path, error.reason
        for name, member in as_object(as_object(schema).get("properties")).items():
            if isinstance(member, bool):
                path = f"{field}.properties{step(name)}"
                yield FindingRule.BOOLEAN_SCHEMA, path, f"{quoted(name)}: {quoted(member)}"
                break
