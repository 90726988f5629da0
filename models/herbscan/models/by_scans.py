"""Figures that depend on how many scans of a sample were averaged."""

from collections.abc import Iterable

import numpy as np
from pydantic import Field

from herbscan.models.common.frozen import Frozen
from herbscan.models.spectra import Floats, Indices

Vector = tuple[float, ...]


class ByScans(Frozen):
    """A figure measured twice on held-out samples: on single scans, and on means of the usual number of scans."""

    single: float = Field(gt=0)
    usual: float = Field(gt=0)

    def at(self, scans: Indices, usual_scans: int) -> Floats:
        """Return the figure for each number of scans."""
        return self.at_share(single_scan_share(scans, usual_scans))

    def at_share(self, share: Floats) -> Floats:
        """Return the figure for each `single_scan_share`."""
        return _interpolate(self.single, self.usual, share)


class VectorByScans(Frozen):
    """Several `ByScans` figures."""

    single: Vector
    usual: Vector

    def at(self, scans: Indices, usual_scans: int) -> Floats:
        """Return a row of the figures for each number of scans."""
        return _interpolate(np.array(self.single), np.array(self.usual), single_scan_share(scans[:, None], usual_scans))


def each_at_share(figures: Iterable[ByScans], share: Floats) -> Floats:
    """Return a row of the figures for each `single_scan_share`."""
    single, usual = np.array([(figure.single, figure.usual) for figure in figures]).reshape(-1, 2).T
    return _interpolate(single, usual, share[:, None])


def single_scan_share(scans: Indices, usual_scans: int) -> Floats:
    """Return where each number of scans lies between the usual number (0) and one scan (1).

    Repack variance falls as 1/scans. More scans than usual earn nothing, since that was not validated.
    """
    return (1 / np.minimum(scans, usual_scans) - 1 / usual_scans) / (1 - 1 / usual_scans or 1)


def _interpolate(single: float | Floats, usual: float | Floats, share: Floats) -> Floats:
    figure: Floats = np.sqrt(usual**2 + share * (single**2 - usual**2))
    return figure
