"""`herbscan instrument`."""

from dataclasses import replace
from typing import Annotated

import typer

from herbscan.appliance.bench.station import Station
from herbscan.appliance.commands.bench_opener import BenchOpener, only_station, opens_bench
from herbscan.appliance.commands.gate_printing import print_gates
from herbscan.appliance.commands.options import JsonOption
from herbscan.appliance.commands.printing import print_columns, print_json
from herbscan.appliance.lab.method_use import admit
from herbscan.appliance.lab.stored_settings import BenchInstrument
from herbscan.appliance.records.gate_findings import GateFinding, GateState, first_with_state, overall_state
from herbscan.drivers.nano.usb import usb_units
from herbscan.drivers.ports import serial_ports
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_options import whole_number
from herbscan.models.language import _


@opens_bench
def instrument(
    opener: BenchOpener,
    ports: Annotated[
        bool,
        typer.Option("--ports", help="List this computer's USB instruments and serial ports, and connect to none."),
    ] = False,
    use: Annotated[
        bool, typer.Option("--use", help="Make these instruments and this method this bench's own.")
    ] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="TEXT", help="Give the bench's instrument a name for reports.")
    ] = None,
    lamp_on: Annotated[
        int | None,
        typer.Option(
            metavar="MIN", parser=whole_number(0, 100_000), help="State that the lamp came on this many minutes ago."
        ),
    ] = None,
    serviced: Annotated[
        str | None, typer.Option(metavar="NOTE", help="Record a new lamp or tile, a repair or a move.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Connect, and show whether the instrument is ready or what it needs."""
    if ports:
        rows = [{"url": f"nano-usb:{unit.device}", "label": unit.label} for unit in usb_units()]
        rows += [{"url": f"nano:{port.device}", "label": port.label} for port in serial_ports()]
        if as_json:
            print_json(rows)
        else:
            print_columns(
                [list(port.values()) for port in rows] or [[_("No USB instrument or serial port was found.")]]
            )
        return
    with opener.open_bench() as bench:
        lab = bench.lab
        if serviced is not None:
            only_station(bench).gates.record_service(serviced)
        if lamp_on is not None:
            only_station(bench).gates.record_lamp_on(lamp_on)
        named = only_station(bench).url if name is not None else None
        if use:
            settings = lab.settings()
            settings = settings.with_instruments(
                [BenchInstrument(one.url, settings.name_of(one.url)) for one in bench.stations]
            )
            if opener.method:
                settings = replace(settings, method=admit(lab, bench.method_file, opener.method))
            lab.save_settings(settings)
        if name is not None:
            saved = lab.settings().instruments
            if saved[1:] and named not in dict(saved):
                raise HerbscanError(_("That is not one of this bench's instruments. Give its URL as it was saved."))
            renamed = [one._replace(name=name) if one.url == named or not saved[1:] else one for one in saved]
            lab.save_settings(lab.settings().with_instruments(renamed))
        states = [(station, station.gates.findings(lab.limits())) for station in bench.stations]
    if as_json:
        state_rows = [_row(*state) for state in states]
        print_json(state_rows if state_rows[1:] else state_rows[0])
        return
    for station, findings in states:
        print_gates(station.identity, findings)
        print(end="\n" * (station is not bench.stations[-1]))


def _row(station: Station, findings: tuple[GateFinding, ...]) -> dict[str, object]:
    blocked = first_with_state(GateState.BLOCKED, findings)
    return {
        "instrument_model": station.identity.model,
        "instrument_serial": station.identity.serial,
        "simulated": station.logbook.simulated,
        "ready": blocked is None,
        "next_action": blocked and blocked.action("en"),
        "gates": overall_state(findings),
        "findings": [finding.stored() | {"text": finding.text("en")} for finding in findings],
    }
