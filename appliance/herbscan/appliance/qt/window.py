"""The window: its pages, its keys, and files that are dropped on it."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from herbscan.appliance.checks.findings import Gate
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.bench_page import BenchPage
from herbscan.appliance.qt.check_page import CheckPage
from herbscan.appliance.qt.files_page import FilesPage
from herbscan.appliance.qt.header import Header
from herbscan.appliance.qt.page import Page
from herbscan.appliance.qt.pages import PAGES as LISTINGS
from herbscan.appliance.qt.print_bar import PrintBar
from herbscan.appliance.qt.qualification_page import QualificationPage
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.settings_dialog import SettingsDialog
from herbscan.appliance.qt.theme import apply_theme
from herbscan.models.method_file import MethodFile

CLOCK_MS = 10_000
PAGES = {listing.title: listing.kind() for listing in LISTINGS}
GATE_PAGES: dict[Gate, type[Page]] = {Gate.CHECK_SAMPLE: CheckPage, Gate.QUALIFICATION: QualificationPage}

Shown = TypeVar("Shown", bound=Page)


class BenchWindow(QMainWindow):
    def __init__(self, lab: Lab, url: str | None = None, method_file: MethodFile | None = None) -> None:
        super().__init__()
        apply_theme(self)
        self.setWindowTitle("herbscan")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 730)))
        self.session = session = Session(self, lab, url, method_file)
        self.header, self._pages = Header(session, list(PAGES)), QStackedWidget()
        self.setCentralWidget(whole := QWidget())
        column = QVBoxLayout(whole)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self._pages, 1)
        notices = self.statusBar()
        notices.setSizeGripEnabled(False)
        notices.messageChanged.connect(lambda message: notices.setVisible(bool(message)))
        notices.hide()

        self.bench = bench = self.turn_to(BenchPage)
        for field in bench.findChildren(QLineEdit):
            field.setAcceptDrops(False)  # a file's name is no sample ID
        bench.leader.sent_to.connect(lambda gate: self.turn_to(GATE_PAGES[gate]))
        self.header.tabs.idClicked.connect(lambda number: self.turn_to(list(PAGES.values())[number]))
        self.header.settings.clicked.connect(lambda: SettingsDialog(self, session).open())
        keys: dict[str, Callable[[], object]] = {
            "F5": self._press_scan,
            "Esc": session.cancel,
            "Ctrl+P": partial(self._press_report, on_paper=True),
            "Ctrl+S": partial(self._press_report, on_paper=False),
            "Ctrl+O": self._press_open,
        }
        keys |= {f"Ctrl+{number}": tab.click for number, tab in enumerate(self.header.tabs.buttons(), 1)}
        for key, pressed in keys.items():
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setAutoRepeat(False)  # a held key must not scan one pack three times
            shortcut.activated.connect(pressed)

        self._day: date | None = None
        clock = QTimer(self, interval=CLOCK_MS)
        clock.timeout.connect(self._keep_time)
        clock.start()
        self._keep_time()

    def turn_to(self, kind: type[Shown]) -> Shown:
        """A page is made when it is first wanted, so that the bench opens no slower for the others."""
        page = self.findChild(kind)
        if page is None:
            self._pages.addWidget(page := kind(self.session))
        self._pages.setCurrentWidget(page)
        self.page: Page = page
        self.header.tabs.button(list(PAGES.values()).index(kind)).setChecked(True)
        page.setFocus()
        self.session.changed.emit()
        return page

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_paths(event.mimeData())) and not self.session.phase.is_measuring)

    def dropEvent(self, event: QDropEvent) -> None:
        if (paths := _paths(event.mimeData())) and not self.session.phase.is_measuring:
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()
            self.turn_to(FilesPage).open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.session.close()
        for files in self.findChildren(FilesPage):
            files.stop()
        event.accept()

    def _press_scan(self) -> None:
        if self.page.leader:
            self.page.leader.scan.click()

    def _press_report(self, *, on_paper: bool) -> None:
        for bar in self.page.findChildren(PrintBar):
            (bar.print if on_paper else bar.save).click()

    def _press_open(self) -> None:
        if not self.session.phase.is_measuring:
            self.turn_to(FilesPage).open_files.click()

    def _keep_time(self) -> None:
        """A bench is left on overnight; the lamp warms up and checks expire while nobody touches it."""
        if self._day != date.today():
            self._day = date.today()
            self.session.read_today()
        if not self.session.phase.is_measuring:
            self.session.read_gates()


def _paths(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
