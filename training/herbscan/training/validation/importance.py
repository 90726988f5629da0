"""Which stretches of the axis a method leans on, for any recipe."""

from collections.abc import Callable

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.training.data_set import DataSet

STRETCHES = 32
PAIRS = 12
MOST_FEATURES = 200


def importance(predict: Callable[[Floats], Floats], data: DataSet, seed: int) -> tuple[Floats, Floats]:
    """Where each stretch lies, and (stretch, output) the RMS change when it is swapped for another sample's.

    The swap keeps the sample's own local baseline and fades in and out, so that it makes no step for a derivative
    to seize on.
    """
    axis, rng = np.array(data.grid.axis), np.random.default_rng(seed)
    own, other = data.means[rng.integers(len(data), size=(2, PAIRS))]
    spectral = data.grid.is_spectral
    n_stretches = min(STRETCHES, len(axis) // 4) if spectral else len(axis)
    if n_stretches > MOST_FEATURES:
        return np.empty(0), np.empty((0, predict(own).shape[1]))
    edges = np.linspace(0, len(axis), n_stretches + 2).astype(int)
    swapped = np.repeat(own[None], n_stretches + 1, axis=0)
    for stretch in range(n_stretches):
        if spectral:
            points = slice(edges[stretch], edges[stretch + 2])
            change = (other - own)[:, points]
            change = change - np.linspace(change[:, 0], change[:, -1], change.shape[1], axis=1)
            swapped[stretch, :, points] += change * np.hanning(change.shape[1])
        else:
            swapped[stretch, :, stretch] = other[:, stretch]
    outputs = predict(swapped.reshape(-1, len(axis))).reshape(n_stretches + 1, PAIRS, -1)
    return axis[edges[1:-1]] if spectral else axis, np.sqrt(np.mean((outputs[:-1] - outputs[-1]) ** 2, axis=1))
