"""The operator's one screen: the sample, its scans, its answer and today's results."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from herbscan.appliance.flow import Job
from herbscan.appliance.guide import Step
from herbscan.appliance.lab.records import Result
from herbscan.appliance.qt.answer_panel import AnswerPanel
from herbscan.appliance.qt.leader import Leader
from herbscan.appliance.qt.page import Page
from herbscan.appliance.qt.print_bar import PrintBar
from herbscan.appliance.qt.sample_panel import SamplePanel
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.simulator_panel import SimulatorPanel
from herbscan.appliance.qt.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.today_panel import TodayPanel
from herbscan.models.product import Language
from herbscan.models.spectra import Spectra

if TYPE_CHECKING:
    from herbscan.models.pdf import Document


class BenchPage(Page):
    leader: Leader

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sample, self.simulator, self.bar = SamplePanel(session), SimulatorPanel(session), PrintBar(session)
        self.spectrum, self.today, self.answer = SpectrumPanel(), TodayPanel(), AnswerPanel(self.bar)
        self.leader = self.sample.leader
        self.add_side(self.sample, self.simulator)
        self.add_column(1, (self.spectrum, 3), (self.today, 2))
        self.body.addWidget(self.answer, 1)
        self.setFocusProxy(self.sample.sample_id)

        session.changed.connect(lambda: self.today.table.setEnabled(not session.phase.is_measuring))
        session.connected.connect(self._show_method)
        session.sample_began.connect(self._show_new_sample)
        session.guide.progressed.connect(self._show_live)
        session.guide.scan_stored.connect(self._add_scan)
        session.sample_ended.connect(self.answer.show_nothing)
        session.sample_ended.connect(self.spectrum.drop_live)
        session.recorded.connect(self._show_recorded)
        session.opened.connect(self._show_stored)
        session.today_read.connect(self.today.show_results)
        self.today.chosen.connect(session.open_result)

    def _show_method(self) -> None:
        if self._session.bench and self.answer.result is None:
            self.spectrum.show_scans(self._session.bench.method_file.method)
        if self.isVisible():
            self.setFocus()

    def _show_new_sample(self, sample_id: str) -> None:
        assert self._session.bench
        self.today.table.clearSelection()
        self.answer.show_waiting(sample_id, "Measuring", "The answer comes after the last pack.")
        self.spectrum.show_scans(self._session.bench.method_file.method)

    def _show_live(self, share: float, so_far: Spectra | None) -> None:
        if self._session.job == Job.SAMPLE:
            self.spectrum.show_live(share, so_far)

    def _add_scan(self, step: Step, scan: Spectra) -> None:
        if self._session.job == Job.SAMPLE:
            self.spectrum.add_scan(scan)
            self.spectrum.set_aside([step.odd_pack] if step.odd_pack else [])

    def _show_recorded(self, result: Result) -> None:
        self.today.add(result)
        if self._session.job != Job.SAMPLE:
            self._show_result(result)

    def _show_stored(self, result: Result, scans: Sequence[Spectra]) -> None:
        if self._session.job != Job.SAMPLE:
            self._show_result(result)
            self.spectrum.show_scans(result.method, scans)
            self.spectrum.set_aside(result.replaced)

    def _show_result(self, result: Result) -> None:
        def document(language: Language) -> "Document":
            from herbscan.appliance.report import report  # typst is not needed to scan

            return report(self._session.lab, [result.id], language)

        self.answer.show_result(result)
        self.bar.offer(f"result-{result.id}", document)
