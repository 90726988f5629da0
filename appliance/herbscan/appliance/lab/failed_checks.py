"""Finding failed checks and qualifications, and the span of results that each casts doubt on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Select, exists, select

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.logbook import LogbookEntry, LogbookKind, entries_where
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.rows import LARGEST_ID
from herbscan.appliance.lab.schema import audit, dispositions, endings, further_instruments, logbook, results
from herbscan.appliance.records.checks import ChartSignal, Check
from herbscan.appliance.records.clock import minute_text
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _

KINDS = LogbookKind.CHECK, LogbookKind.ALARM_RESOLVED, LogbookKind.QUALIFICATION
IS_FINAL = dispositions.c.decision != "accept"


@dataclass(frozen=True)
class InstrumentFailure:
    """A failed check or qualification.

    It affects the instrument's answered results after `after_id`, up to and including `last_id`.
    """

    entry: LogbookEntry
    last_good: LogbookEntry | None
    after_id: int
    last_id: int

    @property
    def id(self) -> int:
        return self.entry.id

    @property
    def what(self) -> str:
        return _("Check sample") if self.entry.kind == LogbookKind.CHECK else _("Qualification")

    def span_text(self) -> str:
        failed = {"serial": self.entry.serial, "time": minute_text(self.entry.at)}
        if self.last_good is None:
            return _("{serial} failed at {time}, with no good check before.", **failed)
        return _(
            "{serial} failed at {time}; it was last good at {good}.", good=minute_text(self.last_good.at), **failed
        )

    def affected_conditions(self) -> list[ColumnElement[bool]]:
        """Return the conditions on `results` that select the affected results."""
        as_first, as_further = (
            (table.c.instrument_serial == self.entry.serial) & (table.c.instrument_model == self.entry.model)
            for table in (results, further_instruments)
        )
        is_own = as_first | results.c.id.in_(select(further_instruments.c.result_id).where(as_further))
        return [
            is_own | results.c.ungated.is_(True),  # a replayed file may be this instrument's export
            results.c.id > self.after_id,
            results.c.id <= self.last_id,
            results.c.simulated == self.entry.simulated,
            exists().where(endings.c.result_id == results.c.id, endings.c.answer.is_not(None)),
        ]

    def undecided_conditions(self) -> list[ColumnElement[bool]]:
        """Return the conditions on `results` that select the affected results that QA has not decided on."""
        # "+ 0" keeps the database from choosing the index on `failure_id` over that on `result_id`.
        decided = exists().where(dispositions.c.result_id == results.c.id, dispositions.c.failure_id + 0 == self.id)
        return [*self.affected_conditions(), ~decided]


def failures(connection: Connection, *, simulated: bool) -> list[InstrumentFailure]:
    """List the failures, newest first. They are read from the logbook alone, so nothing later removes one."""
    books = defaultdict(list)
    for entry in entries_where(connection, logbook.c.kind.in_(KINDS), logbook.c.simulated == simulated):
        books[entry.model, entry.serial].append(entry)
    unsorted = [
        InstrumentFailure(
            failed,
            good,
            _last_result_before(connection, good) if good else 0,
            _last_result_before(connection, cleared) if cleared else LARGEST_ID,
        )
        for book in books.values()
        for good, failed, cleared in (*_check_failures(book), *_qualification_failures(book))
    ]
    return sorted(unsorted, key=lambda failure: -failure.id)


def in_doubt(connection: Connection, among: Iterable[InstrumentFailure], result_ids: Collection[int]) -> set[int]:
    """Return the results that a failure affects and QA has not decided on, whether or not they are on hold."""
    doubted: set[int] = set()
    for failure in among:
        for batch in batches(
            [result_id for result_id in result_ids if failure.after_id < result_id <= failure.last_id]
        ):
            doubted.update(
                connection.scalars(select(results.c.id).where(results.c.id.in_(batch), *failure.undecided_conditions()))
            )
    return doubted


def final_dispositions(connection: Connection, result_ids: Sequence[int]) -> dict[int, str]:
    """Return the results that QA withdrew or had retested after a failed check, each with that decision.

    Both decisions are final.
    """
    decisions: dict[int, str] = {}
    for batch in batches(result_ids):
        conditions = dispositions.c.result_id.in_(batch), IS_FINAL
        rows = connection.execute(select(dispositions).where(*conditions).order_by(dispositions.c.id))
        decisions |= {row.result_id: row.decision for row in rows}
    return decisions


@dataclass(frozen=True)
class BarredResults:
    """The IDs of results that a failed check keeps from use, whether or not they are on hold."""

    doubted: set[int]
    withdrawn: set[int]

    def __contains__(self, result_id: object) -> bool:
        return result_id in self.doubted or result_id in self.withdrawn


def barred_results(connection: Connection, candidates: Collection[Result]) -> BarredResults:
    """Find which of these results a failed check keeps from use."""
    result_ids = [result.id for result in candidates]
    failed = (
        failure
        for simulated in {result.simulated for result in candidates}
        for failure in failures(connection, simulated=simulated)
    )
    return BarredResults(in_doubt(connection, failed, result_ids), set(final_dispositions(connection, result_ids)))


def undecided_queries(connection: Connection) -> list[Select[int]]:
    """Return a query for the undecided results of each failure that still has any, real or practice."""
    failed = [*failures(connection, simulated=False), *failures(connection, simulated=True)]
    queries = (select(results.c.id).where(*failure.undecided_conditions()) for failure in failed)
    return [query for query in queries if connection.scalar(query.limit(1))]


Span = tuple[
    LogbookEntry | None, LogbookEntry, LogbookEntry | None
]  # the last good, the first failed, and the one that cleared it


def _check_failures(book: Sequence[LogbookEntry]) -> Iterator[Span]:
    """Yield the span of each failed check. It lasts until a check passes after its cause was recorded."""
    checks: list[tuple[LogbookEntry, Check]] = []
    failed, good, is_explained = None, None, False
    for entry in book:
        if entry.kind == LogbookKind.ALARM_RESOLVED:
            is_explained = True
        elif entry.kind == LogbookKind.CHECK:
            checks.append((entry, check := entry.as_check()))
            if check.alarms:
                if not failed:
                    failed, good = entry, _last_good(checks)
                is_explained = False
            elif failed and is_explained:
                yield good, failed, entry
                failed = None
    if failed:
        yield good, failed, None


def _last_good(checks: Sequence[tuple[LogbookEntry, Check]]) -> LogbookEntry | None:
    """Return the last check in control before the alarm that ends `checks`.

    The checks that make up a run, or two of three, are part of the failure. A check with a warning is not good either.
    """
    alarm, first = checks[-1][1], len(checks) - 1
    for name, signal in alarm.alarms.items():
        side = 1 if alarm.points[name].sds > 0 else -1
        earlier = (
            (index, check.points[name])
            for index, (_entry, check) in reversed(list(enumerate(checks[:-1])))
            if check.method_sha256 == alarm.method_sha256
        )
        for distance, (index, point) in enumerate(earlier, 1):
            in_run = signal == ChartSignal.RUN and point.frozen and side * point.sds > 0
            if in_run or (signal == ChartSignal.TWO_OF_THREE and distance <= 2 and side * point.sds > point.warning_sd):
                first = min(first, index)
            elif signal != ChartSignal.TWO_OF_THREE or distance >= 2:
                break
    # A method's first check sets its own centre, so it vouches for nothing on another method's chart.
    firsts = {check.method_sha256: check.id for _entry, check in reversed(checks)}
    self_centred = {number for sha256, number in firsts.items() if sha256 != alarm.method_sha256}
    good = (entry for entry, check in reversed(checks[:first]) if check.state == "in_control")
    return next((entry for entry in good if entry.id not in self_centred), None)


def _qualification_failures(book: Sequence[LogbookEntry]) -> Iterator[Span]:
    good = failed = None
    for entry in (entry for entry in book if entry.kind == LogbookKind.QUALIFICATION):
        if not entry.details["passed"]:
            failed = failed or entry
            continue
        if failed:
            yield good, failed, entry
        good, failed = entry, None
    if failed:
        yield good, failed, None


def _last_result_before(connection: Connection, entry: LogbookEntry) -> int:
    """Return the ID of the last result before a logbook entry, or 0.

    It goes by the trail's order, which a clock that was set back does not upset.
    """
    if (trail_entry := trail.entry_of(connection, logbook, entry.id)) is None:
        raise HerbscanError(_("Logbook entry {number} is not in the trail. Run `herbscan verify`.", number=entry.id))
    before = select(audit.c.result_id).where(audit.c.table_name == results.name, audit.c.number < trail_entry.number)
    return int(connection.scalar(before.order_by(audit.c.number.desc()).limit(1)) or 0)
