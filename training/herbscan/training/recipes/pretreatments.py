"""The chains that a chemometrician would try first."""

from herbscan.models.steps import Chain, SavitzkyGolay, StandardNormalVariate
from herbscan.training.data_set import DataSet

WINDOWS_POINTS = (11, 21)
FEWEST_POINTS_FOR_SNV = 8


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
