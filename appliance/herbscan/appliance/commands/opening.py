"""The lab and the bench that a command's options name. Commands import this when they run, since it is slow to load."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from getpass import getpass

import typer

from herbscan.appliance.checks.findings import GateError
from herbscan.appliance.commands.options import given
from herbscan.appliance.commands.terminal import TerminalGuide, with_command
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.errors import LoginNeededError
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.scanning.bench import Bench
from herbscan.appliance.scanning.guide import Person
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _, set_language
from herbscan.models.method_file import load_method

USER_VARIABLE, PASSWORD_VARIABLE = "HERBSCAN_USER", "HERBSCAN_PASSWORD"


@contextmanager
def opened_bench(
    context: typer.Context, lab: str | None, instrument: str | None, method: str | None, *, collects: bool = False
) -> Iterator[Bench]:
    method, instrument = given(context, "method", method), given(context, "instrument", instrument)
    with opened_lab(context, lab, create=True) as records:
        settings = records.settings()
        method_file = load_method(method) if method else records.method_file(settings.method)
        with closing(Bench(records, instrument or settings.instrument, method_file, collects=collects)) as bench:
            try:
                yield bench
            except GateError as error:
                raise HerbscanError(with_command(error.finding)) from error


@contextmanager
def opened_lab(
    context: typer.Context, lab: str | None, *, create: bool = False, right: Right | None = Right.READ
) -> Iterator[Lab]:
    """Logged in as the command's `--user` and speaking their language, if the lab has accounts."""
    location = given(context, "lab", lab)
    if not create:
        Database(location, create=False).close()
    with closing(Lab(location)) as records:
        name = given(context, "user", context.params.get("user"))
        if records.access.has_accounts:
            if not (name := name or os.environ.get(USER_VARIABLE)):
                raise LoginNeededError
            user = records.access.log_in(name, password(context))
            set_language(user.language)
            if right:
                records.access.require(right)
        elif name:  # they believe that the work will bear their name
            raise HerbscanError(
                _("The lab in {place} has no accounts. Check --lab, or leave out --user.", place=records.database.place)
            )
        yield records


def password(context: typer.Context) -> str:
    """Asked for once in a command, so a signature uses the one that logged in."""
    if PASSWORD_VARIABLE not in context.meta:
        context.meta[PASSWORD_VARIABLE] = secret(PASSWORD_VARIABLE, _("Password: "))
    return str(context.meta[PASSWORD_VARIABLE])


def secret(variable: str, *prompts: str) -> str:
    """Never an option, which other users of the computer and the shell's history would see."""
    if value := os.environ.get(variable):
        return value
    if not sys.stdin.isatty():
        raise HerbscanError(_("There is no terminal to ask for a password at. Set {variable}.", variable=variable))
    typed = {getpass(prompt) for prompt in prompts}
    if len(typed) > 1:
        raise HerbscanError(_("The two passwords differ. Type them again."))
    return typed.pop()


def at_terminal(bench: Bench, *, yes: bool) -> Person:
    identity = bench.identity
    return Person(TerminalGuide(waits=identity.needs_person and not yes), threading.Event())
