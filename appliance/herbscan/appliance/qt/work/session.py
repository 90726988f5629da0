"""The owner of the bench's phase. Instrument, method and lab work on other threads and report back here."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from herbscan.appliance import clock
from herbscan.appliance.checks.findings import Finding, GateError, State, first_in
from herbscan.appliance.checks.limits import Limits
from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.records import SIMULATOR_URL, Result, Settings
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.worklist import pending
from herbscan.appliance.qt.work.window_guide import WindowGuide
from herbscan.appliance.qt.work.worker import NUDGE_S, Worker
from herbscan.appliance.results.aftermath import Aftermath, aftermaths
from herbscan.appliance.scanning.bench import Bench
from herbscan.appliance.scanning.flow import Event, Job, Phase, advance, allows
from herbscan.appliance.scanning.guide import Person, Step
from herbscan.appliance.typed import Sample, one_line
from herbscan.drivers.spectrometer import AbortedError, Identity
from herbscan.models.command import fault_text
from herbscan.models.language import _, sentences
from herbscan.models.method_file import DEMO, MethodFile, load_method
from herbscan.models.spectra import Spectra

MOST_TODAY = 300

Made = TypeVar("Made")


def _paced(url: str) -> str:
    """The plain simulator answers at once, which would leave nothing to watch."""
    return f"{url}?scan_s=0.6" if url == SIMULATOR_URL else url


class Session(QObject):
    changed = Signal()
    connected = Signal()
    logged = Signal()  # the logbook or the limits may have changed
    sample_began = Signal(str)
    sample_ended = Signal(bool)  # whether it needs no second try
    recorded = Signal(object)
    today_read = Signal(object)
    opened = Signal(object, object, object)  # a result, its scans and its summary
    warned = Signal(str)

    def __init__(self, parent: QObject, lab: Lab, url: str | None, method_file: MethodFile | None) -> None:
        super().__init__(parent)
        self.lab, self.settings, self.limits = lab, lab.settings(), Limits()
        self.url = url or _paced(self.settings.instrument)
        self.method_file = method_file
        self.phase = Phase.CONNECTING
        self.bench: Bench | None = None
        self.job: Job | None = None
        self.step: Step | None = None
        self.findings: tuple[Finding, ...] = ()
        self.problem = self.warning = ""
        self.collecting = ""  # the name of the calibration set that scans go into, if any
        self.worklist: Sequence[Sample] = ()
        self.desk = Worker(self, "desk")  # reading and printing, which must not wait for a scan
        self._worker = Worker(self, "instrument")
        self._open_bench: Bench | None = None  # the instrument thread's own handle
        self.guide = WindowGuide(self, self._worker)
        self.guide.step_reached.connect(self._on_step)
        self.warned.connect(self._on_warning)
        # A driver forgets an abort that comes just before a call, so it is repeated until the job ends.
        self._aborts = QTimer(self, interval=round(1000 * NUDGE_S))
        self._aborts.timeout.connect(self._abort)
        self._worker.run(partial(self._connect, self.url), self._on_connected, self._on_connection_failed)

    @property
    def blocked(self) -> Finding | None:
        """For the screen only: the bench asks its gates again before each sample."""
        return first_in(State.BLOCKED, self.findings)

    def allows(self, event: Event) -> bool:
        return allows(self.phase, event)

    def reconnect(self, url: str | None = None) -> None:
        """Another `url` holds for this run only."""
        self._set_up(partial(self._connect, url or self.url))

    def choose(self, chosen: Settings, method: str = "", *, uses_instrument: bool = False) -> None:
        """Remember the lab's settings, with the file `method` if one is named.

        An instrument is remembered even if it does not answer, so that the next start does not return to the simulator.
        """

        def connect() -> Bench:
            if uses_instrument:
                self.url = _paced(chosen.instrument)
            self._remember(replace(chosen, lab_name=one_line(_("Lab name"), chosen.lab_name)))
            if method:
                method_file = load_method(method)
                approvals.require_approved(self.lab, method_file)
                self.lab.keep_method(method_file)
                self._remember(replace(self.settings, method=DEMO if method == DEMO else method_file.sha256))
                self.method_file = method_file
            return self._connect(self.url)

        self._set_up(connect)

    def try_connection(self, url: str, tell: Callable[[Identity | Exception], object]) -> None:
        """The instrument in use is let go meanwhile, since it may hold the very port."""

        def connect() -> Bench:
            self._disconnect()
            try:
                with closing(Bench(self.lab, url, self._method())) as tried:
                    self._worker.post(partial(tell, tried.identity))
            except Exception as error:
                self._worker.post(partial(tell, error))
            return self._connect(self.url)

        self._set_up(connect)

    def start(
        self,
        job: Job,
        work: Callable[[Bench, Person], Made],
        done: Callable[[Made], object] = lambda _made: None,
        failed: Callable[[], object] = lambda: None,
    ) -> None:
        def end(outcome: Callable[[], object]) -> None:
            self._aborts.stop()
            self.job = self.step = None
            self._send(Event.JOB_ENDED)
            outcome()
            self.read_gates(is_logged=job != Job.SAMPLE)

        def fail(error: Exception) -> None:
            end(failed)
            if not isinstance(error, AbortedError | GateError):  # a gate has its own place on the screen
                self.report_fault(error)

        if self.bench and self.phase == Phase.READY:
            self.job, self.problem, self.warning = job, "", ""
            self._send(Event.SCAN_PRESSED)
            person = self.guide.begin(self.bench.station)
            self._worker.run(partial(work, self.bench, person), lambda made: end(partial(done, made)), fail)

    def go_on(self) -> None:
        if self.phase == Phase.WAITING:
            self._send(Event.SCAN_PRESSED)
            self.guide.go_on()

    def measure(self, sample: Sample, rescan_reason: str = "") -> None:
        if self.phase != Phase.READY:
            return
        set_name, details = self.collecting, asdict(sample)

        def work(bench: Bench, person: Person) -> Result | None:
            if not set_name:
                return bench.measure(**details, person=person, rescan_reason=rescan_reason)
            from herbscan.appliance.scanning.collecting import collect  # it brings the table writers

            bench.last_result_id = None
            collect(bench, set_name, sample, person, rescan_reason)
            return None

        self.start(Job.SAMPLE, work, self._on_answer, self._on_interruption)
        self.sample_began.emit(sample.sample_id)

    def collect_into(self, set_name: str) -> None:
        """With no name, the bench gives answers again."""
        if self.allows(Event.SETUP_CHOSEN):
            self.collecting = set_name
            self.reconnect()

    def use_method(self, sha256: str) -> None:
        def connect() -> Bench:
            self.method_file = approvals.use(self.lab, sha256)
            self.settings = self.lab.settings()
            return self._connect(self.url)

        self._set_up(connect)

    def cancel(self) -> None:
        if self.allows(Event.CANCEL_PRESSED):
            self._send(Event.CANCEL_PRESSED)
            self.guide.cancel()
            self._abort()
            self._aborts.start()

    def renew_reference(self) -> None:
        if self.bench and self.phase == Phase.READY:
            self.bench.station.expire_reference()
            self.changed.emit()

    def log(self, write: Callable[[], object]) -> None:
        """Add to the logbook or change the limits."""
        self.problem = ""
        self.desk.run(write, lambda _made: self.read_gates(is_logged=True), self.report_fault)

    def read_gates(self, *, is_logged: bool = False) -> None:
        bench = self.bench

        def read() -> tuple[Limits, tuple[Finding, ...]]:
            limits = self.lab.limits()
            return limits, bench.gates.findings(limits) if bench else ()

        def show(found: tuple[Limits, tuple[Finding, ...]]) -> None:
            if bench is self.bench:
                is_news = is_logged or found != (self.limits, self.findings)
                self.limits, self.findings = found
                self.changed.emit()
                if is_news:
                    self.logged.emit()

        self.desk.run(read, show, self.report_fault)

    def read_today(self) -> None:
        """The day's results, and what is left of the worklist."""
        is_practice, set_name = bool(self.bench and self.bench.is_practice), self.collecting

        def read() -> tuple[list[Aftermath], list[Sample]]:
            today = self.lab.search(Search(since=clock.now().date()), limit=MOST_TODAY)
            return aftermaths(self.lab, today), pending(self.lab, simulated=is_practice, set_name=set_name)

        def show(found: tuple[list[Aftermath], list[Sample]]) -> None:
            self.worklist = found[1]
            self.today_read.emit(found[0])
            self.changed.emit()

        self.desk.run(read, show, self.report_fault)

    def open_result(self, result_id: int) -> None:
        def read() -> tuple[Result, list[Spectra], object]:
            result = self.lab.result(result_id)
            return result, self.lab.scans(result_id), aftermaths(self.lab, [result])[0].summary()

        self.desk.run(read, lambda stored: self.opened.emit(*stored), self.report_fault)

    def report_fault(self, error: BaseException) -> None:
        self.problem = fault_text(error)
        self.changed.emit()

    def close(self) -> None:
        self.cancel()
        self._aborts.stop()
        self._worker.stop(self._disconnect, nudge=self._abort)
        self.desk.stop()

    # On the instrument's thread.

    def _method(self) -> MethodFile:
        self.method_file = self.method_file or self.lab.method_file(self.settings.method)
        return self.method_file

    def _connect(self, url: str) -> Bench:
        self._disconnect()
        self.url = url
        self._open_bench = Bench(self.lab, url, self._method(), collects=bool(self.collecting))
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

    def _abort(self) -> None:
        if self.bench:
            self.bench.station.abort()

    def _set_up(self, connect: Callable[[], Bench]) -> None:
        if self.allows(Event.SETUP_CHOSEN):
            self.bench, self.findings, self.problem, self.warning = None, (), "", ""
            self._send(Event.SETUP_CHOSEN)
            self._worker.run(connect, self._on_connected, self._on_connection_failed)

    def _on_connected(self, bench: Bench) -> None:
        self.bench = bench
        self._send(Event.CONNECTED)
        self.connected.emit()
        self.read_today()
        self.read_gates(is_logged=True)

    def _on_connection_failed(self, error: Exception) -> None:
        self._send(Event.CONNECTION_FAILED)
        self.report_fault(error)
        self.read_gates(is_logged=True)

    def _on_warning(self, warning: str) -> None:
        self.warning = sentences(self.warning, warning)
        self.changed.emit()

    def _on_step(self, step: Step, waits: bool) -> None:
        self.step = step
        if waits:
            self.phase = advance(self.phase, Event.PERSON_NEEDED)
        self.changed.emit()

    def _on_answer(self, result: Result | None) -> None:
        self.sample_ended.emit(result is None or result.outcome.is_valid)
        if result:
            self.recorded.emit(result)
        self.read_today()

    def _on_interruption(self) -> None:
        self.sample_ended.emit(False)
        if self.bench and self.bench.last_result_id is not None:
            self.desk.run(partial(self.lab.result, self.bench.last_result_id), self.recorded.emit, self.report_fault)
            self.read_today()
