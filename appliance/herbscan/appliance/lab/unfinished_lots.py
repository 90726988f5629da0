"""Finding the registered lots that may still need work, however old, without reading each lot's results."""

from sqlalchemy import ColumnElement, Connection, FromClause, exists, func, select

from herbscan.appliance.lab.deliveries import Lot, lots_where
from herbscan.appliance.lab.schema import lot_signatures, lots, search_index
from herbscan.appliance.lab.search import QueueSection
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.typed_text import search_key


def unsigned_lots(lab: Lab) -> list[Lot]:
    """List the lots that may have no signature in force, newest first. `lot_status` tells for certain.

    They were never signed, or corrected since, or have a result that waits for review.
    """
    with lab.database.transaction() as connection:
        return _unsigned(connection)


def unscanned_lots(lab: Lab, *, simulated: bool) -> list[Lot]:
    """List those of the `unsigned_lots` that may have containers left to scan."""
    index = search_index.c
    keys = index.lot, index.product, index.supplier
    is_valid = index.outcome.in_([outcome.value for outcome in Outcome if outcome.is_valid])
    with lab.database.transaction() as connection:
        counted = select(*keys, func.count(index.sample.distinct())).group_by(*keys)
        counted = counted.where(_is_unsigned(index.lot), is_valid, index.counts, ~index.held)
        scanned = {row[:3]: row[3] for row in connection.execute(counted.where(index.simulated == simulated))}
        return [
            lot
            for lot in _unsigned(connection)
            if scanned.get((search_key(lot.number), search_key(lot.product), search_key(lot.supplier)), 0) < lot.planned
        ]


def _unsigned(connection: Connection) -> list[Lot]:
    ids = set(connection.scalars(select(_first_id(lots)).where(_lacks_signature(lots))))
    return [lot for lot in reversed(lots_where(connection, _is_unsigned(lots.c.lot_key))) if lot.id in ids]


def _is_unsigned(lot_key: ColumnElement[str]) -> ColumnElement[bool]:
    """Return the condition that an unsigned lot has this number."""
    other = lots.alias()
    return lot_key.in_(select(other.c.lot_key).where(_lacks_signature(other)))


def _lacks_signature(rows: FromClause) -> ColumnElement[bool]:
    is_signed = exists().where(lot_signatures.c.lot_id == _first_id(rows), lot_signatures.c.at_utc >= rows.c.at_utc)
    index = search_index.alias()
    in_review = select(index.c.lot).where(
        index.c.queue.in_([QueueSection.EXCEPTION.value, QueueSection.CLEAN.value]), index.c.counts
    )
    return ~is_signed | rows.c.lot_key.in_(in_review)


def _first_id(rows: FromClause) -> ColumnElement[int]:
    return func.coalesce(rows.c.corrects, rows.c.id)
