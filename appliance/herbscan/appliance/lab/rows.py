"""Adding rows, and the times and spectra in them."""

import hashlib
import json
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Select, Table, select

from herbscan.appliance import clock
from herbscan.appliance.lab.schema import axes, spectra
from herbscan.models.spectra import AxisUnit, Signal, Source, Spectra

STORED_FLOAT = "<f8"
LARGEST_ID = 2**63 - 1


def stamp() -> dict[str, Any]:
    now = clock.now()
    return {"at_utc": in_utc(now), "utc_offset_min": (now.utcoffset() or timedelta()) // timedelta(minutes=1)}


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)


def time_of(row: Row[Any]) -> datetime:
    """As the clock on the wall showed it."""
    at_utc: datetime = row.at_utc
    return at_utc.replace(tzinfo=UTC).astimezone(timezone(timedelta(minutes=row.utc_offset_min)))


def add(connection: Connection, table: Table, /, **row: Any) -> Any:
    return connection.execute(table.insert().returning(*table.primary_key), row).scalar_one()


def add_once(connection: Connection, table: Table, sha256: str, **row: Any) -> None:
    if connection.scalar(select(table.c.sha256).where(table.c.sha256 == sha256)) is None:
        add(connection, table, sha256=sha256, **row)


def add_spectrum(connection: Connection, role: str, spectrum: Spectra) -> int:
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
