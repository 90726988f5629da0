"""Approving methods: one person submits a draft, a second approves it, and in the end it is retired."""

from collections.abc import Sequence

from sqlalchemy import Connection

from herbscan.appliance.lab.access import User
from herbscan.appliance.lab.approved_methods import (
    ApprovedMethods,
    Instrument,
    add_instrument,
    can_only_be_for,
    instrument_in_use,
    known_instruments,
)
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.method_index import indexed_methods
from herbscan.appliance.lab.method_stages import (
    SHORT_HASH,
    LabMethod,
    Stage,
    add_stage_change,
    read_method,
    read_stage_changes,
)
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add_once
from herbscan.appliance.lab.schema import methods
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import add_setting
from herbscan.appliance.records.typed_text import checked_reason, one_line
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile

REPLACED_BY = "→ "  # with the successor's hash, the reason of a method that its approval retired


def submit(lab: Lab, method_file: MethodFile, note: str = "") -> None:
    """Store a copy of a method as a draft, which someone else has to approve."""
    user, note = lab.access.require(Right.SUBMIT_METHODS), one_line(_("Note"), note)
    sha256 = method_file.sha256
    with lab.database.transaction(writes=True) as connection:
        if read_stage_changes(connection, sha256):
            lab_method = read_method(lab, connection, sha256)
            # A draft from before the lab had accounts has no author, so it may be submitted again.
            if lab_method.can_return or (
                lab_method.stage != Stage.RETIRED and (lab_method.stage_changes[-1].author or not user)
            ):
                raise _wrong_stage(lab_method)
        add_once(connection, methods, sha256, content=method_file.content)
        add_stage_change(connection, sha256, Stage.DRAFT, user, note)


def approve(
    lab: Lab, sha256: str, password: str, comment: str = "", *, reason: str = "", instrument: Instrument | None = None
) -> list[str]:
    """Approve a draft with a signature, or an approved method for one more instrument. Whoever submitted it cannot.

    It needs a passed validation on new samples, or else a `reason`. With no `instrument` it is for that of the version
    which it replaces, or else the lab's only one. That version is retired, and the hashes of those are returned.
    """
    lab.access.require(Right.APPROVE_METHODS)
    reason, comment = one_line(_("Reason"), reason), one_line(_("Comment"), comment)
    note, user, index = "; ".join(filter(None, [reason, comment])), lab.access.confirm(password), indexed_methods(lab)
    known = known_instruments(lab)
    lab.method_file(sha256)  # loading it checks that it gives its known answers on this computer
    with lab.database.transaction(writes=True) as connection:
        lab_method, approved = read_method(lab, connection, sha256), ApprovedMethods(connection, index)
        is_extension = lab_method.stage == Stage.APPROVED and instrument and instrument not in lab_method.instruments
        if lab_method.stage != Stage.DRAFT and not is_extension:
            raise _wrong_stage(lab_method)
        if lab_method.stage_changes[-1].author is None:
            raise AccessError(_("This draft dates from before the lab had accounts. Submit it again, under a name."))
        lab.access.refuse_self_approval(
            *(change.author for change in lab_method.stage_changes if change.stage == Stage.DRAFT)
        )
        if is_extension:
            checked_reason(reason)
        elif not (lab_method.is_validated or reason):
            raise HerbscanError(
                _(
                    "The method {hash} has no passed validation on new samples. Validate it (`herbscan methods "
                    "validate`), or give the reason to approve it without one (--reason).",
                    hash=sha256[:SHORT_HASH],
                )
            )
        earlier = instrument_in_use(connection, sha256) if is_extension and not lab_method.instruments else set()
        named = {instrument, *earlier} if instrument else set(lab_method.instruments)
        instruments = (
            named
            or _inherited_instruments(approved, sha256)
            or _only_instruments(lab_method.method, known, approved, sha256)
        )
        for unit in sorted(instruments - set(lab_method.instruments)):
            add_instrument(connection, sha256, unit, user, note)
        replaced = _retire_rivals(connection, approved, sha256, instruments, user, REPLACED_BY + sha256[:SHORT_HASH])
        add_stage_change(connection, sha256, Stage.APPROVED, user, note)
    return replaced


def retire(lab: Lab, sha256: str, reason: str, password: str) -> None:
    """Retire a method, or reject a draft, with a signature. It stays in the lab, to explain its results."""
    lab.access.require(Right.APPROVE_METHODS)
    reason, user = checked_reason(reason), lab.access.confirm(password)
    with lab.database.transaction(writes=True) as connection:
        lab_method = read_method(lab, connection, sha256)
        if lab_method.stage == Stage.RETIRED and not lab_method.stage_changes[-1].reason.startswith(REPLACED_BY):
            raise _wrong_stage(lab_method)
        add_stage_change(connection, sha256, Stage.RETIRED, user, reason)


def roll_back(lab: Lab, sha256: str, reason: str, password: str) -> None:
    """Put an earlier approved method back in use and retire its successor, in one transaction."""
    lab.access.require(Right.APPROVE_METHODS)
    reason, user, index = checked_reason(reason), lab.access.confirm(password), indexed_methods(lab)
    with lab.database.transaction(writes=True) as connection:
        lab_method, approved = read_method(lab, connection, sha256), ApprovedMethods(connection, index)
        instruments = set(lab_method.instruments)
        has_successor = lab_method.stage == Stage.APPROVED and approved.rivals(sha256, instruments)
        if not (lab_method.can_return or has_successor):
            raise HerbscanError(_("A rollback returns to a method that was approved earlier. Choose one of those."))
        _retire_rivals(connection, approved, sha256, instruments, user, reason)
        add_stage_change(connection, sha256, Stage.APPROVED, user, reason)
        add_setting(connection, lab.database, "method", sha256, reason)


def _only_instruments(
    method: Method, known: Sequence[Instrument], approved: ApprovedMethods, sha256: str
) -> set[Instrument]:
    """Return the lab's instruments, or raise if the method could be for another."""
    if method.simulated or not known:
        return set()
    if not can_only_be_for(method, known, approved, sha256):
        raise HerbscanError(
            _(
                "Name the instrument that this method is for (--serial). The lab has: {instruments}. Connect any "
                "other once first.",
                instruments=listed(map(str, known), 8),
            )
        )
    return set(known)


def _inherited_instruments(approved: ApprovedMethods, sha256: str) -> set[Instrument]:
    """Return the instruments of the version that a method replaces, or raise if it could be one of several."""
    choices = {frozenset(approved.instruments[rival]) for rival in approved.rivals(sha256, set())} - {frozenset()}
    if len(choices) > 1:
        raise HerbscanError(
            _(
                "This product has methods on several instruments: {instruments}. Name this one's with --serial.",
                instruments=listed(sorted(str(unit) for units in choices for unit in units)),
            )
        )
    return set(*choices)


def _retire_rivals(
    connection: Connection,
    approved: ApprovedMethods,
    sha256: str,
    instruments: set[Instrument],
    user: User,
    reason: str,
) -> list[str]:
    """Retire the methods that this one stands in for, except those that another instrument still needs."""
    rivals = approved.rivals(sha256, instruments)
    replaced = [rival for rival in rivals if not instruments or approved.instruments[rival] <= instruments]
    for rival in replaced:
        add_stage_change(connection, rival, Stage.RETIRED, user, reason)
    return replaced


def _wrong_stage(lab_method: LabMethod) -> HerbscanError:
    return HerbscanError(
        _(
            "The method {hash} is in the lab with the status {stage}, so this step does not apply to it.",
            hash=lab_method.sha256[:SHORT_HASH],
            stage=lab_method.stage.label,
        )
    )
