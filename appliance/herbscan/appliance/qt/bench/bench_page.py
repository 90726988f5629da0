"""The operator's main page: the delivery, the sample, its scans, its answer and the day's lists."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from herbscan.appliance.bench.flow import BenchJob
from herbscan.appliance.bench.guide import ScanPrompt
from herbscan.appliance.bench.identification import looks_like
from herbscan.appliance.bench.library import ProductMatch
from herbscan.appliance.bench.practice import is_practice_lot
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.products import LabProduct
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.qt.bench.collect_panel import CollectDialog, CollectPanel
from herbscan.appliance.qt.bench.matches_panel import MatchesPanel
from herbscan.appliance.qt.bench.next_steps import NextSteps
from herbscan.appliance.qt.bench.sample_panel import SamplePanel
from herbscan.appliance.qt.bench.simulator_panel import SimulatorPanel
from herbscan.appliance.qt.bench.today_panel import TodayPanel
from herbscan.appliance.qt.widgets.amend_dialog import AmendDialog
from herbscan.appliance.qt.widgets.answer_panel import AnswerPanel
from herbscan.appliance.qt.widgets.controls import button
from herbscan.appliance.qt.widgets.layouts import GAP, SPACER, column, lay_out
from herbscan.appliance.qt.widgets.page import SIDE_WIDTH, THREE_COLUMNS_FROM, Page
from herbscan.appliance.qt.widgets.print_bar import ReportBar
from herbscan.appliance.qt.widgets.rejudge_dialog import RejudgeDialog
from herbscan.appliance.qt.widgets.scan_controls import ScanControls
from herbscan.appliance.qt.widgets.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.results.runs import with_run
from herbscan.appliance.results.summary import ResultSummary
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.spectra import Spectra
from herbscan.models.unusual_runs import is_unusual

STACKED_HEIGHTS = 240, 600, 240  # spectrum, answer, today


class BenchPage(Page):
    scan_controls: ScanControls

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sample, self.simulator, self.bar = SamplePanel(session), SimulatorPanel(session), ReportBar(session)
        self.spectrum, self.next_steps = SpectrumPanel(), NextSteps(session, self.sample)
        self.today, self.answer = TodayPanel(session), AnswerPanel(self.bar, self.next_steps)
        self.scan_controls, self.amend, self._answer_stack = (
            self.sample.scan_controls,
            button(_("Amend…")),
            QStackedWidget(),
        )
        self.rejudge = button(_("Wrong product…"), "small")
        self.collection: CollectPanel | None = None
        self.matches: MatchesPanel | None = None
        self._shows_matches, self._alike_product = False, ""
        self._delivery, self._comparisons = (
            session.service(DeliveryModel),
            BackgroundTasks(self, session, session.worker(SLOW_READS)),
        )
        self._today, self._sample_id = session.service(TodayModel), ""
        self._scans: list[tuple[ScanPrompt, Spectra]] = []  # of the sample in hand
        self.bar.row.insertWidget(0, self.amend)
        self._answer_stack.addWidget(self.answer)
        self.answer.details_row.addWidget(self.rejudge, alignment=Qt.AlignmentFlag.AlignTop)
        self._simulator_slot = QWidget()  # the panel shows and hides itself, and a practice delivery hides this
        lay_out(self._simulator_slot, column(self.simulator))
        self.simulator.add(SPACER)
        for card in self.sample, self._simulator_slot:
            card.setFixedWidth(SIDE_WIDTH)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._arrangement: object = None
        self.add(self._grid)
        self._arrange()
        self.sample.order_tabs()
        self.setFocusProxy(self.sample.sample_id)

        session.changed.connect(self._show_phase)
        session.method_changed.connect(self._show_method)
        session.connected.connect(self._take_focus)
        session.identified.connect(self._show_matches)
        session.sample_began.connect(self._show_new_sample)
        session.guide.progressed.connect(self._show_live)
        session.guide.scan_stored.connect(self._add_scan)
        session.sample_ended.connect(self._show_end)
        session.recorded.connect(self._show_new_result)
        self.today.chosen.connect(self.open_result)
        self.today.picked.connect(self.sample.take)
        self.today.collect.clicked.connect(self._ask_for_set)
        self.amend.clicked.connect(self._amend)
        self.rejudge.clicked.connect(self._rejudge)
        self._today.changed.connect(self._show_phase)
        self._today.changed.connect(self._show_welcome)
        self._delivery.changed.connect(self._show_welcome)
        self._delivery.changed.connect(self._show_phase)
        self._show_phase()
        self._show_method()

    def refresh(self) -> None:
        """Reload the shown result, since HPLC values, a failed check or QA may have changed its status."""
        self._today.refresh()
        if not self._session.phase.is_measuring:
            self._delivery.refresh()
            if self.answer.result:
                self.open_result(self.answer.result.id)

    def open_result(self, result_id: int) -> None:
        lab = self._lab

        def read() -> tuple[Result, list[Spectra], ResultSummary]:
            result = lab.result(result_id)
            return result, lab.scans(result_id), with_run(lab, result, result_statuses(lab, [result])[0].summary())

        self._tasks.read(read, lambda stored: self._show_stored(*stored))

    def copy_state_from(self, old: "BenchPage") -> None:
        """Copy the current sample from the page that this one replaces after a change of user or language."""
        self.sample.copy_state_from(old.sample)
        if self._session.job == BenchJob.SAMPLE:
            self._show_new_sample(old._sample_id)
            for step, scan in old._scans:
                self._add_scan(step, scan)
        elif old.answer.result:
            self.open_result(old.answer.result.id)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Place the cards. A narrow window stacks them, with the live plot uppermost until there is an answer."""
        session, lot = self._session, self._delivery.lot
        is_narrow = self.window().width() < THREE_COLUMNS_FROM
        has_answer = self.answer.result is not None or self._shows_matches or bool(session.setup.collecting)
        is_answer_first = is_narrow and has_answer and not session.phase.is_measuring
        has_simulator = session.setup.is_simulator and not (lot and is_practice_lot(lot.number))
        if (is_narrow, is_answer_first, has_simulator) == self._arrangement:
            return
        self._arrangement = is_narrow, is_answer_first, has_simulator
        places: dict[QWidget, tuple[int, int, int, int]] = {  # row, column, and their spans
            self.sample.details: (0, 0, 1, 2),
            self.sample: (1, 0, 1, 1),
            self._simulator_slot: (2, 0, 1, 1),
        }
        if not is_narrow:
            lists = (2, 1, 1, 1) if has_simulator else (2, 0, 1, 2)
            places |= {self.spectrum: (1, 1, 1, 1), self.today: lists, self._answer_stack: (0, 2, 3, 1)}
        elif is_answer_first:
            places |= {self._answer_stack: (1, 1, 2, 1), self.spectrum: (3, 0, 1, 2), self.today: (4, 0, 1, 2)}
        else:
            places |= {self.spectrum: (1, 1, 1, 1), self._answer_stack: (2, 1, 1, 1), self.today: (3, 0, 1, 2)}
        for card, place in places.items():
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *place)
        for index, stretch in (1, 1), (2, int(not is_narrow)):
            self._grid.setColumnStretch(index, stretch)
        self._grid.setRowStretch(1, int(not is_narrow))
        self._grid.setRowStretch(2, 1)
        for card, height in zip((self.spectrum, self._answer_stack, self.today), STACKED_HEIGHTS, strict=True):
            card.setMinimumHeight(height * is_narrow)
        self._simulator_slot.setVisible(has_simulator)

    def _show_phase(self) -> None:
        session, result = self._session, self.answer.result
        for action in self.amend, self.rejudge:
            action.setEnabled(result is not None and not session.phase.is_measuring)
        can_rejudge = result is not None and result.answer is not None and not result.rejudged_as
        self.rejudge.setVisible(can_rejudge and len(self._today.product_titles()) > 1)
        if session.setup.collecting and self.collection is None:
            self.collection = CollectPanel(session)
            self._answer_stack.addWidget(self.collection)
        shown = self.collection if session.setup.collecting else self.matches if self._shows_matches else None
        self._answer_stack.setCurrentWidget(shown or self.answer)
        if self.isVisible():
            self._arrange()

    def _show_welcome(self) -> None:
        """Point a newcomer to the practice delivery, while there is nothing else to show."""
        if self.answer.result is None and not self._session.phase.is_measuring:
            if self.sample.details.offers_practice:
                hint = _("Press Practice delivery. Its three containers show a pass, a confirm and an adulterant.")
                self.answer.show_waiting(_("Answer"), _("Try it out"), hint)
            else:
                self.answer.show_nothing()
            self.next_steps.refresh()

    def _method(self) -> Method | None:
        session = self._session
        return session.bench.method_file.method if session.bench and not session.setup.collecting else None

    def _show_method(self) -> None:
        if bench := self._session.bench:
            self.spectrum.units = [station.identity.unit for station in bench.in_use]
        if self._session.setup.collecting:
            self.answer.show_nothing()
        if self.answer.result is None and not self._shows_matches:
            self.spectrum.show_scans(self._method())

    def _take_focus(self) -> None:
        if self.isVisible():
            self.setFocus()

    def _show_new_sample(self, sample_id: str) -> None:
        self._sample_id, self._scans, self._shows_matches = sample_id, [], False
        self._tasks.cancel_read()
        self.today.table.clearSelection()
        self.answer.show_waiting(sample_id, _("Measuring"), _("The answer comes after the last pack."))
        self.spectrum.show_scans(None if self._session.is_identifying else self._method())
        self._show_phase()

    def _show_matches(self, sample_id: str, matches: Sequence[ProductMatch]) -> None:
        if self.matches is None:
            self.matches = MatchesPanel()
            self.matches.product_chosen.connect(self.sample.choose_product)
            self._answer_stack.addWidget(self.matches)
        self.matches.show_matches(sample_id, matches)
        self.spectrum.show_scans(
            None, [scan for _step, scan in self._scans], positions=[step.position for step, _scan in self._scans]
        )
        self._shows_matches = True
        self._show_phase()

    def _show_live(self, _fraction: float, so_far: Spectra | None) -> None:
        if self._session.job == BenchJob.SAMPLE:
            self.spectrum.show_live(so_far, self._session.step.position if self._session.step else 0)

    def _add_scan(self, step: ScanPrompt, scan: Spectra) -> None:
        if self._session.job == BenchJob.SAMPLE:
            self._scans.append((step, scan))
            self.answer.departure_plot()  # built while the cup is refilled, so that no answer waits for it
            self.spectrum.add_scan(scan, step.odd_pack, step.position)

    def _show_end(self, is_done: bool) -> None:
        if not is_done or self._session.setup.collecting:  # or else its answer follows at once
            self.answer.show_nothing()
        self.spectrum.drop_live()

    def _show_new_result(self, result: Result) -> None:
        self._show_recorded(result)
        if self._session.job != BenchJob.SAMPLE:
            self.answer.show_departure(self.spectrum.departure(result.answer))
            if result.answer and is_unusual(result.answer):
                self.open_result(result.id)  # which also reads the samples before it

    def _show_recorded(self, result: Result, summary: ResultSummary | None = None) -> None:
        if self._session.job != BenchJob.SAMPLE:
            self.answer.show_result(result, summary)
            self.bar.set_result(result)
            self._shows_matches, self._alike_product = False, ""
            self._show_phase()
            if len(self._today.product_titles()) > 1:
                self._comparisons.read(partial(looks_like, self._lab, result), partial(self._show_alike, result))

    def _show_alike(self, result: Result, products: Sequence[LabProduct]) -> None:
        if self.answer.result is result:
            self.answer.show_alike([product.title() for product in products])
            self._alike_product = products[0].name if products else ""

    def _show_stored(self, result: Result, scans: Sequence[Spectra], summary: ResultSummary) -> None:
        if self._session.job != BenchJob.SAMPLE and not self._session.setup.collecting:
            self._show_recorded(result, summary)
            self.spectrum.show_scans(result.method, scans, result.replaced, result.positions)
            self.answer.show_departure(self.spectrum.departure(result.answer))

    def _amend(self) -> None:
        if self.answer.result:
            AmendDialog(self, self._session, self.answer.result).accepted.connect(self.refresh)

    def _rejudge(self) -> None:
        if self.answer.result:
            RejudgeDialog(self, self._session, self.answer.result, self._alike_product).saved.connect(self._on_rejudged)

    def _on_rejudged(self, result: Result) -> None:
        self.refresh()
        self.open_result(result.id)

    def _ask_for_set(self) -> None:
        CollectDialog(self, self._session)
