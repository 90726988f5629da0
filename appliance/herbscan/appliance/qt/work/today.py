"""The lab's products, today's results and the work that waits, shared by the bench's widgets."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.open_lots import open_lots
from herbscan.appliance.lab.deliveries import Lot, registered_lots
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.products import products
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.unfinished_lots import unscanned_lots
from herbscan.appliance.lab.worklist import pending
from herbscan.appliance.qa.result_status import ResultStatus, result_statuses
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records import clock
from herbscan.appliance.records.evidence import content_verdict
from herbscan.appliance.records.outcome import OriginAgreement, Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.models.answer import Answer
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.product import Named
from herbscan.models.verdict import Verdict

MAX_ROWS = 300
DELAY_MS = 50  # reading a full day holds the GIL, so the GUI thread first gets time to draw the answer or page


class TodayRow(NamedTuple):
    """One row of the table of today's results."""

    result_id: int
    mark: Outcome
    cells: tuple[str, ...]  # decision, sample, product, lot, time, and whether it is simulated


class TodayModel(QObject):
    """Reads the bench's lists in the background, after each sample and each connection."""

    changed = Signal()
    deliveries_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._tasks = session, BackgroundTasks(self, session)
        self._lot_tasks = BackgroundTasks(self, session, session.worker(SLOW_READS))
        self.results: Sequence[TodayRow] = ()  # newest first
        self.worklist: Sequence[SampleDetails] = ()
        self.deliveries: Sequence[LotStatus] = ()  # with containers left to scan
        self._products: Sequence[Named] = ()
        self._seeks_lots = False
        self._delay = QTimer(self, interval=DELAY_MS, singleShot=True)
        self._delay.timeout.connect(self._read)
        session.connected.connect(self.refresh)
        session.sample_ended.connect(self._read_soon)

    def product_titles(self) -> dict[str, str]:
        """Return each product's title by its name. The bench's own method may be a file that the lab does not list."""
        method_file = self._session.setup.method_file
        named = [*self._products, *([method_file.method.product] if method_file else [])]
        return {product.name: product.title() for product in sorted(named, key=lambda product: product.name)}

    def refresh(self) -> None:
        """Read the lists again, and look for deliveries that have been registered or reopened."""
        self._seeks_lots = True
        self._read_soon()

    def _read_soon(self) -> None:
        if not self._delay.isActive():
            self._delay.start()

    def _read(self) -> None:
        lab, bench, set_name = self._session.lab, self._session.bench, self._session.setup.collecting

        def read() -> tuple[list[Named], list[TodayRow], list[SampleDetails]]:
            results = lab.search(Search(since=clock.now().date()), limit=MAX_ROWS)
            return (
                [product.named for product in products(lab, bench.instrument if bench else None)],
                list(map(_today_row, result_statuses(lab, results))),
                pending(lab, simulated=bool(bench and bench.is_practice), set_name=set_name),
            )

        def store(lists: tuple[list[Named], list[TodayRow], list[SampleDetails]]) -> None:
            self._products, self.results, self.worklist = lists
            self.changed.emit()

        self._tasks.read(read, store)
        self._read_deliveries()

    def _read_deliveries(self) -> None:
        """Read the open deliveries apart, since looking for them reads every container of the recent lots."""
        bench = None if self._session.setup.collecting else self._session.bench
        known = None if self._seeks_lots else [status.lot for status in self.deliveries]

        def read() -> list[LotStatus]:
            return open_lots(bench, _lots_to_look_at(bench) if known is None else known) if bench else []

        def store(deliveries: list[LotStatus]) -> None:
            self.deliveries = deliveries
            self._seeks_lots &= self._delay.isActive()
            self.deliveries_changed.emit()

        self._lot_tasks.read(read, store)


def decision_text(headline: str, method: Method, answer: Answer | None, *findings: str) -> str:
    """Word a decision for a list. What speaks against the sample shares its cell, so it cannot be cut off alone."""
    suspect = method.foreign_material(answer.suspect).title() if answer and answer.suspect else ""
    why = listed(filter(None, (suspect, *findings)))
    return _("{what}: {reason}", what=headline, reason=why) if why else headline


def _lots_to_look_at(bench: Bench) -> list[Lot]:
    """List the latest deliveries, and each older one that may be incomplete."""
    return list(dict.fromkeys([*registered_lots(bench.lab), *unscanned_lots(bench.lab, simulated=bench.is_practice)]))


def _today_row(status: ResultStatus) -> TodayRow:
    result, (mark, headline) = status.result, status.outcome_and_headline()
    hold = _("on hold") * (result.held and mark not in (Outcome.FAIL, Outcome.UNKNOWN))  # nobody relies on those
    has_failed = mark == Outcome.FAIL and not result.is_rejected  # an origin alone fails nothing
    cause = _failed_contents(result) if has_failed else _mismatch(result)
    decision = decision_text(headline, result.method, result.answer, cause, hold)
    where = result.sample_id, result.method.product.title(), result.lot
    return TodayRow(result.id, mark, (decision, *where, f"{result.started_at:%H:%M}", _("SIM") * result.simulated))


def _failed_contents(result: Result) -> str:
    answer, product = result.answer, result.method.product
    if not answer or result.final.by_hplc:
        return ""
    judged = (limit for limit in answer.limits if limit.content in answer.contents)
    return listed(
        product.short_title_of(limit.content) for limit in judged if content_verdict(answer, limit) == Verdict.FAIL
    )


def _mismatch(result: Result) -> str:
    is_inconsistent = result.agreement == OriginAgreement.INCONSISTENT
    return f"{result.answer.origin} ≠ {result.declared_origin}" if result.answer and is_inconsistent else ""
