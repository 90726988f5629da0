"""Assembling results from their rows, with their amendments and the other attempts at their samples."""

import hashlib
import io
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter
from sqlalchemy import (
    BindParameter,
    Column,
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    Text,
    bindparam,
    cast,
    exists,
    func,
    select,
    union_all,
)

from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.engines import from_json
from herbscan.appliance.lab.entities import Attempt, Result, ResultFlag, SampleKey
from herbscan.appliance.lab.errors import LabError
from herbscan.appliance.lab.hplc_values import assay_for, stored_assay
from herbscan.appliance.lab.review_records import Review, ReviewAction
from herbscan.appliance.lab.rows import LARGEST_ID, local_time, time_of
from herbscan.appliance.lab.schema import (
    assays,
    details,
    endings,
    further_instruments,
    methods,
    results,
    reviews,
    scans,
    search_index,
)
from herbscan.appliance.lab.specifications import specification_by_id
from herbscan.appliance.records.gate_findings import GateFinding
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import search_key
from herbscan.appliance.records.used_instruments import UsedInstrument
from herbscan.models.answer import Answer
from herbscan.models.fusion import FusedGrid
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.method_file import METHOD_MEMBER, MethodFile, unpack_method

KEY_BATCH_SIZE = 500
SCOPED_BATCH_SIZE = 100  # each ID of a batch is looked up in each of its lots

Key = TypeVar("Key")


