"""The audit trail as people read it: filtered, a page at a time, each entry with the row that it recorded."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, func, select, union

from herbscan.appliance.audit.stored_rows import stored_row
from herbscan.appliance.audit.words import describe, title_of
from herbscan.appliance.lab import trail
from herbscan.appliance.lab.access import Access, Right, login_name
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.reading import Reader
from herbscan.appliance.lab.rows import LARGEST_ID, in_utc, time_of
from herbscan.appliance.lab.schema import RECORD_TABLES, audit
from herbscan.models.language import _

PAGE = 200


@dataclass(frozen=True)
class TrailFilter:
    """Days are this computer's, and both count."""

    sample_id: str = ""
    result_id: int | None = None
    author: str = ""
    table: str = ""
    since: date | None = None
    until: date | None = None


class Line(NamedTuple):
    number: int
    at: datetime
    author: str  # empty for the program itself, and before the first account
    what: str
    details: str
    sample_id: str
    result_id: int | None
    table: str
    key: str
    is_intact: bool
    sha256: str

    def cells(self) -> tuple[str, ...]:
        at = f"{self.at:%Y-%m-%d %H:%M:%S %z}"
        return str(self.number), at, self.author or "–", self.what, self.sample_id, self.details


def column_titles() -> tuple[str, ...]:
    return _("Entry"), _("Time"), _("User"), _("What"), _("Sample"), _("Details")


def read_trail(database: Database, wanted: TrailFilter, *, before: int | None = None, limit: int = PAGE) -> list[Line]:
    """The newest `limit` entries before entry `before`, oldest first."""
    conditions, end = _allowed(database, wanted)
    return _page(database, Reader(), conditions, min(before or end, end), limit)


def newest_first(database: Database, wanted: TrailFilter) -> Iterator[Line]:
    reader, (conditions, before) = Reader(), _allowed(database, wanted)
    while lines := _page(database, reader, conditions, before, PAGE):
        yield from reversed(lines)
        before = lines[0].number


def _allowed(database: Database, wanted: TrailFilter) -> tuple[list[ColumnElement[bool]], int]:
    """The conditions on `audit`, and a number above every entry that meets them. Anyone may read one sample's."""
    Access(database).require(Right.READ if wanted.sample_id.strip() or wanted.result_id else Right.READ_TRAIL)
    days = [
        *([audit.c.at_utc >= _start_of(wanted.since)] if wanted.since else []),
        *([audit.c.at_utc < _start_of(wanted.until) + timedelta(days=1)] if wanted.until else []),
    ]
    with database.transaction() as connection:
        conditions = [*_conditions(connection, wanted), *days]
        if not (wanted.since and wanted.until):
            return conditions, LARGEST_ID
        # With the numbers that these days span, the database need not walk back to them from the newest entry.
        span = select(func.min(audit.c.number + 0), func.max(audit.c.number + 0)).where(*days)
        first, last = connection.execute(span).one()
    return [*conditions, audit.c.number >= (first or 0)], (last or 0) + 1


def _page(
    database: Database, reader: Reader, conditions: list[ColumnElement[bool]], before: int, limit: int
) -> list[Line]:
    query = select(audit).where(audit.c.number < before, *conditions)
    with database.transaction() as connection:
        entries = connection.execute(query.order_by(audit.c.number.desc()).limit(limit)).all()
        samples = trail.samples_of(connection, {entry.result_id for entry in entries})
        return [_line(connection, reader, entry, samples) for entry in reversed(entries)]


def _conditions(connection: Connection, wanted: TrailFilter) -> Iterator[ColumnElement[bool]]:
    if sample_id := wanted.sample_id.strip():
        named, linked = audit.alias(), audit.alias()
        own_results = select(named.c.result_id).where(named.c.sample_id == sample_id)
        numbers = union(
            select(named.c.number).where(named.c.sample_id == sample_id),
            select(linked.c.number).where(linked.c.result_id.in_(own_results)),
        )
        yield audit.c.number.in_(connection.scalars(numbers).all())
    if wanted.result_id is not None:
        yield audit.c.result_id == wanted.result_id
    if wanted.author:
        yield audit.c.author == login_name(wanted.author)
    if wanted.table:
        yield audit.c.table_name == wanted.table


def _start_of(day: date) -> datetime:
    return in_utc(datetime.combine(min(max(day, date(1971, 1, 1)), date(3000, 1, 1)), time()))


def _line(connection: Connection, reader: Reader, entry: Row[Any], samples: dict[int | None, str]) -> Line:
    what, details = entry.table_name, _("THIS RECORD WAS CHANGED OR REMOVED. Run `herbscan verify`.")
    is_intact = False
    if (table := RECORD_TABLES.get(entry.table_name)) is not None:
        what = title_of(table)
        with suppress(KeyError, TypeError, ValueError):  # an edited entry may point at anything
            stored = stored_row(connection, table, json.loads(entry.row_key))
            if stored and stored.values and trail.digest(table, stored.values) == entry.row_sha256:
                (what, details), is_intact = describe(connection, reader, table, stored.values), True
    return Line(
        entry.number, time_of(entry), entry.author or "", what, details,
        entry.sample_id or samples.get(entry.result_id, ""), entry.result_id, entry.table_name, entry.row_key,
        is_intact, entry.sha256,
    )  # fmt: skip
