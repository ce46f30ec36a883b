"""Deletes history in the only two ways there are: thinning routine probes, and `forget`."""

from datetime import datetime, timedelta

from sqlalchemy import CompoundSelect, Integer, delete, exists, func, type_coerce, union
from sqlmodel import Session, col, select

from tooldexd.store.queries.advisories import infected_codes
from tooldexd.store.search_index import purge_deleted
from tooldexd.store.tables import (
    AnswerRow,
    CodeRow,
    ComponentRow,
    DefinitionRow,
    EventRow,
    HandshakeRow,
    InstalledRow,
    NoticeRow,
    PackageRow,
    ProbeRow,
    ScanRow,
    ServerRow,
    SurfaceRow,
    SurfaceToolRow,
    VersionRow,
)

PROBE_RETENTION = timedelta(days=90)
# A clock that jumps ahead must stay there for this many scans before it is trusted.
MIN_SCANS_TO_CONFIRM_DATE = 100
_DAY_IN_MS = 86_400_000


def thin(db: Session, now: datetime) -> int:
    """Thin old routine probes to one a day for each entry, and return how many were deleted."""
    recent = select(ScanRow.started_at).order_by(col(ScanRow.id).desc())
    confirmed = db.exec(recent.offset(MIN_SCANS_TO_CONFIRM_DATE).limit(1)).first()
    if confirmed is None:
        return 0
    cutoff = min(now, confirmed) - PROBE_RETENTION
    old = col(ProbeRow.at) < cutoff
    day = type_coerce(ProbeRow.at, Integer) // _DAY_IN_MS
    first_of_day = select(func.min(ProbeRow.id)).where(old).group_by(col(ProbeRow.server_key), day)
    thinned = db.exec(
        delete(ProbeRow)
        .where(old, col(ProbeRow.routine), col(ProbeRow.id).not_in(first_of_day))
        .execution_options(synchronize_session=False)
    ).rowcount
    empty = [
        ~exists().where(col(table.scan_id) == ScanRow.id)
        for table in (ProbeRow, EventRow, NoticeRow)
    ]
    db.exec(
        delete(ScanRow)
        .where(col(ScanRow.started_at) < cutoff, col(ScanRow.finished_at).is_not(None), *empty)
        .execution_options(synchronize_session=False)
    )
    _drop_unused_handshakes(db)
    return thinned


def forget(db: Session, server: ServerRow) -> None:
    """Delete an entry's history, and the definitions and packages that no other entry has had."""
    db.delete(server)
    db.flush()
    drop_unused_surfaces(db)
    _drop_unused_handshakes(db)
    _drop_unused_codes(db)


def drop_unused_surfaces(db: Session) -> None:
    db.exec(delete(SurfaceRow).where(col(SurfaceRow.id).not_in(select(VersionRow.surface_id))))
    in_use = select(SurfaceToolRow.definition_id)
    if db.exec(delete(DefinitionRow).where(col(DefinitionRow.id).not_in(in_use))).rowcount:
        purge_deleted(db)


def _drop_unused_handshakes(db: Session) -> None:
    in_use: CompoundSelect[int] = union(
        select(VersionRow.handshake_id),
        select(VersionRow.last_handshake_id),
        select(ProbeRow.handshake_id).where(col(ProbeRow.handshake_id).is_not(None)),
    )
    db.exec(delete(HandshakeRow).where(col(HandshakeRow.id).not_in(in_use)))


def _drop_unused_codes(db: Session) -> None:
    columns = (InstalledRow.code_id, VersionRow.code_id, VersionRow.last_code_id)
    in_use: CompoundSelect[int] = union(*(select(c).where(col(c).is_not(None)) for c in columns))
    # Known malware is kept, or the entry's next probe would start it again.
    is_clean = col(CodeRow.id).not_in(infected_codes(db))
    db.exec(delete(CodeRow).where(col(CodeRow.id).not_in(in_use), is_clean))
    db.exec(delete(PackageRow).where(col(PackageRow.id).not_in(select(ComponentRow.package_id))))
    db.exec(delete(AnswerRow).where(col(AnswerRow.name).not_in(select(PackageRow.name))))
