"""The ways of looking at a spectrum that `auto` tries. The other learners choose among the plain ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from herbscan.models.grid import Grid
from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, ColumnScaling, RangeSelection, SavitzkyGolay, StandardNormalVariate, Views
from herbscan.training.learning.kernel_maths import as_stored
from herbscan.training.recipes.pretreatments import smoothing_filter

SNV = StandardNormalVariate()
UNSMOOTHED_POINTS = 250
FEWEST_STRETCH_POINTS = 12


@dataclass(frozen=True)
class Look:
    chain: Chain
    power: float  # of the column scaling
    is_whole: bool


@dataclass(frozen=True, eq=False)
class View:
    """A chain, then a scaling that centres the training rows and gives them a mean square length of 1."""

    chain: Chain
    centres: Floats
    gains: Floats

    @classmethod
    def fit(cls, look: Look, views: Views) -> Self:
        return cls(look.chain, *ColumnScaling.centres_and_gains(views[look.chain], look.power)).normalised(views)

    def normalised(self, views: Views, weights: Floats | float = 1) -> Self:
        gains = self.gains * weights
        size = np.sqrt(np.mean((views[self.chain] - self.centres) ** 2, axis=0) @ gains**2)
        return type(self)(self.chain, self.centres, gains / (size or 1))

    def rows(self, views: Views) -> Floats:
        return as_stored((views[self.chain] - self.centres) * self.gains)

    def scaled_chain(self) -> Chain:
        return (*self.chain, ColumnScaling(centres=self.centres.tolist(), gains=self.gains.tolist()))


def plain_looks(grid: Grid) -> list[Look]:
    """A few whole-axis looks, which between them suit most spectra."""
    if not grid.is_spectral:
        return [Look((), 1, True)]
    level, slope, _, _, wide_curve = _filters(len(grid.axis))
    return [
        Look(scatter + smoothing, 0.5, True) for scatter in ((), (SNV,)) for smoothing in (level, slope, wide_curve)
    ]


def all_looks(grid: Grid) -> list[Look]:
    if not grid.is_spectral:
        return [Look((), 1, True), Look((), 0.5, True), *([] if grid.features else [Look((), 0, True)])]
    n_points = len(grid.axis)
    level, slope, curve, wide_slope, wide_curve = _filters(n_points)
    wholes = [
        (level, 0),
        (level, 1),
        (slope, 0.5),
        (slope, 1),
        (wide_slope, 0),
        (curve, 0.5),
        (wide_curve, 0),
        (wide_curve, 1),
    ]
    looks = [Look(scatter + smoothing, power, True) for scatter in ((), (SNV,)) for smoothing, power in wholes]
    # Stretches overlap by half or more. The narrow ones are many, so they get fewer treatments each.
    stretches: list[tuple[float, int, list[Chain]]] = [
        (2 / 3, 3, [slope, curve, (SNV, *slope), (SNV, *curve)]),
        (1 / 3, 5, [slope, (SNV, *curve)]),
        (1 / 6, 11, [(SNV, *slope)]),
    ]
    for share, count, treatments in stretches:
        if (width := int(share * n_points)) >= FEWEST_STRETCH_POINTS:
            for start in np.linspace(0, n_points - width, count).astype(int).tolist():
                stretch = RangeSelection(start=start, stop=start + width)
                looks += [Look((stretch, *treatment), 0.5, False) for treatment in treatments]
    return looks


def _filters(n_points: int) -> list[tuple[SavitzkyGolay, ...]]:
    level = (smoothing_filter(n_points, 0, 0.008),) if n_points > UNSMOOTHED_POINTS else ()
    narrow, wide = (
        (smoothing_filter(n_points, 1, a), smoothing_filter(n_points, 2, b)) for a, b in ((0.012, 0.018), (0.03, 0.035))
    )
    return [level, *((step,) for step in (*narrow, *wide))]
