"""Checks of a command's options, which fail as usage errors before any file is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _


def require_one_configuration(preset: str | None, config: Path | None) -> None:
    if preset and config:
        raise typer.BadParameter(_("Give --preset or --config, not both."))


def require_two_outputs(method: Path, report: Path | None) -> None:
    if report and report.resolve() == method.resolve():
        raise typer.BadParameter(_("The report would overwrite the method. Give --report and -o different names."))


@contextmanager
def as_usage_error(option: str | None = None) -> Iterator[None]:
    """Turn a `HerbscanError` into a usage error, about `option` if one is named."""
    try:
        yield
    except HerbscanError as error:
        raise typer.BadParameter(str(error), param_hint=option) from error
