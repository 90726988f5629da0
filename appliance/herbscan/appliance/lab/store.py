"""Adding records to a lab and reading them back. Each call that adds is on disk when it returns."""

import hashlib
import io
import json
import zipfile
from dataclasses import asdict, fields
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, func, select

from herbscan.appliance.lab.database import Database, LabError, lab_folder
from herbscan.appliance.lab.records import Result, Settings, StoredReference
from herbscan.appliance.lab.schema import axes, endings, methods, results, scans, settings, spectra
from herbscan.drivers.spectrometer import Identity
from herbscan.models.answer import Answer
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO, METHOD_MEMBER, MethodFile, load_method, unpack_method
from herbscan.models.spectra import AxisUnit, Signal, Source, Spectra

STORED_FLOAT = "<f8"
LARGEST_ID = 2**63 - 1


class Lab:
    def __init__(self, location: str | Path | None = None) -> None:
        self._database = Database(lab_folder(location))
        self.folder, self.path = self._database.folder, self._database.path
        self._transaction = self._database.transaction
        self._methods: dict[str, Method] = {}
        self._software_version = version("herbscan")

    def close(self) -> None:
        self._database.close()

    def settings(self) -> Settings:
        with self._transaction() as connection:
            changes = connection.execute(select(settings.c.name, settings.c.value).order_by(settings.c.id))
            latest = {change.name: change.value for change in changes}
        return Settings(**{field.name: latest.get(field.name, field.default) for field in fields(Settings)})

    def remember(self, chosen: Settings) -> None:
        before = asdict(self.settings())
        with self._transaction(writes=True) as connection:
            for name, value in asdict(chosen).items():
                if value != before[name]:
                    _add(connection, settings, name=name, value=value, **_now())

    def keep_method(self, method_file: MethodFile) -> None:
        with self._transaction(writes=True) as connection:
            _add_once(connection, methods, method_file.sha256, content=method_file.content)
        self._methods[method_file.sha256] = method_file.method

    def method_file(self, key: str) -> MethodFile:
        """`key` is as in `Settings.method`."""
        return load_method(DEMO) if key == DEMO else unpack_method(self._method_bytes(key), f"{key[:12]} in the lab")

    def add_reference(self, dark: Spectra, white: Spectra) -> StoredReference:
        with self._transaction(writes=True) as connection:
            return StoredReference(_add_spectrum(connection, "dark", dark), _add_spectrum(connection, "white", white))

    def begin_result(
        self, sample_id: str, declared_origin: str, method_file: MethodFile, url: str, identity: Identity, planned: int
    ) -> int:
        with self._transaction(writes=True) as connection:
            _add_once(connection, methods, method_file.sha256, content=method_file.content)
            self._methods[method_file.sha256] = method_file.method
            return int(
                _add(
                    connection,
                    results,
                    sample_id=sample_id,
                    declared_origin=declared_origin,
                    method_sha256=method_file.sha256,
                    instrument_url=url,
                    instrument_model=identity.model,
                    instrument_serial=identity.serial,
                    planned_scans=planned,
                    simulated=method_file.method.simulated or identity.source == Source.SIMULATOR,
                    draft=True,  # a lab with no accounts has nobody to stand behind a result
                    software_version=self._software_version,
                    **_now(),
                )
            )

    def add_scan(self, result_id: int, number: int, scan: Spectra, reference: StoredReference | None) -> None:
        with self._transaction(writes=True) as connection:
            spectrum_id = _add_spectrum(connection, "sample", scan)
            references = reference._asdict() if reference else {}
            _add(connection, scans, result_id=result_id, number=number, spectrum_id=spectrum_id, **references)

    def add_answer(self, result_id: int, answer: Answer) -> None:
        with self._transaction(writes=True) as connection:
            _add(connection, endings, result_id=result_id, answer=_answers().dump_json(answer).decode(), **_now())

    def add_interruption(self, result_id: int, why: str) -> None:
        with self._transaction(writes=True) as connection:
            _add(connection, endings, result_id=result_id, interruption=why, **_now())

    def result(self, result_id: int) -> Result:
        found = self._results(results.c.id == result_id) if 0 < result_id <= LARGEST_ID else []
        if not found:
            raise LabError(f"The lab in {self.folder} has no result {result_id}. `herbscan results` lists them.")
        return found[0]

    def results(self, since: datetime | None = None) -> list[Result]:
        """Oldest first."""
        return self._results(*([results.c.at_utc >= since.astimezone(UTC).replace(tzinfo=None)] if since else []))

    def scans(self, result_id: int) -> list[Spectra]:
        """The raw scans, as the instrument gave them."""
        query = (
            select(spectra.c.signal, spectra.c.source, spectra.c.readings, axes)
            .select_from(scans.join(spectra, scans.c.spectrum_id == spectra.c.id).join(axes))
            .where(scans.c.result_id == result_id)
            .order_by(scans.c.number)
        )
        with self._transaction() as connection:
            return [
                Spectra(
                    axis=np.frombuffer(row.points, STORED_FLOAT),
                    values=np.frombuffer(row.readings, STORED_FLOAT)[None],
                    unit=AxisUnit(row.unit),
                    signal=Signal(row.signal),
                    source=Source(row.source),
                    features=tuple(row.features),
                )
                for row in connection.execute(query)
            ]

    def _results(self, *conditions: ColumnElement[bool]) -> list[Result]:
        other = results.alias()
        attempts = select(func.count()).where(
            other.c.sample_id == results.c.sample_id, other.c.simulated == results.c.simulated
        )
        query = (
            select(
                results,
                endings.c.answer,
                endings.c.interruption,
                select(func.count()).where(scans.c.result_id == results.c.id).scalar_subquery().label("scans"),
                attempts.where(other.c.id <= results.c.id).scalar_subquery().label("attempt"),
                attempts.scalar_subquery().label("attempts"),
            )
            .select_from(results.outerjoin(endings))
            .where(*conditions)
        )
        with self._transaction() as connection:
            rows = connection.execute(query).mappings().all()
        as_stored = {field.name for field in fields(Result)} - {"started_at", "method", "answer"}
        return [
            Result(
                started_at=row["at_utc"]
                .replace(tzinfo=UTC)
                .astimezone(timezone(timedelta(minutes=row["utc_offset_min"]))),
                method=self._method(row["method_sha256"]),
                answer=_answers().validate_json(row["answer"]) if row["answer"] else None,
                **{name: row[name] for name in as_stored},
            )
            for row in sorted(rows, key=lambda row: row["id"])  # ORDER BY would make SQLite pass over the time index
        ]

    def _method(self, sha256: str) -> Method:
        if sha256 not in self._methods:
            # Showing a stored answer runs no model, so it does not depend on this machine replaying an old one.
            archive = zipfile.ZipFile(io.BytesIO(self._method_bytes(sha256)))
            self._methods[sha256] = Method.model_validate_json(archive.read(METHOD_MEMBER))
        return self._methods[sha256]

    def _method_bytes(self, sha256: str) -> bytes:
        with self._transaction() as connection:
            content = connection.scalar(select(methods.c.content).where(methods.c.sha256 == sha256))
        if content is None or hashlib.sha256(content).hexdigest() != sha256:
            raise LabError(f"The method {sha256[:12]} in {self.path} is missing or damaged. Restore a copy of the lab.")
        return bytes(content)


