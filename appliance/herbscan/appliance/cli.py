"""The `herbscan` command."""

import typer

from herbscan.appliance.commands.predict import predict
from herbscan.appliance.commands.read import read
from herbscan.appliance.commands.report import report
from herbscan.appliance.commands.results import results
from herbscan.appliance.commands.scan import scan
from herbscan.appliance.commands.simulate import simulate
from herbscan.appliance.commands.window import window
from herbscan.models.command import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(window)
app.command()(scan)
app.command()(results)
app.command()(report)
app.command()(predict)
app.command()(read)
app.command()(simulate)


def main() -> None:
    run(app)
