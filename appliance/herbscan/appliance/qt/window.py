"""The main window, with its shortcuts and its handling of dropped files."""

import gc
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QStackedWidget, QWidget

from herbscan.appliance.bench.setup import BenchSetup
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.bench.files_page import FilesPage
from herbscan.appliance.qt.shell.header import Header
from herbscan.appliance.qt.shell.login_controller import LoginController
from herbscan.appliance.qt.shell.login_screen import LoginScreen
from herbscan.appliance.qt.shell.page_stack import PageStack, PageT
from herbscan.appliance.qt.shell.pages import Section
from herbscan.appliance.qt.shell.settings_dialog import SettingsDialog
from herbscan.appliance.qt.widgets.controls import Toast
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.theme import apply_theme
from herbscan.appliance.qt.work.backup_scheduler import BackupScheduler
from herbscan.appliance.qt.work.lims_exporter import LimsExporter
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.smoothness import collect_garbage_on_gui_thread, prioritise_gui_thread
from herbscan.appliance.qt.work.staged_work import StagedWork
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.qt.work.worklist_watcher import WorklistWatcher
from herbscan.models.language import current_language
from herbscan.models.method_file import MethodFile

CLOCK_MS = 10_000
DELETE_OLD_PAGES_AFTER_MS = 200  # deleting them takes as long as building new ones; together they would stall


