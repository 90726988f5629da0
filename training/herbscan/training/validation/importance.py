"""Which stretches of the axis a method leans on, for any recipe."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from herbscan.models.grid import Grid
from herbscan.models.spectra import Floats
from herbscan.training.samples.data_set import DataSet

STRETCHES = 32
PAIRS = 12
MOST_FEATURES = 200


def parts_of(grid: Grid) -> list[slice]:
    """Stretches of a spectrum that overlap by half, or each feature alone. None, if the features are too many."""
    n_points = len(grid.axis)
    if not grid.is_spectral:
        return [slice(*ends) for ends in pairwise(range(n_points + 1))] if n_points <= MOST_FEATURES else []
    edges = np.linspace(0, n_points, min(STRETCHES, n_points // 4) + 2).astype(int).tolist()
    return [slice(*ends) for ends in zip(edges, edges[2:], strict=False)]


def with_part_of(other: Floats, own: Floats, part: slice) -> Floats:
    """A stretch keeps its own local baseline and fades in and out, so that it makes no step for a derivative."""
    swapped, change = own.copy(), (other - own)[:, part]
    if (width := change.shape[1]) > 1:
        change = (change - np.linspace(change[:, 0], change[:, -1], width, axis=1)) * np.hanning(width)
    swapped[:, part] += change
    return swapped


def importance(predict: Callable[[Floats], Floats], data: DataSet, seed: int) -> tuple[Floats, Floats]:
    """Where each part lies, and (part, output) the RMS change when it is swapped for another sample's."""
    own, other = data.means[np.random.default_rng(seed).integers(len(data), size=(2, PAIRS))]
    parts = parts_of(data.grid)
    outputs = predict(np.vstack([*(with_part_of(other, own, part) for part in parts), own]))
    outputs = outputs.reshape(len(parts) + 1, PAIRS, -1)
    middles = np.array([data.grid.axis[(part.start + part.stop) // 2] for part in parts])
    return middles, np.sqrt(np.mean((outputs[:-1] - outputs[-1]) ** 2, axis=1))
