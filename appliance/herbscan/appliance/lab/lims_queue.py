"""Finds the results that may have changed since the LIMS was last told, and stores their records in numbered files."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, exists, func, or_, select

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.entities import Result, SampleKey
from herbscan.appliance.lab.failed_checks import InstrumentFailure, failures, final_dispositions, in_doubt
from herbscan.appliance.lab.numbering import first_number, last_id_before, next_number, restore_entry
from herbscan.appliance.lab.reading import attempt_ids, batches
from herbscan.appliance.lab.reviewing import altered
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.schema import (
    assays,
    audit,
    dispositions,
    endings,
    lims_files,
    lims_lots,
    lims_records,
    results,
    reviews,
    search_index,
)
from herbscan.appliance.lab.store import Lab

RECORDS_IN_A_FILE = 200  # the lab's write lock is held for one file
WATCHED_TABLES = reviews.name, endings.name, assays.name, dispositions.name

LimsRecord = dict[str, Any]


class RecordStatus(StrEnum):
    """Whether the LIMS may use a result."""

    FINAL = "final"
    HELD = "held"
    WITHDRAWN = "withdrawn"


class ExportCandidate(NamedTuple):
    """A result, with all that decides whether the LIMS needs a new record of it."""

    result: Result
    withdrawal: tuple[str, str | None] | None  # the disposition and its reason
    is_doubted: bool
    is_altered: bool  # it is no longer the record that was signed
    trail_sha256: str | None  # of the audit trail's entry for the result
    history: list[LimsRecord]  # its records so far, oldest first
    first_revision: int  # the lowest that may still be given out
    may_be_final: bool  # the LIMS may have been sent it as final between a backup and its restore


def queue_records(
    lab: Lab,
    next_record: Callable[[ExportCandidate], LimsRecord | None],
    *,
    simulated: bool,
    takes_drafts: bool,
    unattended: bool,
) -> int:
    """Store the record that `next_record` makes for each candidate, and return how many were stored.

    It is called under the write lock, so no bench can change a result between its reading and its record.
    """
    with lab.database.transaction() as connection:
        read_to, head = last_exported_entry(connection, simulated, of_lots=False), trail.head(connection).number
        failed = failures(connection, simulated=simulated)
        changed = _changed_ids(connection, read_to, simulated, takes_drafts=takes_drafts)
        unknown = _changed_since_restore(connection, read_to, simulated, failed)
        result_ids = sorted(changed | unknown | _sent_and_doubted_ids(connection, failed))
    count = 0
    for start in range(0, len(result_ids), RECORDS_IN_A_FILE):
        batch, is_last = result_ids[start : start + RECORDS_IN_A_FILE], start + RECORDS_IN_A_FILE >= len(result_ids)
        with lab.database.transaction(writes=True, unattended=unattended) as connection:
            current = [result for result in lab.reader.by_id(connection, batch) if result.simulated == simulated]
            if records := list(filter(None, map(next_record, _candidates(connection, current, failed, unknown)))):
                file_id = add_file(connection, simulated, head if is_last else read_to)
                for record in records:
                    columns = {name: record[name] for name in ("result_id", "revision", "status")}
                    add(connection, lims_records, file_id=file_id, record=record, **columns)
                count += len(records)
    return count


def last_exported_entry(connection: Connection, simulated: bool, *, of_lots: bool) -> int:
    """Return the number of the audit trail's entry up to which the files of results, or of lots, are complete."""
    has_lots = exists().where(lims_lots.c.file_id == lims_files.c.id)
    last = select(lims_files.c.trail_number).where(
        lims_files.c.simulated == simulated, has_lots if of_lots else ~has_lots
    )
    return int(connection.scalar(last.order_by(lims_files.c.number.desc()).limit(1)) or 0)


def _changed_ids(connection: Connection, read_to: int, simulated: bool, *, takes_drafts: bool) -> set[int]:
    """Find the results with trail entries after `read_to`, and the other attempts at their samples.

    A rescan or a corrected ID can change which attempt counts.
    """
    was_sent = exists().where(lims_records.c.result_id == search_index.c.result_id)
    query = select(search_index.c.result_id).where(search_index.c.simulated == simulated)
    query = query if takes_drafts else query.where(or_(search_index.c.signed, was_sent))
    if not read_to:
        return set(connection.scalars(query))
    return _of_changed_samples(connection, read_to, query)


