"""`herbscan collect`."""

from typing import Annotated

import typer

from herbscan.appliance.bench import collecting
from herbscan.appliance.commands.bench_opener import BenchOpener, opens_bench
from herbscan.appliance.commands.gate_printing import warn_of_gates
from herbscan.appliance.commands.options import (
    DeclaredOption,
    LotOption,
    MoistureOption,
    RescanOption,
    SampleArgument,
    SupplierOption,
    YesOption,
)
from herbscan.appliance.commands.terminal import rescan_option_hint, terminal_operator
from herbscan.appliance.records.sample_details import SampleDetails, checked_moisture
from herbscan.models.language import _


@opens_bench
def collect(
    opener: BenchOpener,
    sample_id: SampleArgument,
    set_name: Annotated[str, typer.Option("--set", metavar="NAME", help="The calibration set; a new name starts one.")],
    declared_origin: DeclaredOption = "",
    lot: LotOption = "",
    supplier: SupplierOption = "",
    moisture: MoistureOption = "",
    rescan: RescanOption = "",
    yes: YesOption = False,
) -> None:
    """Scan a sample with no method, into a calibration set."""
    sample = SampleDetails(sample_id, lot, supplier, declared_origin, checked_moisture(moisture))
    with opener.open_bench(any_method=True) as bench, rescan_option_hint():
        stored = collecting.collect(bench, set_name, sample, terminal_operator(yes=yes), rescan)
        for station in bench.stations:
            warn_of_gates(station.gates.findings(station.limits))
    message = _(
        "Scans of {sample} stored in {name}: {scans}.",
        sample=stored.sample.sample_id,
        name=set_name,
        scans=stored.scans,
    )
    print(f"{message}  {_('SIMULATED') * stored.simulated}".rstrip())
