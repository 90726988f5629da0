"""Starting with no terminal. Each case is a process of its own, since it makes its own QApplication."""

import subprocess
import sys

WATCHED_START = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from herbscan.appliance import desktop
from herbscan.appliance.qt import application


def look():
    (shown,) = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    print(shown.text() if isinstance(shown, QMessageBox) else f"full screen: {shown.isFullScreen()}")
    shown.close()


def start_and_watch(start=application.start_qt):
    started = start()
    QTimer.singleShot(0, look)
    return started


application.start_qt = start_and_watch
desktop.main()
"""


def start(*arguments):
    command = [sys.executable, "-c", WATCHED_START, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)


def test_the_kiosk_fills_the_screen():
    done = start("--kiosk")
    assert (done.returncode, done.stdout) == (0, "full screen: True\n"), done.stderr


def test_a_lab_that_does_not_open_is_explained_in_a_dialog(tmp_path):
    (not_a_folder := tmp_path / "<b>lab").write_text("")
    done = start("--lab", not_a_folder)
    assert done.returncode == 1
    assert str(not_a_folder) in done.stdout
