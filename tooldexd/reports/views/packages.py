"""Defines the replies about packages and advisories."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from tooldexd.model.change import Finding
from tooldexd.model.package import Ecosystem, Package
from tooldexd.reports.views.gaps import Gaps
from tooldexd.schema_name import SchemaName


class PackageUse(BaseModel):
    ecosystem: Ecosystem
    name: str
    version: str
    integrity: str | None
    server_id: str
    direct: bool = Field(description="It is the server's own package, and no dependency.")
    via: list[str] = Field(description="What pulls it in, from the server's own package down.")
    first_seen: datetime
    last_seen: datetime
    until: datetime | None = Field(description="When it was found gone. Null while it is there.")
    advisories: list[str] = Field(description="From OSV's last answer, if it was ever asked.")
    audited: bool = Field(description="OSV has answered for this release.")
    malware: bool
    malware_in_dependencies: bool = Field(description="Of a server's own package, as it last was.")

    @property
    def package(self) -> Package:
        return Package(self.ecosystem, self.name, self.version, self.integrity)


class PackagePage(BaseModel):
    packages: list[PackageUse]
    total: int
    earlier: int = Field(description="For a `name`, the uses that ended before what was asked for.")
    similar: list[str] = Field(description="If a `name` has never matched, what comes near it.")
    next_cursor: int | None
    gaps: Gaps


class Audit(BaseModel):
    checked: bool = Field(
        description="False if OSV has not answered for a release, or last failed."
    )
    error: str | None = Field(None, description="Why the check that was just made failed.")
    checked_at: datetime | None = Field(description="The oldest of the answers that are shown.")
    releases: int = Field(description="The releases in use that OSV is asked about.")
    answered: int
    skipped: int = Field(description="The releases that `advisories_skip` keeps out.")
    findings: list[Annotated[Finding, SchemaName("FindingView")]]
    dismissed: int = Field(
        description="The findings that are left out, as the user dismissed them."
    )
    gaps: Gaps
