"""The bench window: it lays out the panels and passes the session's news to them."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QMainWindow, QVBoxLayout, QWidget

from herbscan.appliance.lab.records import Result
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.answer_panel import AnswerPanel
from herbscan.appliance.qt.header import Header
from herbscan.appliance.qt.sample_panel import SamplePanel
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.settings_dialog import SettingsDialog
from herbscan.appliance.qt.simulator_panel import SimulatorPanel
from herbscan.appliance.qt.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.theme import apply_theme
from herbscan.appliance.qt.today_panel import TodayPanel
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Spectra

GAP = 10
CLOCK_MS = 30_000


class BenchWindow(QMainWindow):
    def __init__(self, lab: Lab, url: str | None = None, method_file: MethodFile | None = None) -> None:
        super().__init__()
        apply_theme(self)
        self.setWindowTitle("herbscan")
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 730)))
        self.session = session = Session(self, lab, url, method_file)
        self.header, self.sample, self.simulator = Header(session), SamplePanel(session), SimulatorPanel(session)
        self.spectrum, self.today, self.answer = SpectrumPanel(), TodayPanel(), AnswerPanel()
        self._lay_out()

        session.changed.connect(self._show_phase)
        session.connected.connect(self._show_method)
        session.sample_began.connect(self._show_new_sample)
        session.progressed.connect(self.spectrum.show_live)
        session.scan_stored.connect(self.spectrum.add_scan)
        session.sample_ended.connect(self.answer.show_nothing)
        session.sample_ended.connect(self.spectrum.drop_live)
        session.recorded.connect(self._show_recorded)
        session.opened.connect(self._show_stored)
        session.today_read.connect(self.today.show_results)
        self.today.chosen.connect(session.open_result)
        self.header.settings.clicked.connect(self._open_settings)
        self.answer.print.clicked.connect(lambda: self._report(on_paper=True))
        self.answer.save.clicked.connect(lambda: self._report(on_paper=False))
        keys = {
            "F5": self.sample.scan,
            "Esc": self.sample.cancel,
            "Ctrl+P": self.answer.print,
            "Ctrl+S": self.answer.save,
        }
        for key, pressed in keys.items():
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setAutoRepeat(False)  # a held key must not scan one pack three times
            shortcut.activated.connect(pressed.click)

        self._day: date | None = None
        clock = QTimer(self, interval=CLOCK_MS)
        clock.timeout.connect(self._keep_time)
        clock.start()
        self._keep_time()
        self.sample.sample_id.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.session.close()
        event.accept()

    def _lay_out(self) -> None:
        left, middle, body = QVBoxLayout(), QVBoxLayout(), QHBoxLayout()
        left.addWidget(self.sample)
        left.addStretch()
        left.addWidget(self.simulator)
        for panel in self.sample, self.simulator:
            panel.setFixedWidth(252)
        middle.addWidget(self.spectrum, 3)
        middle.addWidget(self.today, 2)
        body.setContentsMargins(GAP, GAP, GAP, GAP)
        body.setSpacing(GAP)
        body.addLayout(left)
        body.addLayout(middle, 1)
        body.addWidget(self.answer, 1)
        self.setCentralWidget(page := QWidget())
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addLayout(body, 1)
        notices = self.statusBar()
        notices.setSizeGripEnabled(False)
        notices.messageChanged.connect(lambda message: notices.setVisible(bool(message)))
        notices.hide()

    def _keep_time(self) -> None:
        """A bench is left on overnight, and references expire while nobody touches it."""
        if self._day != date.today():
            self._day = date.today()
            self.session.read_today()
        if not self.session.phase.is_measuring:
            self.session.changed.emit()

    def _show_phase(self) -> None:
        self.today.table.setEnabled(not self.session.phase.is_measuring)

    def _show_method(self) -> None:
        if self.session.bench and self.answer.result is None:
            self.spectrum.show_scans(self.session.bench.method_file.method)
        self.sample.sample_id.setFocus()

    def _show_new_sample(self, sample_id: str) -> None:
        assert self.session.bench
        self.today.table.clearSelection()
        self.answer.show_under_way(sample_id)
        self.spectrum.show_scans(self.session.bench.method_file.method)

    def _show_recorded(self, result: Result) -> None:
        self.today.add(result)
        if not self.session.phase.is_measuring:
            self.answer.show_result(result)

    def _show_stored(self, result: Result, scans: Sequence[Spectra]) -> None:
        if not self.session.phase.is_measuring:
            self.answer.show_result(result)
            self.spectrum.show_scans(result.method, scans)

    def _open_settings(self) -> None:
        dialog = SettingsDialog(self, self.session)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _report(self, *, on_paper: bool) -> None:
        from herbscan.appliance.qt.printing import preview, save_as_pdf  # typst and printers are not needed to scan

        if self.answer.result:
            (preview if on_paper else save_as_pdf)(
                self, self.session, self.answer.result, self.answer.language.currentData()
            )
