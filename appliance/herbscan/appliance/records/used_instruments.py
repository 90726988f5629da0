"""The instruments that scanned a sample, and how records and messages name them when there are several."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from herbscan.appliance.records.gate_findings import GateFinding
from herbscan.appliance.records.instrument_models import model_label
from herbscan.drivers.spectrometer import Identity
from herbscan.models.spectra import Spectra

JOINER = " + "  # between the models, or the serial numbers, in a field that names all of a sample's instruments


class ScanSource(NamedTuple):
    """An instrument as it stands at the start of a sample, with the number of scans that it is to take."""

    url: str
    identity: Identity
    packs: int
    gates: tuple[GateFinding, ...]


class UsedInstrument(NamedTuple):
    """One of a stored result's instruments. `name` is the lab's own for it, if it has one."""

    model: str
    serial: str
    name: str
    gates: tuple[GateFinding, ...]

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.name, model_label(self.model), self.serial]))


def by_instrument(scans: Sequence[Spectra], positions: Sequence[int], count: int) -> list[dict[int, Spectra]]:
    """Sort a sample's scans, given in the order of taking, among `count` instruments. Each is under its number."""
    tables: list[dict[int, Spectra]] = [{} for _position in range(count)]
    for number, (position, scan) in enumerate(zip(positions, scans, strict=False), 1):
        tables[position][number] = scan
    return tables


def counted(scans: Mapping[int, Spectra], replaced: Container[int]) -> list[Spectra]:
    return [scan for number, scan in scans.items() if number not in replaced]


def joined(texts: Iterable[str]) -> str:
    return JOINER.join(texts)
