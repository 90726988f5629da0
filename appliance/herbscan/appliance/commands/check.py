"""`herbscan check`."""

from typing import Annotated

import typer

from herbscan.appliance.commands.options import (
    InstrumentOption,
    JsonOption,
    LabOption,
    MethodOption,
    UserOption,
    YesOption,
    only_one,
)


def check(
    context: typer.Context,
    show_list: Annotated[bool, typer.Option("--list", help="List the chart's checks, and scan nothing.")] = False,
    resolve: Annotated[str | None, typer.Option(metavar="CAUSE", help="Record the cause of the open alarm.")] = None,
    new_baseline: Annotated[
        str | None, typer.Option(metavar="REASON", help="Start the chart again, as for a new check sample.")
    ] = None,
    instrument: InstrumentOption = None,
    method: MethodOption = None,
    lab: LabOption = None,
    user: UserOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Scan the sealed check sample onto its control chart."""
    from herbscan.appliance.checks.check_sample import run_check
    from herbscan.appliance.commands.opening import at_terminal, opened_bench
    from herbscan.appliance.commands.terminal import print_checks, print_json, warn_of_gates

    only_one(list=show_list or None, resolve=resolve, new_baseline=new_baseline)
    with opened_bench(context, lab, instrument, method) as bench:
        gates, mark = bench.gates, {"simulated": bench.station.book.simulated}
        if resolve is not None:
            gates.resolve_alarm(resolve)
        elif new_baseline is not None:
            gates.start_baseline(new_baseline)
        scans = not show_list and resolve is None and new_baseline is None
        checks = [run_check(bench, at_terminal(bench, yes=yes))] if scans else gates.chart().checks
        if as_json:
            print_json(checks[0].row() | mark if scans else [check.row() | mark for check in checks])
        else:
            print_checks(checks, **mark)
        warn_of_gates(gates.findings(bench.lab.limits()))
