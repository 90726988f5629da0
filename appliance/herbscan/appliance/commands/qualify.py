"""`herbscan qualify`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.bench.qualification import Qualification, qualifications, stored_qualification
from herbscan.appliance.bench.qualification_run import record_outside_qualification, run_qualification
from herbscan.appliance.commands.bench_opener import BenchOpener, opens_bench
from herbscan.appliance.commands.options import JsonOption, YesOption, require_at_most_one
from herbscan.appliance.commands.printing import headline_text, print_columns, print_json, print_table
from herbscan.appliance.commands.terminal import terminal_operator
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.reports.documents import save_document
from herbscan.appliance.reports.qualification_record import qualification_document
from herbscan.models.common.atomic_write import require_writable
from herbscan.models.common.number_options import whole_number
from herbscan.models.language import Language, _, current_language


@opens_bench
def qualify(
    opener: BenchOpener,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.pdf", help="Write the record as a PDF.")
    ] = None,
    language: Annotated[
        Language | None, typer.Option(help="English or Chinese, for the PDF. Default: that of the messages.")
    ] = None,
    show_list: Annotated[bool, typer.Option("--list", help="List the lab's records, and scan nothing.")] = False,
    number: Annotated[
        int | None, typer.Option("--record", metavar="NO", parser=whole_number(), help="Show a stored record.")
    ] = None,
    outside: Annotated[
        str | None, typer.Option(metavar="NOTE", help="State that the maker's software or service passed it today.")
    ] = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Test the instrument's wavelengths, linearity and noise."""

    def show(lab: Lab, qualification: Qualification) -> None:
        if as_json:
            print_json(qualification.row())
        else:
            print_qualification(qualification)
        if output:
            save_document(lab, qualification_document(lab, qualification, language or current_language()), output)
            typer.echo(_("Wrote {path}", path=output), err=True)

    require_at_most_one(list=show_list, record=number, outside=outside)
    require_at_most_one(list=show_list, output=output)
    if output:
        require_writable(output)
    if not show_list and number is None:
        with opener.open_station(any_method=True) as station:
            if outside is None:
                qualification = run_qualification(station, terminal_operator(yes=yes))
            else:
                qualification = record_outside_qualification(station, outside)
            show(station.lab, qualification)
        return
    with opener.open_lab() as lab:
        if number is not None:
            show(lab, stored_qualification(lab, number))
        elif as_json:
            print_json([stored.row() for stored in qualifications(lab)])
        else:
            print_qualifications(qualifications(lab))


def print_qualification(qualification: Qualification) -> None:
    entry = qualification.entry
    title = _("Qualification {number}: {model}, {serial}", number=entry.id, model=entry.model, serial=entry.serial)
    print(f"{title}  {_('SIMULATED') * entry.simulated}".rstrip())
    print(f"\n{headline_text(qualification.outcome_text.upper(), qualification.explanation())}")
    if qualification.figures:
        print()
        print_columns([(_("Test"), _("At"), _("Found"), _("Tolerance"), _("Verdict")), *qualification.lines()])


def print_qualifications(qualifications: Sequence[Qualification]) -> None:
    rows = [
        (
            str(stored.entry.id),
            minute_text(stored.at),
            f"{stored.entry.model}, {stored.entry.serial}",
            _("Passed outside") if stored.note else stored.outcome_text,
            _("SIMULATED") * stored.entry.simulated,
        )
        for stored in qualifications
    ]
    print_table((_("Record"), _("Time"), _("Instrument"), _("Outcome"), ""), rows, _("No qualifications yet."))
