"""An open instrument with its reference and its gates. Samples, checks and qualifications all scan through here."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import timedelta

import numpy as np

from herbscan.appliance.bench.gates import CLOCK_SLACK, Gates
from herbscan.appliance.bench.guide import CAP, TILE, TILE_AFTER_CAP, BenchOperator, ScanPrompt
from herbscan.appliance.bench.white_reference import deepest_dip
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.rows import StoredReference
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import SIMULATOR_URL
from herbscan.appliance.records import clock
from herbscan.appliance.records.gate_findings import (
    Gate,
    GateError,
    GateFinding,
    GateState,
    first_with_state,
    on_instrument,
)
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.drivers.registry import open_instrument
from herbscan.drivers.spectrometer import (
    AbortedError,
    CapNeededError,
    FeatureSource,
    Inbox,
    InstrumentError,
    LotSource,
    TileKeeper,
)
from herbscan.models.common.logs import log
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Source, Spectra, describe_range

LIVE = ScanPrompt(1, 1, "anything", "LIVE", is_in_place=True)
LIVE_PAUSE_S = 0.01  # an instrument that answers at once must not flood the screen
REFERENCE_LIVES_IN_A_SAMPLE = 2  # nobody is asked for the tile between packs, but a sample may not wait for ever


def is_simulator(url: str) -> bool:
    return url.strip().lower().partition(":")[0] == SIMULATOR_URL.rstrip(":")


class Station:
    """An open instrument, with its white reference, its logbook and its gates.

    One thread makes every call; any thread may read `gates` and the properties.
    """

    def __init__(self, lab: Lab, url: str, method_file: MethodFile, number: int = 0) -> None:
        """Open the instrument. One of several has a `number`, from 1, by which every message names it."""
        self.lab, self.url, self.number, self.is_simulator = lab, url, number, is_simulator(url)
        self.limits = lab.limits()
        self.reference: StoredReference | None = None
        self._reference_time = clock.now()
        self._recent: list[Spectra] = []
        with self.guarded(), ExitStack() as on_failure:
            self.instrument = on_failure.enter_context(closing(open_instrument(url)))
            self.identity = identity = self.instrument.identify()
            on_failure.pop_all()
        # A source of files gives its path as its serial number, and a path may name a sample.
        hardware = (
            f"serial {identity.serial!r}, firmware {identity.firmware!r}" if identity.takes_reference else "files"
        )
        log.info("connected: %s (%s), method %s", identity.model, hardware, method_file.sha256[:12])
        self.logbook = lab.logbook(identity, simulated=identity.source == Source.SIMULATOR or not identity.gates_apply)
        self.gates = Gates(self.logbook, identity, method_file, number)
        self.is_inbox = isinstance(self.instrument, Inbox)
        if isinstance(self.instrument, Inbox):
            self.instrument.use_records(lambda name: [*lab.answered_scans(name), *self.logbook.scans_named(name)])

    @property
    def unit(self) -> Instrument | None:
        """The unit that methods are approved for. A simulator, an emulator and a replayed file are none."""
        return None if self.logbook.simulated else Instrument(self.logbook.model, self.logbook.serial)

    @property
    def has_cup(self) -> bool:
        """Whether packs are filled one by one, in earnest or as practice, rather than read from a file."""
        return self.identity.takes_reference or self.identity.needs_person

    @property
    def reference_age(self) -> timedelta | None:
        return clock.now() - self._reference_time if self.reference else None

    @property
    def needs_reference(self) -> bool:
        return self.identity.takes_reference and not self._reference_is_younger(self.limits.reference_min)

    def expire_reference(self) -> None:
        self.reference = None

    def reference_finding(self) -> GateFinding:
        if (age := self.reference_age) is None:
            return GateFinding(
                Gate.REFERENCE, GateState.NOT_APPLIED, "by_own_software" if self.identity.gates_apply else "no_gate"
            )
        return GateFinding(
            Gate.REFERENCE, GateState.PASSED, "reference_age", {"age": str(max(age // timedelta(minutes=1), 0))}
        )

    @contextmanager
    def in_use(self) -> Iterator[InstrumentLimits]:
        """Read the current limits for a piece of work, which is `guarded`."""
        self.limits = self.lab.limits()
        with self.guarded():
            yield self.limits

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Drop the white reference if the instrument fails, and say in the error which instrument it is."""
        try:
            yield
        except AbortedError:
            raise
        except InstrumentError as error:
            self.expire_reference()  # whatever cures the fault may change the light
            error.args = (on_instrument(self.number, error.args[0]), *error.args[1:]) if error.args else ()
            raise

    def pass_gates(self, limits: InstrumentLimits) -> tuple[GateFinding, ...]:
        """Return what the gates find under these limits, or raise if one blocks results."""
        self.limits, findings = limits, self.gates.findings(limits)
        if blocked := first_with_state(GateState.BLOCKED, findings):
            if blocked.gate == Gate.WARM_UP:
                self.expire_reference()
            raise GateError(blocked)
        return findings

    def prepare(self, prompt: ScanPrompt, operator: BenchOperator) -> None:
        """Have something placed in front of this instrument."""
        needs_person = self.identity.needs_person
        operator.guide.prepare(replace(prompt, instrument=self.number, has_cup=self.has_cup, needs_person=needs_person))
        operator.raise_if_cancelled()

    def require_warm(self) -> None:
        if (lamp := self.gates.warm_up(self.limits)).state == GateState.BLOCKED:
            self.expire_reference()
            raise GateError(replace(lamp, instrument=self.number))

    def renew_reference(self, operator: BenchOperator) -> None:
        """Take, store and check a new dark and white reference, if one is due."""
        if not self.needs_reference:
            return
        self.reference = None
        self.prepare(TILE, operator)
        if isinstance(self.instrument, TileKeeper) and (service := self.logbook.last(LogbookKind.SERVICED)):
            self.instrument.use_service(f"{service.id} {service.at.isoformat()}")
        dark, details = self._take_dark(operator)
        operator.raise_if_cancelled()
        white = self.instrument.white_reference()
        stored, refusal = self.lab.add_reference(dark, white), self._white_refusal(dark, white)
        self.logbook.add_reading(LogbookKind.WHITE_REFUSED if refusal else LogbookKind.WHITE, None, stored, **details)
        if refusal:
            raise InstrumentError(refusal)
        self.reference, self._reference_time = stored, clock.now()
        operator.raise_if_cancelled()

    def begin_sample(self, sample_id: str, features: tuple[str, ...] = (), lot: str = "") -> int:
        """Begin a sample, and return the number of scans to take: spectra, or else these columns of a file.

        The previous sample's last scan is kept for comparison, since an instrument's buffer may repeat it.
        """
        self._recent = self._recent[-1:] if self.identity.takes_reference and not self.is_simulator else []
        if isinstance(self.instrument, FeatureSource):
            self.instrument.use_features(features)
        if isinstance(self.instrument, LotSource):
            self.instrument.use_lot(lot)
        return self.instrument.begin_sample(sample_id)

    def scan(self, prompt: ScanPrompt, operator: BenchOperator, store: Callable[[Spectra], object]) -> Spectra:
        """Scan what is on the window and store it, before anything shows or judges it."""
        longest_min = REFERENCE_LIVES_IN_A_SAMPLE * self.limits.reference_min
        if self.identity.takes_reference and not self._reference_is_younger(longest_min):
            raise InstrumentError(
                _(
                    "The white reference is more than {longest_min:g} min old, too old to go on with. Start "
                    "again; the white tile comes first.",
                    longest_min=longest_min,
                )
            )
        scan = self._acquire(operator)
        store(scan)
        operator.guide.stored(prompt, scan)
        if self.repeats(scan):
            raise InstrumentError(
                _(
                    "Scan {number} equals an earlier scan in every digit, so it is a repeated buffer or "
                    "file and no new measurement. Check the instrument or its export, then scan again.",
                    number=prompt.pack,
                )
            )
        self._recent.append(scan)
        return scan

    def repeats(self, scan: Spectra) -> bool:
        """Whether a scan equals a recent one in every digit."""
        return any(np.array_equal(scan.values, earlier.values) for earlier in self._recent)

    def show_live(self, operator: BenchOperator) -> None:
        """Show scans until cancelled. None is stored or judged, so nobody can try a sample before it counts."""
        with self.in_use():
            try:
                self.renew_reference(operator)
                self.prepare(LIVE, operator)
                self.begin_sample(LIVE.name)
                while not operator.cancelled.wait(LIVE_PAUSE_S):
                    operator.guide.progress(1.0, self._acquire(operator))
            finally:
                self.expire_reference()  # the probe has been moved, and the lamp may have been cold

    def _take_dark(self, operator: BenchOperator) -> tuple[Spectra, dict[str, str]]:
        """Take the dark, with the fibre capped if need be. Return it, and details for the logbook."""
        try:
            return self.instrument.dark(), {}
        except CapNeededError as request:
            self.prepare(CAP, operator)
            dark = request.take_capped_dark()
        self.prepare(TILE_AFTER_CAP, operator)
        return dark, {"dark": "capped"}

    def _acquire(self, operator: BenchOperator) -> Spectra:
        def progress(share: float, so_far: Spectra | None) -> None:
            if operator.cancelled.is_set():  # the first abort may have come just before the scan began
                self.instrument.abort()
            operator.guide.progress(share, so_far)

        return self.instrument.scan(progress)

    def close(self) -> None:
        self.instrument.close()
        log.info("disconnected: %s", self.identity.model)

    def _reference_is_younger(self, minutes: float) -> bool:
        age = self.reference_age
        return age is not None and -CLOCK_SLACK <= age <= timedelta(minutes=minutes)

    def _white_refusal(self, dark: Spectra, white: Spectra) -> str | None:
        """Say why a new white reference is refused, or return None.

        It is compared with the first white since the last service, so that slow soiling adds up.
        """
        first = self.logbook.first(LogbookKind.WHITE, after=self.logbook.last(LogbookKind.SERVICED))
        if first is None:
            return None
        first_white, first_dark = self.logbook.spectrum(first.spectrum_id), self.logbook.spectrum(first.dark_id)
        if not np.array_equal(first_white.axis, white.axis):
            return None
        dip = deepest_dip(
            white.axis,
            (white.values - dark.values)[0],
            (first_white.values - first_dark.values)[0],
            self.identity.joins_nm,
        )
        if dip is None or dip.percent <= self.limits.white_dip_percent:
            return None
        where = describe_range(round(dip.position), round(dip.position), white.unit)
        return _(
            "The white reference has a band near {where}, {percent:.1f} % deep, that it lacked on "
            "{day}; the limit is {limit:g} %. Clean the tile and the window, then take the "
            "reference again. If the tile or the lamp is new, record a service.",
            where=where,
            percent=dip.percent,
            day=first.at.date(),
            limit=self.limits.white_dip_percent,
        )
