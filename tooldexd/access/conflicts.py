"""Ids that several files of a manifest define."""

from collections.abc import Sequence

from tooldexd.access.declared import ConflictError, ConflictWarning
from tooldexd.access.snapshot import AccessSnapshot
from tooldexd.access.values import Frozen
from tooldexd.model.gap import Gap


class Conflicts(Frozen):
    errors: list[ConflictError]
    warnings: list[ConflictWarning]
    total_errors: int
    total_warnings: int
    has_issues: bool
    gaps: Sequence[Gap] = ()


def conflicts_view(snapshot: AccessSnapshot) -> Conflicts:
    errors = [error for manifest in snapshot.manifests for error in manifest.errors]
    warnings = [warning for manifest in snapshot.manifests for warning in manifest.warnings]
    return Conflicts(
        errors=errors,
        warnings=warnings,
        total_errors=len(errors),
        total_warnings=len(warnings),
        has_issues=bool(errors or warnings),
    )
