"""`herbscan worklist`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption, only_one
from herbscan.models.command import warn
from herbscan.models.language import _


def worklist(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A CSV or Excel table to add.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Empty the list.")] = False,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Such as gb18030 or cp1252.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="COL", help="The column that holds the IDs.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")] = None,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the samples that wait to be scanned, after adding those of a table."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_table
    from herbscan.appliance.lab import worklist as listed
    from herbscan.appliance.scanning.worklist_file import import_worklist
    from herbscan.appliance.typed import FIELDS
    from herbscan.drivers.files.options import ReadOptions

    only_one(file=file, clear=clear or None)
    with opened_lab(context, lab, create=file is not None) as records:
        if clear:
            listed.clear(records)
        if file:
            options = ReadOptions(encoding=encoding, id_column=id_column, sheet=sheet)
            for warning in import_worklist(records, file, options)[1]:
                warn(warning)
        waiting = listed.pending(records)
    if as_json:
        print_json(list(map(asdict, waiting)))
    else:
        rows = [list(sample.texts().values()) for sample in waiting]
        print_table([_(title) for title in FIELDS.values()], rows, _("The worklist is empty."))
