"""`herbscan override`."""

from herbscan.appliance.bench import overrides
from herbscan.appliance.commands.bench_opener import BenchOpener, opens_bench
from herbscan.appliance.commands.gate_printing import print_gates
from herbscan.appliance.commands.options import ReasonOption


@opens_bench
def override(opener: BenchOpener, reason: ReasonOption) -> None:
    """Allow results for 8 hours past the check that blocks them. The reason prints on each of their reports."""
    with opener.open_station() as station:
        lab, limits = station.lab, station.lab.limits()
        blocked = overrides.overridable(station.gates.findings(limits))
        overrides.override(lab.access, station.logbook, blocked, reason, opener.signature(lab))
        print_gates(station.identity, station.gates.findings(limits))
