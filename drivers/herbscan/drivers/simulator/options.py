"""The options of a `sim:` instrument URL."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Self

from herbscan.drivers.simulator.optics import STUDY_AXIS_NM, STUDY_JOINS_NM
from herbscan.drivers.simulator.study import ORIGINS
from herbscan.drivers.url_options import UrlOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed

MAX_SEED = 2**32 - 1
MAX_SCAN_S = 600


class SimulatedMaterial(StrEnum):
    """What the simulator puts in front of the instrument."""

    GASTRODIA = "gastrodia"
    POTATO = "potato"
    CANNA = "canna"
    DAHLIA = "dahlia"
    POTATO_STARCH = "potato_starch"
    DEXTRIN = "dextrin"
    EXTRACTED_RESIDUE = "extracted_residue"
    ADULTERATED = "adulterated"
    WET = "wet"
    EMPTY_CUP = "empty_cup"
    CHECK_SAMPLE = "check_sample"
    WAVELENGTH_STANDARD = "wavelength_standard"
    GREY_10 = "grey_10"
    GREY_20 = "grey_20"
    GREY_40 = "grey_40"
    GREY_80 = "grey_80"
    GREY_99 = "grey_99"


FOREIGN_MATERIALS = (
    SimulatedMaterial.POTATO,
    SimulatedMaterial.CANNA,
    SimulatedMaterial.DAHLIA,
    SimulatedMaterial.POTATO_STARCH,
    SimulatedMaterial.DEXTRIN,
    SimulatedMaterial.EXTRACTED_RESIDUE,
)


class SimulatorFault(StrEnum):
    """A fault that the simulator can be told to have."""

    NONE = "none"
    SATURATION = "saturation"
    DEAD_LAMP = "dead_lamp"
    COLD_LAMP = "cold_lamp"
    DIRTY_TILE = "dirty_tile"
    DISCONNECT = "disconnect"
    NOISE = "noise"
    SHIFTED_AXIS = "shifted_axis"
    DRIFT = "drift"
    ODD_PACK = "odd_pack"


class SimulatedRange(StrEnum):
    """The part of the spectrum that a simulated unit covers. A visible and an NIR unit together cover all of it."""

    FULL = "full"
    VISIBLE = "vis"
    NIR = "nir"

    @property
    def points(self) -> slice:
        """Its points on the study's axis. The halves meet where that instrument changes detector."""
        join = int(STUDY_AXIS_NM.searchsorted(STUDY_JOINS_NM[0]))
        return {SimulatedRange.VISIBLE: slice(join), SimulatedRange.NIR: slice(join, None)}.get(self, slice(None))


@dataclass(frozen=True)
class SimulatorOptions:
    origin: str | None = None  # without one, each sample's is drawn in the study's proportions
    seed: int = 0
    sample: SimulatedMaterial = SimulatedMaterial.GASTRODIA
    fault: SimulatorFault = SimulatorFault.NONE
    scan_s: float = 0.0
    percent: float = 100.0  # of a foreign material, by mass; the rest is Gastrodia
    range: SimulatedRange = SimulatedRange.FULL

    @classmethod
    def parse(cls, query: str) -> Self:
        options = UrlOptions(_("The simulator"), query.lstrip("/?"), [field.name for field in fields(cls)])
        sample = SimulatedMaterial(options.choice("sample", SimulatedMaterial, cls.sample))
        if "percent" in options.values and sample not in FOREIGN_MATERIALS:
            raise HerbscanError(
                _(
                    "The simulator's percent is the share of a foreign material, and {sample} is none. Set sample to "
                    "one of: {materials}.",
                    sample=sample,
                    materials=listed(FOREIGN_MATERIALS),
                )
            )
        return cls(
            origin=options.choice("origin", ORIGINS, "") or None,
            seed=options.number("seed", 0, 0, MAX_SEED),
            sample=sample,
            fault=SimulatorFault(options.choice("fault", SimulatorFault, cls.fault)),
            scan_s=options.number("scan_s", 0.0, 0, MAX_SCAN_S),
            percent=options.number("percent", cls.percent, 0, 100),
            range=SimulatedRange(options.choice("range", SimulatedRange, cls.range)),
        )
