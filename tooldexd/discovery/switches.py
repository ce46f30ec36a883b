"""Records on an entry what a client has decided about it elsewhere."""

from dataclasses import replace

from tooldexd.model.entry import Blocker, Entry
from tooldexd.model.status import ProbeStatus


def switched_off(entry: Entry, why: str | None = None) -> Entry:
    """Give `why` where the user would not know, as when an administrator did it."""
    return replace(warned(entry, why) if why else entry, disabled=True)


def warned(entry: Entry, warning: str) -> Entry:
    return replace(entry, warnings=(*entry.warnings, warning))


def skipped(entry: Entry, why: str) -> Entry:
    blocker = Blocker(ProbeStatus.SKIPPED, why)
    return replace(entry, launch=None, blocker=blocker, missing_variables=())


def with_folder_trust(entry: Entry, title: str, trusted: bool) -> Entry:
    return replace(entry, client_approval=f"folder {'' if trusted else 'not '}trusted in {title}")
