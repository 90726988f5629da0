"""What a failed check or qualification touches, and QA's decision on each result."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select

from herbscan.appliance.checks.chart import Check, Signal
from herbscan.appliance.clock import minute_text
from herbscan.appliance.lab import reviewing, trail
from herbscan.appliance.lab.access import Right
from herbscan.appliance.lab.issued import Issued, reports_of
from herbscan.appliance.lab.logbook import Entry, Kind, _entry
from herbscan.appliance.lab.loop_tables import dispositions, lims_files, lims_records
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.records import Result
from herbscan.appliance.lab.rows import LARGEST_ID, add, stamp
from herbscan.appliance.lab.schema import audit, endings, logbook, results
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.typed import checked_reason
from herbscan.drivers.files import write_rows
from herbscan.models.errors import HerbscanError
from herbscan.models.language import N_, _, listed

KINDS = Kind.CHECK, Kind.ALARM_RESOLVED, Kind.QUALIFICATION
HOLD_REASON = N_("Touched by a failed instrument check")  # stored in English, and printed in the reader's language


class Disposition(StrEnum):
    RETEST = "retest"
    ACCEPT = "accept"
    WITHDRAW = "withdraw"

    @property
    def label(self) -> str:
        return {self.RETEST: _("To retest"), self.ACCEPT: _("Accepted"), self.WITHDRAW: _("Withdrawn")}[self]


@dataclass(frozen=True)
class Failure:
    """It touches the instrument's answers after result `after_id`, up to and with `last_id`."""

    entry: Entry
    last_good: Entry | None
    after_id: int
    last_id: int

    @property
    def id(self) -> int:
        return self.entry.id

    @property
    def what(self) -> str:
        return _("Check sample") if self.entry.kind == Kind.CHECK else _("Qualification")

    def span_text(self) -> str:
        failed = {"serial": self.entry.serial, "time": minute_text(self.entry.at)}
        if self.last_good is None:
            return _("{serial} failed at {time}, with no good check before.", **failed)
        return _(
            "{serial} failed at {time}; it was last good at {good}.", good=minute_text(self.last_good.at), **failed
        )

    def touches(self) -> list[ColumnElement[bool]]:
        """Conditions on `results`."""
        return [
            results.c.instrument_serial == self.entry.serial,
            results.c.id > self.after_id,
            results.c.id <= self.last_id,
            results.c.instrument_model == self.entry.model,
            results.c.simulated == self.entry.simulated,
            exists().where(endings.c.result_id == results.c.id, endings.c.answer.is_not(None)),
        ]

    def leaves_open(self) -> list[ColumnElement[bool]]:
        decided = exists().where(dispositions.c.result_id == results.c.id, dispositions.c.failure_id + 0 == self.id)
        return [*self.touches(), ~decided]


class Tally(NamedTuple):
    failure: Failure
    touched: int
    undecided: int

    def cells(self) -> tuple[str, ...]:
        failure, entry = self.failure, self.failure.entry
        return str(entry.id), minute_text(entry.at), entry.serial, failure.what, str(self.touched), str(self.undecided)

    def row(self) -> dict[str, object]:
        entry, good = self.failure.entry, self.failure.last_good
        return {
            "failure_id": entry.id,
            "kind": entry.kind.value,
            "failed_at": entry.at.isoformat(timespec="seconds"),
            "last_good_at": good.at.isoformat(timespec="seconds") if good else None,
            "instrument_model": entry.model,
            "instrument_serial": entry.serial,
            "simulated": entry.simulated,
            "touched": self.touched,
            "undecided": self.undecided,
        }


class Touched(NamedTuple):
    result: Result
    reports: list[Issued]
    lims_files: list[int]
    disposition: Disposition | None
    reason: str

    @property
    def state_text(self) -> str:
        if self.disposition:
            return self.disposition.label
        return _("On hold") if self.result.held else _("Undecided")

    @property
    def report_names(self) -> list[str]:
        return list(dict.fromkeys(report.name for report in self.reports))

    def cells(self) -> tuple[str, ...]:
        result, sent = self.result, (listed(self.report_names), listed(self.lims_files))
        return str(result.id), result.sample_id, result.lot, result.outcome.label, *sent, self.state_text, self.reason

    def row(self) -> dict[str, str | int | bool | None]:
        result = self.result
        return {
            "result_id": result.id,
            "sample_id": result.sample_id,
            "lot": result.lot or None,
            "scanned_at": result.started_at.isoformat(timespec="seconds"),
            "outcome": result.outcome.value,
            "signed": result.signed,
            "held": result.held,
            "reports": " ".join(self.report_names),
            "lims_files": " ".join(map(str, self.lims_files)),
            "decision": self.disposition.value if self.disposition else None,
            "reason": self.reason or None,
            "simulated": result.simulated,
        }


