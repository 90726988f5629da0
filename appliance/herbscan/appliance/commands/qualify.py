"""`herbscan qualify`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.commands.options import (
    InstrumentOption,
    JsonOption,
    LabOption,
    MethodOption,
    UserOption,
    YesOption,
    only_one,
)
from herbscan.models.language import Language, _, current_language


def qualify(
    context: typer.Context,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.pdf", help="Write the record as a PDF.")
    ] = None,
    language: Annotated[
        Language | None, typer.Option(help="English or Chinese, for the PDF. Default: that of the messages.")
    ] = None,
    show_list: Annotated[bool, typer.Option("--list", help="List the lab's records, and scan nothing.")] = False,
    number: Annotated[int | None, typer.Option("--record", metavar="NO", help="Show a stored record.")] = None,
    outside: Annotated[
        str | None, typer.Option(metavar="NOTE", help="State that the maker's software or service passed it today.")
    ] = None,
    instrument: InstrumentOption = None,
    method: MethodOption = None,
    lab: LabOption = None,
    user: UserOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Test the instrument's wavelengths, linearity and noise."""
    from herbscan.appliance.checks.qualification import run_qualification, state_outside
    from herbscan.appliance.checks.record import qualifications, record, stored_qualification
    from herbscan.appliance.commands.opening import at_terminal, opened_bench, opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_qualification, print_qualifications
    from herbscan.appliance.reports.documents import save_document
    from herbscan.models.whole_file import require_writable

    only_one(list=show_list or None, record=number, outside=outside)
    only_one(list=show_list or None, output=output)
    if output:
        require_writable(output)
    if not show_list and number is None:
        with opened_bench(context, lab, instrument, method) as bench:
            if outside is None:
                number = run_qualification(bench.station, at_terminal(bench, yes=yes)).entry.id
            else:
                number = state_outside(bench.station, outside).entry.id
    with opened_lab(context, lab) as records:
        if number is None and as_json:
            print_json([stored.row() for stored in qualifications(records)])
        elif number is None:
            print_qualifications(qualifications(records))
        else:
            stored = stored_qualification(records, number)
            print_json(stored.row()) if as_json else print_qualification(stored)
            if output:
                save_document(records, record(records, stored, language or current_language()), output)
                typer.echo(_("Wrote {path}", path=output), err=True)
