"""An instrument's logbook: its lamp, its references, its checks, its qualifications and what was done to it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from herbscan.appliance.lab.access import Access
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import (
    StoredReference,
    add_row,
    add_spectrum,
    select_spectra,
    spectrum_of,
    stamp,
    time_of,
)
from herbscan.appliance.lab.schema import further_instruments, logbook, results, spectra
from herbscan.appliance.records.checks import Check
from herbscan.models.spectra import Spectra


class LogbookKind(StrEnum):
    """What a logbook entry records."""

    CONNECTED = "connected"
    LAMP_ON = "lamp_on"
    SERVICED = "serviced"
    WHITE = "white"
    WHITE_REFUSED = "white_refused"
    SCAN = "scan"
    CHECK = "check"
    ALARM_RESOLVED = "alarm_resolved"
    NEW_BASELINE = "new_baseline"
    QUALIFICATION = "qualification"
    OVERRIDE = "override"
    IDENTIFICATION = "identification"


@dataclass(frozen=True)
class LogbookEntry:
    """One entry of a logbook. The keys of `details` depend on its kind."""

    id: int
    at: datetime
    model: str
    serial: str
    simulated: bool
    kind: LogbookKind
    details: dict[str, Any]
    spectrum_id: int | None
    dark_id: int | None

    def as_check(self) -> Check:
        return Check.from_stored(self.id, self.at, self.details)


@dataclass(frozen=True)
class Logbook:
    """The logbook of one instrument. Practice has a separate one, even under a real instrument's serial number."""

    database: Database
    model: str
    serial: str
    simulated: bool

    def add(self, kind: LogbookKind, **details: object) -> LogbookEntry:
        return self.add_reading(kind, None, None, **details)

    def add_reading(
        self, kind: LogbookKind, scan: Spectra | None, reference: StoredReference | None, /, **details: object
    ) -> LogbookEntry:
        """Add an entry with a standard's scan or, with no `scan`, with the white reference as its spectrum."""
        if right := _right_for(kind, details):
            Access(self.database).require(right)
        row = {"model": self.model, "serial": self.serial, "simulated": self.simulated, "kind": kind.value}
        row |= stamp() | (reference._asdict() if reference else {}) | {"details": details}
        with self.database.transaction(writes=True, unattended=right is None) as connection:
            spectrum_id = (
                reference and reference.white_id if scan is None else add_spectrum(connection, "standard", scan)
            )
            return _entry(add_row(connection, logbook, row | {"spectrum_id": spectrum_id}))

    def entries(self, *kinds: LogbookKind, after: LogbookEntry | None = None) -> list[LogbookEntry]:
        """List the entries of these kinds, oldest first."""
        return read_entries(self.database, *self._conditions(kinds, after))

    def first(self, kind: LogbookKind, after: LogbookEntry | None = None) -> LogbookEntry | None:
        return self._first_by(kind, after, logbook.c.id.asc())

    def last(self, kind: LogbookKind) -> LogbookEntry | None:
        return self._first_by(kind, None, logbook.c.id.desc())

    def last_seen(self) -> datetime | None:
        """Return when the instrument last answered."""
        sightings = [
            entry.at
            for kind in (LogbookKind.CONNECTED, LogbookKind.LAMP_ON, LogbookKind.WHITE, LogbookKind.SCAN)
            if (entry := self.last(kind))
        ]
        last_ids = (
            select(result_id)
            .filter_by(instrument_serial=self.serial, instrument_model=self.model)
            .order_by(result_id.desc())
            .limit(1)
            .scalar_subquery()
            .correlate(None)
            for result_id in (results.c.id, further_instruments.c.result_id)
        )
        latest = select(results).where(results.c.id.in_(list(last_ids)))
        with self.database.transaction() as connection:
            return max([*sightings, *map(time_of, connection.execute(latest))], default=None)

    def scans_named(self, name: str) -> list[Spectra]:
        """Return every logged scan of the standard with this name."""
        query = select_spectra().join(logbook, logbook.c.spectrum_id == spectra.c.id)
        query = query.where(*self._conditions((LogbookKind.SCAN,), None), logbook.c.details["name"].as_string() == name)
        with self.database.transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query)]

    def spectrum(self, spectrum_id: int | None) -> Spectra:
        with self.database.transaction() as connection:
            return spectrum_of(connection.execute(select_spectra().where(spectra.c.id == spectrum_id)).one())

    def _first_by(
        self, kind: LogbookKind, after: LogbookEntry | None, order: ColumnElement[Any]
    ) -> LogbookEntry | None:
        with self.database.transaction() as connection:
            row = connection.execute(
                select(logbook).where(*self._conditions((kind,), after)).order_by(order).limit(1)
            ).first()
        return _entry(row) if row else None

    def _conditions(self, kinds: tuple[LogbookKind, ...], after: LogbookEntry | None) -> list[ColumnElement[bool]]:
        return [
            logbook.c.serial == self.serial,
            logbook.c.model == self.model,
            logbook.c.simulated == self.simulated,
            logbook.c.kind.in_(kinds),
            logbook.c.id > (after.id if after else 0),
        ]


def read_entries(database: Database, *conditions: ColumnElement[bool]) -> list[LogbookEntry]:
    with database.transaction() as connection:
        return entries_where(connection, *conditions)


def entries_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[LogbookEntry]:
    """List the entries that meet the conditions, oldest first."""
    return sorted(map(_entry, connection.execute(select(logbook).where(*conditions))), key=lambda entry: entry.id)


def _right_for(kind: LogbookKind, details: dict[str, object]) -> Right | None:
    """Return the right that adding an entry needs.

    What the program notes by itself needs none, so that the lamp warms up before anybody has logged in.
    """
    if kind == LogbookKind.CONNECTED or (kind == LogbookKind.LAMP_ON and details.get("by") != "person"):
        return None
    opens_gate = kind in (LogbookKind.ALARM_RESOLVED, LogbookKind.NEW_BASELINE, LogbookKind.OVERRIDE) or (
        kind == LogbookKind.QUALIFICATION and "note" in details
    )
    return Right.OVERRIDE_GATES if opens_gate else Right.SCAN


def _entry(row: Row[Any]) -> LogbookEntry:
    return LogbookEntry(
        row.id, time_of(row), row.model, row.serial, row.simulated, LogbookKind(row.kind), row.details, row.spectrum_id,
        row.dark_id,
    )  # fmt: skip
