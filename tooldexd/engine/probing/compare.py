"""Says whether a listing differs from the last one. What is masked in either is no difference."""

from collections.abc import Mapping
from dataclasses import replace

from sqlmodel import Session

from tooldexd.analysis.fingerprint import fingerprint
from tooldexd.engine.keys import DigestKey
from tooldexd.masking.definitions import DefinitionScrubber
from tooldexd.masking.repair import Repair
from tooldexd.model.probe import ProbeResult, Unmasked
from tooldexd.model.state import Handshake
from tooldexd.model.surface import Definition, Subject, Surface
from tooldexd.store import retention
from tooldexd.store.queries import surfaces, versions
from tooldexd.store.tables import VersionRow


def with_lists(result: ProbeResult, lists: Mapping[Subject, tuple[Definition, ...]]) -> ProbeResult:
    """Replace some lists of a successful result, both as masked and as sent."""
    assert result.surface is not None
    sent = result.unmasked
    sent = sent and replace(sent, surface=sent.surface.with_lists(lists))
    return replace(result, surface=result.surface.with_lists(lists), unmasked=sent)


def unmasked_digest(result: ProbeResult, earlier: Handshake | None, key: DigestKey) -> str:
    """Return the value for `Handshake.unmasked`. A listing with nothing masked needs none."""
    listing = result.unmasked
    if listing is None or (
        listing.surface == result.surface and not (earlier and earlier.unmasked)
    ):
        return ""
    return key.digest(fingerprint(listing.surface))


def previous_if_different(
    db: Session, last: VersionRow, result: ProbeResult, handshake_id: int
) -> Surface | None:
    """Return the last surface, or None if the new one means the same."""
    assert result.surface is not None
    if surfaces.row(db, last.surface_id).digest == surfaces.content_digest(result.surface):
        return None
    before, now = (
        versions.handshake(db, n).unmasked for n in (last.last_handshake_id, handshake_id)
    )
    old = surfaces.load(db, last.surface_id)
    if result.unmasked:
        old = _mask_alike(db, last, old, result.unmasked, may_be_damaged=before is None)
    # Both sides are fingerprinted now, so that a new formula cannot make a version.
    is_same = (now and now == before) or fingerprint(old) == fingerprint(result.surface)
    return None if is_same else old


def _mask_alike(
    db: Session, last: VersionRow, stored: Surface, listing: Unmasked, *, may_be_damaged: bool
) -> Surface:
    """Mask an entry's versions as the fresh listing is masked, and return the last one's surface.

    `may_be_damaged` says that they were stored by a release that also masked names.
    """
    scrubber = DefinitionScrubber(listing.secrets, listing.surface)
    repair = Repair(listing.surface, listing.launch_values)

    def remasked(surface: Surface) -> Surface:
        return scrubber.surface(repair.surface(surface) if may_be_damaged else surface)

    if (corrected := remasked(stored)) == stored:
        return stored
    # All of them, or the diff up to the last would show the masks instead.
    replaced: dict[int, int] = {}
    for version in versions.between(db, last.server_key, 1, last.number):
        if (old_id := version.surface_id) not in replaced:
            replaced[old_id] = surfaces.save(db, remasked(surfaces.load(db, old_id))).id
        version.surface_id = replaced[old_id]
    db.flush()
    retention.drop_unused_surfaces(db)
    return corrected
