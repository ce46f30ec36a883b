"""Chooses what goes into an export of each format."""

from dataclasses import dataclass
from datetime import datetime

from tooldexd.model.errors import BadInput, Conflict
from tooldexd.model.export import ExportFormat
from tooldexd.model.gap import GapKind
from tooldexd.reports import gaps
from tooldexd.reports.exports.period_report import PeriodReport
from tooldexd.reports.exports.spreadsheet import inventory_csv
from tooldexd.reports.inventory import list_servers
from tooldexd.reports.moment import Moment
from tooldexd.reports.periods import DEFAULT_PERIOD, unchecked_entries


@dataclass(frozen=True, slots=True)
class Export:
    text: str
    media_type: str
    suffix: str


def export(
    moment: Moment, form: ExportFormat, since: datetime | None, user: str, host: str
) -> Export:
    if form is ExportFormat.MARKDOWN:
        return _report(moment, since or moment.time - DEFAULT_PERIOD, f"{user}@{host}")
    if since:
        raise BadInput(
            f"{form} is about one moment, so it takes `at`. Only markdown takes `since`."
        )
    if form is ExportFormat.CSV:
        return Export(inventory_csv(list_servers(moment)), "text/csv", "csv")
    try:
        from tooldexd.reports.exports.bill_of_materials import bill_of_materials
    except ModuleNotFoundError:
        raise Conflict(
            "A bill of materials needs the extra `cyclonedx`. Install tooldexd with it, as by "
            "`pipx install --force '.[cyclonedx]'` in its clone, and run `tooldexctl restart`."
        ) from None
    inventory = list_servers(moment)
    missed = [*inventory.gaps, *gaps.of_packages(moment, None, None, dependencies=True)]
    text = bill_of_materials(moment, inventory, list(dict.fromkeys(missed)), host)
    return Export(text, "application/vnd.cyclonedx+json", "cdx.json")


def _report(end: Moment, since: datetime, whose: str) -> Export:
    if since > end.time:
        raise BadInput("The period ends before it starts. Give an earlier `since`.")
    # What waits for review is in the table of changes.
    found = gaps.of_period(end, since, unchecked_entries(end, since), None)
    missed = [each for each in found if each.kind is not GapKind.UNREVIEWED]
    text = PeriodReport(end, since).markdown(list_servers(end, tools=False), missed, whose)
    return Export(text, "text/markdown", "md")
