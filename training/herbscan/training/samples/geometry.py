"""Samples as points, for splits, outliers and maps."""

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.models.steps import ColumnScaling
from herbscan.training.learning.kernel_maths import Anchors
from herbscan.training.samples.data_set import DataSet


def autoscaled(rows: Floats) -> Floats:
    return ColumnScaling.fit(rows).apply(rows)


def sample_points(data: DataSet) -> Floats:
    """Spectra as they are. Features are autoscaled, since their units have nothing to do with each other."""
    return autoscaled(data.means) if data.grid.features else data.means


def distances_between(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    squares = Anchors(centred).square_distances(centred)
    np.fill_diagonal(squares, 0)
    return np.sqrt(squares, out=squares)
