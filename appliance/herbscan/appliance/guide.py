"""Leading a person through the things that go in front of the instrument."""

import threading
from dataclasses import dataclass
from typing import Protocol

from herbscan.drivers.spectrometer import AbortedError
from herbscan.models.spectra import Spectra


@dataclass(frozen=True)
class Step:
    """Scan number `pack` of `packs`: a pack of the sample, unless `thing` names something else."""

    pack: int
    packs: int
    thing: str = ""
    name: str = ""  # under which a watched folder expects that thing
    is_in_place: bool = False  # the last step left it there
    odd_pack: int | None = None  # the pack that this scan is to replace

    @property
    def instruction(self) -> str:
        if self.thing:
            return f"Place {self.thing} on the window"
        if self.odd_pack:
            return f"Pack {self.odd_pack} differs from the others. Empty, mix and refill the cup"
        action = "Fill the cup" if self.pack == 1 else "Empty, mix and refill the cup"
        return f"{action}: pack {self.pack} of {self.packs}"

    @property
    def activity(self) -> str:
        if self.pack == 0:
            return "Taking the white reference"
        if self.odd_pack:
            return f"Scanning pack {self.odd_pack} again"
        return f"Scanning {self.thing or f'pack {self.pack} of {self.packs}'}"


TILE = Step(0, 0, "the white tile")


class Guide(Protocol):
    """It is called on the thread that measures."""

    def prepare(self, step: Step) -> None:
        """Return once the thing is in place, or the work is cancelled."""

    def progress(self, share: float, so_far: Spectra | None) -> None: ...

    def stored(self, step: Step, scan: Spectra) -> None: ...


@dataclass(frozen=True)
class Person:
    """Whoever is at the bench. To cancel, set `cancelled` and call the station's `abort`."""

    guide: Guide
    cancelled: threading.Event

    def prepare(self, step: Step) -> None:
        self.guide.prepare(step)
        self.go_on()

    def go_on(self) -> None:
        if self.cancelled.is_set():
            raise AbortedError
