"""Options that describe a sample, and a reason for the record."""

from typing import Annotated

import typer

SampleArgument = Annotated[str, typer.Argument(metavar="SAMPLE_ID", show_default=False)]
DeclaredOption = Annotated[
    str, typer.Option("--declared-origin", metavar="X", help="The origin that the supplier states.")
]
LotOption = Annotated[str, typer.Option("--lot", metavar="LOT", help="The lot that the sample is from.")]
SupplierOption = Annotated[str, typer.Option("--supplier", metavar="NAME", help="Who supplied it.")]
MoistureOption = Annotated[
    str, typer.Option("--moisture", metavar="PERCENT", help="Recorded, and not calculated with.")
]
RescanOption = Annotated[str, typer.Option("--rescan", metavar="REASON", help="Why a known ID is scanned again.")]
ReasonOption = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It stays on record.")]
CommentOption = Annotated[str, typer.Option("--comment", metavar="TEXT", help="It stays on record.")]
ResultArgument = Annotated[int, typer.Argument(metavar="RESULT_ID", help="As `results` lists it.")]
ResultsArgument = Annotated[list[int], typer.Argument(metavar="RESULT_ID...", help="As `results` lists them.")]
