"""Leading one sample through its instruments, for a result, a calibration set or an identification."""

from collections.abc import Callable, Container, Sequence

from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.bench.station import Station
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.used_instruments import ScanSource
from herbscan.models.spectra import Spectra

StoreScan = Callable[[Station, ScanPrompt, Spectra], object]


class SampleRun:
    """One sample's packs on each instrument in turn. They are numbered through all the instruments."""

    def __init__(
        self,
        stations: Sequence[Station],
        sample: SampleDetails,
        operator: BenchOperator,
        judged: Container[Station] = (),
    ) -> None:
        """Pass every instrument's gates, renew the references that are due, and begin the sample on each.

        Stations whose scans are to be `judged` give what their method reads, and the others give spectra.
        """
        self.stations, self._operator = stations, operator
        limits = stations[0].lab.limits()
        findings = [station.pass_gates(limits) for station in stations]
        if due := [station for station in stations if station.needs_reference]:
            for station in due:
                with station.guarded():
                    station.renew_reference(operator)
            findings = [station.pass_gates(limits) for station in stations]  # the tile may have waited overnight
        self.sources: list[ScanSource] = []
        for station, gates in zip(stations, findings, strict=True):
            features = station.gates.features if station in judged else ()
            with station.guarded():
                packs = station.begin_sample(sample.sample_id, features, sample.lot)
                identity = station.instrument.identify()  # a folder knows its axis and source only now
            self.sources.append(ScanSource(station.url, identity, packs, (*gates, station.reference_finding())))
        places = [(position, index) for position, source in enumerate(self.sources) for index in range(source.packs)]
        self.prompts = [
            ScanPrompt(pack, len(places), position=position, is_first_here=not index)
            for pack, (position, index) in enumerate(places, 1)
        ]
        self.counted: list[dict[int, Spectra]] = [{} for _station in stations]  # by scan number

    @property
    def tables(self) -> list[list[Spectra]]:
        return [list(scans.values()) for scans in self.counted]

    def prepare(self, prompt: ScanPrompt) -> None:
        self.stations[prompt.position].prepare(prompt, self._operator)

    def scan(self, prompt: ScanPrompt, store: StoreScan) -> Spectra:
        """Scan the pack that has been placed, and have it stored. A repeat counts in place of the odd pack."""
        station, counted = self.stations[prompt.position], self.counted[prompt.position]
        with station.guarded():
            counted[prompt.pack] = station.scan(prompt, self._operator, lambda scan: store(station, prompt, scan))
        if prompt.odd_pack:
            del counted[prompt.odd_pack]
        return counted[prompt.pack]
