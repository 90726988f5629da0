"""A quick lower bound on the domain's distance, which rules a product out without loading any of its graphs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from herbscan.models.by_scans import Vector
from herbscan.models.common.frozen import Frozen
from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, Views


class DistanceBound(Frozen):
    """One of the `n_spaces` whose square distances the domain averages, without its training scans.

    In that space a vector's square length is `|v|² - |v @ whitening|²`. Every scan lies within `radius` of one of the
    `centres`, so by the triangle inequality none is nearer to a spectrum than the nearest centre less that radius.
    """

    chain: Chain
    whitening: tuple[Vector, ...]
    centres: tuple[Vector, ...] = Field(min_length=1)
    radius: float = Field(ge=0)
    scan_weight: float = Field(ge=0)
    centre_weight: float = Field(ge=0)
    n_spaces: int = Field(ge=1)

    def in_own_space(self, views: Views) -> Floats:
        """Return the bound in this space. The domain's distance is about as large, and at least `least_share` of it."""
        offsets = views[self.chain][:, None] - self._arrays.centres
        projected = offsets @ self._arrays.whitening
        to_centre = np.sqrt(abs(np.vecdot(offsets, offsets) - np.vecdot(projected, projected)).min(axis=1))
        to_scan = np.maximum(to_centre - self.radius, 0)
        bound: Floats = np.sqrt(self.scan_weight * to_scan**2 + self.centre_weight * to_centre**2)
        return bound

    @property
    def least_share(self) -> float:
        return float(self.n_spaces**-0.5)

    @cached_property
    def _arrays(self) -> "_BoundArrays":
        return _BoundArrays(np.array(self.whitening), np.array(self.centres))


@dataclass(frozen=True, eq=False)
class _BoundArrays:
    whitening: Floats
    centres: Floats
