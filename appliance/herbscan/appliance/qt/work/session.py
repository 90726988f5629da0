"""The state that all pages share: the bench, its phase, and the worker threads."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from herbscan.appliance.bench.collecting import collect
from herbscan.appliance.bench.flow import BenchEvent, BenchJob, Phase, advance, allows
from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.bench.identification import identify
from herbscan.appliance.bench.library import ProductMatch
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.practice import fill_simulated_cup
from herbscan.appliance.bench.setup import BenchSetup
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.work.window_guide import WindowGuide
from herbscan.appliance.qt.work.worker import INTERRUPT_INTERVAL_S, Worker, ignore
from herbscan.appliance.records.gate_findings import GateError, GateFinding, GateState, first_with_state
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.drivers.spectrometer import AbortedError
from herbscan.models.common.program import fault_text
from herbscan.models.language import sentences
from herbscan.models.method_file import MethodFile

ReturnT = TypeVar("ReturnT")
ServiceT = TypeVar("ServiceT", bound=QObject)
Findings = dict[Station | None, tuple[GateFinding, ...]]


class Session(QObject):
    """Owns the bench's phase and every worker thread, and signals each change to the widgets."""

    changed = Signal()
    connected = Signal()
    method_changed = Signal()  # by a connection, or by a change of product
    instrument_chosen = Signal()  # or the bench's instruments have changed
    logged = Signal()  # the logbook or the limits may have changed
    sample_began = Signal(str)
    sample_ended = Signal(bool)  # whether it needs no second try
    recorded = Signal(object)
    identified = Signal(str, object)  # a sample's ID, and its matches
    warned = Signal(str)
    closing = Signal()  # long jobs should give up, for the window waits for every thread

    def __init__(self, parent: QObject, lab: Lab, setup: BenchSetup) -> None:
        super().__init__(parent)
        self.lab, self.setup, self.limits = lab, setup, InstrumentLimits()
        self.phase = Phase.CONNECTING
        self.bench: Bench | None = None
        self.product = ""  # of the next sample; its method may still be loading
        self.job: BenchJob | None = None
        self.is_identifying = False  # whether the last sample that began is for no product
        self.step: ScanPrompt | None = None
        self.position = 0  # of the instrument that the pages for checking one are about
        self._urls = setup.urls
        self._findings: Findings = {}
        self.problem = self.warning = ""
        self._problem_source: object = None
        self._workers: dict[str, Worker] = {}
        self._services: dict[object, QObject] = {}
        self.instrument = self.worker("instrument")
        self.database_worker = self.worker("database")  # queries must not wait for a scan
        self.guide = WindowGuide(self, self.instrument)
        self.guide.step_reached.connect(self._on_step)
        self.warned.connect(self._on_warning)
        # A driver forgets an abort that comes just before a call, so it is repeated until the job ends.
        self._abort_timer = QTimer(self, interval=round(1000 * INTERRUPT_INTERVAL_S))
        self._abort_timer.timeout.connect(self._abort)
        self.instrument.run(setup.connect, self._on_connected, self._on_connection_failed)

    @property
    def station(self) -> Station | None:
        """The instrument that the pages for checking one are about."""
        return self.bench.station_at(self.position) if self.bench else None

    @property
    def station_findings(self) -> tuple[GateFinding, ...]:
        return self._findings.get(self.station, ())

    @property
    def findings(self) -> tuple[GateFinding, ...]:
        """What the gates find on the instruments that scan the next sample."""
        stations = self.bench.in_use if self.bench else ()
        return tuple(finding for station in stations for finding in self._findings.get(station, ()))

    @property
    def blocked(self) -> GateFinding | None:
        """The first gate finding that blocks scans, for display only: the bench checks again before each sample."""
        return first_with_state(GateState.BLOCKED, self.findings)

    @property
    def is_idle(self) -> bool:
        return not any(worker.pending for worker in self._workers.values())

    def worker(self, name: str) -> Worker:
        """Return the worker of that name, creating it on first use. It lasts until the window closes."""
        if name not in self._workers:
            self._workers[name] = Worker(self, name)
        return self._workers[name]

    def service(self, factory: Callable[["Session"], ServiceT], key: str = "") -> ServiceT:
        """Return the one `factory(self)` for that key, creating it on first use.

        A service holds state that outlives the pages, which are rebuilt when the user or the language changes.
        """
        if (factory, key) not in self._services:
            self._services[factory, key] = factory(self)
        return self._services[factory, key]  # type: ignore[return-value]

    def allows(self, event: BenchEvent) -> bool:
        return allows(self.phase, event)

    def may(self, right: Right) -> bool:
        """Tell whether the user has this right, without querying the database.

        It is for building pages, which happens with no user only in a lab with no accounts.
        """
        user = self.lab.access.user
        return user is None or right in user.role.rights

    def set_up(self, connect: Callable[[], Bench]) -> None:
        """Replace the bench by calling `connect`, a method of `setup`, on the instrument's worker."""
        if self.allows(BenchEvent.SETUP_CHOSEN):
            self.bench, self._findings, self.problem, self.warning = None, {}, "", ""
            self._send(BenchEvent.SETUP_CHOSEN)
            self.instrument.run(connect, self._on_connected, self._on_connection_failed)

    def reconnect(self, urls: Sequence[str] = ()) -> None:
        self.set_up(partial(self.setup.connect, urls))

    def choose_instrument(self, position: int) -> None:
        if position != self.position and not self.phase.is_measuring:
            self.position = position
            self.instrument_chosen.emit()
            self.changed.emit()
            self.logged.emit()

    def start_on_station(self, job: BenchJob, work: Callable[[Station, BenchOperator], object]) -> None:
        """Run `work` with the chosen instrument."""
        if station := self.station:
            self.start(job, lambda _bench, operator: work(station, operator))

    def select_product(self, product: str) -> None:
        """Change to a product's method. The instrument stays connected, and keeps its reference."""

        def show(method_file: MethodFile | None) -> None:
            if product == self.product:  # or else another has been picked since
                self._on_method(method_file)

        def refuse(error: Exception) -> None:
            show(self.setup.method_file)
            self.report_error(error, self)

        if product != self.product and not self.phase.is_measuring:
            self.product = product
            self.clear_error(self)
            self.changed.emit()
            self.instrument.run(partial(self.setup.select_product, product), show, refuse)

    def collect_into(self, set_name: str) -> None:
        """Store further scans in this calibration set. With an empty name, go back to giving answers."""
        if self.allows(BenchEvent.SETUP_CHOSEN):
            self.setup.collecting = set_name
            self.reconnect()

    def start(
        self,
        job: BenchJob,
        work: Callable[[Bench, BenchOperator], ReturnT],
        done: Callable[[ReturnT], object] = ignore,
        failed: Callable[[], object] = ignore,
    ) -> None:
        """Run `work` on the instrument's worker, if the bench is ready."""

        def end(outcome: Callable[[], object]) -> None:
            self._abort_timer.stop()
            self.job = self.step = None
            self._send(BenchEvent.JOB_ENDED)
            outcome()
            self.read_gates(is_logged=job != BenchJob.SAMPLE)

        def fail(error: Exception) -> None:
            end(failed)
            # A gate has its own place on the screen, unless it is that of an instrument which this product leaves idle.
            is_shown = isinstance(error, GateError) and any(
                finding.instrument == error.finding.instrument for finding in self.findings
            )
            if not (is_shown or isinstance(error, AbortedError)):
                self.report_error(error)

        if self.bench and self.phase == Phase.READY:
            self.job, self.problem, self.warning = job, "", ""
            self._send(BenchEvent.SCAN_PRESSED)
            operator = self.guide.begin()
            self.instrument.run(
                partial(work, self.bench, operator), lambda returned: end(partial(done, returned)), fail
            )

    def measure(self, sample: SampleDetails, rescan_reason: str = "") -> None:
        """Scan a sample, for an answer or into the calibration set that is being collected."""
        set_name = self.setup.collecting

        def work(bench: Bench, operator: BenchOperator) -> Result | None:
            bench.last_result_id = None
            fill_simulated_cup(bench, sample)
            if set_name:
                collect(bench, set_name, replace(sample, product=""), operator, rescan_reason)
                return None
            is_demo = bench.method_file.is_demo and sample.product == bench.product  # which the lab need not list
            details = replace(sample, product="") if is_demo else sample
            self.setup.select_product(details.product)  # QA may have approved another version meanwhile
            return bench.measure(**asdict(details), operator=operator, rescan_reason=rescan_reason)

        if self.phase == Phase.READY:
            self.is_identifying = False
            self.start(BenchJob.SAMPLE, work, self._on_answer, self._on_interruption)
            self.sample_began.emit(sample.sample_id)

    def identify(self, sample_id: str) -> None:
        """Scan a sample and try it against every product. It gives no result."""

        def work(bench: Bench, operator: BenchOperator) -> list[ProductMatch]:
            fill_simulated_cup(bench, None)
            return identify(bench, sample_id, operator)

        def show(matches: list[ProductMatch]) -> None:
            self.sample_ended.emit(False)
            self.identified.emit(sample_id, matches)

        if self.phase == Phase.READY:
            self.is_identifying = True
            self.start(BenchJob.SAMPLE, work, show, partial(self.sample_ended.emit, False))
            self.sample_began.emit(sample_id)

    def go_on(self) -> None:
        """Resume a job that is waiting for the operator."""
        if self.phase == Phase.WAITING:
            self._send(BenchEvent.SCAN_PRESSED)
            self.guide.go_on()

    def cancel(self) -> None:
        if self.allows(BenchEvent.CANCEL_PRESSED):
            self._send(BenchEvent.CANCEL_PRESSED)
            self.guide.cancel()
            self._abort()
            self._abort_timer.start()

    def renew_reference(self) -> None:
        if self.station and self.phase == Phase.READY:
            self.station.expire_reference()
            self.changed.emit()

    def notify_logged(self) -> None:
        """Read the gates again and emit `logged`. Call it after adding to the logbook or changing the limits."""
        self.read_gates(is_logged=True)

    def read_gates(self, *, is_logged: bool = False) -> None:
        """Read the limits and the gates' findings in the background."""
        bench = self.bench

        def read() -> tuple[InstrumentLimits, Findings]:
            limits = self.lab.limits()
            return limits, {station: station.gates.findings(limits) for station in (bench.stations if bench else ())}

        def show(current: tuple[InstrumentLimits, Findings]) -> None:
            if bench is self.bench:
                has_changed = is_logged or current != (self.limits, self._findings)
                self.limits, self._findings = current
                self.changed.emit()
                if has_changed:
                    self.logged.emit()

        self.database_worker.run(read, show, self.report_error)

    def report_error(self, error: BaseException, source: object = None) -> None:
        """Show an error in the header. With no `source`, it stays until the next job or connection."""
        self.problem, self._problem_source = fault_text(error), source
        self.changed.emit()

    def clear_error(self, source: object = None) -> None:
        """Clear the header's error if it came from `source` or, with none given, from any widget."""
        if self.problem and self._problem_source and source in (None, self._problem_source):
            self.problem = ""
            self.changed.emit()

    def close(self) -> None:
        self.closing.emit()
        self.cancel()
        self._abort_timer.stop()
        self.instrument.stop(self.setup.disconnect, interrupt=self._abort)
        for worker in self._workers.values():
            worker.stop()

    def _send(self, event: BenchEvent) -> None:
        self.phase = advance(self.phase, event)
        self.changed.emit()

    def _abort(self) -> None:
        if self.bench:
            self.bench.abort()

    def _on_method(self, method_file: MethodFile | None) -> None:
        self.product = method_file.method.product.name if method_file else ""
        self.method_changed.emit()
        self.changed.emit()
        self.read_gates()

    def _follow_instruments(self) -> None:
        if self._urls != self.setup.urls:
            self._urls, self.position = self.setup.urls, min(self.position, len(self.setup.urls) - 1)
            self.instrument_chosen.emit()

    def _on_connected(self, bench: Bench) -> None:
        self.bench, self.warning = bench, sentences(self.warning, *map(fault_text, bench.connection_errors))
        self._follow_instruments()
        self._on_method(bench.method_file)
        self._send(BenchEvent.CONNECTED)
        self.connected.emit()
        self.notify_logged()

    def _on_connection_failed(self, error: Exception) -> None:
        self._follow_instruments()
        self._on_method(self.setup.method_file)
        self._send(BenchEvent.CONNECTION_FAILED)
        self.report_error(error)
        self.notify_logged()

    def _on_warning(self, warning: str) -> None:
        self.warning = sentences(self.warning, warning)
        self.changed.emit()

    def _on_step(self, step: ScanPrompt, waits: bool) -> None:
        self.step = step
        if waits:
            self.phase = advance(self.phase, BenchEvent.PERSON_NEEDED)
        self.changed.emit()

    def _on_answer(self, result: Result | None) -> None:
        self.sample_ended.emit(result is None or result.outcome.is_valid)
        if result:
            self.recorded.emit(result)

    def _on_interruption(self) -> None:
        self.sample_ended.emit(False)
        if self.bench and self.bench.last_result_id is not None:
            self.database_worker.run(
                partial(self.lab.result, self.bench.last_result_id), self.recorded.emit, self.report_error
            )
