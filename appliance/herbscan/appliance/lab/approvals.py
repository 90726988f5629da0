"""Approving methods: one person submits a draft, a second approves it, and in the end it is retired."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, select

from herbscan.appliance.lab.access import User, authorship
from herbscan.appliance.lab.approved_methods import (
    APPROVED,
    ApprovedMethods,
    Instrument,
    add_instrument,
    known_instruments,
    read_instruments,
    used_instruments,
)
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.method_index import indexed_methods
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, add_once, time_of
from herbscan.appliance.lab.schema import method_index, method_steps, methods
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import add_setting
from herbscan.appliance.lab.validations import Grade, StoredValidation, read_validations, standing_failures
from herbscan.appliance.records.typed_text import checked_reason, one_line
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO, MethodFile

SHORT_HASH = 12
MIN_HASH_PREFIX = 6
REPLACED_BY = "→ "  # with the successor's hash, the reason of a method that its approval retired


class Stage(StrEnum):
    DRAFT = "draft"
    APPROVED = APPROVED
    RETIRED = "retired"

    @property
    def label(self) -> str:
        return {Stage.DRAFT: _("Draft"), Stage.APPROVED: _("Approved"), Stage.RETIRED: _("Retired")}[self]


class StageChange(NamedTuple):
    """One change in a method's approval stage: when, by whom and why."""

    at: datetime
    stage: Stage
    author: str | None
    author_name: str
    reason: str


@dataclass(frozen=True, eq=False)
class LabMethod:
    """A submitted method with its approval history and its validations on new samples, both oldest first."""

    sha256: str
    method: Method
    stage_changes: tuple[StageChange, ...]
    instruments: tuple[Instrument, ...] = ()  # with none, it is for the lab's only one
    validations: tuple[StoredValidation, ...] = ()

    @property
    def is_validated(self) -> bool:
        """Whether the latest validation that had enough samples was passed, and no earlier failure stands."""
        grades = [validation.grade for validation in self.validations if validation.grade != Grade.TOO_FEW]
        return grades[-1:] == [Grade.PASSED] and not any(standing_failures(self.validations))

    @property
    def stage(self) -> Stage:
        return self.stage_changes[-1].stage

    @property
    def can_return(self) -> bool:
        """Whether it is retired but was once approved, so that a rollback may restore it."""
        return self.stage == Stage.RETIRED and any(change.stage == Stage.APPROVED for change in self.stage_changes)


def lab_methods(lab: Lab) -> list[LabMethod]:
    """List the submitted methods, newest first. An operator is shown the approved ones only."""
    shows_all = lab.access.allows(Right.SUBMIT_METHODS)
    with lab.database.transaction() as connection:
        hashes = dict.fromkeys(connection.scalars(select(method_steps.c.method_sha256).order_by(method_steps.c.id)))
        submitted = [_read_method(lab, connection, sha256) for sha256 in reversed(hashes)]
    return [lab_method for lab_method in submitted if shows_all or lab_method.stage == Stage.APPROVED]


def find_method(lab: Lab, start_of_hash: str) -> LabMethod:
    """Return the one method whose hash begins with this text."""
    start = start_of_hash.strip().lower()
    with lab.database.transaction() as connection:
        hashes = set(connection.scalars(select(method_steps.c.method_sha256))) if len(start) >= MIN_HASH_PREFIX else ()
        matches = [_read_method(lab, connection, sha256) for sha256 in hashes if sha256.startswith(start)]
    if len(matches) != 1 or not (matches[0].stage == Stage.APPROVED or lab.access.allows(Right.SUBMIT_METHODS)):
        raise HerbscanError(
            _("No one method of the lab has the hash {hash}. `herbscan methods` lists them.", hash=start_of_hash)
        )
    return matches[0]


def current_stage(database: Database, sha256: str) -> Stage | None:
    """Return the stage of a method, or None if it has never been submitted."""
    with database.transaction() as connection:
        changes = _stage_changes(connection, sha256)
    return changes[-1].stage if changes else None


