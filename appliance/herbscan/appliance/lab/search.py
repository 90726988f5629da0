"""Searching results and listing the review queue, fast enough for a million results.

The search index only finds results; what is shown and decided is read from the records.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from enum import IntEnum, StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.failed_checks import IS_FINAL, barred_results, undecided_queries
from herbscan.appliance.lab.reading import ResultReader, batches
from herbscan.appliance.lab.schema import dispositions, results, search_index
from herbscan.appliance.records import clock
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import search_key

PAGE_SIZE = 100
FOLLOW_UP_DAYS = 90  # covered by a follow-up list, so that it costs the same in an old lab as in a young one
PLACES_PER_DAY = 10**10
MAX_SORTED_MATCHES = 20_000  # with more matches of a prefix, a scan by time finds a page sooner than sorting
MAX_COUNT = 10_000
LAST_CHARACTER = "\U0010ffff"


class QueueSection(IntEnum):
    """The part of the review queue that a result is in.

    Drafts can never be signed, so they wait apart, and only while the lab has no accounts.
    """

    DONE = 0
    EXCEPTION = 1
    CLEAN = 2
    DRAFT_EXCEPTION = 3
    DRAFT_CLEAN = 4


class SortKey(StrEnum):
    """What a search can be sorted by. The value is the search index's column."""

    TIME = "place"
    SAMPLE = "sample"
    PRODUCT = "product"
    SUPPLIER = "supplier"
    LOT = "lot"
    VALUE = "value"  # of `Result.main_content`
    DECISION = "decision"


class SortOrder(NamedTuple):
    key: SortKey
    descending: bool = False


NEWEST_FIRST = SortOrder(SortKey.TIME, descending=True)


@dataclass(frozen=True)
class Search:
    """The filters of a search for results.

    A text matches whole values or, if there is none, those that start with it; case and width are ignored. Days are the
    bench's, and both are included. `product` is a whole name, and `outcome` is the final one.
    """

    sample: str = ""
    lot: str = ""
    supplier: str = ""
    since: date | None = None
    until: date | None = None
    outcome: Outcome | None = None
    simulated: bool | None = None
    counts: bool | None = None
    signed: bool | None = None
    held: bool | None = None
    product: str = ""
    order: SortOrder = NEWEST_FIRST


class ReviewQueue(NamedTuple):
    """The results that await review, and how many there are of each kind, counted up to `MAX_COUNT`."""

    results: list[Result]
    exceptions: int
    clean: int
    doubted: Collection[int] = ()  # the IDs of those listed that await a decision after a failed check


def find(connection: Connection, search: Search, after: Result | None, limit: int | None, offset: int = 0) -> list[int]:
    """Return the IDs of matching results, in the search's order. `after` is the last result of the page before."""
    place = search_index.c.place
    conditions: list[ColumnElement[bool]] = []
    has_index = needs_sort = False  # one index is picked here; SQLite has no statistics to choose by

    def equal(column: ColumnElement[str], value: str, *, is_indexed: bool) -> ColumnElement[bool]:
        """Match a column. With too many matches to sort, the index of the search's order finds a page sooner."""
        if is_indexed and search.order.key != SortKey.TIME:
            is_indexed = _count(connection, column == value, MAX_SORTED_MATCHES) < MAX_SORTED_MATCHES
        return (column if is_indexed else _unindexed(connection, column)) == value

    for name in "sample", "lot", "supplier":
        if not (key := search_key(getattr(search, name))):
            continue
        column = search_index.c[name]
        if _count(connection, column == key, 1):
            is_indexed = not has_index and not (name == "supplier" and search.product)  # a product has fewer results
            conditions.append(equal(column, key, is_indexed=is_indexed))
            has_index = has_index or is_indexed
            continue
        is_rare = _count(connection, _starts(column, key), MAX_SORTED_MATCHES) < MAX_SORTED_MATCHES
        uses_index = is_rare and not has_index
        conditions.append(_starts(column if uses_index else _unindexed(connection, column), key))
        if not (is_rare or has_index or _is_recent(connection, name, key)):  # or a scan by time would start far off
            conditions.append(place <= connection.scalar(select(func.max(place + 0)).where(_starts(column, key))))
        has_index, needs_sort = has_index or uses_index, needs_sort or uses_index
    if search.product:
        conditions.append(equal(search_index.c.product, search_key(search.product), is_indexed=not has_index))
    if search.outcome:
        is_indexed = not has_index or not (search.sample or search.lot or needs_sort)
        conditions.append(equal(search_index.c.decision, search.outcome.value, is_indexed=is_indexed))
    for name in "simulated", "counts", "signed", "held":
        if (wanted := getattr(search, name)) is not None:
            conditions.append(search_index.c[name] == wanted)
    if search.held and not has_index:
        conditions.append(search_index.c.queue == QueueSection.EXCEPTION)
    sort_key = place + 0 if needs_sort else place
    if search.since:
        conditions.append(sort_key >= _place(search.since, 0))
    ends = [_place(search.until, PLACES_PER_DAY)] if search.until else []
    if ends := ends + ([place_of_result(after)] if after else []):
        conditions.append(sort_key < min(ends))
    sorted_by, descending = search.order
    keys = [sort_key] if sorted_by == SortKey.TIME else [search_index.c[sorted_by.value], place]
    query = select(search_index.c.result_id).where(*conditions)
    query = query.order_by(*(column.desc() if descending else column for column in keys))
    return list(connection.scalars(query.limit(limit).offset(offset or None)))


