"""The one path of a sample from the instruments to its record, for the window and for `scan`."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import combinations

from herbscan.appliance.bench.evidence import weigh_evidence
from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.bench.packs import scan_and_predict
from herbscan.appliance.bench.ranges import fits, require_fit, require_usual_order
from herbscan.appliance.bench.sample_run import SampleRun
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.approved_methods import Instrument, read_instruments
from herbscan.appliance.lab.deliveries import with_lot_details
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.errors import LabError
from herbscan.appliance.lab.method_use import require_approved_on
from herbscan.appliance.lab.products import method_for, spellings_of
from herbscan.appliance.lab.rescans import require_rescan_allowed
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.sample_identity import lots_text
from herbscan.appliance.lab.store import Lab, is_practice
from herbscan.appliance.lab.worklist import listed_as
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import one_line, search_key
from herbscan.drivers.spectrometer import AbortedError, Identity
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.stored_message import message_to_store
from herbscan.models.fusion import table_grids
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.spectra import Source, Spectra


class Bench:
    """The connected instruments, and the method of the product that is being scanned. One thread makes every call.

    Of all the `stations`, those `in_use` scan this product: one for each of its method's tables.
    """

    def __init__(
        self,
        lab: Lab,
        urls: str | Sequence[str],
        method_file: MethodFile | None = None,
        *,
        any_method: bool = False,
        may_lack: bool = False,
    ) -> None:
        """Connect to the instruments. With `any_method` they need not fit the method yet, as for collecting.

        Nor need they if they are too few for it, so that one of a pair can be checked alone.
        With `may_lack`, one that does not connect stops only the products that could need it.
        A `method_file` serves its own product. Every other product gets the method that the lab has for it.
        """
        self.lab, self._given = lab, method_file
        self.method_file = method_file or method_for(lab)
        self.last_result_id: int | None = None
        self.uses_all = False  # whether to refuse a method that would leave an instrument idle
        self._predictor = Predictor(self.method_file)
        urls = [urls] if isinstance(urls, str) else urls
        self.connection_errors: list[HerbscanError] = []
        with ExitStack() as opened:
            stations = []
            for number, url in enumerate(urls, 1 if urls[1:] else 0):
                try:
                    stations.append(opened.enter_context(closing(Station(lab, url, self.method_file, number))))
                except HerbscanError as error:
                    self.connection_errors.append(error)
                    if not may_lack or len(self.connection_errors) == len(urls):
                        self.require_all_connected()
            self.stations = self.in_use = tuple(stations)
            _require_distinct(self.stations)
            if not any_method and len(urls) >= len(table_grids(self.method_file.method.grid)):
                self.select_product("")
            for station in self.stations:
                station.gates.record_connection(station.limits)
            self._opened = opened.pop_all()

    @property
    def product(self) -> str:
        return self.method_file.method.product.name

    @property
    def station(self) -> Station:
        """The station at which a sample begins."""
        return self.in_use[0]

    @property
    def identity(self) -> Identity:
        return self.station.identity

    @property
    def instrument(self) -> Instrument | None:
        return self.station.unit

    @property
    def has_simulated_scans(self) -> bool:
        return any(station.identity.source == Source.SIMULATOR for station in self.in_use)

    @property
    def is_practice(self) -> bool:
        return is_practice(self.method_file, (station.identity for station in self.in_use))

    def require_all_connected(self) -> None:
        if self.connection_errors:
            raise self.connection_errors[0]

    def station_at(self, position: int) -> Station | None:
        """Return the station at this place among the bench's instruments, unless it did not connect."""
        return next((station for station in self.stations if station.number in (0, position + 1)), None)

    def station_numbered(self, number: int) -> Station:
        """Return the station that a prompt or a finding names."""
        return next(station for station in self.stations if station.number == number)

    def is_practice_for(self, product: str) -> bool:
        """Return whether a sample of this product would be practice, without changing to its method."""
        if product != self.product:
            with suppress(HerbscanError):  # a product that is only being collected has no method yet
                return self._method_for(product).method.simulated or self.has_simulated_scans
        return self.is_practice

    def select_product(self, product: str) -> None:
        """Change to a product's method or, with none named, bring the present one up to date.

        The instruments stay connected, and their references and daily checks stay valid.
        """
        method_file = self._method_for(product)
        self.in_use, self.method_file = self.stations_for(method_file), method_file
        for position, station in enumerate(self.in_use):
            station.gates.use_method(method_file, position)

    def stations_for(self, method_file: MethodFile) -> tuple[Station, ...]:
        """Choose a station for each of a method's tables, in the bench's order, or raise if none fit.

        Where there is a choice, it falls on the instruments that the method is approved for. No other stands in for
        one that did not connect.
        """
        grids, own = table_grids(method_file.method.grid), self._own_units(method_file)
        choices = [] if self.uses_all else list(combinations(self.stations, len(grids)))
        choices.sort(key=lambda choice: -sum(station.unit in own for station in choice))
        for choice in choices:
            is_own = method_file.method.simulated or all(station.unit in own for station in choice)
            if fits(grids, [station.identity for station in choice]) and (is_own or not self.connection_errors):
                return choice
        self.require_all_connected()
        nearest = choices[0] if choices else self.stations
        require_fit(method_file.method.grid, [station.identity for station in nearest])
        return nearest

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
        self._require_approved()
        named = replace(sample, product=self.product)
        known = self.lab.known_samples(named, simulated=self.is_practice, is_rescan=bool(rescan_reason))
        require_rescan_allowed(known, rescan_reason, user)
        last_attempt = next((attempt.sample for attempt in reversed(known.earlier())), None)
        run = SampleRun(self.in_use, sample.filled_from(last_attempt), operator, self.in_use)
        require_fit(self.method_file.method.grid, [source.identity for source in run.sources])
        self.last_result_id = result_id = self.lab.begin_result(sample, self.method_file, run.sources, rescan_reason)
        try:
            begun = self.lab.result(result_id)
            if self._predictor.method_file.method is not begun.method:  # which has the limits that judge it
                self._predictor = Predictor(replace(self.method_file, method=begun.method))
            predicted = scan_and_predict(run, self._predictor, partial(self._store, result_id))
            answer = weigh_evidence(self.lab, begun, self.method_file, predicted)
        except BaseException as error:
            cause = error if isinstance(error, Exception) else AbortedError()
            with suppress(LabError):  # report the first error; a result with no ending counts as incomplete
                self.lab.add_interruption(result_id, message_to_store(cause))
            raise
        return self.lab.add_answer(result_id, answer)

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

    def abort(self) -> None:
        """End the call in progress on whichever instrument has one. Any thread may call this."""
        for station in self.stations:
            station.instrument.abort()

    def close(self) -> None:
        self._opened.close()

    def _method_for(self, product: str) -> MethodFile:
        given, wanted = self._given, search_key(product or self.product)
        if given and wanted in spellings_of(given.method.product):
            return given
        if not product and self.method_file.is_demo:
            return self.method_file
        offered = {one.unit: method_for(self.lab, product or self.product, one.unit) for one in self.stations}
        approved = (method_file for unit, method_file in offered.items() if unit in self._own_units(method_file))
        return next(approved, offered[self.stations[0].unit])

    def _own_units(self, method_file: MethodFile) -> set[Instrument]:
        """Return the instruments that a method is approved for, if this bench has several to choose from."""
        if not self.stations[0].number:
            return set()
        with self.lab.database.transaction() as connection:
            return read_instruments(connection)[method_file.sha256]

    def _require_approved(self) -> None:
        units = [station.unit for station in self.in_use if station.unit and not self.is_practice]
        require_usual_order(self.lab, self.method_file, units)
        require_approved_on(self.lab, self.method_file, units)

    def _store(self, result_id: int, station: Station, prompt: ScanPrompt, scan: Spectra) -> None:
        self.lab.add_scan(result_id, prompt.pack, scan, station.reference, prompt.odd_pack, prompt.position)


def _require_distinct(stations: Sequence[Station]) -> None:
    """Refuse an instrument that is given twice. Replayed files in different folders may share a name."""
    for first, second in combinations(stations, 2):
        is_same_unit = first.logbook == second.logbook and (first.has_cup or first.is_inbox)
        if is_same_unit or first.url == second.url:
            raise HerbscanError(
                _(
                    "Instruments {first} and {second} are the same one ({serial}). Give each instrument once.",
                    first=first.number,
                    second=second.number,
                    serial=first.identity.serial,
                )
            )