class ResultReader:
    """Reads results inside the caller's transaction, and caches their methods."""

    def __init__(self) -> None:
        self.methods: dict[str, Method] = {}
        self._specified: dict[tuple[str, int], tuple[Method, int]] = {}

    def by_id(self, connection: Connection, result_ids: Sequence[int]) -> list[Result]:
        """Return the results in the order given, leaving out those that do not exist."""
        known = self._without_history(connection, [number for number in result_ids if 0 < number <= LARGEST_ID])
        linked = self._with_history(connection, {result.key for result in known.values()}, known)
        return [linked[number] for number in result_ids if number in known]

    def required(self, connection: Connection, result_ids: Iterable[int]) -> list[Result]:
        """Return the results in the order given, each once, or raise if one does not exist."""
        wanted = list(dict.fromkeys(result_ids))
        existing = self.by_id(connection, wanted)
        if missing := set(wanted) - {result.id for result in existing}:
            raise LabError(_("The lab has no result {number}. `herbscan results` lists them.", number=min(missing)))
        return existing

    def key_of(self, connection: Connection, result_id: int) -> SampleKey:
        return self._without_history(connection, [result_id])[result_id].key

    def of_samples(self, connection: Connection, keys: Collection[SampleKey]) -> list[Result]:
        """Return every attempt at these samples, of any product, real and practice, oldest first."""
        return sorted(self._with_history(connection, set(keys), {}).values(), key=lambda result: result.id)

    def of_lot_numbers(self, connection: Connection, wanted: Collection[tuple[str, str]]) -> list[Result]:
        """Return the results that bear these lot numbers, oldest first. Each has its product, or a blank for all.

        Case and width are ignored, so that a lot cannot miss a sample whose number was typed in small letters.
        """
        products = {product for _number, product in wanted}
        hashes: dict[int, str] = {}
        for numbers in batches(list({number for number, _product in wanted})):
            hashes |= dict(
                connection.execute(_OF_LOTS, {"lots": numbers, "keys": list(map(search_key, numbers))}).all()
            )
        fits = {
            sha256: products & {"", self.method(connection, sha256).product.name} for sha256 in set(hashes.values())
        }
        keys = {(search_key(number), product) for number, product in wanted}
        return [
            result
            for result in self.by_id(connection, sorted(number for number, sha256 in hashes.items() if fits[sha256]))
            if ((key := search_key(result.lot)), result.product) in keys or (key, "") in keys
        ]

    def method(self, connection: Connection, sha256: str) -> Method:
        """Return a stored method's description, without loading its models."""
        if sha256 not in self.methods:
            # Showing a stored answer runs no model, so it does not depend on this machine replaying an old one.
            archive = zipfile.ZipFile(io.BytesIO(method_bytes(connection, sha256)))
            self.methods[sha256] = Method.model_validate_json(archive.read(METHOD_MEMBER))
        return self.methods[sha256]

    def _method_and_version(self, connection: Connection, row: Any) -> tuple[Method, int | None]:
        """Return a result's method with the limits that judged it, and the version of their specification."""
        method, key = self.method(connection, row.method_sha256), (row.method_sha256, row.specification_id)
        if row.specification_id is None:
            return method, None
        if key not in self._specified:
            specification = specification_by_id(connection, row.specification_id)
            self._specified[key] = specification.applied_to(method), specification.version
        return self._specified[key]

    def _with_history(
        self, connection: Connection, keys: set[SampleKey], known: dict[int, Result]
    ) -> dict[int, Result]:
        """Read every attempt at these samples, each with its `history`. `known` ones are not read again."""
        assays_of = defaultdict(list)
        for row in sorted(_rows_of_samples(connection, assays, keys), key=lambda row: row.id):
            product = self.method(connection, row.method_sha256).product
            assays_of[(row.sample_id, row.id_scope), row.simulated].append((product, stored_assay(row)))
        unread = attempt_ids(connection, keys) - known.keys()
        samples = defaultdict(list)
        for _number, result in sorted((known | self._without_history(connection, list(unread))).items()):
            if result.key in keys:
                samples[result.key, result.simulated, result.product].append(result)
        linked: dict[int, Result] = {}
        for (key, simulated, _product), unassayed in samples.items():
            measured = assays_of.get((key, simulated))
            attempts = (
                [replace(one, assay=assay_for(one, measured, unassayed)) for one in unassayed]
                if measured
                else unassayed
            )
            counted = _counted_attempt(attempts)
            history = tuple(
                Attempt(attempt.id, attempt.started_at, attempt.outcome, attempt.rescan_reason, attempt is counted)
                for attempt in attempts
            )
            for attempt in attempts:  # nobody has seen it yet, and a copy would cost as much as reading it
                object.__setattr__(attempt, "history", history)
                linked[attempt.id] = attempt
        return linked

    def _without_history(self, connection: Connection, result_ids: Sequence[int]) -> dict[int, Result]:
        by_id = {}
        for batch in batches(result_ids):
            read = connection.execute(_ROWS, {"ids": batch})
            names = list(map(str, read.keys()))  # a namespace gives its fields far faster than a `Row` does
            rows = [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in read.all()]
            scans_of, reviews_of = defaultdict(list), defaultdict(list)
            if unusual := [row.id for row in rows if row.has_unusual_scans]:
                for scan in connection.execute(_SCANS, {"ids": unusual}).all():
                    scans_of[scan.result_id].append(scan)
            if reviewed := [row.id for row in rows if row.is_reviewed]:
                for result_id, *review in connection.execute(_REVIEWS, {"ids": reviewed}).all():
                    reviews_of[result_id].append(_review(*review))
            for row in rows:
                method, version = self._method_and_version(connection, row)
                instruments = _instruments(connection, row, method)
                by_id[row.id] = _result(row, method, version, instruments, scans_of[row.id], reviews_of[row.id])
        return by_id


def attempt_ids(connection: Connection, keys: Collection[SampleKey]) -> set[int]:
    """Return the IDs of the results that are, or once were, attempts at these samples."""
    return {row[0] for table in (results, reviews) for row in _rows_of_samples(connection, table, keys)}


def _rows_of_samples(connection: Connection, table: Table, keys: Collection[SampleKey]) -> Iterator[Row[Any]]:
    """Read the rows that name these samples, and none of the other lots that use their IDs."""
    unscoped, scoped = _OF_SAMPLES[table]
    for batch in batches([key.sample_id for key in keys if key.id_scope is None]):
        yield from connection.execute(unscoped, {"ids": batch}).all()
    by_scope = sorted((key.id_scope, key.sample_id) for key in keys if key.id_scope is not None)
    for start in range(0, len(by_scope), SCOPED_BATCH_SIZE):
        scopes, ids = (list(set(column)) for column in zip(*by_scope[start : start + SCOPED_BATCH_SIZE], strict=True))
        rows = connection.execute(scoped, {"ids": ids, "scopes": scopes}).all()
        yield from (row for row in rows if (row.sample_id, row.id_scope) in keys)


