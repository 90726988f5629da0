"""The lab and the bench that a command's options name. Commands import this when they run, since it is slow to load."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

import typer

from herbscan.appliance.bench import Bench
from herbscan.appliance.checks.findings import GateError
from herbscan.appliance.commands.options import given
from herbscan.appliance.guide import Person
from herbscan.appliance.lab.database import has_lab, lab_folder
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.terminal import TerminalGuide, with_command
from herbscan.models.errors import HerbscanError
from herbscan.models.method_file import load_method


@contextmanager
def opened_bench(
    context: typer.Context, lab: str | None, instrument: str | None, method: str | None
) -> Iterator[Bench]:
    method, instrument = given(context, "method", method), given(context, "instrument", instrument)
    with opened_lab(context, lab, create=True) as records:
        settings = records.settings()
        method_file = load_method(method) if method else records.method_file(settings.method)
        with closing(Bench(records, instrument or settings.instrument, method_file)) as bench:
            try:
                yield bench
            except GateError as error:
                raise HerbscanError(with_command(error.finding)) from error


def existing_lab(context: typer.Context, lab: str | None) -> AbstractContextManager[Lab]:
    return opened_lab(context, lab, create=False)


@contextmanager
def opened_lab(context: typer.Context, lab: str | None, *, create: bool = False) -> Iterator[Lab]:
    """Logged in as the command's `--user`, if the lab has accounts."""
    location = given(context, "lab", lab)
    if not create and not has_lab(folder := lab_folder(location)):
        raise HerbscanError(f"There is no lab in {folder}. Give --lab the folder that the samples were scanned into.")
    with closing(Lab(location)) as records:
        if records.access.has_accounts:
            name = given(context, "user", context.params.get("user")) or os.environ.get("HERBSCAN_USER")
            records.access.log_in(name or records.access.current().name, password(context))
        yield records


def password(context: typer.Context) -> str:
    """Asked for once in a command, so a signature uses the one that logged in."""
    if "password" not in context.meta:
        context.meta["password"] = os.environ.get("HERBSCAN_PASSWORD") or typer.prompt(
            "Password", hide_input=True, err=True
        )
    return str(context.meta["password"])


def at_terminal(bench: Bench, *, yes: bool) -> Person:
    identity = bench.identity
    return Person(TerminalGuide(waits=identity.needs_person and not yes), threading.Event())