class BenchWindow(QMainWindow):
    """The main window. It shows either the login screen or the pages."""

    def __init__(self, lab: Lab, urls: str | list[str] | None = None, method_file: MethodFile | None = None) -> None:
        super().__init__()
        collect_garbage_on_gui_thread()
        prioritise_gui_thread()  # before any page exists, for what exists now is never collected
        apply_theme(self)
        self.setWindowTitle("herbscan")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 730)))
        self.session = session = Session(self, lab, BenchSetup(lab, urls, method_file))
        self.login_controller, self.backup_scheduler, self._today = (
            LoginController(session),
            session.service(BackupScheduler),
            session.service(TodayModel),
        )
        session.service(LimsExporter)  # the LIMS queue is sent whether or not anyone opens its page
        self._page_stack: PageStack | None = None
        self.building = StagedWork(self)  # all at once, new pages would stall the window
        # Deleted pages keep their data in reference cycles, which Python may leave for dozens of changes of user.
        self._collection = QTimer(self, singleShot=True, interval=DELETE_OLD_PAGES_AFTER_MS)
        self._collection.timeout.connect(lambda: gc.collect())
        self._login: LoginScreen | None = None
        self._built_for: object = None
        self._day: date | None = None
        self._screens = QStackedWidget()
        self.setCentralWidget(self._screens)
        self.toast = Toast(self)

        keys: dict[str, Callable[[], object]] = {
            "F5": self._press_scan,
            "Esc": session.cancel,
            "Ctrl+P": partial(self._press_report, on_paper=True),
            "Ctrl+S": partial(self._press_report, on_paper=False),
            "Ctrl+O": self._press_open,
            "Ctrl+L": self.login_controller.lock,
        }
        keys |= {f"Ctrl+{number + 1}": partial(self._press_section, number) for number in range(len(Section))}
        self._shortcuts = [QShortcut(QKeySequence(key), self) for key in keys]
        for shortcut, slot in zip(self._shortcuts, keys.values(), strict=True):
            shortcut.setAutoRepeat(False)  # a held key must not scan one pack three times
            shortcut.activated.connect(slot)

        self.login_controller.login_required.connect(self._show_login)
        self.login_controller.access_granted.connect(self._show_pages)
        self.login_controller.start()
        self.building.finish()
        session.changed.connect(self._on_user_changed, Qt.ConnectionType.QueuedConnection)
        self._clock = QTimer(self, interval=CLOCK_MS)
        self._clock.timeout.connect(self.on_clock_tick)
        self._clock.start()

    @property
    def page_stack(self) -> PageStack:
        self.building.finish()
        assert self._page_stack  # there is none before the first login
        return self._page_stack

    @property
    def header(self) -> Header:
        return self.page_stack.header

    @property
    def bench(self) -> BenchPage:
        return self.page_stack.bench

    @property
    def page(self) -> Page:
        return self.page_stack.page

    def show_page(self, page_class: type[PageT]) -> PageT:
        return self.page_stack.show_page(page_class)

    def on_clock_tick(self) -> None:
        """Check the idle lock, the date, the gates and the worklist folder.

        A bench is left on overnight; the lamp warms up and checks expire while nobody touches it.
        """
        self.login_controller.on_clock_tick()
        if self._login is None:
            self._refresh_day()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(_paths(event.mimeData())) and self._accepts_files())

    def dropEvent(self, event: QDropEvent) -> None:
        if (paths := _paths(event.mimeData())) and self._accepts_files():
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()
            self.show_page(FilesPage).open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.building.finish()
        self.hide()
        self._clock.stop()
        self.session.close()
        self.login_controller.close()
        event.accept()

    def _show_login(self, login: LoginScreen) -> None:
        self.building.finish()
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
            dialog.hide()  # one that awaits the lab's answer does not close
        self.toast.hide()
        self._show(login, login)
        login.take_focus()

    def _show_pages(self) -> None:
        self.building.finish()
        if self._built_for != self._user_and_language():
            self._build_page_stack()
        else:
            self._open_pages()

    def _open_pages(self) -> None:
        self._show(self.page_stack, None)
        self.page.setFocus()
        self._refresh_day()

    def _on_user_changed(self) -> None:
        """Rebuild the pages if the first account was added, or the user's own was changed, while they were shown."""
        is_open = self._login is None and self.isVisible()
        if is_open and self.session.lab.access.user and self._built_for != self._user_and_language():
            self._show_pages()

    def _user_and_language(self) -> object:
        user = self.session.lab.access.user
        return user and (user.name, user.full_name, user.role), current_language()

    def _show(self, screen: QWidget, login: LoginScreen | None) -> None:
        if self._screens.indexOf(screen) < 0:
            self._screens.addWidget(screen)
        self._screens.setCurrentWidget(screen)
        if self._login:
            self._login.deleteLater()
        self._login = login
        for shortcut in self._shortcuts:
            shortcut.setEnabled(login is None)

    def _build_page_stack(self) -> None:
        old, self._built_for, self._day = self._page_stack, self._user_and_language(), None
        new = PageStack(self._screens, self.session)
        new.header.settings.clicked.connect(lambda: SettingsDialog(self, self.session))
        new.header.user.lock_requested.connect(self.login_controller.lock)
        new.header.user.language_chosen.connect(self.login_controller.choose_language)
        shown = old.page_spec.page_class if old and old.page_spec in new.page_specs else BenchPage

        def replace() -> None:
            self._page_stack = new
            new.show_page(shown)
            if old:
                new.bench.copy_state_from(old.bench)
                old.destroyed.connect(self._collection.start)
                QTimer.singleShot(DELETE_OLD_PAGES_AFTER_MS, old, old.deleteLater)
                self.session.notify_logged()
            self._open_pages()

        self.building.add(partial(new.page_of, BenchPage), partial(new.page_of, shown), replace)

    def _refresh_day(self) -> None:
        if self._day != date.today():
            self._day = date.today()
            self._today.refresh()
        if not self.session.phase.is_measuring:
            self.session.read_gates()
        self.session.service(WorklistWatcher).look()

    def _accepts_files(self) -> bool:
        return self._login is None and not self.session.phase.is_measuring

    def _press_section(self, number: int) -> None:
        self.header.press(number)

    def _press_scan(self) -> None:
        if self.page.scan_controls:
            self.page.scan_controls.scan.click()

    def _press_report(self, *, on_paper: bool) -> None:
        for bar in self.page.findChildren(PrintBar):
            (bar.print if on_paper else bar.save).click()

    def _press_open(self) -> None:
        if self._accepts_files():
            self.show_page(FilesPage).open_files.click()


def _paths(dragged: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
