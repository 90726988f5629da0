"""What the bench asks of any instrument."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from herbscan.models.errors import HerbscanError
from herbscan.models.spectra import AxisUnit, Floats, Source, Spectra

PACKS = 3

Progress = Callable[[float, Spectra | None], None]
"""Told the share of a scan that is done, 0 to 1, and the spectrum so far if the instrument shows one."""


class InstrumentError(HerbscanError):
    """The instrument gave no spectrum that can be trusted."""


class AbortedError(InstrumentError):
    def __init__(self) -> None:
        super().__init__("The scan was cancelled.")


@dataclass(frozen=True, eq=False)
class Identity:
    model: str
    serial: str
    axis: Floats
    unit: AxisUnit
    source: Source
    takes_reference: bool
    needs_person: bool  # someone has to place the tile and fill the cup


class Spectrometer(Protocol):
    """One thread makes every call but `abort`, which may come from any thread."""

    def identify(self) -> Identity: ...

    def dark(self) -> Spectra:
        """Measure with the light shut out; later scans subtract it."""

    def white_reference(self) -> Spectra:
        """Measure the white tile; later scans are relative to it."""

    def begin_sample(self, sample_id: str) -> int:
        """Say which sample comes next. Returns the number of scans to take of it."""

    def scan(self, progress: Progress) -> Spectra:
        """One spectrum of the pack in front of the instrument."""

    def abort(self) -> None:
        """End the call in progress with `AbortedError`. The instrument stays usable."""

    def close(self) -> None: ...
