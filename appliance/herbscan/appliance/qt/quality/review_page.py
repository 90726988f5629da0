"""QA's review queue: the exceptions first, one by one, and then the clean results as a batch."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt

from herbscan.appliance.bench.drift import DriftChart, recent_charts
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.reviewing import why_not_sign
from herbscan.appliance.lab.search import MAX_COUNT, ReviewQueue
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.qt.quality.result_view import ResultView, ask_signature
from herbscan.appliance.qt.quality.two_line_table import TwoLineTable
from herbscan.appliance.qt.widgets.controls import Notice, button, label
from herbscan.appliance.qt.widgets.layouts import Card
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.remarks import status_text
from herbscan.models.language import _, sentences

MAX_ROWS = 200  # a busy day
NARROWEST_LIST, WIDEST_LIST = 340, 440


class LoadedQueue(NamedTuple):
    """The queue with its rows, and the clean results that the user may sign."""

    queue: ReviewQueue
    rows: list[list[str]]
    marks: list[Outcome]
    clean: list[Result]


class ReviewPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.results: Sequence[Result] = ()
        self.view, self.tally = ResultView(session), label(role="note", wraps=True)
        self.table = TwoLineTable(_("Sample"), _("Decision"), _("Results"))
        self.table.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._chart_tasks = BackgroundTasks(self, session, session.worker(SLOW_READS))
        self.sign_clean, self.drift = button(""), Notice("problem")
        queue = Card(_("WAITING FOR REVIEW"), self.drift, self.tally, self.table, self.sign_clean)
        queue.setMinimumWidth(NARROWEST_LIST)
        queue.setMaximumWidth(WIDEST_LIST)
        self.add((queue, 2), (self.view, 5))
        self.table.row_selected.connect(self._open)
        self.view.changed.connect(self._read_queue)  # a signature or a hold changes no drift chart
        self.setFocusProxy(self.table)
        self.sign_clean.clicked.connect(self._sign_clean)
        self._show_waiting(LoadedQueue(ReviewQueue([], 0, 0), [], [], []))

    def refresh(self) -> None:
        self._read_queue()
        lab = self._lab
        self._chart_tasks.read(
            lambda: [chart for simulated in (False, True) for chart in recent_charts(lab, simulated=simulated)],
            self._show_drift,
        )

    def _show_results(self, loaded: LoadedQueue) -> None:
        """Fill the list, and keep the selection. If that result has left the list, select the next."""
        row = max(self.table.currentIndex().row(), 0) if self.results else 0
        chosen_id = self.results[row].id if self.results else None
        self.results = results = loaded.queue.results
        self.table.show_rows(loaded.rows, loaded.marks)
        if results:
            kept = (index for index, result in enumerate(results) if result.id == chosen_id)
            self.table.select_row(next(kept, min(row, len(results) - 1)))
        else:
            self.view.show_nothing()

    def _open(self, row: int) -> None:
        self.view.open(self.results[row].id)

    def _show_drift(self, charts: list[DriftChart]) -> None:
        alarms = [
            "  ·  ".join(filter(None, [chart.headline, _("SIM") * chart.subject.simulated, chart.title]))
            for chart in charts
            if chart.needs_cause
        ]
        self.drift.setText("\n".join([*alarms, _("Before you sign, see Follow-up, Drift.")]) if alarms else "")

    def _read_queue(self) -> None:
        self._tasks.read(partial(_read, self._lab), self._show_waiting)

    def _show_waiting(self, loaded: LoadedQueue) -> None:
        waiting, self._clean = loaded.queue, loaded.clean
        self._show_results(loaded)
        exceptions, clean = (f"{count:,}{'+' * (count >= MAX_COUNT)}" for count in (waiting.exceptions, waiting.clean))
        tally = _("Exceptions: {exceptions}. Clean: {clean}.", exceptions=exceptions, clean=clean)
        more = _("The first {count} are listed.", count=MAX_ROWS) * (waiting.exceptions + waiting.clean > MAX_ROWS)
        self.tally.setText(sentences(tally, more) if waiting.results else _("Nothing waits for review."))
        self.sign_clean.setText(_("Sign the clean results ({count})…", count=len(self._clean)))
        self.sign_clean.setEnabled(bool(self._clean))

    def _sign_clean(self) -> None:
        ask_signature(self, self._session, self._clean).accepted.connect(self._read_queue)


def _read(lab: Lab) -> LoadedQueue:
    queue = lab.queue(MAX_ROWS)
    labels = [status.outcome_and_headline() for status in result_statuses(lab, queue.results)]
    rows = [_cells(result, answer) for result, (_mark, answer) in zip(queue.results, labels, strict=True)]
    clean = (result for result in queue.results if not result.flags and result.id not in queue.doubted)
    may_sign = [result for result in clean if not why_not_sign(result, lab.access.user)]
    return LoadedQueue(queue, rows, [mark for mark, _answer in labels], may_sign)


def _cells(result: Result, answer: str) -> list[str]:
    sample = "  ·  ".join(filter(None, [result.sample_id, result.lot]))
    return [f"{sample}\n{result.method.product.title()}", f"{answer}\n{status_text(result) or ' '}"]
