"""`herbscan check`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.commands.bench_opener import BenchOpener, only_station, opens_bench
from herbscan.appliance.commands.gate_printing import warn_of_gates
from herbscan.appliance.commands.options import JsonOption, YesOption, require_at_most_one
from herbscan.appliance.commands.printing import print_json, print_table
from herbscan.appliance.commands.terminal import terminal_operator
from herbscan.appliance.records.checks import Check, charted_name
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.gate_findings import on_instrument
from herbscan.models.language import _


@opens_bench
def check(
    opener: BenchOpener,
    show_list: Annotated[bool, typer.Option("--list", help="List the chart's checks, and scan nothing.")] = False,
    resolve: Annotated[str | None, typer.Option(metavar="CAUSE", help="Record the cause of the open alarm.")] = None,
    new_baseline: Annotated[
        str | None, typer.Option(metavar="REASON", help="Start the chart again, as for a new check sample.")
    ] = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Scan the sealed check sample onto its control chart. Each instrument of a bench has its own."""
    require_at_most_one(list=show_list, resolve=resolve, new_baseline=new_baseline)
    scans, rows = not show_list and resolve is None and new_baseline is None, []
    with opener.open_bench() as bench:
        if resolve is not None:
            only_station(bench).gates.resolve_alarm(resolve)
        elif new_baseline is not None:
            only_station(bench).gates.start_baseline(new_baseline)
        for station in bench.stations:
            checks = [run_check(station, terminal_operator(yes=yes))] if scans else station.gates.chart().checks
            mark = {"simulated": station.logbook.simulated, "instrument_serial": station.identity.serial}
            rows += [check.row() | mark for check in checks]
            if not as_json:
                if station.number:
                    print(on_instrument(station.number, f"{station.identity.model}, {station.identity.serial}"))
                print_checks(checks, simulated=station.logbook.simulated)
            warn_of_gates(station.gates.findings(bench.lab.limits()))
    if as_json:
        print_json(rows[0] if scans and not rows[1:] else rows)


def print_checks(checks: Sequence[Check], *, simulated: bool) -> None:
    rows = [
        (
            minute_text(check.at),
            charted_name(name),
            f"{point.value:.4g}",
            f"{point.centre:.4g} ± {point.action_sd * point.sd:.2g}",
            _("frozen") if point.frozen else _("provisional"),
            f"{point.sds:+z.1f}",
            _("ALARM: {signal}", signal=point.signal.label) if point.signal.is_alarm else point.signal.label,
            _("SIMULATED") * simulated,
        )
        for check in checks
        for name, point in check.points.items()
    ]
    header = _("Time"), _("Content"), _("Value"), _("Action lines"), "", _("SDs"), _("State"), ""
    print_table(header, rows, _("No checks yet."))
