"""Opening the bench that a command's `--instrument` and `--method` name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.station import Station
from herbscan.appliance.commands.gate_printing import advice_with_command
from herbscan.appliance.commands.lab_opener import Command, LabOpener, with_opener
from herbscan.appliance.commands.options import InstrumentOption, MethodOption
from herbscan.appliance.records.gate_findings import GateError
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method_file import load_method


@dataclass(frozen=True)
class BenchOpener(LabOpener):
    """Opens the lab and connects to the instruments. An option that is left out takes the lab's setting."""

    instrument: InstrumentOption = None
    method: MethodOption = None

    @contextmanager
    def open_bench(self, *, any_method: bool = False, may_lack: bool = False) -> Iterator[Bench]:
        with self.open_lab(create=True) as lab:
            method_file = load_method(self.method) if self.method else None
            urls = self.instrument or [saved.url for saved in lab.settings().instruments]
            with closing(Bench(lab, urls, method_file, any_method=any_method, may_lack=may_lack)) as bench:
                try:
                    yield bench
                except GateError as error:
                    raise HerbscanError(advice_with_command(error.finding)) from error

    @contextmanager
    def open_station(self, *, any_method: bool = False) -> Iterator[Station]:
        """Connect to one instrument. Of a bench that has several, `--instrument` has to say which."""
        with self.open_bench(any_method=any_method) as bench:
            yield only_station(bench)


def only_station(bench: Bench) -> Station:
    if bench.stations[1:]:
        urls = listed(station.url for station in bench.stations)
        raise HerbscanError(
            _("This is done for one instrument at a time. Give --instrument with one of: {urls}", urls=urls)
        )
    return bench.station


def opens_bench(command: Command) -> Command:
    """Give a command `--instrument`, `--method`, `--lab` and `--user` in place of its first parameter."""
    return with_opener(command, BenchOpener, ["instrument", "method", "lab", "user"])
