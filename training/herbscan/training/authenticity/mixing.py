"""Spectra of mixtures, by computation."""

import numpy as np

from herbscan.models.authenticity import MixingLaw
from herbscan.models.grid import Grid
from herbscan.models.spectra import Floats, Signal
from herbscan.training.samples.data_set import table_points

LARGEST_ABSORBANCE = 6
LN_10: float = np.log(10)


def mix(law: MixingLaw, grid: Grid, product: Floats, material: Floats, share: float) -> Floats:
    """Return the spectra of the product with a share of the material.

    A table to which the law cannot apply, as Raman spectra beside NIR ones, takes the nearest that can.
    """
    parts = []
    for table, points in table_points(grid):
        own = product[..., points], material[..., points]
        laws = _table_laws(table, *own)
        parts.append(_mix_table(law if law in laws else laws[-1], *own, share))
    return np.concatenate(parts, axis=-1)


def mixing_laws(grid: Grid, *spectra: Floats) -> list[MixingLaw]:
    """Return the laws that could apply to any of the grid's tables."""
    by_table = [
        _table_laws(table, *(values[..., points] for values in spectra)) for table, points in table_points(grid)
    ]
    return max(by_table, key=len)


def _mix_table(law: MixingLaw, product: Floats, material: Floats, share: float) -> Floats:
    def mean(first: Floats, second: Floats) -> Floats:
        return (1 - share) * first + share * second

    match law:
        case "linear":  # the light passes through the particles in turn
            return mean(product, material)
        case "reflectance":  # the particles lie side by side
            return -np.log10(mean(10.0**-product, 10.0**-material))
        case "kubelka_munk":  # a deep bed of fine powder; with R = 10**-A, (1 - R)**2 / 2R is cosh(A ln 10) - 1
            return np.arccosh(mean(np.cosh(LN_10 * product), np.cosh(LN_10 * material))) / LN_10


def _table_laws(grid: Grid, *spectra: Floats) -> list[MixingLaw]:
    """Return the laws that could apply to one table. All but the first need values that may be absorbance."""
    may_be_absorbance = grid.is_spectral and grid.signal in (Signal.ABSORBANCE, Signal.UNSTATED)
    if not may_be_absorbance or any(abs(values).max(initial=0) >= LARGEST_ABSORBANCE for values in spectra):
        return ["linear"]
    if any(values.min(initial=1) <= 0 for values in spectra):
        return ["linear", "reflectance"]
    return ["linear", "reflectance", "kubelka_munk"]
