"""The `herbscan` command."""

import typer

from herbscan.models.command import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def main() -> None:
    run(app)
