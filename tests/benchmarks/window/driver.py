"""Drives the real window, with a fast timer on the GUI thread that notices each stall."""

import gc
import time
from contextlib import closing, contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.cli import OBJECTS_BETWEEN_COLLECTIONS
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.window import BenchWindow
from herbscan.models.method_file import load_method

TICK_MS = 4
PATIENCE_S = 180


def process_status(name):
    """A number from Linux's account of this process. Sizes are in kB."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))


def peak_mb():
    return process_status("VmHWM") / 1000


class Paints(QObject):
    """Calls `painted` each time that Qt has painted the widget and handed the frame to the screen."""

    def __init__(self, widget, painted):
        super().__init__(widget)
        self._painted = painted
        widget.installEventFilter(self)

    def eventFilter(self, _widget, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, self._painted)
        return False


class Driver:
    def __init__(self, window):
        self.window, self.session = window, window.session
        self._loop, self._is_reached = QEventLoop(), bool
        self._timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.watch_afresh()

    def watch_afresh(self):
        self.longest_gap_s, self._last_tick = 0, time.perf_counter()

    def until(self, is_reached):
        deadline = time.perf_counter() + PATIENCE_S
        self._is_reached = lambda: is_reached() or self.session.problem or time.perf_counter() > deadline
        self._loop.exec()
        assert not self.session.problem, self.session.problem
        assert time.perf_counter() < deadline, "the window did not get there"

    def pause(self, seconds):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def settle(self):
        """Until every thread has answered, and what it gave has been painted."""
        session, building = self.session, self.window.building
        for _round in range(2):
            self.until(lambda: session.is_idle and building.is_done and session.phase == Phase.READY)

    def open_page(self, title):
        self.window.header.chosen.emit(next(spec for spec in self.window.page_stack.page_specs if spec.title == title))
        self.settle()
        return self.window.page

    def press_through(self, between_packs_s=0):
        """Presses Scan until the page's job has ended."""
        scan_controls, sample = self.window.page.scan_controls, self.window.bench.sample
        while True:
            assert scan_controls.scan.isEnabled(), scan_controls.prompt.text()
            scan_controls.scan.click()
            self.until(lambda: self.session.phase != Phase.WORKING and not sample.is_looking_up)
            if self.session.phase == Phase.READY:
                return
            self.pause(between_packs_s)

    def scan(self, sample_id, between_packs_s=0):
        self.window.bench.sample.sample_id.setText(sample_id)
        self.press_through(between_packs_s)
        assert self.window.bench.answer.result.sample_id == sample_id

    def dialog(self, kind=QDialog):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.until(shown)
        return shown()[-1]

    def answer(self, **typed):
        dialog, accepted = self.dialog(), []
        for name, text in typed.items():
            getattr(dialog, name).setText(text)
        dialog.accepted.connect(lambda: accepted.append(True))
        dialog.save.click()
        self.until(lambda: accepted or dialog.problem.isVisible())
        assert accepted, dialog.problem.text()
        self.settle()

    def pick(self, button, path):
        button.click()
        dialog = self.dialog(QFileDialog)
        dialog.fileSelected.emit(str(Path(path).absolute()))
        dialog.filesSelected.emit([str(Path(path).absolute())])
        dialog.close()
        self.settle()

    def _tick(self):
        now = time.perf_counter()
        self.longest_gap_s, self._last_tick = max(self.longest_gap_s, now - self._last_tick), now
        if self._is_reached():
            self._loop.quit()


@contextmanager
def open_window(folder, url, method="demo"):
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as the program does
    application = QApplication.instance() or QApplication(["herbscan"])
    with closing(Lab(folder)) as lab:
        window = BenchWindow(lab, url, load_method(method))
        window.resize(1366, 730)
        window.show()
        application.processEvents()
        try:
            yield Driver(window)
        finally:
            window.close()
