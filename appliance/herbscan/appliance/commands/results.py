"""`herbscan results`."""

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption
from herbscan.models.command import warn


def results(
    context: typer.Context, lab: LabOption = None, user: UserOption = None, as_json: JsonOption = False
) -> None:
    """List the lab's results, oldest first."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab.errors import NoLabError
    from herbscan.appliance.terminal import print_json, print_results

    try:
        with opened_lab(context, lab) as records:
            found = records.results()
    except NoLabError as error:
        found = []
        warn(str(error))
    if as_json:
        print_json([result.row() for result in found])
    else:
        print_results(found)
