"""What the commands for HPLC, failed checks, suppliers and the LIMS share."""

from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from herbscan.models.language import _

PracticeOption = Annotated[bool, typer.Option("--practice", help="Simulated results only, in place of real ones.")]
SinceOption = Annotated[
    datetime | None,
    typer.Option("--since", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The first day. Default: 90 days ago."),
]
TableOption = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .csv or .xlsx to write.")]


def group(purpose: str) -> typer.Typer:
    return typer.Typer(help=purpose, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def first_day(since: datetime | None) -> date:
    from herbscan.appliance.lab.search import days_ago

    return since.date() if since else days_ago()


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], empty: str, *, simulated: bool) -> None:
    from herbscan.appliance.commands.terminal import print_columns

    if simulated:
        print(_("Practice: all of this is simulated."))
    print_columns([header, *rows] if rows else [(empty,)])
