"""Verifying the lab: every row against the trail, and the trail against itself and the copies of its head."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.events import LabEvent
from herbscan.appliance.lab.integrity import read_trail_state
from herbscan.appliance.lab.stored_rows import stored_rows
from herbscan.appliance.lab.trail import TrailHead
from herbscan.appliance.lab.trail_query import sample_id_of_entry
from herbscan.models.language import N_, _

TRAIL_TABLE, EVENTS_TABLE = "audit", "events"
MAX_LISTED = 1000
CLOCK_SLACK = timedelta(minutes=2)


class DiscrepancyKind(StrEnum):
    """The ways in which a lab can disagree with its audit trail."""

    CHANGED = "changed"
    REMOVED = "removed"
    INSERTED = "inserted"
    ENTRY_CHANGED = "entry_changed"
    ENTRIES_REMOVED = "entries_removed"
    CUT = "cut"
    INDEX = "index"
    TRIGGERS = "triggers"


TEXTS = {
    DiscrepancyKind.CHANGED: N_("Changed: {record} is not what entry {entry} of the trail recorded."),
    DiscrepancyKind.REMOVED: N_("Removed: {record}, recorded by entry {entry} of the trail, is gone."),
    DiscrepancyKind.INSERTED: N_("Inserted: {record} has no entry in the trail."),
    DiscrepancyKind.ENTRY_CHANGED: N_(
        "Changed or inserted: entry {entry} of the trail does not follow from the one before it."
    ),
    DiscrepancyKind.ENTRIES_REMOVED: N_("Removed: the trail lacks its entries {entry} to {last}."),
    DiscrepancyKind.CUT: N_(
        "Removed or rewritten: the trail's end. Entry {entry}, known from {witness}, is no longer in it."
    ),
    DiscrepancyKind.INDEX: N_(
        "Changed: the search index, at {record}, is not what the records give. `herbscan verify --reindex` rebuilds it."
    ),
    DiscrepancyKind.TRIGGERS: N_(
        "Removed or disabled: the triggers that keep the records in {record} from being changed. "
        "`herbscan verify --restore-triggers` puts them back."
    ),
}


class Discrepancy(NamedTuple):
    """One disagreement with the trail. `witness` says where the head that shows a cut was kept."""

    fault: DiscrepancyKind
    table: str = TRAIL_TABLE
    key: str = ""
    entry: int | None = None
    last: int | None = None
    sample_id: str | None = None
    witness: str = ""

    def text(self) -> str:
        record = f"{self.table} {self.key.strip('[]')}".strip()
        if self.sample_id:
            record = _("{record} (sample {sample_id})", record=record, sample_id=self.sample_id)
        return _(TEXTS[self.fault], record=record, entry=self.entry, last=self.last, witness=self.witness)


@dataclass
class Verification:
    """The outcome of `verify`. `witnesses` are the places whose copies of the head were compared."""

    head: TrailHead
    records: int = 0
    problem_count: int = 0
    problems: list[Discrepancy] = field(default_factory=list)  # the first `MAX_LISTED`
    clock_set_back: list[int] = field(default_factory=list)  # entries that are older than the one before them
    witnesses: list[str] = field(default_factory=list)
    unread_backups: list[str] = field(default_factory=list)  # daily backups, or their folder, that could not be read

    @property
    def is_intact(self) -> bool:
        return not self.problem_count

    def add(self, problem: Discrepancy) -> None:
        self.problem_count += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(problem)

    def headline(self) -> str:
        if self.is_intact:
            return _("Intact: all {count:,} records agree with the audit trail.", count=self.records)
        if all(problem.fault == DiscrepancyKind.TRIGGERS for problem in self.problems):
            return _("The records agree with the audit trail, but someone has removed their protection. Tell QA.")
        return _(
            "The lab does not agree with its audit trail. Problems found: {count:,}. Keep it as it is, tell QA, and "
            "restore the last good backup into a new lab.",
            count=self.problem_count,
        )

    def lines(self) -> list[str]:
        return [self.headline(), *self.details()] if self.is_intact else self.details()

    def details(self) -> list[str]:
        notes = [_("The clock was set back before entry {entry}.", entry=number) for number in self.clock_set_back[-5:]]
        if self.head.number and not self.witnesses:
            notes.append(_("No copy of the trail's head was found, so records cut off its end would not show."))
        if self.unread_backups:
            notes.append(
                _(
                    "The trail was not compared with daily backups that cannot be read from here: {paths}",
                    paths=", ".join(self.unread_backups[-3:]),
                )
            )
        head = [_("Head of the trail: {head}", head=self.head)] if self.head.number else []
        return [*(problem.text() for problem in self.problems), *notes, *head]


class _EntryNumberSet:
    """A set of entry numbers at a byte each, since a large lab has tens of millions."""

    PAGE = 4096

    def __init__(self) -> None:
        self._pages = defaultdict[int, bytearray](lambda: bytearray(self.PAGE))

    def add(self, number: int) -> None:
        self._pages[number // self.PAGE][number % self.PAGE] = True

    def __contains__(self, number: int) -> bool:
        return bool(self._pages[number // self.PAGE][number % self.PAGE])


def verify(
    database: Database, heads: Mapping[str, TrailHead] | None = None, tick: Callable[[], object] = lambda: None
) -> Verification:
    """Verify the lab as it stood at the call.

    `heads` are earlier heads, by where each was kept. `tick` is called for each row, and may raise to stop.
    """
    earlier_heads = database.head_copy.witness() if heads is None else heads
    state = read_trail_state(database, earlier_heads)
    verification = Verification(state.head, witnesses=list(earlier_heads))

    def problems() -> Iterator[Discrepancy]:
        seen = _EntryNumberSet()
        for table_name in state.table_names:
            yield from _row_problems(database, table_name, verification, seen, tick)
        yield from _trail_problems(database, verification, seen, tick)
        yield from (
            Discrepancy(DiscrepancyKind.CUT, entry=head.number, witness=where)
            for where, head in state.lost_heads.items()
        )

    for problem in problems():
        if verification.problem_count < MAX_LISTED and problem.key and problem.entry and not problem.sample_id:
            verification.add(problem._replace(sample_id=sample_id_of_entry(database, problem.entry)))
        else:
            verification.add(problem)
    return verification


def _row_problems(
    database: Database, table_name: str, verification: Verification, seen: _EntryNumberSet, tick: Callable[[], object]
) -> Iterator[Discrepancy]:
    for row in stored_rows(database, table_name):
        tick()
        key, values, entry = row
        if entry is None:
            yield Discrepancy(
                DiscrepancyKind.INSERTED, table_name, trail.key_text(key), sample_id=(values or {}).get("sample_id")
            )
        elif entry.number <= verification.head.number:  # else another bench has added it meanwhile
            seen.add(entry.number)
            verification.records += 1
            if not row.has_hash(table_name, entry.row_sha256):
                yield Discrepancy(DiscrepancyKind.CHANGED, table_name, trail.key_text(key), entry.number)
            elif table_name == EVENTS_TABLE and values and values["kind"] == LabEvent.TRAIL_CUT:
                expected = TrailHead.parse(values["details"]["expected"])
                yield Discrepancy(DiscrepancyKind.CUT, entry=expected.number, witness=f"{EVENTS_TABLE} {values['id']}")


def _trail_problems(
    database: Database, verification: Verification, seen: _EntryNumberSet, tick: Callable[[], object]
) -> Iterator[Discrepancy]:
    expected, previous_sha256 = 1, ""
    previous: dict[str, Any] | None = None
    for (number,), entry, _entry in stored_rows(database, TRAIL_TABLE):
        tick()
        if number > verification.head.number:
            return
        if number > expected:
            yield Discrepancy(DiscrepancyKind.ENTRIES_REMOVED, entry=expected, last=number - 1)
        elif entry is None or ((previous or number <= 1) and trail.link(previous_sha256, entry) != entry["sha256"]):
            yield Discrepancy(DiscrepancyKind.ENTRY_CHANGED, entry=number)
        if entry and number not in seen:
            yield Discrepancy(DiscrepancyKind.REMOVED, str(entry["table_name"]), str(entry["row_key"]), number)
        if entry and previous and entry["at_utc"] < previous["at_utc"] - CLOCK_SLACK:
            verification.clock_set_back.append(number)
        if number >= 1:
            expected, previous, previous_sha256 = number + 1, entry, entry["sha256"] if entry else ""