@cache
def _answers() -> TypeAdapter[Answer | None]:
    return TypeAdapter(Answer | None, config=ConfigDict(ser_json_inf_nan="strings"))


def _now() -> dict[str, Any]:
    now = datetime.now(UTC)
    offset = now.astimezone().utcoffset() or timedelta()
    return {"at_utc": now.replace(tzinfo=None), "utc_offset_min": offset // timedelta(minutes=1)}


def _add(connection: Connection, table: Table, /, **row: Any) -> Any:
    return connection.execute(table.insert().returning(*table.primary_key), row).scalar_one()


def _add_once(connection: Connection, table: Table, sha256: str, **row: Any) -> None:
    if connection.scalar(select(table.c.sha256).where(table.c.sha256 == sha256)) is None:
        _add(connection, table, sha256=sha256, **row)


def _add_spectrum(connection: Connection, role: str, spectrum: Spectra) -> int:
    points = spectrum.axis.astype(STORED_FLOAT).tobytes()
    axis_sha256 = hashlib.sha256(json.dumps([spectrum.unit, spectrum.features]).encode() + points).hexdigest()
    _add_once(connection, axes, axis_sha256, unit=spectrum.unit.value, features=spectrum.features, points=points)
    row = {
        "role": role,
        "axis_sha256": axis_sha256,
        "signal": spectrum.signal.value,
        "source": spectrum.source.value,
        "readings": spectrum.values.astype(STORED_FLOAT).tobytes(),
    }
    return int(_add(connection, spectra, **row, **_now()))
