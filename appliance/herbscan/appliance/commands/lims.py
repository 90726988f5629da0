"""`herbscan lims`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from herbscan.appliance.commands.loop_options import PracticeOption, group, print_table
from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption, only_one
from herbscan.models.language import _

lims = group("Export signed results, and later changes to them, for a LIMS.")


@lims.command()
def folder(
    context: typer.Context,
    path: Annotated[Path | None, typer.Argument(metavar="[FOLDER]", show_default=False)] = None,
    file_format: Annotated[
        Literal["csv", "json"] | None, typer.Option("--format", help="Default: as before, or csv.")
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Stop exporting.")] = False,
    practice: PracticeOption = False,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Show or choose the folder that the LIMS reads."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lims import delivery

    only_one(folder=path, off=off or None)
    with opened_lab(context, lab) as records:
        before = delivery.target(records, simulated=practice)
        if path or off or (file_format and before):
            chosen = None if off else path or (before.folder if before else None)
            own_format = file_format or (before.file_format if before else "csv")
            delivery.set_target(records, chosen, own_format, simulated=practice)
        print(delivery.target_text(delivery.target(records, simulated=practice)))


@lims.command()
def send(
    context: typer.Context,
    again: Annotated[int | None, typer.Option(metavar="NUMBER", help="Write this file once more.")] = None,
    practice: PracticeOption = False,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue what the LIMS has not been told, and deliver the queue."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json
    from herbscan.appliance.lims import delivery

    with opened_lab(context, lab) as records:
        if again is None:
            sent = delivery.send(records, simulated=practice)
        else:
            sent = delivery.Sent(0, [delivery.resend(records, again, simulated=practice)])
    if as_json:
        print_json({"new_records": sent.new_records, "files": list(map(str, sent.paths)), "simulated": practice})
    else:
        print(*sent.paths, sent.text(), sep="\n")


@lims.command("list")
def list_files(
    context: typer.Context,
    practice: PracticeOption = False,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the files, queued and delivered."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json
    from herbscan.appliance.lims import delivery

    with opened_lab(context, lab) as records:
        files = delivery.files(records, simulated=practice)[::-1]
    if as_json:
        print_json([file.row() for file in files])
    else:
        print_table(delivery.file_header(), [file.cells() for file in files], _("Nothing sent yet"), simulated=practice)
