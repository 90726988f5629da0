"""How a spectrum departs from a method's product, once the product's own variation is taken out."""

import numpy as np

from herbscan.models.grid import Grid
from herbscan.models.method import Method
from herbscan.models.spectra import Floats, Indices

STRETCHES = 30  # of the axis; a departure is placed to within one


class Departures:
    """Measures departures from the principal components of a method's training spectra."""

    def __init__(self, method: Method) -> None:
        normal = method.domain.normal
        self._grid, self._mean = method.grid, np.array(normal.mean)
        self._loadings = np.array(normal.loadings).reshape(-1, len(self._mean))
        self._residual_sd = np.array(normal.residual_sd)
        whitened = self._loadings / self._residual_sd
        self._to_scores = np.linalg.solve(whitened @ whitened.T + np.eye(len(whitened)), whitened) / self._residual_sd

    def residuals(self, spectra: Floats) -> Floats:
        """Return what the training set's own variation does not account for, in its standard deviations."""
        centred = spectra - self._mean
        residuals: Floats = (centred - centred @ self._to_scores.T @ self._loadings) / self._residual_sd
        return residuals

    def places(self, energy: Floats) -> list[str]:
        """Name the stretch of the axis that holds most of each row's energy."""
        points = stretch_points(self._grid)
        return [self._grid.describe(start, start + points - 1) for start in stretch_starts(energy, points).tolist()]


def stretch_points(grid: Grid) -> int:
    return 1 if grid.features else max(1, len(grid.axis) // STRETCHES)


def stretch_starts(energy: Floats, points: int) -> Indices:
    """Return the first point of the stretch of so many points that holds most of each row's energy."""
    running = np.pad(energy, ((0, 0), (1, 0))).cumsum(axis=1)
    starts: Indices = np.argmax(running[:, points:] - running[:, :-points], axis=1)
    return starts
