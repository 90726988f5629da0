"""Starting and ending the window's process."""

import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import closing, redirect_stderr

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.window import BenchWindow
from herbscan.models.method_file import load_method

WARNING = "Warning: "
NO_WINDOW = (
    "Error: The window cannot open: the display does not answer, or Qt lacks a library. Check DISPLAY and, on Debian, "
    "run `sudo apt install libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0`. "
    "`herbscan scan` needs no display."
)


class ShownWarnings(io.StringIO):
    """Drivers and readers warn on standard error, which nobody sees behind a window."""

    def __init__(self) -> None:
        self._terminal, self._early = sys.stderr, list[str]()
        self._show: Callable[[str], object] = self._early.append  # the instrument opens while the window is built

    def show_in(self, session: Session) -> None:
        self._show = session.warned.emit
        for warning in self._early:
            self._show(warning)

    def write(self, text: str) -> int:
        if text.startswith(WARNING):
            self._show(text.removeprefix(WARNING))
        return self._terminal.write(text) if self._terminal else len(text)


def run_window(lab_location: str | None, url: str | None, method: str | None) -> None:
    method_file = load_method(method) if method else None
    qInstallMessageHandler(_exit_instead_of_aborting)
    application = QApplication(["herbscan"])
    qInstallMessageHandler(None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C, and every scan is on disk already
    with closing(Lab(lab_location)) as lab:
        warnings = ShownWarnings()
        with redirect_stderr(warnings):
            window = BenchWindow(lab, url, method_file)
            warnings.show_in(window.session)
            sys.excepthook = lambda _kind, error, _trace: window.session.report_fault(error)
            window.showMaximized()
            application.exec()


def _exit_instead_of_aborting(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(NO_WINDOW, file=sys.stderr, flush=True)
        os._exit(1)  # Qt aborts as soon as this returns
    print(message, file=sys.stderr)
