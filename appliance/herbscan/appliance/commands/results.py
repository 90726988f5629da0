"""`herbscan results`."""

from contextlib import closing

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, given
from herbscan.models.command import warn


def results(context: typer.Context, lab: LabOption = None, as_json: JsonOption = False) -> None:
    """List the lab's results, oldest first."""
    from herbscan.appliance.lab.database import has_lab, lab_folder
    from herbscan.appliance.lab.store import Lab
    from herbscan.appliance.terminal import print_json, print_results

    folder, found = lab_folder(given(context, "lab", lab)), []
    if has_lab(folder):
        with closing(Lab(folder)) as records:
            found = records.results()
    else:
        warn(f"There is no lab in {folder} yet. Check --lab, or scan a sample to start one.")
    if as_json:
        print_json([result.row() for result in found])
    else:
        print_results(found)
