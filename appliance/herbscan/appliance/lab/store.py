"""Adding records to a lab and reading them back. Each call that adds is on disk when it returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from herbscan.appliance.lab.access import Access
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.indexing import catch_up, refresh, unindexed_ids
from herbscan.appliance.lab.logbook import Logbook, LogbookEntry, LogbookKind, read_entries
from herbscan.appliance.lab.reading import ResultReader, answer_adapter, batches, stored_method_file
from herbscan.appliance.lab.rescans import require_rescan_allowed
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import (
    StoredReference,
    add,
    add_once,
    add_spectrum,
    select_spectra,
    spectrum_of,
    stamp,
    time_of,
)
from herbscan.appliance.lab.sample_identity import KnownSamples, known_samples
from herbscan.appliance.lab.schema import (
    details,
    endings,
    further_instruments,
    logbook,
    logos,
    methods,
    results,
    scans,
    settings,
    spectra,
)
from herbscan.appliance.lab.search import (
    NEWEST_FIRST,
    PAGE_SIZE,
    ReviewQueue,
    Search,
    find,
    ids_of_samples,
    review_queue,
)
from herbscan.appliance.lab.specifications import read_specifications
from herbscan.appliance.lab.stored_settings import (
    LIMIT_PREFIX,
    LimitChange,
    Settings,
    add_setting,
    bench_name,
    latest_settings,
    setting_rows,
)
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import one_line
from herbscan.appliance.records.used_instruments import ScanSource, by_instrument, counted
from herbscan.drivers.spectrometer import Identity
from herbscan.models.answer import Answer
from herbscan.models.language import _
from herbscan.models.method_file import DEMO, MethodFile, load_method
from herbscan.models.spectra import Source, Spectra


@cache
def software_version() -> str:
    return version("herbscan")


def is_practice(method_file: MethodFile, identities: Iterable[Identity]) -> bool:
    """Return whether the method or any instrument is simulated."""
    return method_file.method.simulated or any(identity.source == Source.SIMULATOR for identity in identities)


def add_attempt(
    connection: Connection,
    sample: SampleDetails,
    method_file: MethodFile,
    known: KnownSamples,
    scanned: Mapping[str, Any],
    noted: Mapping[str, Any],
) -> int:
    """Add the rows that begin a result, and return its ID.

    `scanned` and `noted` hold what does not follow from the sample and the method, for `results` and for `details`.
    """
    add_once(connection, methods, method_file.sha256, content=method_file.content)
    specification = read_specifications(connection, method_file.method.product.name)[-1]
    specification.applied_to(method_file.method)
    earlier = known.earlier()
    sample = sample.filled_from(earlier[-1].sample if earlier else None)
    judged = {"method_sha256": method_file.sha256, "software_version": software_version()}
    named = known.key._asdict() | {"declared_origin": sample.declared_origin}
    result_id = int(add(connection, results, **{**scanned, **judged, **named}))
    add(
        connection,
        details,
        result_id=result_id,
        lot=sample.lot,
        supplier=sample.supplier,
        moisture_percent=sample.moisture_percent,
        rescan_of=earlier[-1].id if earlier else None,
        specification_id=specification.id,
        **noted,
    )
    return result_id


class Lab:
    """An open lab: its database, its logged-in user, and the common reads and writes."""

    def __init__(self, location: str | Path | None = None, *, create: bool = True) -> None:
        self.database = Database(location, create=create)
        self.access = Access(self.database)
        self.folder, self.path = self.database.folder, self.database.path
        self.protected_files = self.path, self.database.head_copy.path  # no output may overwrite these
        self._transaction = self.database.transaction
        self.reader, self.bench = ResultReader(), bench_name(self.database)
        self.loaded_methods: dict[str, MethodFile] = {}  # by key, so that a change of product loads nothing twice
        self.drifted: dict[object, tuple[object, list[str]]] = {}  # by drift chart: its state, and its open alarms
        with self._transaction() as connection:
            is_behind = bool(unindexed_ids(connection))
        while is_behind:
            with self._transaction(writes=True, unattended=True) as connection:
                is_behind = catch_up(connection, self.reader)

    def close(self) -> None:
        self.database.close()

    def settings(self) -> Settings:
        latest = latest_settings(self.database)
        return Settings(**{name: latest.get(name, default) for name, default in asdict(Settings()).items()})

    def save_settings(self, chosen: Settings) -> None:
        """Store the settings that differ from the current ones."""
        before = asdict(self.settings())
        if any(getattr(chosen, name) != before[name] for name in before.keys() - {"method"}):
            self.access.require(Right.CHANGE_SETTINGS)
        with self._transaction(writes=True) as connection:
            for name, value in asdict(chosen).items():
                if value != before[name]:
                    add_setting(connection, self.database, name, value)

    def limits(self) -> InstrumentLimits:
        return InstrumentLimits.from_stored({change.name: change.new for change in self.limit_changes()})

    def limit_changes(self) -> list[LimitChange]:
        """List every change of this bench's instrument limits, oldest first."""
        texts, changes = InstrumentLimits().texts(), []
        for row in setting_rows(self.database, settings.c.name.startswith(LIMIT_PREFIX)):
            name = row.name.removeprefix(LIMIT_PREFIX)
            changes.append(LimitChange(time_of(row), name, texts[name], row.value, row.reason or ""))
            texts[name] = row.value
        return changes

    def change_limits(self, typed: Mapping[str, str], reason: str = "") -> None:
        """Store typed instrument limits: all of them or, if one is unusable, none."""
        self.access.require(Right.CHANGE_LIMITS)
        before, reason = self.limits().texts(), one_line(_("Reason"), reason)
        after = InstrumentLimits.of(before | dict(typed)).texts()
        with self._transaction(writes=True) as connection:
            for name, value in after.items():
                if value != before[name]:
                    add_setting(connection, self.database, LIMIT_PREFIX + name, value, reason)

    def store_method(self, method_file: MethodFile) -> None:
        with self._transaction(writes=True) as connection:
            add_once(connection, methods, method_file.sha256, content=method_file.content)

    def method_file(self, key: str) -> MethodFile:
        """Load a method by its key, as in `Settings.method`."""
        return load_method(DEMO) if key == DEMO else stored_method_file(self.database, key)

    def add_reference(self, dark: Spectra, white: Spectra) -> StoredReference:
        with self._transaction(writes=True) as connection:
            return StoredReference(add_spectrum(connection, "dark", dark), add_spectrum(connection, "white", white))

    def begin_result(
        self,
        sample: SampleDetails,
        method_file: MethodFile,
        sources: Sequence[ScanSource],
        rescan_reason: str = "",
    ) -> int:
        """Store a new result before its first scan, and return its ID.

        Details that a rescan leaves blank are taken from the last attempt.
        """
        user, identities = self.access.require(Right.SCAN), [source.identity for source in sources]
        simulated, chosen = is_practice(method_file, identities), self.settings()
        sample = replace(sample, product=method_file.method.product.name)
        first, *further = (
            {
                "instrument_url": source.url,
                "instrument_model": source.identity.model,
                "instrument_serial": source.identity.serial,
                "instrument_name": chosen.name_of(source.url) or None,
                "gates": [finding.stored() for finding in source.gates],
            }
            for source in sources
        )
        noted = {
            "operator": user.name if user else None,
            "rescan_reason": rescan_reason,
            "bench": self.bench or None,
            "instrument_name": first.pop("instrument_name"),
        }
        scanned = first | {
            "planned_scans": sum(source.packs for source in sources),
            "simulated": simulated,
            "draft": user is None,  # with no accounts, nobody is answerable for a result
            "ungated": bool(user and not simulated and not all(one.gates_apply for one in identities)) or None,
        }
        with self._transaction(writes=True) as connection:
            known = known_samples(connection, self.reader, sample, simulated=simulated, is_rescan=bool(rescan_reason))
            require_rescan_allowed(known, rescan_reason, user)  # another bench may have begun it meanwhile
            result_id = add_attempt(connection, sample, method_file, known, scanned | stamp(), noted)
            for position, instrument in enumerate(further, 1):
                add(connection, further_instruments, result_id=result_id, position=position, **instrument)
            refresh(connection, self.reader, {known.key})
        return result_id

    def known_samples(self, sample: SampleDetails, *, simulated: bool, is_rescan: bool = False) -> KnownSamples:
        """Find the samples of its product that `sample` could be."""
        with self._transaction() as connection:
            return known_samples(connection, self.reader, sample, simulated=simulated, is_rescan=is_rescan)

    def add_scan(
        self,
        result_id: int,
        number: int,
        scan: Spectra,
        reference: StoredReference | None,
        replaces: int | None = None,
        position: int = 0,
    ) -> None:
        """Store a result's scan. Scans are numbered through all its instruments, and `position` says which took it."""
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
                position=position or None,
                **references,
            )

    def add_answer(self, result_id: int, answer: Answer) -> Result:
        """End a result with its answer, and return it as stored."""
        with self._transaction(writes=True) as connection:
            add(connection, endings, result_id=result_id, answer=answer_adapter().dump_json(answer).decode(), **stamp())
            attempts = refresh(connection, self.reader, {self.reader.key_of(connection, result_id)})
        return next(result for result in attempts if result.id == result_id)

    def add_interruption(self, result_id: int, why: str) -> None:
        """End a result that has no answer, and store why."""
        with self._transaction(writes=True) as connection:
            add(connection, endings, result_id=result_id, interruption=why, **stamp())

    def result(self, result_id: int) -> Result:
        return self.results_by_id([result_id])[0]

    def results_by_id(self, result_ids: Iterable[int]) -> list[Result]:
        with self._transaction() as connection:
            return self.reader.required(connection, result_ids)

    def attempts(self, sample_id: str, *, simulated: bool, product: str = "") -> list[Result]:
        """List the attempts at the samples with this ID, oldest first: those of any lot, and of one product or all."""
        with self._transaction() as connection:
            alike = self.reader.by_id(connection, sorted(ids_of_samples(connection, [sample_id])))
        attempts = (result for result in alike if (result.sample_id, result.simulated) == (sample_id, simulated))
        return [result for result in attempts if product in ("", result.product)]

    def search(
        self, wanted: Search, after: Result | None = None, limit: int = PAGE_SIZE, offset: int = 0
    ) -> list[Result]:
        """Return a page of matching results, in the search's order.

        The next page starts at an `offset` or, which is faster but only for the newest first, `after` a result.
        """
        with self._transaction() as connection:
            return self.reader.by_id(connection, find(connection, wanted, after, limit, offset))

    def matching(self, wanted: Search, newest: int | None = None) -> Iterator[Result]:
        """Yield all matching results, or the `newest` so many, oldest first unless the search has another order.

        They are read a batch at a time, so that a million need little memory and keep no lock.
        """
        with self._transaction() as connection:
            result_ids = find(connection, wanted, None, newest)
        for batch in batches(sorted(result_ids) if wanted.order == NEWEST_FIRST else result_ids):
            yield from self.results_by_id(batch)

    def queue(self, limit: int = PAGE_SIZE) -> ReviewQueue:
        """List the results that await review."""
        drafts = not self.access.has_accounts
        with self._transaction() as connection:
            return review_queue(connection, self.reader, drafts=drafts, limit=limit)

    def logo(self) -> bytes:
        with self._transaction() as connection:
            return bytes(connection.scalar(select(logos.c.content).order_by(logos.c.id.desc()).limit(1)) or b"")

    def store_logo(self, content: bytes) -> None:
        """Store the letterhead's logo. Empty content removes it."""
        self.access.require(Right.CHANGE_SETTINGS)
        with self._transaction(writes=True) as connection:
            add(connection, logos, content=content, **stamp())

    def scans(self, result_id: int) -> list[Spectra]:
        """Return a result's raw scans, as the instrument gave them."""
        query = select_spectra().join(scans, scans.c.spectrum_id == spectra.c.id).where(scans.c.result_id == result_id)
        with self._transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query.order_by(scans.c.number))]

    def counted_scans(self, result: Result) -> list[list[Spectra]]:
        """Return the raw scans of each of a result's instruments, without those that were replaced."""
        tables = by_instrument(self.scans(result.id), result.positions, len(result.instruments))
        return [counted(table, result.replaced) for table in tables]

    def answered_scans(self, sample_id: str) -> list[Spectra]:
        """Return the raw scans of every attempt at a sample that has an answer."""
        answered = (
            select(results.c.id).join(endings).where(results.c.sample_id == sample_id, endings.c.answer.is_not(None))
        )
        query = select_spectra().join(scans, scans.c.spectrum_id == spectra.c.id).where(scans.c.result_id.in_(answered))
        with self._transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query)]

    def logbook(self, identity: Identity, *, simulated: bool) -> Logbook:
        return Logbook(self.database, identity.model, identity.serial, simulated)

    def entries(self, kind: LogbookKind) -> list[LogbookEntry]:
        """List the entries of one kind from the logbooks of all instruments, oldest first."""
        return read_entries(self.database, logbook.c.kind == kind)

    def logged_scans(self, entry_ids: Sequence[int]) -> list[Spectra]:
        """Return the spectra of these logbook entries, oldest first."""
        query = select_spectra().join(logbook, logbook.c.spectrum_id == spectra.c.id).where(logbook.c.id.in_(entry_ids))
        with self._transaction() as connection:
            return [spectrum_of(row) for row in connection.execute(query.order_by(logbook.c.id))]
