"""Whether a method may answer in this lab and on these instruments, and putting it to use at a bench."""

from collections.abc import Sequence

from herbscan.appliance.lab.approved_methods import (
    ApprovedMethods,
    Instrument,
    add_instrument,
    can_only_be_for,
    instrument_in_use,
    known_instruments,
    read_instruments,
    used_instruments,
)
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.method_index import indexed_methods
from herbscan.appliance.lab.method_stages import SHORT_HASH, Stage, current_stage
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add_once
from herbscan.appliance.lab.schema import methods
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import add_setting
from herbscan.appliance.records.typed_text import checked_reason
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method_file import DEMO, MethodFile


def may_use(lab: Lab, method_file: MethodFile) -> bool:
    """Return whether the lab may scan with a method. The demo needs no approval, since it judges nothing real."""
    if not lab.access.has_accounts:
        return True
    stage = current_stage(lab.database, method_file.sha256)
    return stage == Stage.APPROVED if stage else method_file.is_demo


def require_approved(lab: Lab, method_file: MethodFile) -> None:
    if not may_use(lab, method_file):
        raise AccessError(
            _(
                "The method {hash} is not approved, or has been retired. Choose an approved one on the Products page "
                "(`herbscan methods`), or ask QA to approve it.",
                hash=method_file.sha256[:SHORT_HASH],
            )
        )


def require_approved_on(lab: Lab, method_file: MethodFile, instruments: Sequence[Instrument]) -> None:
    """Raise unless a method is the approved one for these instruments.

    Practice, and files that name no instrument, give none. An approval that named none is for the lab's only one.
    """
    require_approved(lab, method_file)
    if not lab.access.has_accounts:
        if instruments:
            _require_own_instruments(lab, method_file, instruments)
        return
    if current_stage(lab.database, sha256 := method_file.sha256) is None:
        return
    index = indexed_methods(lab)
    with lab.database.transaction() as connection:
        approved = ApprovedMethods(connection, index)
        is_unnamed = bool(instruments) and not approved.instruments[sha256]
        own = instrument_in_use(connection, sha256) if is_unnamed else approved.instruments[sha256]
    if (
        is_unnamed
        and not own
        and can_only_be_for(method_file.method, known := known_instruments(lab), approved, sha256)
    ):
        own = set(known)
    rivals = approved.rivals(sha256, set(instruments) or own)
    if instrument := next((unit for unit in instruments if unit not in own), None):
        raise AccessError(
            _(
                "The method {hash} is not approved for {instrument}, and would be wrong on it. Choose this "
                "instrument's own method, or ask QA to approve this one for it (`methods approve --serial`).",
                hash=sha256[:SHORT_HASH],
                instrument=instrument,
            )
        )
    if later := [rival for rival in rivals if approved.hashes.index(rival) < approved.hashes.index(sha256)]:
        raise AccessError(
            _(
                "The method {hash} has been replaced by {later}. Use that one.",
                hash=sha256[:SHORT_HASH],
                later=later[0][:SHORT_HASH],
            )
        )
    if is_unnamed:
        with lab.database.transaction(writes=True, unattended=True) as connection:
            if not read_instruments(connection)[sha256]:
                for unit in sorted(own):
                    add_instrument(connection, sha256, unit, None, "")


def allow_instrument(lab: Lab, sha256: str, instrument: Instrument, reason: str) -> None:
    """Let a method answer on one more instrument, in a lab with no accounts. With accounts, QA must `approve` that."""
    assert not lab.access.has_accounts
    reason = checked_reason(reason)
    with lab.database.transaction(writes=True) as connection:
        known = read_instruments(connection)[sha256]
        earlier = [] if known else used_instruments(connection, sha256, drafts=True)[:1]
        for unit in sorted({instrument, *earlier} - known):
            add_instrument(connection, sha256, unit, None, reason)


def admit(lab: Lab, method_file: MethodFile, named: str) -> str:
    """Store a method that may be used, and return its key for `Settings.method`.

    `named` is the name or path that it was loaded by.
    """
    require_approved(lab, method_file)
    lab.store_method(method_file)
    return DEMO if named == DEMO else method_file.sha256


def use(lab: Lab, sha256: str) -> MethodFile:
    """Make an approved method this bench's for its product, and that product the bench's default."""
    lab.access.require(Right.SCAN)
    require_approved(lab, method_file := lab.method_file(sha256))
    with lab.database.transaction(writes=True) as connection:
        add_setting(connection, lab.database, "method", sha256)
    return method_file


def _require_own_instruments(lab: Lab, method_file: MethodFile, instruments: Sequence[Instrument]) -> None:
    """Keep a method to the first instruments that it was used on, in a lab with no accounts."""
    sha256 = method_file.sha256
    with lab.database.transaction(writes=True) as connection:
        if not (own := read_instruments(connection)[sha256]):
            own = {[*used_instruments(connection, sha256, drafts=True), *instruments][0], *instruments[1:]}
            add_once(connection, methods, sha256, content=method_file.content)
            for unit in sorted(own):
                add_instrument(connection, sha256, unit, None, "")
    if instrument := next((unit for unit in instruments if unit not in own), None):
        raise HerbscanError(
            _(
                "The method {hash} belongs to {own}, and can be wrong on {instrument}. Use this instrument's own "
                "method, or transfer this one. If you have validated it here, run `herbscan methods submit` and "
                "`herbscan methods approve --serial`.",
                hash=sha256[:SHORT_HASH],
                own=listed(map(str, sorted(own))),
                instrument=instrument,
            )
        )
