"""Prepares measurements that are not spectra for drawing: each feature against its normal range, by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herbscan.appliance.results.curves import NormalBand, curve
from herbscan.appliance.results.summary import range_text
from herbscan.models.language import _
from herbscan.models.spectra import Spectra

MARGIN = 0.25  # of the gauge, on either side of the normal range


@dataclass(frozen=True)
class FeatureLine:
    """One feature of a sample. `place` is on a gauge from 0 to 1, which has the normal range inside its margins."""

    name: str
    value: str
    normal: str
    place: float | None
    is_outside: bool


def feature_lines(band: NormalBand, scans: Sequence[Spectra], most: int) -> list[FeatureLine]:
    """Describe the mean of a sample's rows, in the table's order. Of too many features, the outermost are kept."""
    rows = [values for scan in scans if len(values := curve(band.grid, scan)[1])]
    means = np.mean(rows, axis=0) if rows else np.full(len(band.low), np.nan)
    shares = 0.5 + (means - (band.low + band.high) / 2) / np.maximum(band.high - band.low, np.finfo(np.float32).tiny)
    distances = np.nan_to_num(abs(shares - 0.5), nan=np.inf)
    places = (MARGIN + (1 - 2 * MARGIN) * shares).clip(0, 1)
    return [
        FeatureLine(
            name=band.grid.features[point],
            value="–" if np.isnan(means[point]) else f"{means[point]:.5g}",
            normal=range_text(f"{band.low[point]:.4g}", f"{band.high[point]:.4g}"),
            place=None if np.isnan(means[point]) else float(places[point]),
            is_outside=bool(means[point] < band.low[point] or means[point] > band.high[point]),
        )
        for point in np.sort(np.argsort(-distances, kind="stable")[:most])
    ]


def omission_note(band: NormalBand, shown: int) -> str:
    total = len(band.grid.features)
    note = _("The {shown} of {total} that lie furthest from normal.", shown=shown, total=total)
    return note if shown < total else ""
