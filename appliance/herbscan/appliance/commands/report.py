"""`herbscan report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from herbscan.appliance.commands.options import LabOption


def report(
    context: typer.Context,
    result_ids: Annotated[list[int], typer.Argument(metavar="RESULT_ID...", help="As `results` lists them.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.pdf", help="The PDF to write.")],
    language: Annotated[Literal["en", "zh"], typer.Option(help="English or Chinese.")] = "en",
    lab: LabOption = None,
) -> None:
    """Write the report of one or more results as a PDF."""
    from herbscan.appliance.commands.opening import existing_lab
    from herbscan.appliance.report import save_report

    with existing_lab(context, lab) as records:
        save_report(records, result_ids, language, output)
    print(f"Wrote {output}")
