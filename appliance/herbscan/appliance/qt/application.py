"""Starts Qt and runs the main window."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QObject, Qt, QtMsgType, Signal, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.window import BenchWindow
from herbscan.models.command import warnings_to
from herbscan.models.common.logs import log
from herbscan.models.language import N_, _
from herbscan.models.method_file import load_method

ICON = Path(__file__).with_name("icon.svg")
NO_WINDOW = N_(
    "Error: The window cannot open: the display does not answer, or Qt lacks a library. Check DISPLAY and, on Debian, "
    "run `sudo apt install libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0`. "
    "`herbscan scan` needs no display."
)


class _WarningRelay(QObject):
    warned = Signal(str)


def run_window(lab_location: str | None, urls: list[str] | None, method: str | None, user: str, *, kiosk: bool) -> None:
    """Open the lab, show the main window, and return when it closes."""
    method_file = load_method(method) if method else None
    application = start_qt()
    with closing(Lab(lab_location)) as lab:
        # Queued, because the instrument opens, and may warn, while the window is still being built.
        relay = _WarningRelay()
        window: BenchWindow
        relay.warned.connect(lambda warning: window.session.warned.emit(warning), Qt.ConnectionType.QueuedConnection)
        with warnings_to(relay.warned.emit):
            window = BenchWindow(lab, urls, method_file)
            sys.excepthook = lambda _kind, error, _trace: window.session.report_error(error)
            if window.login_controller.screen:
                window.login_controller.screen.name.setText(user)
                window.login_controller.screen.take_focus()
            if kiosk:
                window.showFullScreen()
            else:
                window.showMaximized()
            application.exec()


def show_refusal(message: str) -> None:
    """Show why the window did not open, and return once the message box is closed."""
    if QApplication.instance() is None:
        start_qt()
    box = QMessageBox(QMessageBox.Icon.Critical, "herbscan", message, QMessageBox.StandardButton.Ok)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def start_qt() -> QApplication:
    """Create the QApplication, or exit with advice if there is no display."""
    qInstallMessageHandler(_exit_instead_of_aborting)
    application = QApplication(["herbscan"])
    qInstallMessageHandler(None)
    application.setDesktopFileName("herbscan")
    application.setWindowIcon(QIcon(str(ICON)))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C, and every scan is on disk already
    return application


def _exit_instead_of_aborting(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        log.error(NO_WINDOW)
        print(_(NO_WINDOW), file=sys.stderr, flush=True)
        os._exit(1)  # Qt aborts as soon as this returns
    print(message, file=sys.stderr)
