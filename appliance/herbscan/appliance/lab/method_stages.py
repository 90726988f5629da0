"""The submitted methods, and the stages that each has been through: draft, approved and retired."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, select

from herbscan.appliance.lab.access import User, authorship
from herbscan.appliance.lab.approved_methods import APPROVED, Instrument, read_instruments
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, time_of
from herbscan.appliance.lab.schema import method_index, method_steps
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.validations import Grade, StoredValidation, read_validations, standing_failures
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method import Method

SHORT_HASH = 12
MIN_HASH_PREFIX = 6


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
        submitted = [read_method(lab, connection, sha256) for sha256 in reversed(hashes)]
    return [lab_method for lab_method in submitted if shows_all or lab_method.stage == Stage.APPROVED]


def find_method(lab: Lab, start_of_hash: str) -> LabMethod:
    """Return the one method whose hash begins with this text."""
    start = start_of_hash.strip().lower()
    with lab.database.transaction() as connection:
        hashes = set(connection.scalars(select(method_steps.c.method_sha256))) if len(start) >= MIN_HASH_PREFIX else ()
        matches = [read_method(lab, connection, sha256) for sha256 in hashes if sha256.startswith(start)]
    if len(matches) != 1 or not (matches[0].stage == Stage.APPROVED or lab.access.allows(Right.SUBMIT_METHODS)):
        raise HerbscanError(
            _("No one method of the lab has the hash {hash}. `herbscan methods` lists them.", hash=start_of_hash)
        )
    return matches[0]


def current_stage(database: Database, sha256: str) -> Stage | None:
    """Return the stage of a method, or None if it has never been submitted."""
    with database.transaction() as connection:
        changes = read_stage_changes(connection, sha256)
    return changes[-1].stage if changes else None


def successor_of(database: Database, sha256: str) -> str:
    """Return the hash of the approved method that has replaced a retired one, or else the method's own."""
    own, other = method_index.alias(), method_index.alias()
    query = select(other.c.sha256).join(own, own.c.product == other.c.product).where(own.c.sha256 == sha256)
    with database.transaction() as connection:
        hashes = [sha256, *connection.scalars(query.order_by(other.c.position.desc()))]
    return next((one for one in hashes if current_stage(database, one) == Stage.APPROVED), sha256)


def read_method(lab: Lab, connection: Connection, sha256: str) -> LabMethod:
    if not (changes := read_stage_changes(connection, sha256)):
        raise HerbscanError(_("The method {hash} has not been submitted. Submit it first.", hash=sha256[:SHORT_HASH]))
    instruments, validations = sorted(read_instruments(connection)[sha256]), read_validations(connection, sha256)
    return LabMethod(sha256, lab.reader.method(connection, sha256), changes, tuple(instruments), tuple(validations))


def read_stage_changes(connection: Connection, sha256: str) -> tuple[StageChange, ...]:
    query = select(method_steps).where(method_steps.c.method_sha256 == sha256).order_by(method_steps.c.id)
    return tuple(
        StageChange(time_of(row), Stage(row.stage), row.author, row.author_name, row.reason)
        for row in connection.execute(query)
    )


def add_stage_change(connection: Connection, sha256: str, stage: Stage, user: User | None, reason: str) -> None:
    add(connection, method_steps, method_sha256=sha256, stage=stage.value, **authorship(user, reason))
