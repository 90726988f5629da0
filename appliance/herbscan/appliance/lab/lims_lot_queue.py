"""Finds the lots that may have changed since the LIMS was last told, and stores their records in numbered files."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Connection, or_, select

from herbscan.appliance.lab import reviewing, trail
from herbscan.appliance.lab.deliveries import Lot, lots_where
from herbscan.appliance.lab.failed_checks import undecided_queries
from herbscan.appliance.lab.lims_queue import (
    RECORDS_IN_A_FILE,
    LimsRecord,
    add_file,
    attempts_at_changed,
    changed_results,
    last_exported_entry,
)
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.lots import read_lot_status
from herbscan.appliance.lab.numbering import first_number, last_id_before, restore_entry
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.rows import add
from herbscan.appliance.lab.schema import lims_files, lims_lots, lot_signatures, lots, reviews, search_index
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.typed_text import search_key

LOTS_IN_A_FILE = RECORDS_IN_A_FILE // 10  # the lab's write lock is held while all their results are read


class LotCandidate(NamedTuple):
    """A lot, with all that decides whether the LIMS needs a new record of it."""

    status: LotStatus
    is_altered: bool  # one of its results is no longer the record that was signed
    trail_sha256: str | None  # of the audit trail's entry for its registration
    last: LimsRecord | None
    first_revision: int
    may_be_final: bool  # the LIMS may have been sent it as final between a backup and its restore


def queue_lot_records(
    lab: Lab, next_record: Callable[[LotCandidate], LimsRecord | None], *, simulated: bool, unattended: bool
) -> int:
    """Store the record that `next_record` makes for each candidate, and return how many were stored."""
    with lab.database.transaction() as connection:
        if connection.scalar(select(lots.c.id).limit(1)) is None:
            return 0
        read_to, head = last_exported_entry(connection, simulated, of_lots=True), trail.head(connection).number
        signed = select(lot_signatures.c.lot_id).where(lot_signatures.c.simulated == simulated)
        signed_ids = set(connection.scalars(signed))
        candidates = (
            {lot.id: lot for lot in _changed_lots(connection, read_to) if lot.id in signed_ids} if signed_ids else {}
        )
        unknown = {}
        if restored := restore_entry(connection):
            last_old = last_id_before(connection, lots, restored)
            unknown = {
                lot.id: lot for lot in _changed_lots(connection, max(read_to, restored)) if (lot.id or 0) <= last_old
            }
    changed, count = list((candidates | unknown).values()), 0
    for start in range(0, len(changed), LOTS_IN_A_FILE):
        with lab.database.transaction(writes=True, unattended=unattended) as connection:
            batch = (
                _candidate(lab, connection, lot, simulated, lot.id in unknown)
                for lot in changed[start : start + LOTS_IN_A_FILE]
            )
            if records := list(filter(None, map(next_record, batch))):
                file_id = add_file(connection, simulated, head if start + LOTS_IN_A_FILE >= len(changed) else read_to)
                for record in records:
                    columns = {name: record[name] for name in ("lot_id", "revision", "status")}
                    add(connection, lims_lots, file_id=file_id, record=record, **columns)
                count += len(records)
    return count


def _changed_lots(connection: Connection, read_to: int) -> list[Lot]:
    """Find the lots that were signed or corrected after an entry of the trail, or whose samples have changed."""
    if not read_to:
        return lots_where(connection, lots.c.id > 0)
    moved = select(reviews.c.old).where(reviews.c.result_id.in_(changed_results(read_to)), reviews.c.field == "lot")
    keys = set(map(search_key, connection.scalars(moved)))
    # A rescan can change which attempt counts.
    conditions = [search_index.c.result_id.in_(batch) for batch in batches(attempts_at_changed(connection, read_to))]
    for condition in *conditions, *map(search_index.c.result_id.in_, undecided_queries(connection)):
        keys.update(connection.scalars(select(search_index.c.lot).where(condition).distinct()))
    newly_signed = select(lot_signatures.c.lot_id).where(
        lot_signatures.c.id > last_id_before(connection, lot_signatures, read_to + 1)
    )
    is_new = or_(lots.c.id > last_id_before(connection, lots, read_to + 1), lots.c.id.in_(newly_signed))
    keys.update(connection.scalars(select(lots.c.lot_key).where(is_new)))
    found = (lot for batch in batches(list(keys)) for lot in lots_where(connection, lots.c.lot_key.in_(batch)))
    return sorted(found, key=lambda lot: lot.id or 0)


def _candidate(lab: Lab, connection: Connection, lot: Lot, simulated: bool, is_unknown: bool) -> LotCandidate:
    status, first = read_lot_status(lab, connection, lot), first_number(connection)
    sent = (
        select(lims_lots.c.record)
        .join(lims_files)
        .where(lims_lots.c.lot_id == lot.id, lims_files.c.simulated == simulated)
    )
    last = connection.scalar(sent.order_by(lims_lots.c.revision.desc()).limit(1))
    entry = trail.entry_of(connection, lots, lot.id)
    is_altered = bool(status.signature and reviewing.altered(connection, [sample.result for sample in status.counted]))
    may_be_final = is_unknown and status.simulated == simulated and not (last and last["revision"] >= first)
    return LotCandidate(status, is_altered, entry.sha256 if entry else None, last, first, may_be_final)