def batches(keys: Sequence[Key]) -> Iterator[Sequence[Key]]:
    """Split keys into batches that are small enough for one SQL `IN` list."""
    return (keys[start : start + KEY_BATCH_SIZE] for start in range(0, len(keys), KEY_BATCH_SIZE))


def stored_method_file(database: Database, sha256: str) -> MethodFile:
    """Load one of the lab's methods, which replays its known answers."""
    with database.transaction() as connection:
        content = method_bytes(connection, sha256)
    return unpack_method(content, sha256[:12])


def method_bytes(connection: Connection, sha256: str) -> bytes:
    content = connection.scalar(select(methods.c.content).where(methods.c.sha256 == sha256))
    if content is None or hashlib.sha256(content).hexdigest() != sha256:
        raise LabError(_("The lab's method {hash} is missing or damaged. Restore a backup.", hash=sha256[:12]))
    return bytes(content)


@cache
def answer_adapter() -> TypeAdapter[Answer | None]:
    """Return the adapter that converts an answer to and from its stored JSON."""
    return TypeAdapter(Answer | None, config=ConfigDict(ser_json_inf_nan="strings"))


def _counted_attempt(attempts: Sequence[Result]) -> Result | None:
    """Return the attempt that counts: an adverse one that QA has not set aside, else QA's choice, else the first valid.

    A FAIL comes first, unless HPLC has cleared it: it must then not hide a finding that HPLC cannot clear.
    A choice names the valid attempts that QA had before them, so a FAIL that comes to light later still counts.
    """
    valid = [result for result in attempts if result.outcome.is_valid and not result.rejudged_as]
    if not valid[1:]:
        return next(iter(valid), None)
    choices = [
        (choice.id, result, (choice.old or "").split())
        for result in valid
        if (choice := result.last(ReviewAction.COUNT))
        and choice.id_scope == result.id_scope
        and not any(amendment.field == "sample_id" and amendment.id > choice.id for amendment in result.amendments)
    ]
    _number, chosen, set_aside = max(choices, key=lambda choice: choice[0], default=(0, None, []))
    standing = [result for result in valid if str(result.id) not in set_aside]
    fails = [result for result in standing if result.outcome == Outcome.FAIL or result.is_rejected]
    uncleared = [result for result in fails if result.final.outcome == Outcome.FAIL]
    undecided = [
        result for result in standing if result.final.outcome == Outcome.REVIEW and ResultFlag.REVIEW in result.flags
    ]
    return next(iter([*uncleared, *undecided, *fails]), chosen or valid[0])


def _of_samples(*columns: Column[Any]) -> tuple[Select[Any], Select[Any]]:
    table = columns[0].table
    query = select(*columns).where(table.c.sample_id.in_(_IDS))
    return query.where(table.c.id_scope.is_(None)), query.where(table.c.id_scope.in_(bindparam("scopes")))


def _with_gates_as_text(table: Table) -> list[ColumnElement[Any]]:
    return [cast(column, Text).label("gates") if column.name == "gates" else column for column in table.c]


