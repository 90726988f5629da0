"""Knowing a scan again by its values, whatever its file's name or format and its place in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np

from herbscan.models.spectra import Floats, Spectra

SAME_WITHIN = 1e-5  # of the largest value: more than an export to five decimals changes, less than noise does


class KnownScans:
    """Kept in order of their means, so that a new scan is compared with its neighbours only."""

    def __init__(self, scans: Iterable[Spectra]) -> None:
        self._means: list[float] = []
        self._values: list[Floats] = []
        for scan in scans:
            self.add_if_new(scan)

    def add_if_new(self, scan: Spectra) -> bool:
        values = np.nan_to_num(scan.values[0], posinf=0, neginf=0)
        mean, tolerance = float(values.mean()), SAME_WITHIN * abs(values).max()
        near = self._values[bisect_left(self._means, mean - tolerance) : bisect_right(self._means, mean + tolerance)]
        if any(len(known) == len(values) and abs(known - values).max() <= tolerance for known in near):
            return False
        place = bisect_left(self._means, mean)
        self._means.insert(place, mean)
        self._values.insert(place, values)
        return True