def changed_results(read_to: int) -> Select[Any]:
    """Return a query for the IDs of results that have changed after an entry of the trail."""
    return select(audit.c.result_id).where(audit.c.number > read_to, (audit.c.table_name + "").in_(WATCHED_TABLES))


def _changed_since_restore(
    connection: Connection, read_to: int, simulated: bool, failed: Sequence[InstrumentFailure]
) -> set[int]:
    """Find the results of a restored backup that have changed since, and have had no record since.

    The lab does not know what the LIMS was told of them after that backup.
    """
    if not (restored := restore_entry(connection)):
        return set()
    result_id = search_index.c.result_id
    was_sent = exists().where(
        lims_records.c.result_id == result_id, lims_records.c.revision >= first_number(connection)
    )
    is_old = result_id + 0 <= last_id_before(connection, results, restored)
    query = select(result_id).where(search_index.c.simulated == simulated, is_old, ~was_sent)
    doubts = (select(results.c.id).where(*failure.undecided_conditions()) for failure in failed)
    doubted = {number for doubt in doubts for number in connection.scalars(query.where(result_id.in_(doubt)))}
    return doubted | _of_changed_samples(connection, max(read_to, restored), query)


def attempts_at_changed(connection: Connection, read_to: int) -> list[int]:
    """Return the IDs of all attempts at the samples that a changed result belongs to, or once did."""
    changed = changed_results(read_to)
    as_scanned = select(results.c.sample_id, results.c.id_scope).where(results.c.id.in_(changed))
    as_amended = select(reviews.c.sample_id, reviews.c.id_scope).where(reviews.c.result_id.in_(changed))
    return list(attempt_ids(connection, {SampleKey(*row) for row in connection.execute(as_scanned.union(as_amended))}))


def _of_changed_samples(connection: Connection, read_to: int, query: Select[Any]) -> set[int]:
    return {
        result_id
        for batch in batches(attempts_at_changed(connection, read_to))
        for result_id in connection.scalars(query.where(search_index.c.result_id.in_(batch)))
    }


def _sent_and_doubted_ids(connection: Connection, failed: Sequence[InstrumentFailure]) -> set[int]:
    statuses = select(lims_records.c.status).where(lims_records.c.result_id == results.c.id)
    is_final = statuses.order_by(lims_records.c.revision.desc()).limit(1).scalar_subquery() == RecordStatus.FINAL.value
    queries = (select(results.c.id).where(*failure.undecided_conditions(), is_final) for failure in failed)
    return {result_id for query in queries for result_id in connection.scalars(query)}


def _candidates(
    connection: Connection, batch: Sequence[Result], failed: Sequence[InstrumentFailure], unknown: set[int]
) -> Iterator[ExportCandidate]:
    result_ids, first = [result.id for result in batch], first_number(connection)
    withdrawn = final_dispositions(connection, result_ids)
    doubted, altered_ids = in_doubt(connection, failed, result_ids), altered(connection, batch)
    decided = select(dispositions).where(dispositions.c.result_id.in_(list(withdrawn))).order_by(dispositions.c.id)
    reasons = {row.result_id: row.reason for row in connection.execute(decided)}
    keys = [trail.key_text([result_id]) for result_id in result_ids]
    entries = select(audit).where(audit.c.table_name == results.name, audit.c.row_key.in_(keys))
    hashes = {entry.result_id: entry.sha256 for entry in connection.execute(entries)}
    sent = select(lims_records.c.record).where(lims_records.c.result_id.in_(result_ids))
    history: dict[int, list[LimsRecord]] = defaultdict(list)
    for record in connection.scalars(sent.order_by(lims_records.c.revision)):
        history[record["result_id"]].append(record)
    for result in batch:
        yield ExportCandidate(
            result=result,
            withdrawal=(withdrawn[result.id], reasons.get(result.id)) if result.id in withdrawn else None,
            is_doubted=result.id in doubted,
            is_altered=result.id in altered_ids,
            trail_sha256=hashes.get(result.id),
            history=history[result.id],
            first_revision=first,
            may_be_final=result.id in unknown and all(record["revision"] < first for record in history[result.id]),
        )


def add_file(connection: Connection, simulated: bool, read_to: int) -> int:
    """Add the next numbered file, and return the ID to add its records under."""
    last = connection.scalar(select(func.max(lims_files.c.number)).where(lims_files.c.simulated == simulated)) or 0
    number = next_number(last, first_number(connection))
    return int(add(connection, lims_files, simulated=simulated, number=number, trail_number=read_to, **stamp()))
