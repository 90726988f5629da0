"""The `herbscan` command."""

import typer

from herbscan.appliance.commands.check import check
from herbscan.appliance.commands.emulate import emulate
from herbscan.appliance.commands.instrument import instrument
from herbscan.appliance.commands.limits import limits
from herbscan.appliance.commands.predict import predict
from herbscan.appliance.commands.qualify import qualify
from herbscan.appliance.commands.read import read
from herbscan.appliance.commands.recompute import recompute
from herbscan.appliance.commands.report import report
from herbscan.appliance.commands.results import results
from herbscan.appliance.commands.scan import scan
from herbscan.appliance.commands.simulate import simulate
from herbscan.appliance.commands.window import window
from herbscan.models.command import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(window)
app.command()(scan)
app.command()(check)
app.command()(qualify)
app.command()(instrument)
app.command()(limits)
app.command()(results)
app.command()(report)
app.command()(recompute)
app.command()(predict)
app.command()(read)
app.command()(simulate)
app.command()(emulate)


def main() -> None:
    run(app)
