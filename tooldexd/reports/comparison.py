"""Compares two profiles. It needs no store, so the CLI can use it without a daemon."""

from collections.abc import Mapping
from typing import Any

from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.profile import comparability_warnings, profile_list, profile_surface
from tooldexd.analysis.tokens import surface_tokens
from tooldexd.model.change import worst
from tooldexd.model.surface import EXTRA_SUBJECTS, Surface
from tooldexd.reports.views.history import Diff, DiffSide


def diff_profiles(old_label: str, old: dict[str, Any], new_label: str, new: dict[str, Any]) -> Diff:
    before, after = profile_surface(old), profile_surface(new)
    unknown = [s for s in EXTRA_SUBJECTS if None in (profile_list(old, s), profile_list(new, s))]
    emptied = dict.fromkeys(unknown, ())
    changes = diff_surfaces(before.with_lists(emptied), after.with_lists(emptied))
    left_out = [
        f"One side has no record of {subject.noun}s, so those of the other are not compared."
        for subject in unknown
        if before.listed(subject) or after.listed(subject)
    ]
    old_side, new_side = _side(old_label, old, before), _side(new_label, new, after)
    return Diff(
        status="changed" if changes else "unchanged",
        severity=worst(change.severity for change in changes),
        warnings=[*comparability_warnings(old, new), *left_out],
        changes=changes,
        old=old_side,
        new=new_side,
        tokens_delta=new_side.tokens - old_side.tokens,
    )


def claimed_version(server_info: object) -> str | None:
    version = server_info.get("version") if isinstance(server_info, Mapping) else None
    return str(version) if version else None


def _side(label: str, profile: Mapping[str, Any], surface: Surface) -> DiffSide:
    return DiffSide(
        label=label,
        server_version=claimed_version(profile.get("serverInfo")),
        tool_count=len(surface.tools),
        tokens=surface_tokens(surface),
    )