def matching_methods(connection: Connection, search: Search, limit: int | None) -> list[str]:
    """Return the hashes of the methods that gave a search's results."""
    hashes: set[str] = set()
    for batch in batches(find(connection, search, None, limit)):
        hashes.update(connection.scalars(select(results.c.method_sha256).where(results.c.id.in_(batch)).distinct()))
    return sorted(hashes)


def review_queue(connection: Connection, reader: ResultReader, *, drafts: bool, limit: int) -> ReviewQueue:
    """List the review queue: exceptions, then clean results, each oldest first.

    A result in doubt is an exception even if it is signed. One that is withdrawn waits for nothing.
    """
    queue, result_id = search_index.c.queue, search_index.c.result_id
    doubts = [result_id.in_(query) for query in undecided_queries(connection)]
    is_not_withdrawn = result_id.not_in(select(dispositions.c.result_id).where(IS_FINAL))
    other_queues = (QueueSection.DRAFT_EXCEPTION, QueueSection.DRAFT_CLEAN) if drafts else (QueueSection.CLEAN,)
    groups = [
        and_(or_(queue == int(QueueSection.EXCEPTION), *doubts), is_not_withdrawn),
        *(and_(queue == int(group), is_not_withdrawn, *(~doubt for doubt in doubts)) for group in other_queues),
    ]
    result_ids: list[int] = []
    for group in groups:
        query = select(result_id).where(group).order_by(search_index.c.place)
        result_ids += connection.scalars(query.limit(limit - len(result_ids)))
    *exceptions, clean = (_count(connection, group, MAX_COUNT) for group in groups)
    listed = reader.by_id(connection, result_ids)
    doubted = barred_results(connection, listed).doubted if doubts else ()
    return ReviewQueue(listed, min(sum(exceptions), MAX_COUNT), clean, doubted)


def days_ago(days: int = FOLLOW_UP_DAYS) -> date:
    return clock.now().date() - timedelta(days=days)


def scanned_since(day: date) -> ColumnElement[bool]:
    """Return the condition on the search index for results of this day or later."""
    return search_index.c.place >= _place(day, 0)


def day_of(place: int) -> date:
    """Return the day of a `place` in the search index."""
    return date.fromordinal(place // PLACES_PER_DAY)


def ids_of_samples(connection: Connection, sample_ids: Iterable[str]) -> list[int]:
    """Return the IDs of results with these sample IDs, ignoring case and width."""
    query, keys = select(search_index.c.result_id), list(set(map(search_key, sample_ids)))
    return [
        number
        for batch in batches(keys)
        for number in connection.scalars(query.where(search_index.c.sample.in_(batch)))
    ]


def ids_in_lots(connection: Connection, samples: Iterable[SampleDetails]) -> list[int]:
    """Return the IDs of results that have both the ID and the lot number of one of these samples."""
    wanted = {(search_key(sample.sample_id), search_key(sample.lot)) for sample in samples if sample.lot}
    query = select(*search_index.c["result_id", "sample", "lot"])
    return [
        number
        for batch in batches(list({lot for _sample, lot in wanted}))
        for number, sample, lot in connection.execute(query.where(search_index.c.lot.in_(batch)))
        if (sample, lot) in wanted
    ]


def place_of_result(result: Result) -> int:
    return _place(result.started_at.date(), result.id)


def _place(day: date, result_id: int) -> int:
    """Return the search index's sort key.

    One number orders by day and then by result, so each index serves a range of days and the next page too.
    """
    return day.toordinal() * PLACES_PER_DAY + result_id


def _starts(column: ColumnElement[str], key: str) -> ColumnElement[bool]:
    return (column >= key) & (column <= key + LAST_CHARACTER)  # PostgreSQL takes no collation inside BETWEEN


def _is_recent(connection: Connection, name: str, key: str) -> bool:
    """Return whether a column starts with this key in any of the latest results."""
    latest = select(search_index.c[name]).order_by(search_index.c.place.desc()).limit(MAX_SORTED_MATCHES).subquery()
    return connection.scalar(select(latest).where(_starts(latest.c[name], key)).limit(1)) is not None


def _unindexed(connection: Connection, column: ColumnElement[str]) -> ColumnElement[str]:
    """Keep SQLite from a column's index. PostgreSQL chooses by its statistics, which this would hide."""
    return func.coalesce(column, "") if connection.dialect.name == "sqlite" else column


def _count(connection: Connection, condition: ColumnElement[bool], most: int) -> int:
    matches = select(search_index.c.place).where(condition).limit(most).subquery()
    return connection.scalar(select(func.count()).select_from(matches)) or 0
