"""Describes the files that are broken or skipped, and finds those that bear on an answer."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePath

from tooldexd.access.manifest.loader import NAMES as MANIFEST_NAMES
from tooldexd.access.skipped_files import skipped_files
from tooldexd.access.snapshot import Agent, Manifest, files_in_use
from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.hints import FIX_BROKEN_FILE, FIX_SKIPPED_FILE
from tooldexd.model.text import plural
from tooldexd.reports.entry_status import EntryStatus
from tooldexd.reports.moment import Moment

_WHEN_FIXED = "`tooldexctl events --kind file_recovered` shows whether it was fixed, and when."


def every(moment: Moment) -> list[Gap]:
    manifests = moment.rules.manifests
    conflicts = (
        Gap(
            GapKind.LEFT_OUT,
            f"It has {plural(len(each.errors), 'conflict')}, so a definition may not count.",
            "Read `tooldexctl conflicts`, and keep one of the definitions.",
            path=each.file,
        )
        for each in manifests
        if each.errors
    )
    return [*_gaps(moment, moment.broken_files), *_unread(manifests), *conflicts]


def of_entries(moment: Moment, entries: Iterable[EntryStatus]) -> list[Gap]:
    paths = {path for e in entries if e.present for path in (e.source_path, *e.state.files)}
    return _gaps(moment, paths)


def of_agents(moment: Moment, agents: Collection[Agent]) -> list[Gap]:
    """Leave out only the files of other agents. One that was never read could be anyone's."""
    rules, parents = moment.rules, {agent.parent for agent in agents}
    own = files_in_use(rules, [*agents, *(each for each in rules.agents if each.id in parents)])
    broken = _gaps(moment, moment.broken_files.keys() - (files_in_use(rules) - own))
    return [*broken, *_unread(each for each in rules.manifests if each.file in own)]


def of_manifests(moment: Moment) -> list[Gap]:
    """Return the root files that are broken, as each is while a file that it includes is."""
    roots = [path for path in moment.broken_files if PurePath(path).name in MANIFEST_NAMES]
    return [*_gaps(moment, roots), *_unread(moment.rules.manifests)]


def _unread(manifests: Iterable[Manifest]) -> Iterator[Gap]:
    for manifest in manifests:
        for warning in manifest.unread:
            step = "Correct or remove that. Until then its agents and servers are not known."
            yield Gap(GapKind.LEFT_OUT, warning, step, path=manifest.file)


def _gaps(moment: Moment, paths: Collection[str]) -> list[Gap]:
    broken = [row for path, row in moment.broken_files.items() if path in paths]
    skipped = skipped_files(moment.rules.agents) if broken else {}
    found = []
    for row in broken:
        kind, summary, step = GapKind.BROKEN_FILE, row.error, FIX_BROKEN_FILE
        if row.path in skipped:
            kind, summary, step = GapKind.SKIPPED_FILE, skipped[row.path].summary, FIX_SKIPPED_FILE
        step = _WHEN_FIXED if moment.past else step
        found.append(Gap(kind, summary, step, path=row.path, since=row.since))
    return found
