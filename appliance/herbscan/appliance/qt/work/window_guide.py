"""Guides the operator through a job, by blocking the instrument's worker until they press Scan."""

import threading
from functools import partial

from PySide6.QtCore import QObject, Signal

from herbscan.appliance.bench.guide import TILE, BenchOperator, ScanPrompt
from herbscan.appliance.qt.work.worker import Worker
from herbscan.models.spectra import Spectra


class WindowGuide(QObject):
    """Turns the bench's calls to its guide into Qt signals.

    `prepare`, `progress` and `stored` are called on the instrument's worker; the signals arrive on the GUI thread.
    """

    step_reached = Signal(object, bool)  # the step, and whether it waits for a person
    progressed = Signal(float, object)
    scan_stored = Signal(object, object)

    def __init__(self, parent: QObject, worker: Worker) -> None:
        super().__init__(parent)
        self._worker = worker
        self._cancelled, self._placed = threading.Event(), threading.Event()
        self._in_place: str | None = None
        self._newest: tuple[float, Spectra | None] | None = None

    def begin(self) -> BenchOperator:
        self._cancelled.clear()
        self._in_place = None
        return BenchOperator(self, self._cancelled)

    def go_on(self) -> None:
        self._placed.set()

    def cancel(self) -> None:
        self._cancelled.set()
        self._placed.set()

    def prepare(self, step: ScanPrompt) -> None:
        """Announce the next scan, and block until Scan is pressed if the operator has to place something."""
        if step == TILE:
            waits = step.needs_person
        elif step.item:
            waits = step.has_cup and not step.is_in_place and step.item != self._in_place
        else:  # the press that began the sample stands for its first pack, unless the tile came between
            waits = step.has_cup and self._in_place is not None
        if waits or (step != TILE and step.has_cup):
            self._in_place = step.item
        self._placed.clear()
        self._worker.post(partial(self.step_reached.emit, step, waits))
        if waits and not self._cancelled.is_set():
            self._placed.wait()

    def progress(self, fraction: float, so_far: Spectra | None) -> None:
        """Pass on a scan's progress. If reports come faster than they can be drawn, only the newest is drawn."""

        def show() -> None:
            if report is self._newest or fraction >= 1:
                self.progressed.emit(*report)

        self._newest = report = fraction, so_far
        self._worker.post(show)

    def stored(self, step: ScanPrompt, scan: Spectra) -> None:
        self._worker.post(partial(self.scan_stored.emit, step, scan))
