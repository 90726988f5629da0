"""Scanning the standards and the check sample. Their scans go into the logbook instead of the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from herbscan.appliance.bench.answering import stack_scans
from herbscan.appliance.bench.guide import TILE, BenchOperator, ScanPrompt
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.records.instrument_limits import Certificates
from herbscan.appliance.records.peak_definition import TOP_HALF
from herbscan.drivers.simulator import standards as simulated
from herbscan.drivers.simulator.instrument import Simulator
from herbscan.drivers.simulator.targets import ReflectanceTarget, white_tile
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _
from herbscan.models.spectra import Source, Spectra


class Standard(NamedTuple):
    """Something that is scanned to check the instrument. `item` is its name in prompts."""

    name: str  # the sample ID under which a folder or a replay holds its scans
    item: str
    simulated_target: ReflectanceTarget  # what the simulator scans in its place


CHECK_SAMPLE = Standard("CHECK", N_("the check sample"), simulated.check_sample)
WHITE_TILE = Standard("TILE", TILE.item, white_tile)
WAVELENGTH_STANDARD = Standard("WAVELENGTH", N_("the wavelength standard"), simulated.wavelength_standard)
SIMULATED_CERTIFICATES = Certificates(
    wavelength_serial="SIMULATED",
    wavelength_bands="; ".join(f"{nm:g}" for nm in simulated.CERTIFIED_BANDS_NM),
    wavelength_peak=TOP_HALF.code,
    grey_serial="SIMULATED",
    grey_percent="80; 40; 20; 10",
)


def grey_standard(number: int, percent: float) -> Standard:
    return Standard(
        f"GREY{number}", _("the {percent:.3g} % grey standard", percent=percent), simulated.grey(percent / 100)
    )


def scan_standard(
    station: Station, standard: Standard, operator: BenchOperator, features: tuple[str, ...] = ()
) -> tuple[Spectra, list[int]]:
    """Scan a standard as often as a sample, leaving it in place. Return the scans and their logbook entries' IDs."""
    scans, entry_ids = [], []

    def store(scan: Spectra) -> None:
        entry_ids.append(station.logbook.add_reading(LogbookKind.SCAN, scan, station.reference, name=standard.name).id)

    station.prepare(ScanPrompt(1, 1, standard.item, standard.name), operator)
    last = station.logbook.last(LogbookKind.SCAN)
    # The simulator draws its noise from the ID, and would give every day's check the very same scans.
    name = f"{standard.name} {last.id}" if station.is_simulator and last else standard.name
    count = station.begin_sample(name, features)
    with _in_front(station, standard.simulated_target):
        for number in range(1, count + 1):
            station.prepare(
                prompt := ScanPrompt(number, count, standard.item, standard.name, is_in_place=True), operator
            )
            scans.append(station.scan(prompt, operator, store))
    all_scans = stack_scans(scans)
    if all_scans.source == Source.SIMULATOR and not station.logbook.simulated:
        raise HerbscanError(
            _(
                "The scans of {thing} are simulated, and cannot vouch for a real instrument. Practise on sim:.",
                thing=_(standard.item),
            )
        )
    return all_scans, entry_ids


@contextmanager
def _in_front(station: Station, target: ReflectanceTarget) -> Iterator[None]:
    """Put `target` in front of the simulator for a while. Any other instrument is left alone."""
    if not isinstance(simulator := station.instrument, Simulator):
        yield
        return
    before, simulator.in_front = simulator.in_front, target
    try:
        yield
    finally:
        simulator.in_front = before
