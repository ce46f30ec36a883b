"""Describes why an entry's tools are not known, or may not be current."""

from tooldexd.model.entry_state import STALE_TIMES_UNTIL_OVERDUE
from tooldexd.model.gap import Gap, GapKind
from tooldexd.model.package import InstallProblem
from tooldexd.model.status import Mode, ProbeStatus
from tooldexd.model.text import joined_with_and
from tooldexd.model.when import span_in_words
from tooldexd.reports.entry_status import EntryStatus
from tooldexd.reports.moment import Moment

# It names no entry, so that an answer has it once.
_NOT_RECORDED = Gap(
    GapKind.NOT_RECORDED,
    "Statuses were not recorded at that time. Each is that of the server's last probe before "
    "then, if any, and modes and trust are today's.",
    "`tooldexctl events` has what was recorded.",
)
_INSTALL_PROBLEMS = {
    InstallProblem.GONE: "Its install is gone, so its client's next start may run other code.",
    InstallProblem.INCOMPLETE: "Its install is half finished, damaged or unreadable.",
    InstallProblem.AMBIGUOUS: "A newer install of its package may or may not be the one it runs.",
}
_SIGN_IN = "Sign in by `tooldexctl open` and rescan again, or run `tooldexctl rescan`."


def listing_gap(moment: Moment, entry: EntryStatus) -> Gap | None:
    """Return what keeps an entry's tools from being known and current, if anything does."""
    state = entry.state
    if not entry.present:
        gone = "The folder of its project is missing" if entry.away else "It has left its file"
        summary = f"{gone}. What is shown of it is from before that."
        return _gap(moment, entry, GapKind.REMOVED, summary)
    if entry.listed_at is None:
        named = f"Its {state.named_by} names some of its tools." if state.named_by else None
        summary = "Its tools are not known."
        return _gap(moment, entry, GapKind.NOT_LISTED, summary, _cause(entry), named)
    if entry.overdue and state.install_problem:
        return _gap(moment, entry, GapKind.OVERDUE, _INSTALL_PROBLEMS[state.install_problem])
    if entry.overdue and state.package_changed:
        summary = "Its package has changed since it was last listed, so its tools may have too."
        return _gap(moment, entry, GapKind.OVERDUE, summary, _cause(entry))
    if entry.overdue:
        span = span_in_words(state.stale_after * STALE_TIMES_UNTIL_OVERDUE)
        summary = f"It has not been listed for more than {span}, so its tools may have changed."
        return _gap(moment, entry, GapKind.OVERDUE, summary, _cause(entry))
    if state.status is not ProbeStatus.FOUND or state.program_changed or state.package_changed:
        summary = "Its tools are from an earlier listing."
        return _gap(moment, entry, GapKind.STALE, summary, _cause(entry))
    if state.unlisted:
        lists = joined_with_and([f"{subject.noun}s" for subject in state.unlisted])
        summary = f"It failed to list its {lists}. Any that are shown are from an earlier listing."
        return _gap(moment, entry, GapKind.TRUNCATED, summary)
    if state.is_bare:
        summary = "An earlier tooldexd listed it, without prompts or the tools of capable clients."
        return _gap(moment, entry, GapKind.TRUNCATED, summary)
    return None


def unrecorded_gap(entry: EntryStatus) -> Gap | None:
    return None if entry.recorded else _NOT_RECORDED


def unchecked_gap(moment: Moment, entry: EntryStatus) -> Gap:
    return _gap(moment, entry, GapKind.UNCHECKED, "It was not listed in this period.")


def unprobed_gap(moment: Moment, entry: EntryStatus, *, signed_in: bool) -> Gap:
    """Say why a rescan left an entry out."""
    state, step = entry.state, None
    if path := _broken_file(moment, entry):
        cause = f"{path} is broken."
    elif state.barred:
        cause = state.error or ""
    elif state.has_malware:
        cause = "It runs known malware, so only a rescan that names it starts it."
    else:
        cause = f"Its mode is {state.mode}. {state.mode_reason}"
        step = _SIGN_IN if state.mode is Mode.ON_RESCAN and not signed_in else None
    summary = f"It was not probed. {cause}"
    step = step or _next_step(moment, entry)
    return Gap(GapKind.NOT_PROBED, summary, step, entry.id, since=entry.listed_at)


def _gap(moment: Moment, entry: EntryStatus, kind: GapKind, *sentences: str | None) -> Gap:
    summary = " ".join(filter(None, sentences))
    return Gap(kind, summary, _next_step(moment, entry), entry.id, since=entry.listed_at)


def _cause(entry: EntryStatus) -> str | None:
    state = entry.state
    if state.has_malware and state.probed:
        return "It is not probed unasked, since it runs known malware."
    if state.status is ProbeStatus.PENDING:
        return "It is waiting for a probe."
    if state.status is not ProbeStatus.FOUND:
        return state.error
    if state.program_changed:
        return "A program that it runs has changed on disk since."
    return None if state.mode is Mode.SCHEDULED else f"Its mode is {state.mode}."


def _next_step(moment: Moment, entry: EntryStatus) -> str:
    state, name = entry.state, moment.argument(entry.id)
    if moment.past or not entry.present:
        return f"`tooldexctl events --server {name}` shows what became of it."
    if path := _broken_file(moment, entry):
        return f"Fix {path}."
    if state.has_malware and (state.probed or state.barred):
        return f"It holds known malware. `tooldexctl packages '*' --server {name}` says where."
    if state.install_problem and state.unattended_start == "installed":
        return f"Start it in its client, or run `tooldexctl rescan {name}`, which may install it."
    if state.status.failed:
        # Such a hint is long, and of little use without the stderr that goes with it.
        return f"`tooldexctl show {name}` has the cause and what to try."
    if state.unlisted:
        return f"`tooldexctl show {name}` has the error, and `tooldexctl rescan {name}` asks again."
    if state.status is not ProbeStatus.FOUND and (hint := moment.hint(entry.id, state)):
        return hint
    if state.status is ProbeStatus.DISABLED:
        return "Switch it on in its client to have it listed."
    if state.barred:
        return f"`tooldexctl show {name}` has its entry and its mode."
    if moment.is_paused and state.mode in (Mode.SCHEDULED, Mode.ON_CHANGE):
        return f"Probing is paused. Run `tooldexctl resume`, or `tooldexctl rescan {name}`."
    return f"Run `tooldexctl rescan {name}`."


def _broken_file(moment: Moment, entry: EntryStatus) -> str | None:
    """Return the entry's own file if that is broken, since nothing then starts it."""
    return entry.source_path if entry.source_path in moment.broken_files else None
