"""Inserting audited rows, and converting the times and spectra in them."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, Row, Select, Table, select
from sqlalchemy.sql.dml import ReturningInsert

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.schema import axes, spectra
from herbscan.appliance.records import clock
from herbscan.models.spectra import AxisUnit, Signal, Source, Spectra

STORED_FLOAT = "<f8"
LARGEST_ID, LARGEST_NUMBER = 2**63 - 1, 2**31 - 1  # the most that a key, and an integer column, can hold


class StoredReference(NamedTuple):
    """The IDs of a stored dark spectrum and white spectrum."""

    dark_id: int
    white_id: int


def stamp() -> dict[str, Any]:
    """Return the current time as the values of a row's two time columns."""
    now = clock.now()
    return {"at_utc": in_utc(now), "utc_offset_min": (now.utcoffset() or timedelta()) // timedelta(minutes=1)}


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)


def time_of(row: Row[Any]) -> datetime:
    """Return a row's time in the time zone in which it was written."""
    return local_time(row.at_utc, row.utc_offset_min)


def local_time(at_utc: datetime, utc_offset_min: int) -> datetime:
    offset = timedelta(minutes=utc_offset_min)
    return (at_utc + offset).replace(tzinfo=timezone(offset))


def add(connection: Connection, table: Table, /, **row: Any) -> Any:
    """Insert a row, and return the first column of its key."""
    return add_row(connection, table, row)._mapping[table.primary_key.columns[0]]


def add_row(connection: Connection, table: Table, row: Mapping[str, Any]) -> Row[Any]:
    """Insert a row with its trail entry, and return it as stored.

    This is the only way into a record table: `verify` reports any other row as inserted. The hash is of the row as it
    was stored.
    """
    stored = connection.execute(_insert(table), row).one()
    trail.note(connection, table, stored._asdict(), stamp())
    return stored


@cache
def _insert(table: Table) -> ReturningInsert[Any]:
    return table.insert().returning(table)


def add_once(connection: Connection, table: Table, sha256: str, **row: Any) -> None:
    """Insert a row that is keyed by its hash, unless the table has it already."""
    if connection.scalar(select(table.c.sha256).where(table.c.sha256 == sha256)) is None:
        add(connection, table, sha256=sha256, **row)


def add_spectrum(connection: Connection, role: str, spectrum: Spectra) -> int:
    """Store one spectrum, and its axis if that is new. Return the spectrum's ID."""
    points = spectrum.axis.astype(STORED_FLOAT).tobytes()
    axis_sha256 = hashlib.sha256(json.dumps([spectrum.unit, spectrum.features]).encode() + points).hexdigest()
    add_once(connection, axes, axis_sha256, unit=spectrum.unit.value, features=spectrum.features, points=points)
    row = {
        "role": role,
        "axis_sha256": axis_sha256,
        "signal": spectrum.signal.value,
        "source": spectrum.source.value,
        "readings": spectrum.values.astype(STORED_FLOAT).tobytes(),
    }
    return int(add(connection, spectra, **row, **stamp()))


def select_spectra() -> Select[Any]:
    """Return a query for the columns that `spectrum_of` needs."""
    return select(spectra.c.signal, spectra.c.source, spectra.c.readings, axes).select_from(spectra.join(axes))


def spectrum_of(row: Row[Any]) -> Spectra:
    return Spectra(
        axis=np.frombuffer(row.points, STORED_FLOAT),
        values=np.frombuffer(row.readings, STORED_FLOAT)[None],
        unit=AxisUnit(row.unit),
        signal=Signal(row.signal),
        source=Source(row.source),
        features=tuple(row.features),
    )
