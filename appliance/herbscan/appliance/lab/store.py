"""Adding records to a lab and reading them back. Each call that adds is on disk when it returns."""

import hashlib
import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import ColumnElement, Row, func, select

from herbscan.appliance.checks.findings import Finding
from herbscan.appliance.checks.limits import Limits
from herbscan.appliance.lab.access import Access
from herbscan.appliance.lab.database import Database, LabError
from herbscan.appliance.lab.logbook import Entry, Kind, Logbook, read_entries
from herbscan.appliance.lab.records import LimitChange, Result, Settings, StoredReference
from herbscan.appliance.lab.rows import (
    LARGEST_ID,
    add,
    add_once,
    add_spectrum,
    in_utc,
    select_spectra,
    spectrum_of,
    stamp,
    time_of,
)
from herbscan.appliance.lab.schema import endings, logbook, methods, results, scans, settings, spectra
from herbscan.appliance.typed import one_line
from herbscan.drivers.spectrometer import Identity
from herbscan.models.answer import Answer
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO, METHOD_MEMBER, MethodFile, load_method, unpack_method
from herbscan.models.spectra import Source, Spectra

LIMIT_PREFIX = "limit."


class Lab:
    def __init__(self, location: str | Path | None = None) -> None:
        self.database = self._database = Database(location)
        self.access = Access(self.database)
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
                    add(connection, settings, name=name, value=value, **stamp())

    def limits(self) -> Limits:
        return Limits.of({change.name: change.new for change in self.limit_changes()})

    def limit_changes(self) -> list[LimitChange]:
        """Oldest first."""
        query = select(settings).where(settings.c.name.startswith(LIMIT_PREFIX)).order_by(settings.c.id)
        texts, changes = Limits().texts(), []
        with self._transaction() as connection:
            for row in connection.execute(query):
                name = row.name.removeprefix(LIMIT_PREFIX)
                changes.append(LimitChange(time_of(row), name, texts[name], row.value, row.reason or ""))
                texts[name] = row.value
        return changes

    def change_limits(self, typed: Mapping[str, str], reason: str = "") -> None:
        """All of them or, if one is unusable, none."""
        before, reason = self.limits().texts(), one_line("reason", reason)
        after = Limits.of(before | dict(typed)).texts()
        with self._transaction(writes=True) as connection:
            for name, value in after.items():
                if value != before[name]:
                    add(connection, settings, name=LIMIT_PREFIX + name, value=value, reason=reason, **stamp())

    def keep_method(self, method_file: MethodFile) -> None:
        with self._transaction(writes=True) as connection:
            add_once(connection, methods, method_file.sha256, content=method_file.content)
        self._methods[method_file.sha256] = method_file.method

    def method_file(self, key: str) -> MethodFile:
        """`key` is as in `Settings.method`."""
        return load_method(DEMO) if key == DEMO else unpack_method(self._method_bytes(key), f"{key[:12]} in the lab")

    def add_reference(self, dark: Spectra, white: Spectra) -> StoredReference:
        with self._transaction(writes=True) as connection:
            return StoredReference(add_spectrum(connection, "dark", dark), add_spectrum(connection, "white", white))

    def begin_result(
        self,
        sample_id: str,
        declared_origin: str,
        method_file: MethodFile,
        url: str,
        identity: Identity,
        planned: int,
        gates: Sequence[Finding],
    ) -> int:
        with self._transaction(writes=True) as connection:
            add_once(connection, methods, method_file.sha256, content=method_file.content)
            self._methods[method_file.sha256] = method_file.method
            return int(
                add(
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
                    gates=[asdict(finding) for finding in gates],
                    **stamp(),
                )
            )

    def add_scan(
        self, result_id: int, number: int, scan: Spectra, reference: StoredReference | None, replaces: int | None = None
    ) -> None:
        with self._transaction(writes=True) as connection:
            spectrum_id = add_spectrum(connection, "sample", scan)
            references = reference._asdict() if reference else {}
            add(
                connection,
                scans,
                result_id=result_id,
                number=number,
                spectrum_id=spectrum_id,
                replaces=replaces,
                **references,
            )

    def add_answer(self, result_id: int, answer: Answer) -> None:
        with self._transaction(writes=True) as connection:
            add(connection, endings, result_id=result_id, answer=_answers().dump_json(answer).decode(), **stamp())

    def add_interruption(self, result_id: int, why: str) -> None:
        with self._transaction(writes=True) as connection:
            add(connection, endings, result_id=result_id, interruption=why, **stamp())

    def result(self, result_id: int) -> Result:
        found = self._results(results.c.id == result_id) if 0 < result_id <= LARGEST_ID else []
        if not found:
            raise LabError(f"The lab in {self.folder} has no result {result_id}. `herbscan results` lists them.")
        return found[0]

    def results(self, since: datetime | None = None) -> list[Result]:
        """Oldest first."""
        return self._results(*([results.c.at_utc >= in_utc(since)] if since else []))

    def scans(self, result_id: int) -> list[Spectra]:
        """The raw scans, as the instrument gave them."""
        query = select_spectra().join(scans, scans.c.spectrum_id == spectra.c.id).where(scans.c.result_id == result_id)
        with self._transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query.order_by(scans.c.number))]

    def answered_scans(self, sample_id: str) -> list[Spectra]:
        answered = (
            select(results.c.id).join(endings).where(results.c.sample_id == sample_id, endings.c.answer.is_not(None))
        )
        query = select_spectra().join(scans, scans.c.spectrum_id == spectra.c.id).where(scans.c.result_id.in_(answered))
        with self._transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query)]

    def logbook(self, identity: Identity, *, simulated: bool) -> Logbook:
        return Logbook(self._database, identity.model, identity.serial, simulated)

    def entries(self, kind: Kind) -> list[Entry]:
        """From the logbooks of all instruments, oldest first."""
        return read_entries(self._database, logbook.c.kind == kind)

    def logged_scans(self, entry_ids: Sequence[int]) -> list[Spectra]:
        query = select_spectra().join(logbook, logbook.c.spectrum_id == spectra.c.id).where(logbook.c.id.in_(entry_ids))
        with self._transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query.order_by(logbook.c.id))]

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
        repacks = select(scans).where(
            scans.c.result_id.in_(select(results.c.id).where(*conditions)), scans.c.replaces.is_not(None)
        )
        replaced = defaultdict[int, dict[int, int]](dict)
        with self._transaction() as connection:
            rows = connection.execute(query).all()
            for scan in connection.execute(repacks):
                replaced[scan.result_id][scan.replaces] = scan.number
        # ORDER BY would make SQLite pass over the time index.
        return [self._result(row, replaced[row.id]) for row in sorted(rows, key=lambda row: row.id)]

    def _result(self, row: Row[Any], replaced: dict[int, int]) -> Result:
        answer = _answers().validate_json(row.answer) if row.answer else None
        worked_out: dict[str, Any] = {
            "started_at": time_of(row),
            "method": self._method(row.method_sha256),
            "answer": answer,
            "simulated": row.simulated or bool(answer and answer.simulated),  # a file may turn out to be practice
            "gates": tuple(map(Finding.of, row.gates)),
            "replaced": replaced,
        }
        as_stored = {field.name: getattr(row, field.name) for field in fields(Result) if field.name not in worked_out}
        return Result(**as_stored, **worked_out)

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
