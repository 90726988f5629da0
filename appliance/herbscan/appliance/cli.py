"""The `herbscan` command."""

import typer

from herbscan.appliance.commands.predict import predict
from herbscan.appliance.commands.simulate import simulate
from herbscan.models.command import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(predict)
app.command()(simulate)


def main() -> None:
    run(app)
