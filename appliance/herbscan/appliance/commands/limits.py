"""`herbscan limits`."""

from dataclasses import asdict
from typing import Annotated

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption
from herbscan.models.language import _


def limits(
    context: typer.Context,
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", show_default=False)] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why; it is kept with the change.")] = "",
    history: Annotated[bool, typer.Option("--history", help="List every change, oldest first.")] = False,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show or change the limits of the instrument checks."""
    from herbscan.appliance.checks.limits import title_of
    from herbscan.appliance.clock import minute_text
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_columns, print_json

    typed = {}
    for change in changes or ():
        name, equals, value = change.partition("=")
        if not equals:
            raise typer.BadParameter(
                _("{change!r} has no value. Write NAME=VALUE, as in warm_up_min=45.", change=change)
            )
        typed[name.strip()] = value
    with opened_lab(context, lab, create=True) as records:
        if typed:
            records.change_limits(typed, reason)
        current, past = records.limits(), records.limit_changes()
    if as_json:
        print_json([change._asdict() for change in past] if history else asdict(current))
    elif history:
        rows = [(minute_text(change.at), *change[1:]) for change in past]
        print_columns(
            [(_("Time"), _("Limit"), _("Old"), _("New"), _("Reason")), *rows]
            if rows
            else [(_("No limit was changed."),)]
        )
    else:
        texts = current.texts()
        print_columns([(name, texts[name], title_of(name)) for name in typed or texts])
