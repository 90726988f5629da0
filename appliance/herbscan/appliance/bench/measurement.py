"""The one path of a sample from the instrument to its record, for the window and for `scan`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from herbscan.appliance.bench.evidence import weigh_evidence
from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.approvals import require_approved_on
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.deliveries import with_lot_details
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.errors import LabError
from herbscan.appliance.lab.products import method_for, spellings_of
from herbscan.appliance.lab.rescans import require_rescan_allowed
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.sample_identity import lots_text
from herbscan.appliance.lab.store import Lab, is_practice
from herbscan.appliance.lab.worklist import listed_as
from herbscan.appliance.records.gate_findings import GateError, GateFinding, GateState, first_with_state
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import one_line, search_key
from herbscan.drivers.files.table import joint_source
from herbscan.drivers.spectrometer import AbortedError, Identity
from herbscan.models.answer import Answer
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.stored_message import message_to_store
from herbscan.models.grid import GridError
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.reasons import Cause
from herbscan.models.scan_checks import faulty_scans
from herbscan.models.spectra import Spectra


class Bench:
    """A station, and the method of the product that is being scanned. One thread makes every call."""

    def __init__(self, lab: Lab, url: str, method_file: MethodFile | None = None, *, any_method: bool = False) -> None:
        """Connect to the instrument. With `any_method` it need not fit the method yet, as for collecting.

        A `method_file` serves its own product. Every other product gets the method that the lab has for it.
        """
        self.lab, self._given = lab, method_file
        self.method_file = method_file or method_for(lab)
        self.last_result_id: int | None = None
        self._predictor = Predictor(self.method_file)
        self.station = station = Station(lab, url, self.method_file)
        self.identity, self.gates = station.identity, station.gates
        try:
            if not any_method:
                self.select_product("")
            self.gates.record_connection(station.limits)
        except BaseException:
            station.close()
            raise

    @property
    def product(self) -> str:
        return self.method_file.method.product.name

    @property
    def is_practice(self) -> bool:
        return is_practice(self.method_file, self.identity)

    @property
    def instrument(self) -> Instrument | None:
        """The unit that methods are approved for. A simulator, an emulator and a replayed file are none."""
        logbook = self.station.logbook
        return None if logbook.simulated else Instrument(logbook.model, logbook.serial)

    def is_practice_for(self, product: str) -> bool:
        """Return whether a sample of this product would be practice, without changing to its method."""
        if product != self.product:
            with suppress(HerbscanError):  # a product that is only being collected has no method yet
                return is_practice(self._method_for(product), self.identity)
        return self.is_practice

    def select_product(self, product: str) -> None:
        """Change to a product's method or, with none named, bring the present one up to date.

        The instrument stays connected, and its reference and its daily check stay valid.
        """
        method_file = self._method_for(product)
        self._require_range(method_file, self.identity)
        self.method_file = method_file
        self.gates.use_method(method_file)

    def measure(
        self,
        sample_id: str,
        declared_origin: str,
        operator: BenchOperator,
        *,
        lot: str = "",
        supplier: str = "",
        moisture_percent: float | None = None,
        product: str = "",
        rescan_reason: str = "",
    ) -> Result:
        """Scan a sample, predict it and store the result.

        With no `product` the worklist or the registered lot gives it, or else it stays as it is. A failed gate refuses
        before any scan. A sample that has begun stays on record whatever happens.
        """
        self.last_result_id = None
        user, rescan_reason = self.lab.access.require(Right.SCAN), one_line(_("Reason"), rescan_reason)
        product = product and self._method_for(product).method.product.name
        sample = self.complete_details(
            SampleDetails(sample_id, lot, supplier, declared_origin, moisture_percent, product)
        )
        self.select_product(sample.product)
        require_approved_on(self.lab, self.method_file, None if self.is_practice else self.instrument)
        named = replace(sample, product=self.product)
        known = self.lab.known_samples(named, simulated=self.is_practice, is_rescan=bool(rescan_reason))
        require_rescan_allowed(known, rescan_reason, user)
        with self.sample_in_place(sample.sample_id, operator) as (packs, identity, findings):
            if self.station.is_inbox:
                self._require_range(self.method_file, identity)
            self.last_result_id = result_id = self.lab.begin_result(
                sample, self.method_file, self.station.url, identity, packs, findings, rescan_reason
            )
            try:
                begun = self.lab.result(result_id)
                if self._predictor.method_file.method is not begun.method:  # which has the limits that judge it
                    self._predictor = Predictor(replace(self.method_file, method=begun.method))
                answer = self._answer(result_id, self._scan_packs(result_id, packs, operator), operator)
                answer = weigh_evidence(self.lab, begun, self.method_file, answer)
            except BaseException as error:
                cause = error if isinstance(error, Exception) else AbortedError()
                with suppress(LabError):  # report the first error; a result with no ending counts as incomplete
                    self.lab.add_interruption(result_id, message_to_store(cause))
                raise
        self.lab.add_answer(result_id, answer)
        return self.lab.result(result_id)

    def complete_details(self, sample: SampleDetails) -> SampleDetails:
        """Validate a sample's details, and fill their blanks from the worklist and from its registered lot."""
        sample = SampleDetails.of(**sample.texts(), product=sample.product)
        entries = listed_as(self.lab, sample)
        filled = with_lot_details(self.lab, sample.filled_from(next(iter(entries), None)))
        named = replace(sample, product=filled.product or self.product)
        if self.lab.known_samples(named, simulated=self.is_practice_for(named.product)).candidates:
            return replace(sample, product=filled.product)  # the last attempt's details may have been amended since
        if entries[1:]:
            raise HerbscanError(
                _(
                    "The worklist has {sample} in several lots: {lots}. Name its lot.",
                    sample=sample.sample_id,
                    lots=lots_text(entries),
                )
            )
        return filled

    @contextmanager
    def sample_in_place(
        self, sample_id: str, operator: BenchOperator
    ) -> Iterator[tuple[int, Identity, tuple[GateFinding, ...]]]:
        """Pass the gates, renew the reference if it is due, and begin a sample.

        Yields the number of packs, the instrument's identity and the gates' findings.
        """
        station = self.station
        with station.in_use() as limits:
            findings = self._pass_gates(limits)
            if station.needs_reference:
                station.renew_reference(operator)
                findings = self._pass_gates(limits)  # the prompt for the tile may have waited overnight
            packs = station.begin_sample(sample_id)
            identity = station.instrument.identify()  # a folder knows its axis and source only now
            yield packs, identity, (*findings, station.reference_finding())

    def close(self) -> None:
        self.station.close()

    def _pass_gates(self, limits: InstrumentLimits) -> tuple[GateFinding, ...]:
        self.station.require_warm()
        findings = self.gates.findings(limits)
        if blocked := first_with_state(GateState.BLOCKED, findings):
            raise GateError(blocked)
        return findings

    def _method_for(self, product: str) -> MethodFile:
        given, wanted = self._given, search_key(product or self.product)
        if given and wanted in spellings_of(given.method.product):
            return given
        if not product and self.method_file.is_demo:
            return self.method_file
        return method_for(self.lab, product or self.product, self.instrument)

    def _require_range(self, method_file: MethodFile, identity: Identity) -> None:
        grid = method_file.method.grid
        if not len(identity.axis) or (grid.features and not self.station.has_cup):
            return  # a file's columns show with its first row
        try:
            grid.project(Spectra(identity.axis, np.ones((1, len(identity.axis))), identity.unit))
        except GridError as error:
            raise GridError(
                _("The instrument ({model}) does not fit this method. {error}", model=identity.model, error=error)
            ) from error

    def _scan_packs(self, result_id: int, packs: int, operator: BenchOperator) -> dict[int, Spectra]:
        grid = self.method_file.method.grid
        scans = {}
        for prompt in (ScanPrompt(pack, packs) for pack in range(1, packs + 1)):
            operator.prepare(prompt)
            scans[prompt.pack] = scan = self._scan(result_id, prompt, operator)
            if np.any(faulty_scans(grid.project(scan), are_spectra=not grid.features)) and self.station.has_cup:
                break  # the answer will name the fault; nobody should refill a cup for it
        return scans

    def _answer(self, result_id: int, counted: dict[int, Spectra], operator: BenchOperator) -> Answer:
        """Predict the sample, offering to scan an odd pack again.

        The number of offers is limited, so that nobody can scan until the packs agree.
        """
        answer, packs = self._predictor.predict_sample(stack_scans(list(counted.values()))), len(counted)
        for _repack in range(self.station.limits.repacks if self.station.has_cup else 0):
            if (odd := _odd_scan(answer)) is None:
                break
            prompt = ScanPrompt(max(counted) + 1, packs, odd_pack=odd)
            try:
                operator.prepare(prompt)
            except (HerbscanError, KeyboardInterrupt):
                break  # declined: the packs stand as they are, invalid
            counted[prompt.pack] = self._scan(result_id, prompt, operator)
            del counted[odd]
            answer = _renumbered(self._predictor.predict_sample(stack_scans(list(counted.values()))), list(counted))
        return answer

    def _scan(self, result_id: int, prompt: ScanPrompt, operator: BenchOperator) -> Spectra:
        store = partial(
            self.lab.add_scan, result_id, prompt.pack, reference=self.station.reference, replaces=prompt.odd_pack
        )
        return self.station.scan(prompt, operator, store)


def stack_scans(scans: Sequence[Spectra]) -> Spectra:
    """Join scans on one axis into one `Spectra`."""
    source = joint_source(scan.source for scan in scans)
    return replace(scans[0], values=np.vstack([scan.values for scan in scans]), source=source)


def _odd_scan(answer: Answer) -> int | None:
    return next((int(reason.values["scan"]) for reason in answer.reasons if reason.cause == Cause.ODD_PACK), None)


def _renumbered(answer: Answer, numbers: Sequence[int]) -> Answer:
    """Renumber the scans that an answer's reasons name.

    The predictor counts the scans that it was given; people and records count all that were taken.
    """
    reasons = (
        replace(reason, values=reason.values | {"scan": str(numbers[int(reason.values["scan"]) - 1])})
        if "scan" in reason.values
        else reason
        for reason in answer.reasons
    )
    return replace(answer, reasons=tuple(reasons))
