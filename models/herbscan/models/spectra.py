"""Scans on one axis, with what is known about their unit, signal and source."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

NM_PER_CM = 1e7
MAX_POINTS = 20_000


class AxisUnit(StrEnum):
    NM = "nm"
    PER_CM = "cm-1"
    RAMAN_SHIFT = "raman cm-1"
    UNSTATED = "unstated"


AXIS_TITLES = {
    AxisUnit.NM: N_("Wavelength (nm)"),
    AxisUnit.PER_CM: N_("Wavenumber (cm⁻¹)"),
    AxisUnit.RAMAN_SHIFT: N_("Raman shift (cm⁻¹)"),
    AxisUnit.UNSTATED: N_("Axis (unit not stated)"),
}


class Signal(StrEnum):
    ABSORBANCE = N_("absorbance")
    REFLECTANCE = N_("reflectance")
    REFLECTANCE_PERCENT = N_("reflectance %")
    TRANSMITTANCE = N_("transmittance")
    TRANSMITTANCE_PERCENT = N_("transmittance %")
    COUNTS = N_("counts")
    KUBELKA_MUNK = N_("Kubelka-Munk")
    OTHER = N_("other units")  # stated, but with no way to absorbance: radiance, volts, Raman intensity
    UNSTATED = N_("unstated")


class Source(StrEnum):
    SIMULATOR = "simulator"
    INSTRUMENT = "instrument"
    UNSTATED = "unstated"


FULL_LIGHT = {
    Signal.REFLECTANCE: 1.0,
    Signal.TRANSMITTANCE: 1.0,
    Signal.REFLECTANCE_PERCENT: 100.0,
    Signal.TRANSMITTANCE_PERCENT: 100.0,
}
FOREIGN_SIGNALS = (Signal.KUBELKA_MUNK, Signal.OTHER)


@dataclass(frozen=True, eq=False)
class Spectra:
    """Scans on one axis.

    `values` is (n_scans, n_points). In a feature table `features` names the points and `axis` only counts them.
    """

    axis: Floats
    values: Floats
    unit: AxisUnit = AxisUnit.UNSTATED
    signal: Signal = Signal.UNSTATED
    source: Source = Source.UNSTATED
    features: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or self.values.shape[1] != len(self.axis):
            raise ValueError(f"values of shape {self.values.shape} do not fit an axis of {len(self.axis)} points")
        if len(self.axis) > MAX_POINTS:
            raise HerbscanError(
                _(
                    "The spectra have {count:,} points; the limit is {limit:,}. Export them at a coarser step.",
                    count=len(self.axis),
                    limit=MAX_POINTS,
                )
            )
        steps = self.axis[1:] - self.axis[:-1]
        if not ((steps > 0).all() or (steps < 0).all()):
            turn = int(np.argmin(steps * np.sign(steps[0]) > 0))
            raise HerbscanError(
                _(
                    "The axis repeats or turns back at {position:g}. Give each wavelength once, in rising "
                    "or falling order.",
                    position=self.axis[turn + 1],
                )
            )

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices | Mask | slice | list[int]) -> Self:
        return replace(self, values=self.values[rows])

    def rising(self) -> Self:
        """Return the spectra with their axis in rising order."""
        if self.axis[0] <= self.axis[-1]:
            return self
        return replace(self, axis=self.axis[::-1], values=self.values[:, ::-1])

    def as_absorbance(self) -> Self:
        """Convert a stated reflectance or transmittance to log10(1/R). Any other signal stays as it is."""
        if self.signal not in FULL_LIGHT:
            return self
        with np.errstate(divide="ignore", invalid="ignore"):  # no light has no absorbance: the scan checks name it
            return replace(self, values=-np.log10(self.values / FULL_LIGHT[self.signal]), signal=Signal.ABSORBANCE)


def describe_range(low: float, high: float, unit: AxisUnit) -> str:
    suffix = {AxisUnit.NM: " nm", AxisUnit.UNSTATED: ""}.get(unit, " cm⁻¹")
    return (f"{low:.5g}" if low == high else f"{low:.5g}–{high:.5g}") + suffix


def first_stated_signal(signals: Iterable[Signal]) -> Signal:
    return next((signal for signal in signals if signal != Signal.UNSTATED), Signal.UNSTATED)
