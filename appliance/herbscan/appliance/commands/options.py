"""Options that several commands share."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from herbscan.models.common.number_options import whole_number
from herbscan.models.language import _

Value = TypeVar("Value", str, list[str])

LabOption = Annotated[
    str | None, typer.Option("--lab", metavar="LAB", help="A folder or a postgresql:// URL. Default: your own lab.")
]
UserOption = Annotated[
    str | None,
    typer.Option(
        "--user",
        metavar="NAME",
        help="Your login, in a lab with accounts. Default: HERBSCAN_USER. The password is asked for, or taken from "
        "HERBSCAN_PASSWORD.",
    ),
]
InstrumentOption = Annotated[
    list[str] | None,
    typer.Option(
        "--instrument",
        metavar="URL",
        help="asd://HOST:PORT, nano-usb:auto, nano:PORT, folder:DIR, replay:FILE or sim:. A fused method takes one for "
        "each table, in order. Default: the lab's setting.",
    ),
]
MethodOption = Annotated[
    str | None, typer.Option("--method", metavar="FILE", help="A .hsm file, or demo. Default: the lab's setting.")
]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not wait for anything to be placed. It skips no gate.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, with unrounded numbers.")]
PracticeOption = Annotated[bool, typer.Option("--practice", help="Simulated results only, in place of real ones.")]
TableOption = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .csv or .xlsx to write.")]
DAY = ["%Y-%m-%d"]
SinceOption = Annotated[datetime | None, typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="The first day.")]
UntilOption = Annotated[datetime | None, typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="The last day.")]
RecentOption = Annotated[
    datetime | None, typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="The first day. Default: 90 days ago.")
]

SampleArgument = Annotated[str, typer.Argument(metavar="SAMPLE_ID", help="The ID that the record will bear.")]
DeclaredOption = Annotated[
    str, typer.Option("--declared-origin", metavar="X", help="The origin that the supplier states.")
]
LotOption = Annotated[str, typer.Option("--lot", metavar="LOT", help="The lot that the sample is from.")]
ProductOption = Annotated[str, typer.Option("--product", metavar="NAME", help="As `products list` lists it.")]
LotProductOption = Annotated[str, typer.Option("--product", metavar="NAME", help="Needed if lots share the number.")]
LotSupplierOption = Annotated[str, typer.Option("--supplier", metavar="NAME", help="Needed if lots share the number.")]
SupplierOption = Annotated[str, typer.Option("--supplier", metavar="NAME", help="Who supplied it.")]
MoistureOption = Annotated[
    str, typer.Option("--moisture", metavar="PERCENT", help="Goes on record, and changes no content.")
]
RescanOption = Annotated[str, typer.Option("--rescan", metavar="REASON", help="Why a known ID is scanned again.")]
ReasonOption = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It stays on record.")]
CommentOption = Annotated[str, typer.Option("--comment", metavar="TEXT", help="It stays on record.")]
ResultArgument = Annotated[
    int, typer.Argument(metavar="RESULT_ID", parser=whole_number(), help="As `results` lists it.")
]
ResultsArgument = Annotated[
    list[int], typer.Argument(metavar="RESULT_ID...", parser=whole_number(), help="As `results` lists them.")
]


def group(summary: str) -> typer.Typer:
    return typer.Typer(help=summary, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def as_date(option: datetime | None) -> date | None:
    return option.date() if option else None


def option_value(context: typer.Context, name: str, command_value: Value | None) -> Value | None:
    """Get an option's value, whether it stands after the command's name or before it.

    So `herbscan --lab LAB scan` never writes to another lab.
    """
    value: Value | None = command_value if command_value is not None else context.find_root().params.get(name)
    texts = [value] if isinstance(value, str) else value or []
    if not all(text.strip() for text in texts):  # an unset shell variable must not select the default
        raise typer.BadParameter(_("It is empty. Give a value or leave the option out."), param_hint=f"--{name}")
    return value or None


def require_at_most_one(**options: object) -> None:
    """Refuse a command line that sets more than one of these options."""
    named = [
        f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None and value is not False
    ]
    if len(named) > 1:
        raise typer.BadParameter(
            _("{first} and {second} do not go together. Give one.", first=named[0], second=named[1])
        )
