"""Test sets chosen by distance. Each function takes a full matrix of distances and marks the test rows."""

import numpy as np

from herbscan.models.spectra import Floats, Mask


def spxy_distances(of_spectra: Floats, of_references: Floats) -> Floats:
    """Galvão et al. 2005: Kennard–Stone on these is SPXY."""
    joint: Floats = of_spectra / (of_spectra.max() or 1) + of_references / (of_references.max() or 1)
    return joint


def kennard_stone(distances: Floats, n_test: int) -> Mask:
    """Kennard and Stone 1969: training takes the two furthest apart, then always the row furthest from those taken."""
    free = np.ones(len(distances), dtype=bool)
    training = _Picker(distances, free)
    for _ in range(len(distances) - n_test):
        training.pick()
    return free


def duplex(distances: Floats, n_test: int) -> Mask:
    """Snee 1977: each side starts with a furthest pair, then they take turns until one is full."""
    free = np.ones(len(distances), dtype=bool)
    training, test = _Picker(distances, free), _Picker(distances, free)
    wanted = {training: len(distances) - n_test, test: n_test}
    turns = [training, training, test, test, *[training, test] * len(distances)]
    for side in turns:
        if len(side.picked) < wanted[side]:
            side.pick()
    return np.isin(np.arange(len(distances)), test.picked)


class _Picker:
    """Takes rows out of `free`, which it may share with another."""

    def __init__(self, distances: Floats, free: Mask) -> None:
        self._distances, self._free = distances, free
        self._gaps = np.full(len(distances), np.inf)
        self.picked: list[int] = []

    def pick(self) -> None:
        merit = self._gaps if self.picked else self._distances.max(axis=1, where=self._free, initial=0)
        row = int(np.where(self._free, merit, -1).argmax())
        self.picked.append(row)
        self._free[row] = False
        self._gaps = np.minimum(self._gaps, self._distances[row])
