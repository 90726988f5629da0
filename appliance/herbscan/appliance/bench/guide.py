"""Prompting the operator for what goes in front of the instrument, and showing each scan's progress."""

import threading
from dataclasses import dataclass, field, replace
from typing import Protocol

from herbscan.appliance.records.gate_findings import on_instrument
from herbscan.drivers.spectrometer import AbortedError
from herbscan.models.language import N_, _
from herbscan.models.spectra import Spectra


@dataclass(frozen=True)
class ScanPrompt:
    """What to place for scan number `pack` of `packs`: a pack of the sample, unless `item` names something else."""

    pack: int
    packs: int
    item: str = ""
    name: str = ""  # the sample ID under which a watched folder expects the item
    is_in_place: bool = False  # it is still there from the previous scan
    odd_pack: int | None = None  # the pack that this scan is to replace
    is_capped: bool = field(default=False, compare=False)  # the fibre still has its cap on from the dark
    position: int = field(default=0, compare=False)  # of its instrument, among those that scan the sample
    is_first_here: bool = field(default=False, compare=False)  # no earlier pack was on this instrument
    # The station fills in these three.
    instrument: int = field(default=0, compare=False)  # its number on the bench, or 0 if there is no other
    has_cup: bool = field(default=True, compare=False)
    needs_person: bool = field(default=True, compare=False)

    @property
    def instruction(self) -> str:
        return on_instrument(self.instrument, self._instruction())

    @property
    def activity(self) -> str:
        return on_instrument(self.instrument, self._activity())

    def _instruction(self) -> str:
        if self == CAP:
            return _("Cap the fibre for the dark: there is no shutter")
        if self.is_capped:
            return _("Uncap the fibre, and place the white tile again")
        if self.item:
            return _("Place {thing} on the window", thing=_(self.item))
        if self.odd_pack:
            return _("Pack {pack} differs from the others. Empty, mix and refill the cup", pack=self.odd_pack)
        if self.pack == 1 or self.is_first_here:
            return _("Fill the cup: pack {pack} of {packs}", pack=self.pack, packs=self.packs)
        return _("Empty, mix and refill the cup: pack {pack} of {packs}", pack=self.pack, packs=self.packs)

    def _activity(self) -> str:
        if self == CAP:
            return _("Taking the dark")
        if self.pack == 0:
            return _("Taking the white reference")
        if self.odd_pack:
            return _("Scanning pack {pack} again", pack=self.odd_pack)
        if self.item:
            return _("Scanning {thing}", thing=_(self.item))
        return _("Scanning pack {pack} of {packs}", pack=self.pack, packs=self.packs)


TILE = ScanPrompt(0, 0, N_("the white tile"))
CAP = ScanPrompt(1, 1, N_("the capped fibre"))
TILE_AFTER_CAP = replace(TILE, is_capped=True)


class Guide(Protocol):
    """The user interface of a measurement. Its methods are called on the thread that measures."""

    def prepare(self, prompt: ScanPrompt) -> None:
        """Show the prompt, and return once the item is in place or the work is cancelled."""

    def progress(self, share: float, so_far: Spectra | None) -> None: ...

    def stored(self, prompt: ScanPrompt, scan: Spectra) -> None: ...


@dataclass(frozen=True)
class BenchOperator:
    """Whoever is at the bench: a guide to prompt them, and their wish to cancel.

    To cancel, set `cancelled` and call the bench's `abort`.
    """

    guide: Guide
    cancelled: threading.Event

    def raise_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise AbortedError
