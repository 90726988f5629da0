"""Verifying and restoring the triggers by which the database refuses to change a record."""

from collections.abc import Iterator

from herbscan.appliance.audit.verification import Discrepancy, DiscrepancyKind
from herbscan.appliance.lab import integrity
from herbscan.appliance.lab.access import Access
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.roles import Right


def trigger_problems(database: Database) -> Iterator[Discrepancy]:
    if tables := integrity.unguarded_tables(database):
        yield Discrepancy(DiscrepancyKind.TRIGGERS, ", ".join(tables))


def restore_triggers(database: Database) -> None:
    Access(database).require(Right.READ_TRAIL)
    integrity.restore_triggers(database)
