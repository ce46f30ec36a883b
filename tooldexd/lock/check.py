"""Compares a scan of a repository with its lock."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

from tooldexd.analysis.code_changes import code_change
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.grouping import listed_groups
from tooldexd.lock import LOCK_NAME
from tooldexd.lock.contents import (
    FilePosition,
    Lock,
    LockedEntry,
    LockedLaunch,
    PortableListing,
    RepositoryScan,
    ScannedEntry,
)
from tooldexd.lock.files import LockUnusable
from tooldexd.lock.results import CheckReport, CheckRule, Result, merged
from tooldexd.lock.update import with_missing_lists
from tooldexd.model.change import Finding, Level, Severity
from tooldexd.model.grouping import group_by
from tooldexd.model.launch_text import launch_lines
from tooldexd.model.package import Code, Component, Package
from tooldexd.model.text import plural

_UNTRACKED = "Git does not track this file, so a clone lacks it. Add it to git, or to `.gitignore`."
_EDITED_OUT_OF_SIGHT = (
    "The entry was edited where the lock does not show it: in a masked value, a permission, "
    "another field, or a file that it takes values from. Read the diff of those files."
)


def compare(
    lock: Lock,
    scan: RepositoryScan,
    fail_on: Severity = Severity.BREAKING,
    *,
    fail_on_gaps: bool = False,
) -> CheckReport:
    results = list(_about_files(lock, scan))
    listed_names = {key.name for key, entry in scan.entries.items() if entry.listing}
    for key, entry in sorted(scan.entries.items()):
        name = str(key) if entry.failure and key.name in listed_names else key.name
        found = _about_entry(name, lock.get(key), entry)
        results += (replace(each, server=key.name, places=(entry.place,)) for each in found)

    def judged(result: Result) -> Result:
        is_severe = result.severity is not None and result.severity.at_least(fail_on)
        fails = result.fails or is_severe or (fail_on_gaps and result.kind == "gap")
        return replace(result, fails=fails)

    return CheckReport(
        merged(map(judged, results)),
        entries=len(scan.entries),
        listed=sum(each.listing is not None for each in scan.entries.values()),
        accepted=len({(key.name, each) for key in lock for each in lock[key].accepted}),
    )


def unusable_lock(error: LockUnusable) -> CheckReport:
    where = (FilePosition(LOCK_NAME, error.line or 1),)
    fields = {"fails": True, "places": where, "next_step": error.next_step}
    return CheckReport((CheckRule.LOCK_UNUSABLE.result(error.cause, **fields),))


def _about_files(lock: Lock, scan: RepositoryScan) -> Iterator[Result]:
    for place, cause in scan.broken_files.items():
        message = f"The file cannot be read, so its servers are not known: {cause}"
        yield CheckRule.FILE_BROKEN.result(message, fails=True, places=(place,))
    for place, warning in scan.warnings:
        yield CheckRule.FILE_WARNING.result(warning, places=(place,))
    broken = {place.file for place in scan.broken_files}
    for key in sorted(lock.keys() - scan.entries.keys()):
        if key.file not in broken:
            yield CheckRule.SERVER_REMOVED.result(
                server=key.name,
                places=(FilePosition(key.file),),
                severity=Severity.BREAKING,
                removed=_lines(lock[key].launch),
            )
    skipped = {key for key in lock if lock[key].skip}
    running = sum(not each.launch.off for key, each in scan.entries.items() if key not in skipped)
    if running and not scan.is_trusted:
        entries = plural(running, "entry", "entries")
        yield CheckRule.NOT_STARTED.result(
            f"Nothing was started, so the tools and packages of {entries} were not read.",
            places=(FilePosition(LOCK_NAME),),
            next_step="--trust-project starts them, and so runs this checkout's code.",
        )


def _about_entry(name: str, locked: LockedEntry | None, entry: ScannedEntry) -> Iterator[Result]:
    """Compare an entry with what the lock has of it. `name` is what `--skip` takes for it."""
    if locked is None:
        step = _UNTRACKED if entry.is_untracked else None
        yield CheckRule.SERVER_ADDED.result(fails=True, added=_lines(entry.launch), next_step=step)
    elif locked.launch != entry.launch:
        yield _launch_change(locked.launch, entry.launch)
    if locked and locked.skip and not entry.launch.off:
        yield CheckRule.SERVER_SKIPPED.result(f"The lock says to skip it: {locked.skip}")
    yield from map(CheckRule.FILE_WARNING.result, entry.warnings)
    last = locked.listing if locked else None
    yield from _not_listed(name, entry, last)
    listing = with_missing_lists(entry, last)
    if entry.listing and listing and last:
        yield from _package_change(last.package, listing.package)
        yield from _surface_changes(last, listing)
    elif entry.listing and locked:
        yield CheckRule.TOOLS_NOT_LOCKED.result(fails=True)
    found = (f for f in entry.findings_with(listing) if not (locked and f.id in locked.accepted))
    yield from map(_finding, group_by(found, lambda finding: finding.id).values())


def _not_listed(name: str, entry: ScannedEntry, last: PortableListing | None) -> Iterator[Result]:
    skip = f"`tooldexctl lock --skip {shlex.quote(name)} --reason TEXT` leaves it out."
    if failure := entry.failure:
        yield CheckRule.SERVER_NOT_LISTED.result(
            f"It could not be listed. {failure.cause}",
            fails=True,
            next_step=" ".join(filter(None, [failure.hint, skip])),
            stderr=failure.stderr,
        )
    for subject in entry.unlisted:
        message = f"It offers {subject.noun}s, and gave an error or no answer when asked for them."
        if last and last.surface.listed(subject):
            step = f"Try again, or with a longer --timeout. {skip}"
            yield CheckRule.SERVER_NOT_LISTED.result(message, fails=True, next_step=step)
        else:
            yield CheckRule.LIST_MISSING.result(message)


def _lines(launch: LockedLaunch) -> tuple[str, ...]:
    return (*launch_lines(launch.masked), *(["disabled: true"] if launch.off else []))


def _launch_change(old: LockedLaunch, new: LockedLaunch) -> Result:
    before, after = _lines(old), _lines(new)
    removed = tuple(line for line in before if line not in after)
    added = tuple(line for line in after if line not in before)
    message = None if removed or added else _EDITED_OUT_OF_SIGHT
    return CheckRule.LAUNCH_CHANGED.result(message, fails=True, removed=removed, added=added)


def _package_change(old: Package | None, new: Package | None) -> Iterator[Result]:
    if old and not new:
        yield CheckRule.PACKAGE_UNKNOWN.result(f"The lock has {old}. What ran now is not known.")
    elif new and not old:
        message = f"It runs {new}, and the lock has no package for it."
        yield CheckRule.PACKAGE_CHANGED.result(message, severity=Severity.COMPATIBLE)
    elif old and new:
        change = code_change(Code((Component(old),)), Code((Component(new),)))
        if change.is_replacement or (old.ecosystem, old.name) != (new.ecosystem, new.name):
            yield CheckRule.PACKAGE_REPLACED.result(change.summary, severity=Severity.SECURITY)
        elif str(old) != str(new):
            yield CheckRule.PACKAGE_CHANGED.result(change.summary, severity=Severity.COMPATIBLE)


def _surface_changes(old: PortableListing, new: PortableListing) -> Iterator[Result]:
    for group in listed_groups(diff_surfaces(old.surface, new.surface)):
        yield Result(
            "change",
            group.rule,
            group.message,
            severity=group.severity,
            tools=group.tools,
            group=group,
        )


def _finding(copies: list[Finding]) -> Result:
    """Report the findings of one id, as when many tools have one fault."""
    finding, tools = copies[0], tuple(dict.fromkeys(each.tool for each in copies if each.tool))
    fails = finding.level is Level.HIGH
    accept = f"If it is no problem: `tooldexctl lock --accept {finding.id} --reason TEXT`."
    result = Result("finding", finding.rule, finding.message, fails, tools=tools, finding=finding)
    return replace(result, next_step=accept) if fails else result
