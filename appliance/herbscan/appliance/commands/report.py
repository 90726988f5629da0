"""`herbscan report`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from herbscan.appliance.commands.options import LabOption, given
from herbscan.models.errors import HerbscanError


def report(
    context: typer.Context,
    result_ids: Annotated[list[int], typer.Argument(metavar="RESULT_ID...", help="As `results` lists them.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.pdf", help="The PDF to write.")],
    language: Annotated[Literal["en", "zh"], typer.Option(help="English or Chinese.")] = "en",
    lab: LabOption = None,
) -> None:
    """Write the report of one or more results as a PDF."""
    from herbscan.appliance.lab.database import has_lab, lab_folder
    from herbscan.appliance.lab.store import Lab
    from herbscan.appliance.report import save_report

    folder = lab_folder(given(context, "lab", lab))
    if not has_lab(folder):
        raise HerbscanError(f"There is no lab in {folder}. Give --lab the folder that the samples were scanned into.")
    with closing(Lab(folder)) as records:
        save_report(records, result_ids, language, output)
    print(f"Wrote {output}")