def successor_of(database: Database, sha256: str) -> str:
    """Return the hash of the approved method that has replaced a retired one, or else the method's own."""
    own, other = method_index.alias(), method_index.alias()
    query = select(other.c.sha256).join(own, own.c.product == other.c.product).where(own.c.sha256 == sha256)
    with database.transaction() as connection:
        hashes = [sha256, *connection.scalars(query.order_by(other.c.position.desc()))]
    return next((one for one in hashes if current_stage(database, one) == Stage.APPROVED), sha256)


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
        own = _instrument_in_use(connection, sha256) if is_unnamed else approved.instruments[sha256]
    if (
        is_unnamed
        and not own
        and _can_only_be_for(method_file.method, known := known_instruments(lab), approved, sha256)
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


def submit(lab: Lab, method_file: MethodFile, note: str = "") -> None:
    """Store a copy of a method as a draft, which someone else has to approve."""
    user, note = lab.access.require(Right.SUBMIT_METHODS), one_line(_("Note"), note)
    sha256 = method_file.sha256
    with lab.database.transaction(writes=True) as connection:
        if _stage_changes(connection, sha256):
            lab_method = _read_method(lab, connection, sha256)
            # A draft from before the lab had accounts has no author, so it may be submitted again.
            if lab_method.can_return or (
                lab_method.stage != Stage.RETIRED and (lab_method.stage_changes[-1].author or not user)
            ):
                raise _wrong_stage(lab_method)
        add_once(connection, methods, sha256, content=method_file.content)
        _add_stage_change(connection, sha256, Stage.DRAFT, user, note)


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
        lab_method, approved = _read_method(lab, connection, sha256), ApprovedMethods(connection, index)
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
        earlier = _instrument_in_use(connection, sha256) if is_extension and not lab_method.instruments else set()
        named = {instrument, *earlier} if instrument else set(lab_method.instruments)
        instruments = (
            named
            or _inherited_instruments(approved, sha256)
            or _only_instruments(lab_method.method, known, approved, sha256)
        )
        for unit in sorted(instruments - set(lab_method.instruments)):
            add_instrument(connection, sha256, unit, user, note)
        replaced = _retire_rivals(connection, approved, sha256, instruments, user, REPLACED_BY + sha256[:SHORT_HASH])
        _add_stage_change(connection, sha256, Stage.APPROVED, user, note)
    return replaced


def retire(lab: Lab, sha256: str, reason: str, password: str) -> None:
    """Retire a method, or reject a draft, with a signature. It stays in the lab, to explain its results."""
    lab.access.require(Right.APPROVE_METHODS)
    reason, user = checked_reason(reason), lab.access.confirm(password)
    with lab.database.transaction(writes=True) as connection:
        lab_method = _read_method(lab, connection, sha256)
        if lab_method.stage == Stage.RETIRED and not lab_method.stage_changes[-1].reason.startswith(REPLACED_BY):
            raise _wrong_stage(lab_method)
        _add_stage_change(connection, sha256, Stage.RETIRED, user, reason)


def roll_back(lab: Lab, sha256: str, reason: str, password: str) -> None:
    """Put an earlier approved method back in use and retire its successor, in one transaction."""
    lab.access.require(Right.APPROVE_METHODS)
    reason, user, index = checked_reason(reason), lab.access.confirm(password), indexed_methods(lab)
    with lab.database.transaction(writes=True) as connection:
        lab_method, approved = _read_method(lab, connection, sha256), ApprovedMethods(connection, index)
        instruments = set(lab_method.instruments)
        has_successor = lab_method.stage == Stage.APPROVED and approved.rivals(sha256, instruments)
        if not (lab_method.can_return or has_successor):
            raise HerbscanError(_("A rollback returns to a method that was approved earlier. Choose one of those."))
        _retire_rivals(connection, approved, sha256, instruments, user, reason)
        _add_stage_change(connection, sha256, Stage.APPROVED, user, reason)
        add_setting(connection, lab.database, "method", sha256, reason)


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


def _instrument_in_use(connection: Connection, sha256: str) -> set[Instrument]:
    """Return the instrument of a method whose approval named none, as in lab format 0003, if it has met only one."""
    used = used_instruments(connection, sha256)
    return set() if used[1:] else set(used)


def _only_instruments(
    method: Method, known: Sequence[Instrument], approved: ApprovedMethods, sha256: str
) -> set[Instrument]:
    """Return the lab's instruments, or raise if the method could be for another."""
    if method.simulated or not known:
        return set()
    if not _can_only_be_for(method, known, approved, sha256):
        raise HerbscanError(
            _(
                "Name the instrument that this method is for (--serial). The lab has: {instruments}. Connect any "
                "other once first.",
                instruments=listed(map(str, known), 8),
            )
        )
    return set(known)


def _can_only_be_for(method: Method, known: Sequence[Instrument], approved: ApprovedMethods, sha256: str) -> bool:
    """Return whether the lab has no more instruments than a method needs, and no transfer shows that others exist."""
    return len(known) <= len(table_grids(method.grid)) and not approved.involves_transfer(sha256)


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
        _add_stage_change(connection, rival, Stage.RETIRED, user, reason)
    return replaced


def _stage_changes(connection: Connection, sha256: str) -> tuple[StageChange, ...]:
    query = select(method_steps).where(method_steps.c.method_sha256 == sha256).order_by(method_steps.c.id)
    return tuple(
        StageChange(time_of(row), Stage(row.stage), row.author, row.author_name, row.reason)
        for row in connection.execute(query)
    )


def _read_method(lab: Lab, connection: Connection, sha256: str) -> LabMethod:
    if not (changes := _stage_changes(connection, sha256)):
        raise HerbscanError(_("The method {hash} has not been submitted. Submit it first.", hash=sha256[:SHORT_HASH]))
    instruments, validations = sorted(read_instruments(connection)[sha256]), read_validations(connection, sha256)
    return LabMethod(sha256, lab.reader.method(connection, sha256), changes, tuple(instruments), tuple(validations))


def _add_stage_change(connection: Connection, sha256: str, stage: Stage, user: User | None, reason: str) -> None:
    add(connection, method_steps, method_sha256=sha256, stage=stage.value, **authorship(user, reason))


def _wrong_stage(lab_method: LabMethod) -> HerbscanError:
    return HerbscanError(
        _(
            "The method {hash} is in the lab with the status {stage}, so this step does not apply to it.",
            hash=lab_method.sha256[:SHORT_HASH],
            stage=lab_method.stage.label,
        )
    )
