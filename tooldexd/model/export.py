"""Names the formats of an export."""

from enum import StrEnum


class ExportFormat(StrEnum):
    CYCLONEDX = "cyclonedx"
    MARKDOWN = "markdown"
    CSV = "csv"
