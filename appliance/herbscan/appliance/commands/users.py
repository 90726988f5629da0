"""`herbscan users`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption
from herbscan.appliance.lab.roles import Right, Role
from herbscan.models.language import _, current_language

if TYPE_CHECKING:
    from herbscan.appliance.lab.users import Users

NEW_PASSWORD_VARIABLE = "HERBSCAN_NEW_PASSWORD"

Name = Annotated[str, typer.Argument(metavar="NAME", help="The login.", show_default=False)]
FullName = Annotated[str, typer.Option(metavar="TEXT", help="The name that signatures show.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why; it is kept with the change.")]

users = typer.Typer(
    help="List, add and change the lab's accounts.", no_args_is_help=True, add_completion=False, rich_markup_mode=None
)


@users.command("list")
def list_users(
    context: typer.Context, lab: LabOption = None, user: UserOption = None, as_json: JsonOption = False
) -> None:
    """List the accounts."""
    from herbscan.appliance.commands.terminal import print_columns, print_json
    from herbscan.appliance.lab.users import account_titles

    with _opened(context, lab) as staff:
        accounts = staff.accounts()
    if as_json:
        print_json([account.row() for account in accounts])
    elif accounts:
        print_columns([account_titles(), *(account.cells() for account in accounts)])
    else:
        print(_("This lab has no accounts, so it asks for no login and its results are drafts."))


@users.command()
def add(
    context: typer.Context,
    name: Name,
    role: Annotated[
        Role | None, typer.Option(help="Default: administrator for the first account, then operator.")
    ] = None,
    full_name: FullName = "",
    language: Annotated[Literal["en", "zh"] | None, typer.Option(help="Default: yours.")] = None,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Add an account. Its password is asked for, or taken from HERBSCAN_NEW_PASSWORD."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab.users import Users

    with opened_lab(context, lab, create=True) as records:
        is_first = records.access.require(Right.MANAGE_USERS) is None
        role = role or (Role.ADMINISTRATOR if is_first else Role.OPERATOR)
        staff = Users(records.database, records.access)
        added = staff.add(name, full_name, role, _new_password(), language=language or current_language())
    print(_("Added {name} ({role}).", name=added.name, role=role.label))
    if is_first:
        print(_("From now on everyone logs in. Add a second administrator, since only one can reset a password."))
    else:
        print(_temporary(added.name))


@users.command()
def change(
    context: typer.Context,
    name: Name,
    role: Role | None = None,
    full_name: FullName = "",
    reason: Reason = "",
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Change an account's role or full name."""
    if role is None and not full_name.strip():
        raise typer.BadParameter(_("Nothing to change. Give --role or --full-name."))
    with _opened(context, lab, shows=name) as staff:
        staff.change(name, role=role, full_name=full_name, reason=reason)


@users.command()
def disable(
    context: typer.Context, name: Name, reason: Reason = "", lab: LabOption = None, user: UserOption = None
) -> None:
    """Shut an account out. Its name and its work stay on record."""
    with _opened(context, lab, shows=name) as staff:
        staff.change(name, active=False, reason=reason)


@users.command()
def enable(
    context: typer.Context, name: Name, reason: Reason = "", lab: LabOption = None, user: UserOption = None
) -> None:
    """Let a disabled account in again."""
    with _opened(context, lab, shows=name) as staff:
        staff.change(name, active=True, reason=reason)


@users.command()
def unlock(context: typer.Context, name: Name, lab: LabOption = None, user: UserOption = None) -> None:
    """End a lockout after wrong passwords."""
    with _opened(context, lab, shows=name) as staff:
        staff.unlock(name)


@users.command()
def reset(context: typer.Context, name: Name, lab: LabOption = None, user: UserOption = None) -> None:
    """Give someone a temporary password."""
    with _opened(context, lab) as staff:
        staff.account(name)  # refuse before asking
        staff.reset_password(name, _new_password())
    print(_temporary(name))


@users.command()
def password(context: typer.Context, lab: LabOption = None, user: UserOption = None) -> None:
    """Change your own password."""
    from herbscan.appliance.commands import opening
    from herbscan.appliance.lab.users import Users

    with opening.opened_lab(context, lab, right=None) as records:
        records.access.current()
        Users(records.database, records.access).change_own_password(opening.password(context), _new_password())
    print(_("Your password is changed."))


@users.command()
def language(
    context: typer.Context,
    code: Annotated[Literal["en", "zh"], typer.Argument(metavar="en|zh")],
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Choose your own language."""
    with _opened(context, lab) as staff:
        staff.set_own_language(code)


@users.command()
def idle_lock(
    context: typer.Context,
    minutes: Annotated[int | None, typer.Argument(metavar="[MINUTES]")] = None,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Show or set how long the window may stand idle before it locks."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab.policy import read_policy, set_idle_lock

    with opened_lab(context, lab) as records:
        if minutes is not None:
            set_idle_lock(records.database, records.access, minutes)
        print(_("The window locks after {minutes} min idle.", minutes=read_policy(records.database).idle_lock_min))


@contextmanager
def _opened(context: typer.Context, lab: str | None, shows: str = "") -> Iterator["Users"]:
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_columns
    from herbscan.appliance.lab.users import Users, account_titles

    with opened_lab(context, lab) as records:
        yield (staff := Users(records.database, records.access))
        if shows:
            print_columns([account_titles(), staff.account(shows).cells()])


def _new_password() -> str:
    from herbscan.appliance.commands.opening import secret

    return secret(NEW_PASSWORD_VARIABLE, _("New password: "), _("New password again: "))


def _temporary(name: str) -> str:
    return _("The password is temporary: {name} chooses their own at the next login.", name=name)