def tally_header() -> tuple[str, ...]:
    return _("No."), _("Time"), _("Instrument"), _("What failed"), _("Results"), _("Undecided")


def touched_header() -> tuple[str, ...]:
    return _("No."), _("Sample ID"), _("Lot"), _("Answer"), _("Reports"), _("LIMS files"), _("Decision"), _("Reason")


def failures(connection: Connection, *, simulated: bool) -> list[Failure]:
    """Newest first. They are read from the logbook alone, so nothing that happens later removes one."""
    books = defaultdict(list)
    query = select(logbook).where(logbook.c.kind.in_(KINDS), logbook.c.simulated == simulated)
    for entry in sorted(map(_entry, connection.execute(query)), key=lambda entry: entry.id):
        books[entry.model, entry.serial].append(entry)
    found = [
        Failure(
            failed,
            good,
            _last_result_before(connection, good) if good else 0,
            _last_result_before(connection, cleared) if cleared else LARGEST_ID,
        )
        for book in books.values()
        for good, failed, cleared in (*_check_failures(book), *_qualification_failures(book))
    ]
    return sorted(found, key=lambda failure: -failure.id)


def tallies(lab: Lab, *, simulated: bool) -> list[Tally]:
    count = select(func.count()).select_from(results)
    with lab.database.transaction() as connection:
        return [
            Tally(own, *(connection.scalar(count.where(*which)) or 0 for which in (own.touches(), own.leaves_open())))
            for own in failures(connection, simulated=simulated)
        ]


def failure_numbered(lab: Lab, number: int) -> Failure:
    with lab.database.transaction() as connection:
        for failure in (*failures(connection, simulated=False), *failures(connection, simulated=True)):
            if failure.id == number:
                return failure
    raise HerbscanError(_("The lab has no failed check {number}. `herbscan impact` lists them.", number=number))


def touched_ids(lab: Lab, failure: Failure, *, undecided: bool = False) -> list[int]:
    query = select(results.c.id).where(*(failure.leaves_open() if undecided else failure.touches()))
    with lab.database.transaction() as connection:
        return sorted(connection.scalars(query))


def touched(lab: Lab, failure: Failure, limit: int | None = None) -> list[Touched]:
    """The undecided first, each part oldest first."""
    wanted = list(dict.fromkeys(touched_ids(lab, failure, undecided=True) + touched_ids(lab, failure)))[:limit]
    found = []
    for some in batches(wanted):
        sent, reports = defaultdict(list), reports_of(lab, some)
        exports = select(lims_records.c.result_id, lims_files.c.number).join(lims_files)
        own = select(dispositions).where(dispositions.c.result_id.in_(some)).order_by(dispositions.c.id)
        with lab.database.transaction() as connection:
            for row in connection.execute(exports.where(lims_records.c.result_id.in_(some))):
                sent[row.result_id].append(row.number)
            rows = (row for row in connection.execute(own) if row.failure_id == failure.id)
            decided = {row.result_id: (Disposition(row.decision), row.reason) for row in rows}
            for result in lab.reader.by_id(connection, some):
                disposition, reason = decided.get(result.id, (None, ""))
                found.append(Touched(result, reports[result.id], sorted(sent[result.id]), disposition, reason))
    return found


def write_list(found: Sequence[Touched], path: Path) -> None:
    if not found:
        raise HerbscanError(_("It touches no result."))
    write_rows((own.row() for own in found), path)


def in_doubt(connection: Connection, among: Iterable[Failure], result_ids: Collection[int]) -> set[int]:
    """Those that a failure touches with no decision yet, whether or not anyone has put them on hold."""
    found: set[int] = set()
    for failure in among:
        for some in batches([own for own in result_ids if failure.after_id < own <= failure.last_id]):
            found.update(connection.scalars(select(results.c.id).where(results.c.id.in_(some), *failure.leaves_open())))
    return found


def set_aside(connection: Connection, result_ids: Sequence[int]) -> dict[int, str]:
    """Those that QA withdrew or had retested after a failed check, each with that decision. Both are final."""
    found: dict[int, str] = {}
    for some in batches(result_ids):
        own = dispositions.c.result_id.in_(some), dispositions.c.decision != "accept"
        rows = connection.execute(select(dispositions).where(*own).order_by(dispositions.c.id))
        found |= {row.result_id: row.decision for row in rows}
    return found


