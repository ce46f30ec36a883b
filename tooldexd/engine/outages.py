"""Tells a server that fails from a laptop that is offline, which fails many at once."""

from datetime import timedelta

from tooldexd.engine.assess import Assessed, Needs
from tooldexd.engine.journal import Journal
from tooldexd.model.state import Health
from tooldexd.store.queries import marks, scans
from tooldexd.store.queries.marks import Flag

FAILURES_BEFORE_AN_ALERT = 2
# While nothing shows that the network works, failures that it could explain share one alert.
QUIET_AFTER_AN_ALERT = timedelta(hours=12)
# A host that cannot even be reached is most likely this machine's fault, until it has been so long.
UNREACHABLE_FOR = timedelta(days=1)


def note_answer(journal: Journal, assessed: Assessed) -> None:
    if assessed.is_remote:
        marks.set_flag(journal.db, Flag.HTTP_ANSWERED, journal.now)
    if assessed.is_remote and assessed.needs is Needs.NETWORK:
        marks.set_flag(journal.db, Flag.NETWORK_ANSWERED, journal.now)


def is_worth_an_alert(
    journal: Journal, assessed: Assessed, health: Health, *, unreachable: bool
) -> bool:
    db, now, since = journal.db, journal.now, health.failing_since
    if health.alerted or not (health.succeeded_at and since):
        return False
    if health.failures < FAILURES_BEFORE_AN_ALERT:
        return False
    if assessed.needs is Needs.NOTHING:
        return True
    witness = Flag.NETWORK_ANSWERED if assessed.needs is Needs.NETWORK else Flag.HTTP_ANSWERED
    answered = marks.since(db, witness)
    if answered and answered > since:
        return True
    if unreachable and now - since < UNREACHABLE_FOR:
        return False
    alerted, scan = marks.since(db, Flag.OUTAGE_ALERTED), scans.get(db, journal.begin_scan())
    if alerted and scan and alerted < scan.started_at and now - alerted < QUIET_AFTER_AN_ALERT:
        return False
    marks.set_flag(db, Flag.OUTAGE_ALERTED, now)
    return True
