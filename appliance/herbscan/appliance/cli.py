"""The `herbscan` command."""

import typer

from herbscan.appliance.commands.backup import backup, restore
from herbscan.appliance.commands.check import check
from herbscan.appliance.commands.collect import collect, sets
from herbscan.appliance.commands.emulate import emulate
from herbscan.appliance.commands.hplc import hplc
from herbscan.appliance.commands.impact import impact
from herbscan.appliance.commands.instrument import instrument
from herbscan.appliance.commands.limits import limits
from herbscan.appliance.commands.lims import lims
from herbscan.appliance.commands.methods import methods
from herbscan.appliance.commands.predict import predict
from herbscan.appliance.commands.qualify import qualify
from herbscan.appliance.commands.read import read
from herbscan.appliance.commands.recompute import recompute
from herbscan.appliance.commands.report import letterhead, report, reports
from herbscan.appliance.commands.results import queue, results, show
from herbscan.appliance.commands.review import amend, count, hold, override, release, sign
from herbscan.appliance.commands.scan import scan
from herbscan.appliance.commands.simulate import simulate
from herbscan.appliance.commands.suppliers import suppliers
from herbscan.appliance.commands.trail import trail
from herbscan.appliance.commands.users import users
from herbscan.appliance.commands.verify import verify
from herbscan.appliance.commands.window import window
from herbscan.appliance.commands.worklist import worklist
from herbscan.models.command import run

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(window)
app.command()(scan)
app.command()(worklist)
app.command()(collect)
app.command()(sets)
app.command()(check)
app.command()(qualify)
app.command()(instrument)
app.command()(limits)
app.command()(override)
app.command()(results)
app.command()(show)
app.command()(queue)
app.command()(sign)
app.command()(amend)
app.command()(hold)
app.command()(release)
app.command()(count)
app.command()(report)
app.command()(reports)
app.command()(letterhead)
app.add_typer(methods, name="methods")
app.command()(recompute)
app.command()(verify)
app.command()(trail)
app.command()(backup)
app.command()(restore)
app.add_typer(users, name="users")
app.add_typer(hplc, name="hplc")
app.command()(impact)
app.command()(suppliers)
app.add_typer(lims, name="lims")
app.command()(predict)
app.command()(read)
app.command()(simulate)
app.command()(emulate)


def main() -> None:
    run(app)
