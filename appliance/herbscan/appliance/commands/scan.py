"""`herbscan scan`."""

from typing import Annotated

import typer

from herbscan.appliance.commands.options import InstrumentOption, JsonOption, LabOption, MethodOption, YesOption
from herbscan.models.command import warn
from herbscan.models.errors import HerbscanError


def scan(
    context: typer.Context,
    sample_id: Annotated[str, typer.Argument(metavar="SAMPLE_ID", show_default=False)],
    instrument: InstrumentOption = None,
    method: MethodOption = None,
    declared_origin: Annotated[str, typer.Option(metavar="X", help="The origin that the supplier states.")] = "",
    lab: LabOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Scan a sample, record it in the lab and print the answer."""
    from herbscan.appliance.commands.opening import at_terminal, opened_bench
    from herbscan.appliance.summary import summarise
    from herbscan.appliance.terminal import print_json, print_result, warn_of_gates

    with opened_bench(context, lab, instrument, method) as bench:
        try:
            result = bench.measure(sample_id, declared_origin, at_terminal(bench, yes=yes))
        except HerbscanError as error:
            if bench.last_result_id is None:
                raise
            raise HerbscanError(f"{error} Result {bench.last_result_id} stays on record as incomplete.") from error
    warn_of_gates(result.gates)
    for caution in summarise(result).cautions:
        warn(caution)
    if as_json:
        print_json(result.row())
    else:
        print_result(result)
