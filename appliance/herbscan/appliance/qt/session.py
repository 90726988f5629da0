"""The owner of the bench's phase. Instrument, method and lab work on other threads and report back here."""

import os
import threading
import traceback
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtCore import QObject, Signal

from herbscan.appliance.bench import Bench
from herbscan.appliance.flow import Event, Phase, advance, allows
from herbscan.appliance.guide import TILE, Person, Step
from herbscan.appliance.lab.records import SIMULATOR_URL, Result, Settings
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.worker import Worker
from herbscan.appliance.typed import checked_sample_id, one_line
from herbscan.drivers.spectrometer import AbortedError
from herbscan.models.answer import Status
from herbscan.models.errors import HerbscanError
from herbscan.models.method_file import DEMO, MethodFile, load_method
from herbscan.models.spectra import Spectra


def _paced(url: str) -> str:
    """The plain simulator answers at once, which would leave nothing to watch."""
    return f"{url}?scan_s=0.6" if url == SIMULATOR_URL else url


class Session(QObject):
    changed = Signal()
    connected = Signal()
    sample_began = Signal(str)
    progressed = Signal(float, object)
    scan_stored = Signal(object)
    sample_ended = Signal(bool)  # whether it needs no second try
    recorded = Signal(object)
    today_read = Signal(object)
    opened = Signal(object, object)

    def __init__(self, parent: QObject, lab: Lab, url: str | None, method_file: MethodFile | None) -> None:
        super().__init__(parent)
        self.lab, self.settings = lab, lab.settings()
        self.url = url or _paced(self.settings.instrument)
        self.method_file = method_file
        self.phase = Phase.CONNECTING
        self.bench: Bench | None = None
        self.step: Step | None = None
        self.problem = ""
        self.desk = Worker(self, "desk")  # reading and printing, which must not wait for a scan
        self._worker = Worker(self, "instrument")
        self._open_bench: Bench | None = None  # the instrument thread's own handle
        self._cancelled, self._placed = threading.Event(), threading.Event()
        self._cup_is_filled = False
        self._worker.run(partial(self._connect, self.url), self._on_connected, self._on_connection_failed)

    def allows(self, event: Event) -> bool:
        return allows(self.phase, event)

    def reconnect(self, url: str) -> None:
        """For this run only."""
        self._set_up(partial(self._connect, url))

    def choose(self, chosen: Settings, method: str) -> None:
        """Remember the lab's settings, with the file `method` if one is named.

        An instrument is remembered even if it does not answer, so that the next start does not return to the simulator.
        """

        def connect() -> Bench:
            if chosen.instrument != self.settings.instrument:
                self.url = _paced(chosen.instrument)
            self._remember(replace(chosen, lab_name=one_line("lab's name", chosen.lab_name)))
            if method:
                method_file = load_method(method)
                self.lab.keep_method(method_file)
                self._remember(replace(self.settings, method=DEMO if method == DEMO else method_file.sha256))
                self.method_file = method_file
            return self._connect(self.url)

        self._set_up(connect)

    def press_scan(self, sample_id: str, declared_origin: str) -> None:
        if self.phase == Phase.WAITING:
            self._send(Event.SCAN_PRESSED)
            self._placed.set()
        elif self.bench and self.allows(Event.SCAN_PRESSED):
            try:
                sample_id = checked_sample_id(sample_id)
            except HerbscanError as error:
                self.report_fault(error)
                return
            self._cancelled.clear()
            self.problem, self.step, self._cup_is_filled = "", None, True
            self._send(Event.SCAN_PRESSED)
            self.sample_began.emit(sample_id)
            measure = partial(self.bench.measure, sample_id, declared_origin, Person(self, self._cancelled))
            self._worker.run(measure, self._on_answer, self._on_interruption)

    def cancel(self) -> None:
        if self.bench and self.allows(Event.CANCEL_PRESSED):
            self._send(Event.CANCEL_PRESSED)
            self._cancelled.set()
            self._placed.set()
            self.bench.station.abort()

    def renew_reference(self) -> None:
        if self.bench and self.phase == Phase.READY:
            self.bench.station.expire_reference()
            self.changed.emit()

    def read_today(self) -> None:
        midnight = datetime.now().replace(hour=0, minute=0, second=0, microsecond=0)
        self.desk.run(partial(self.lab.results, midnight), self.today_read.emit, self.report_fault)

    def open_result(self, result_id: int) -> None:
        def read() -> tuple[Result, list[Spectra]]:
            return self.lab.result(result_id), self.lab.scans(result_id)

        self.desk.run(read, lambda stored: self.opened.emit(*stored), self.report_fault)

    def report_fault(self, error: BaseException) -> None:
        self.problem = str(error)
        if not isinstance(error, HerbscanError):
            self.problem = f"herbscan met a fault of its own ({type(error).__name__}: {error}). Please report it."
            if os.environ.get("HERBSCAN_TRACEBACK"):
                traceback.print_exception(error)
        self.changed.emit()

    def close(self) -> None:
        self.cancel()
        self._worker.stop(self._disconnect)
        self.desk.stop()

    # On the instrument's thread. The first three make this a `Guide`.

    def prepare(self, step: Step) -> None:
        assert self._open_bench
        if step == TILE:
            waits = self._open_bench.identity.needs_person
        else:  # the press that began the sample stands for its first pack, unless the tile came between
            waits = self._open_bench.station.has_cup and not self._cup_is_filled
        self._cup_is_filled = self._cup_is_filled and step == TILE and not waits
        self._placed.clear()
        self._worker.post(partial(self._on_step, step, waits))
        if waits and not self._cancelled.is_set():
            self._placed.wait()

    def progress(self, share: float, so_far: Spectra | None) -> None:
        self._worker.post(partial(self.progressed.emit, share, so_far))

    def stored(self, step: Step, scan: Spectra) -> None:
        self._worker.post(partial(self.scan_stored.emit, scan))

    def _connect(self, url: str) -> Bench:
        self._disconnect()
        self.url = url
        self.method_file = self.method_file or self.lab.method_file(self.settings.method)
        self._open_bench = Bench(self.lab, url, self.method_file)
        return self._open_bench

    def _disconnect(self) -> None:
        bench, self._open_bench = self._open_bench, None
        if bench:
            bench.close()

    def _remember(self, settings: Settings) -> None:
        self.lab.remember(settings)
        self.settings = settings

    # On the window's thread.

    def _send(self, event: Event) -> None:
        self.phase = advance(self.phase, event)
        self.changed.emit()

    def _set_up(self, connect: Callable[[], Bench]) -> None:
        if self.allows(Event.SETUP_CHOSEN):
            self.bench, self.problem = None, ""
            self._send(Event.SETUP_CHOSEN)
            self._worker.run(connect, self._on_connected, self._on_connection_failed)

    def _on_connected(self, bench: Bench) -> None:
        self.bench = bench
        self._send(Event.CONNECTED)
        self.connected.emit()

    def _on_connection_failed(self, error: Exception) -> None:
        self._send(Event.CONNECTION_FAILED)
        self.report_fault(error)

    def _on_step(self, step: Step, waits: bool) -> None:
        self.step = step
        if waits:
            self.phase = advance(self.phase, Event.PERSON_NEEDED)
        self.changed.emit()

    def _on_answer(self, result: Result) -> None:
        self._end_sample(is_done=result.answer is not None and result.answer.status != Status.INVALID)
        self.recorded.emit(result)

    def _on_interruption(self, error: Exception) -> None:
        self._end_sample(is_done=False)
        if not isinstance(error, AbortedError):
            self.report_fault(error)
        if self.bench and self.bench.last_result_id is not None:
            self.desk.run(partial(self.lab.result, self.bench.last_result_id), self.recorded.emit, self.report_fault)

    def _end_sample(self, *, is_done: bool) -> None:
        self.step = None
        self._send(Event.SAMPLE_ENDED)
        self.sample_ended.emit(is_done)
