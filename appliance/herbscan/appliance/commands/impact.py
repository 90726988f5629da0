"""`herbscan impact`."""

from typing import Annotated, Literal

import typer

from herbscan.appliance.commands.loop_options import PracticeOption, TableOption, print_table
from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption, only_one
from herbscan.models.language import _


def impact(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(metavar="[FAILURE]", show_default=False)] = None,
    result_ids: Annotated[list[int] | None, typer.Argument(metavar="[RESULT_ID]...", show_default=False)] = None,
    hold: Annotated[bool, typer.Option("--hold", help="Put every undecided result on hold.")] = False,
    decide: Annotated[
        Literal["retest", "accept", "withdraw"] | None, typer.Option(help="For the results named, or with --rest.")
    ] = None,
    rest: Annotated[bool, typer.Option("--rest", help="Decide all that are still undecided.")] = False,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why; it is kept with the decision.")] = "",
    output: TableOption = None,
    practice: PracticeOption = False,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """List failed checks and what each touches, and decide on those results."""
    from herbscan.appliance.commands.opening import opened_lab, password
    from herbscan.appliance.commands.terminal import print_json
    from herbscan.appliance.follow_up import impact as logic

    only_one(hold=hold or None, decide=decide)
    if number is None and (hold or decide or output):
        raise typer.BadParameter(_("Name the failure, by its number in `herbscan impact`."))
    if bool(result_ids) + rest != bool(decide):
        raise typer.BadParameter(_("--decide goes with either result numbers or --rest."))
    with opened_lab(context, lab) as records:
        if number is None:
            tallies = logic.tallies(records, simulated=practice)
            if as_json:
                print_json([own.row() for own in tallies])
            else:
                rows = [own.cells() for own in tallies]
                print_table(logic.tally_header(), rows, _("No check has failed"), simulated=practice)
            return
        failure = logic.failure_numbered(records, number)
        if hold:
            logic.hold_all(records, failure)
        if decide:
            typed = password(context) if decide == "accept" and records.access.has_accounts else ""
            chosen = result_ids or logic.touched_ids(records, failure, undecided=True)
            logic.decide(records, failure, chosen, logic.Disposition(decide), reason, typed)
        found = logic.touched(records, failure)
    if output:
        logic.write_list(found, output)
    if as_json:
        print_json([own.row() for own in found])
    else:
        print(failure.span_text())
        rows, empty = [own.cells() for own in found], _("It touches no result.")
        print_table(logic.touched_header(), rows, empty, simulated=failure.entry.simulated)
