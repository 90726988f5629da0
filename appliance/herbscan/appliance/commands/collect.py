"""`herbscan collect` and `sets`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.commands.options import InstrumentOption, JsonOption, LabOption, UserOption, YesOption
from herbscan.appliance.commands.sample_options import (
    DeclaredOption,
    LotOption,
    MoistureOption,
    RescanOption,
    SampleArgument,
    SupplierOption,
)
from herbscan.appliance.commands.scan import naming_the_rescan_option
from herbscan.models.command import warn
from herbscan.models.language import _


def collect(
    context: typer.Context,
    sample_id: SampleArgument,
    set_name: Annotated[str, typer.Option("--set", metavar="NAME", help="The calibration set; a new name starts one.")],
    instrument: InstrumentOption = None,
    declared_origin: DeclaredOption = "",
    lot: LotOption = "",
    supplier: SupplierOption = "",
    moisture: MoistureOption = "",
    rescan: RescanOption = "",
    lab: LabOption = None,
    user: UserOption = None,
    yes: YesOption = False,
) -> None:
    """Scan a sample with no method, into a calibration set."""
    from herbscan.appliance.commands.opening import at_terminal, opened_bench
    from herbscan.appliance.commands.terminal import warn_of_gates
    from herbscan.appliance.scanning import collecting
    from herbscan.appliance.typed import Sample, checked_moisture

    sample = Sample(sample_id, lot, supplier, declared_origin, checked_moisture(moisture))
    with opened_bench(context, lab, instrument, None, collects=True) as bench, naming_the_rescan_option():
        stored = collecting.collect(bench, set_name, sample, at_terminal(bench, yes=yes), rescan)
        warn_of_gates(bench.gates.findings(bench.station.limits))
    told = _(
        "Scans of {sample} stored in {name}: {scans}.",
        sample=stored.sample.sample_id,
        name=set_name,
        scans=stored.scans,
    )
    print(f"{told}  {_('SIMULATED') * stored.simulated}".rstrip())


def sets(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The set to write.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="TABLE.csv", help="Or .xlsx.")] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Its practice scans instead of its real ones.")
    ] = False,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the calibration sets, or write one as a standard table for `herbscan-train fit`."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_table
    from herbscan.appliance.lab.calibration_sets import members, set_names
    from herbscan.appliance.scanning.collecting import write_set

    if (name is None) != (output is None):
        raise typer.BadParameter(_("Give NAME and -o together to write a set, or neither to list the sets."))
    with opened_lab(context, lab) as records:
        if name is not None and output:
            written = write_set(records, name, output, simulated=simulated or None)
            for warning in written.warnings:
                warn(warning)
            print(written.text(output))
            return
        sizes = [
            (own, kind, count)
            for own in set_names(records)
            for kind in (False, True)
            if (count := len(members(records, own, simulated=kind)))
        ]
    if as_json:
        print_json([{"name": own, "simulated": kind, "samples": count} for own, kind, count in sizes])
    else:
        rows = [(own, str(count), _("SIMULATED") * kind) for own, kind, count in sizes]
        print_table((_("Calibration set"), _("Samples"), ""), rows, _("No scans have been collected yet."))
