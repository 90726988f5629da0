"""`herbscan suppliers`."""

from typing import Annotated

import typer

from herbscan.appliance.commands.loop_options import PracticeOption, SinceOption, first_day, print_table
from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption
from herbscan.models.language import _


def suppliers(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="[SUPPLIER]", help="Month by month.", show_default=False)] = "",
    since: SinceOption = None,
    practice: PracticeOption = False,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare each supplier's declared origins with those found."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json
    from herbscan.appliance.follow_up.suppliers import CAUTION, month_header, origins_by_supplier, supplier_header

    with opened_lab(context, lab) as records:
        found = origins_by_supplier(records, day := first_day(since), simulated=practice, supplier=name)
    if as_json:
        print_json([row | {"simulated": practice} for own in found.suppliers for row in own.rows()])
        return
    empty = _("No sample since {day} has both a supplier and a declared origin.", day=day)
    if name:
        rows = [cells for own in found.suppliers for _agreement, cells in found.by_month(own)]
    else:
        rows = [own.cells() for own in found.suppliers]
    print_table(month_header() if name else supplier_header(), rows, empty, simulated=practice)
    if rows:
        print("", _(CAUTION), sep="\n")
