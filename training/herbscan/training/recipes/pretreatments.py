"""The chains that a chemometrician would try first."""

from typing import Literal

from herbscan.models.steps import Chain, SavitzkyGolay, StandardNormalVariate
from herbscan.training.data_set import DataSet

WINDOWS_POINTS = (11, 21)
FEWEST_POINTS_FOR_SNV = 8


def smoothing_filter(n_points: int, derivative: Literal[0, 1, 2], share_of_axis: float) -> SavitzkyGolay:
    """A filter that keeps about four points to a window: its output is so smooth that the rest add nothing."""
    window = max(5, round(share_of_axis * n_points) | 1)
    return SavitzkyGolay.design(window, derivative, stride=max(1, window // 4))


def candidate_chains(data: DataSet) -> list[Chain]:
    """Raw or SNV, each alone and with a first or second derivative at two widths. Features are left as they are."""
    n_points = len(data.grid.axis)
    if data.grid.features or n_points < FEWEST_POINTS_FOR_SNV:
        return [()]
    filters: list[Chain] = [()]
    for window in WINDOWS_POINTS:
        if 2 * window <= n_points:
            filters += [(SavitzkyGolay.design(window, 1),), (SavitzkyGolay.design(window, 2),)]
    return [scatter + smoothing for scatter in ((), (StandardNormalVariate(),)) for smoothing in filters]
