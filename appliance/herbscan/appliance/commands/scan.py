"""`herbscan scan`."""

import threading
from contextlib import closing
from typing import Annotated

import typer

from herbscan.appliance.commands.options import InstrumentOption, JsonOption, LabOption, MethodOption, given
from herbscan.models.errors import HerbscanError


def scan(
    context: typer.Context,
    sample_id: Annotated[str, typer.Argument(metavar="SAMPLE_ID", show_default=False)],
    instrument: InstrumentOption = None,
    method: MethodOption = None,
    declared_origin: Annotated[str, typer.Option(metavar="X", help="The origin that the supplier states.")] = "",
    lab: LabOption = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not wait for the tile or the packs to be placed.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Scan a sample, record it in the lab and print the answer."""
    from herbscan.appliance.bench import Bench
    from herbscan.appliance.lab.store import Lab
    from herbscan.appliance.terminal import TerminalGuide, print_json, print_result
    from herbscan.models.method_file import load_method

    method, instrument = given(context, "method", method), given(context, "instrument", instrument)
    with closing(Lab(given(context, "lab", lab))) as records:
        settings = records.settings()
        method_file = load_method(method) if method else records.method_file(settings.method)
        with closing(Bench(records, instrument or settings.instrument, method_file)) as bench:
            guide = TerminalGuide(waits=bench.identity.needs_person and not yes)
            try:
                result = bench.measure(sample_id, declared_origin, guide, threading.Event())
            except HerbscanError as error:
                if bench.last_result_id is None:
                    raise
                raise HerbscanError(f"{error} Result {bench.last_result_id} stays on record as incomplete.") from error
    if as_json:
        print_json(result.row())
    else:
        print_result(result)
