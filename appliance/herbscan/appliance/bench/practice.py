"""The practice delivery: three simulated containers that show a pass, a confirm and a named adulterant."""

from itertools import count

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.deliveries import Lot, numbered_lots, register_lot
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.drivers.simulator.instrument import Simulator, true_composition
from herbscan.drivers.simulator.options import SimulatedMaterial, SimulatorOptions

LOT_PREFIX, ORIGIN = "PRACTICE-", "LS"
CONTAINERS = {  # by the end of the sample ID
    "-01": SimulatorOptions(ORIGIN, seed=27),  # well above the limit
    "-02": SimulatorOptions(ORIGIN, seed=6),  # on the limit
    "-03": SimulatorOptions(ORIGIN, seed=2, sample=SimulatedMaterial.POTATO_STARCH, percent=30),
}


def can_practise(bench: Bench) -> bool:
    return bench.station.is_simulator and bench.method_file.is_demo


def is_practice_lot(number: str) -> bool:
    return number.startswith(LOT_PREFIX) and number.removeprefix(LOT_PREFIX).isdecimal()


def register_practice_lot(bench: Bench) -> Lot:
    numbers = (f"{LOT_PREFIX}{number}" for number in count(1))
    free = next(number for number in numbers if not numbered_lots(bench.lab, number))
    return register_lot(bench.lab, free, bench.product, len(CONTAINERS), declared_origin=ORIGIN)


def fill_simulated_cup(bench: Bench, sample: SampleDetails | None) -> None:
    """Put a practice container's powder in the simulator's cup. Any other sample gets what the simulator is set to."""
    is_practice = sample and is_practice_lot(sample.lot)
    options = CONTAINERS.get(sample.sample_id.removeprefix(sample.lot)) if sample and is_practice else None
    for station in bench.stations:
        if isinstance(simulator := station.instrument, Simulator):
            simulator.powder = true_composition(options, LOT_PREFIX)[1] if options else None
