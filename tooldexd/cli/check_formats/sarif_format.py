"""Prints a check's report as SARIF 2.1.0."""

import re
from typing import Any
from urllib.parse import quote

from tooldexd import __version__
from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.rules import ChangeRule
from tooldexd.cli.terminal.output import print_json
from tooldexd.lock.contents import FilePosition
from tooldexd.lock.results import CheckReport, CheckRule, Result
from tooldexd.model.change import finding_id
from tooldexd.model.text import visible

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MEANINGS = {
    rule.id: rule.meaning for rules in (CheckRule, ChangeRule, FindingRule) for rule in rules
}


def print_report(report: CheckReport) -> None:
    rules = [
        {"id": rule, "shortDescription": {"text": _MEANINGS[rule]}}
        for rule in sorted({each.rule for each in report.results})
    ]
    run = {
        "tool": {"driver": {"name": "tooldexd", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": all(r.kind != "error" for r in report.results)}],
        "results": [_result(report, r, place) for r in report.results for place in r.places],
    }
    print_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(report: CheckReport, result: Result, place: FilePosition) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(report.path(place), errors="replace")},
        "region": {"startLine": place.line},
    }
    return {
        "ruleId": result.rule,
        "level": "error" if result.fails else "note" if result.is_minor else "warning",
        "message": {"text": _plain(result.sentence)},
        "locations": [{"physicalLocation": location}],
        # Several results can be on one line, and the line can move.
        "partialFingerprints": {"tooldex/v1": finding_id(result.rule, place.file, result.sentence)},
    }


def _plain(text: str) -> str:
    """Escape what SARIF takes for a link or a placeholder in a plain message."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", visible(text)))