def hold_all(lab: Lab, failure: Failure) -> int:
    """Every undecided result. Returns how many were not on hold yet."""
    lab.access.require(Right.HOLD)
    return sum(
        len(reviewing.hold(lab, some, HOLD_REASON)) for some in batches(touched_ids(lab, failure, undecided=True))
    )


def decide(
    lab: Lab, failure: Failure, result_ids: Sequence[int], disposition: Disposition, reason: str, password: str = ""
) -> None:
    """Accepting lets a result stand, so it is signed, by someone who did not scan it. The others are final."""
    user, reason, result_ids = lab.access.require(Right.HOLD), checked_reason(reason), list(dict.fromkeys(result_ids))
    if strangers := set(result_ids) - set(touched_ids(lab, failure)):
        raise HerbscanError(_("This failure does not touch result {number}.", number=min(strangers)))
    accepts = disposition == Disposition.ACCEPT
    if accepts and user:
        lab.access.confirm(password)
    # Holds come first and releases last, so that a power cut between the steps frees nothing.
    for some in () if accepts else batches(result_ids):
        reviewing.hold(lab, some, HOLD_REASON)
    with lab.database.transaction(writes=True) as connection:
        found, aside = lab.reader.required(connection, result_ids), set_aside(connection, result_ids)
        if accepts and aside:
            raise HerbscanError(
                _("Result {number} was withdrawn or sent for a retest, and cannot be accepted.", number=min(aside))
            )
        if accepts:
            lab.access.refuse_own(*(result.operator for result in found))
        row = {"failure_id": failure.id, "decision": disposition.value, "author": user.name if user else None}
        for result in found:
            add(
                connection,
                dispositions,
                result_id=result.id,
                sample_id=result.sample_id,
                reason=reason,
                **row | stamp(),
            )
        doubted = in_doubt(connection, failures(connection, simulated=failure.entry.simulated), result_ids)
    freed = [own.id for own in found if own.hold and own.hold.reason == HOLD_REASON and own.id not in doubted]
    for some in batches(freed) if accepts else ():
        reviewing.release(lab, some, reason)


Span = tuple[Entry | None, Entry, Entry | None]  # the last good, the first failed, and the one that cleared it


def _check_failures(book: Sequence[Entry]) -> Iterator[Span]:
    """A failure lasts until a check passes after its cause was recorded."""
    checks: list[tuple[Entry, Check]] = []
    failed, good, is_explained = None, None, False
    for entry in book:
        if entry.kind == Kind.ALARM_RESOLVED:
            is_explained = True
        elif entry.kind == Kind.CHECK:
            checks.append((entry, check := Check.of(entry)))
            if check.alarms:
                if not failed:
                    failed, good = entry, _last_good(checks)
                is_explained = False
            elif failed and is_explained:
                yield good, failed, entry
                failed = None
    if failed:
        yield good, failed, None


def _last_good(checks: Sequence[tuple[Entry, Check]]) -> Entry | None:
    """The checks that make up a run, or two of three, are part of the failure. Nor is one with a warning good."""
    alarm, first = checks[-1][1], len(checks) - 1
    for name, signal in alarm.alarms.items():
        side = 1 if alarm.points[name].sds > 0 else -1
        earlier = (
            (place, check.points[name])
            for place, (_own, check) in reversed(list(enumerate(checks[:-1])))
            if check.method_sha256 == alarm.method_sha256
        )
        for back, (place, point) in enumerate(earlier, 1):
            in_run = signal == Signal.RUN and point.frozen and side * point.sds > 0
            if in_run or (signal == Signal.TWO_OF_THREE and back <= 2 and side * point.sds > point.warning_sd):
                first = min(first, place)
            elif signal != Signal.TWO_OF_THREE or back >= 2:
                break
    return next((entry for entry, check in reversed(checks[:first]) if check.state == "in_control"), None)


def _qualification_failures(book: Sequence[Entry]) -> Iterator[Span]:
    good = failed = None
    for entry in (own for own in book if own.kind == Kind.QUALIFICATION):
        if not entry.details["passed"]:
            failed = failed or entry
            continue
        if failed:
            yield good, failed, entry
        good, failed = entry, None
    if failed:
        yield good, failed, None


def _last_result_before(connection: Connection, entry: Entry) -> int:
    """By the trail's order, which a clock that was set back does not upset."""
    if (own := trail.entry_of(connection, logbook, entry.id)) is None:
        raise HerbscanError(_("Logbook entry {number} is not in the trail. Run `herbscan verify`.", number=entry.id))
    before = select(audit.c.result_id).where(audit.c.table_name == results.name, audit.c.number < own.number)
    return int(connection.scalar(before.order_by(audit.c.number.desc()).limit(1)) or 0)