# The statements are built once, since building one takes longer than running it.
_IDS: BindParameter[Any] = bindparam("ids")
_OF_SAMPLES = {
    results: _of_samples(*results.c["id", "sample_id", "id_scope"]),
    reviews: _of_samples(*reviews.c["result_id", "sample_id", "id_scope"]),
    assays: _of_samples(*assays.c),
}
_OF_LOTS = select(results.c.id, results.c.method_sha256).where(
    results.c.id.in_(
        union_all(
            select(details.c.result_id).where(details.c.lot.in_(bindparam("lots"))),
            select(reviews.c.result_id).where(reviews.c.lot.in_(bindparam("lots"))),
            select(search_index.c.result_id).where(search_index.c.lot.in_(bindparam("keys"))),
        )
    )
)
_SCANS = (
    select(*scans.c["result_id", "number", "replaces", "position"])
    .where(scans.c.result_id.in_(_IDS))
    .order_by(scans.c.number)
)
_REVIEWS = (
    select(*reviews.c[("result_id", "id", "at_utc", "utc_offset_min", *Review._fields[2:])])
    .where(reviews.c.result_id.in_(_IDS))
    .order_by(reviews.c.id)
)
_FURTHER_INSTRUMENTS = (
    select(*_with_gates_as_text(further_instruments))
    .where(further_instruments.c.result_id == bindparam("id"))
    .order_by(further_instruments.c.position)
)
_ROWS = (
    select(
        *_with_gates_as_text(results),
        *(column for column in details.c if column is not details.c.result_id),
        endings.c.answer,
        endings.c.interruption,
        endings.c.at_utc.label("ended_utc"),
        select(func.count()).where(scans.c.result_id == results.c.id).label("scans"),
        exists()
        .where(scans.c.result_id == results.c.id, (scans.c.replaces > 0) | (scans.c.position > 0))
        .label("has_unusual_scans"),
        exists().where(reviews.c.result_id == results.c.id).label("is_reviewed"),
    )
    .select_from(results.outerjoin(endings).outerjoin(details, details.c.result_id == results.c.id))
    .where(results.c.id.in_(_IDS))
)


@lru_cache(maxsize=1024)
def _gate_findings(stored: str, instrument_number: int) -> tuple[GateFinding, ...]:
    """Decode a result's findings. Those of a day differ in little more than the reference's age."""
    return tuple(GateFinding.of(finding, instrument_number) for finding in from_json(stored))


def _review(number: int, at_utc: datetime, utc_offset_min: int, action: str, *rest: Any) -> Review:
    return Review(number, local_time(at_utc, utc_offset_min), ReviewAction(action), *rest)


def _instruments(connection: Connection, row: Any, method: Method) -> tuple[UsedInstrument, ...]:
    rows = [row]
    if isinstance(method.grid, FusedGrid):
        rows += connection.execute(_FURTHER_INSTRUMENTS, {"id": row.id})
    return tuple(
        UsedInstrument(
            used.instrument_model,
            used.instrument_serial,
            used.instrument_name or "",
            _gate_findings(used.gates, number if rows[1:] else 0),
        )
        for number, used in enumerate(rows, 1)
    )


def _result(
    row: Any,
    method: Method,
    version: int | None,
    instruments: tuple[UsedInstrument, ...],
    scan_rows: Sequence[Row[Any, Any, Any, Any]],
    history: Sequence[Review],
) -> Result:
    """Assemble a result. `scan_rows` are needed only if a scan was replaced, or made on a further instrument."""
    answer, started_at = answer_adapter().validate_json(row.answer) if row.answer else None, time_of(row)
    typed = row.sample_id, row.lot or "", row.supplier or "", row.declared_origin, row.moisture_percent
    sample = SampleDetails(*typed, method.product.name)
    if amended := {review.field: review.new or "" for review in history if review.field}:
        sample = replace(SampleDetails.of(**sample.texts() | amended), product=sample.product)
    return Result(
        id=row.id,
        started_at=started_at,
        ended_at=row.ended_utc and started_at + (row.ended_utc - row.at_utc),
        sample=sample,
        operator=row.operator,
        rescan_reason=row.rescan_reason or "",
        method=method,
        method_sha256=row.method_sha256,
        instruments=instruments,
        planned_scans=row.planned_scans,
        positions=tuple(scan.position or 0 for scan in scan_rows) if scan_rows else (0,) * row.scans,
        simulated=row.simulated or bool(answer and answer.simulated),  # a file may turn out to be practice
        draft=row.draft,
        software_version=row.software_version,
        answer=answer,
        interruption=row.interruption,
        replaced={scan.replaces: scan.number for scan in scan_rows if scan.replaces},
        reviews=tuple(history),
        bench=row.bench or "",
        specification_version=version,
        rejudges=row.rejudges,
        id_scope=history[-1].id_scope if history else row.id_scope,
        is_ungated=bool(row.ungated) and not (answer and answer.simulated),
    )
