"""Options that several commands share."""

from typing import Annotated

import typer

from herbscan.models.language import _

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
    str | None,
    typer.Option("--instrument", metavar="URL", help="Such as sim: or replay:FILE. Default: the lab's setting."),
]
MethodOption = Annotated[
    str | None, typer.Option("--method", metavar="FILE", help="A .hsm file, or demo. Default: the lab's setting.")
]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not wait for anything to be placed. It skips no gate.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, with unrounded numbers.")]


def given(context: typer.Context, name: str, own: str | None) -> str | None:
    """An option counts before the command's name too, so `herbscan --lab LAB scan` never writes to another lab."""
    value: str | None = own if own is not None else context.find_root().params.get(name)
    if value is not None and not value.strip():  # an unset shell variable must not select the default
        raise typer.BadParameter(_("It is empty. Give a value or leave the option out."), param_hint=f"--{name}")
    return value


def only_one(**options: object) -> None:
    named = [f"--{name.replace('_', '-')}" for name, value in options.items() if value is not None]
    if len(named) > 1:
        raise typer.BadParameter(
            _("{first} and {second} do not go together. Give one.", first=named[0], second=named[1])
        )
