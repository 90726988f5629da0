"""`herbscan sets`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.bench.collecting import set_sizes, write_set
from herbscan.appliance.commands.lab_opener import LabOpener, opens_lab
from herbscan.appliance.commands.options import (
    JsonOption,
)
from herbscan.appliance.commands.printing import print_json, print_table
from herbscan.models.command import warn
from herbscan.models.language import _


@opens_lab
def sets(
    opener: LabOpener,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The set to write.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="TABLE.csv", help="Or .xlsx.")] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Its practice scans instead of its real ones.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the calibration sets, or write one as a table to train on."""
    if (name is None) != (output is None):
        raise typer.BadParameter(_("Give NAME and -o together to write a set, or neither to list the sets."))
    with opener.open_lab() as lab:
        if name is not None and output:
            exported = write_set(lab, name, output, simulated=simulated or None)
            for warning in exported.warnings:
                warn(warning)
            print(exported.text())
            return
        sizes = set_sizes(lab).items()
    if as_json:
        print_json(
            [
                {"name": set_name, "simulated": is_simulated, "samples": count}
                for (set_name, is_simulated), count in sizes
            ]
        )
    else:
        rows = [(set_name, str(count), _("SIMULATED") * is_simulated) for (set_name, is_simulated), count in sizes]
        print_table((_("Calibration set"), _("Samples"), ""), rows, _("No scans have been collected yet."))
