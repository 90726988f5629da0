"""Preprocessing steps: frozen data with one `apply`, which training and the bench both run.

Every step takes (n_scans, n_points), treats each scan alone and leaves its input unchanged.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import AfterValidator, Field

from herbscan.models.common.frozen import Frozen
from herbscan.models.spectra import Floats, Indices

MIN_BLOCK_POINTS = 8
FEW_SCANS = 10
SMALLEST_LENGTH = 1e-150  # so that a flat scan gives zeros


class StandardNormalVariate(Frozen):
    """Centres each scan and divides it by its SD (Barnes, Dhanoa and Lister 1989)."""

    kind: Literal["snv"] = "snv"

    def apply(self, spectra: Floats) -> Floats:
        centred: Floats = spectra - spectra.sum(axis=1, keepdims=True) / spectra.shape[1]
        lengths = np.sqrt(np.vecdot(centred, centred))[:, None]
        centred *= spectra.shape[1] ** 0.5 / (lengths + SMALLEST_LENGTH)
        return centred


class MultiplicativeScatterCorrection(Frozen):
    """Removes each scan's offset and gain against a reference spectrum (Geladi, MacDougall and Martens 1985)."""

    kind: Literal["msc"] = "msc"
    reference: tuple[float, ...]

    @classmethod
    def fit(cls, spectra: Floats) -> Self:
        return cls(reference=spectra.mean(axis=0).tolist())

    def apply(self, spectra: Floats) -> Floats:
        reference = np.array(self.reference)
        shape = reference - reference.mean()
        gain = (spectra @ shape / (shape @ shape))[:, None]
        corrected: Floats = (spectra - spectra.mean(axis=1, keepdims=True)) / np.where(gain == 0, 1, gain)
        return corrected + float(reference.mean())


class SavitzkyGolay(Frozen):
    """Smooths or differentiates (Savitzky and Golay 1964).

    The edges are cut, derivatives are per point, and every `stride`-th point is kept.
    """

    kind: Literal["savitzky_golay"] = "savitzky_golay"
    derivative: Literal[0, 1, 2]
    taps: tuple[float, ...] = Field(min_length=3)  # frozen in training, so that no upgrade can move them
    stride: int = Field(default=1, ge=1, le=1000)

    @classmethod
    def design(cls, window: int, derivative: Literal[0, 1, 2], *, stride: int = 1) -> Self:
        """Make the filter that fits a parabola over `window` points."""
        powers = np.vander(np.arange(window) - (window - 1) / 2, 3, increasing=True)
        taps = np.linalg.pinv(powers)[derivative] * max(derivative, 1)
        return cls(derivative=derivative, taps=taps.tolist(), stride=stride)

    def apply(self, spectra: Floats) -> Floats:
        # A block of points at a time, as matrix products: BLAS does those far faster than a sliding dot product.
        stretches, band, n_filtered = _filter_blocks(self.taps, self.stride, spectra.shape[1])
        n_scans, block_points = len(spectra), band.shape[1]
        if n_scans < FEW_SCANS or n_filtered < block_points:  # one product on a copy, which takes the fewest calls
            blocks = spectra.take(stretches, axis=1, mode="clip").reshape(-1, len(band)) @ band
            return blocks.reshape(n_scans, len(stretches) * block_points)[:, :n_filtered]
        filtered, n_whole = np.empty((n_scans, n_filtered)), n_filtered - n_filtered % block_points
        windows = sliding_window_view(spectra, len(band), axis=1)[:, :: block_points * self.stride]
        blocks = filtered[:, :n_whole].reshape(n_scans, -1, block_points)
        np.matmul(windows.swapaxes(0, 1), band, out=blocks.swapaxes(0, 1))
        rest = spectra[:, n_whole * self.stride :]
        filtered[:, n_whole:] = rest @ band[: rest.shape[1], : n_filtered - n_whole]
        return filtered


@lru_cache(maxsize=256)
def _filter_blocks(taps: tuple[float, ...], stride: int, n_points: int) -> tuple[Indices, Floats, int]:
    """Return the points that each block reads, the matrix that filters them, and the number of filtered points."""
    block_points, n_filtered = max(MIN_BLOCK_POINTS, 2 * len(taps) // stride), (n_points - len(taps)) // stride + 1
    band = np.zeros(((block_points - 1) * stride + len(taps), block_points))
    for column in range(block_points):
        band[column * stride : column * stride + len(taps), column] = taps
    return np.arange(0, n_filtered, block_points)[:, None] * stride + np.arange(len(band)), band, n_filtered


class Detrend(Frozen):
    """Subtracts each scan's own least-squares polynomial."""

    kind: Literal["detrend"] = "detrend"
    degree: int = Field(default=2, ge=0, le=6)

    def apply(self, spectra: Floats) -> Floats:
        basis = np.linalg.qr(np.vander(np.linspace(-1, 1, spectra.shape[1]), self.degree + 1)).Q
        trend: Floats = (spectra @ basis) @ basis.T
        return spectra - trend


class RangeSelection(Frozen):
    """Keeps the points from `start` up to, but not including, `stop`."""

    kind: Literal["range"] = "range"
    start: int = Field(ge=0)
    stop: int = Field(gt=0)

    def apply(self, spectra: Floats) -> Floats:
        return spectra[:, self.start : self.stop]


class ColumnScaling(Frozen):
    """Subtracts a centre from each column, and multiplies it by a gain."""

    kind: Literal["column_scaling"] = "column_scaling"
    centres: tuple[float, ...]
    gains: tuple[float, ...]

    @staticmethod
    def centres_and_gains(spectra: Floats, power: float) -> tuple[Floats, Floats]:
        """Centre each column and divide it by SD**power: 0 only centres, 0.5 is Pareto scaling, 1 autoscales."""
        centres, spread = spectra.mean(axis=0), spectra.std(axis=0)
        # A column that varies by rounding alone must not be blown up to the size of the others.
        varies = spread > 1e-9 * np.maximum(abs(centres), 1e-3 * spread.max())
        return centres, np.where(varies, 1 / np.where(varies, spread, 1) ** power, 0)

    @classmethod
    def fit(cls, spectra: Floats, *, power: float = 1) -> Self:
        centres, gains = cls.centres_and_gains(spectra, power)
        return cls(centres=centres.tolist(), gains=gains.tolist())

    def apply(self, spectra: Floats) -> Floats:
        scaled: Floats = spectra - self._arrays.centres
        scaled *= self._arrays.gains
        return scaled

    @cached_property
    def _arrays(self) -> "_ScalingArrays":
        return _ScalingArrays(np.array(self.centres), np.array(self.gains))

    def __hash__(self) -> int:
        # Hashing thousands of numbers would take longer than applying them to a spectrum.
        return hash((self.centres[:2], self.gains[:2]))


@dataclass(frozen=True, eq=False)
class _ScalingArrays:
    centres: Floats
    gains: Floats


class DetectorJoin(Frozen):
    """Removes the step between two detectors by moving the second; `point` is its first point."""

    kind: Literal["detector_join"] = "detector_join"
    point: int = Field(ge=2)
    window: int = Field(default=5, ge=2)

    def apply(self, spectra: Floats) -> Floats:
        window = min(self.window, self.point, spectra.shape[1] - self.point)
        # Each side's straight line, read half a point past its end, should meet the other's.
        to_join = np.linalg.pinv(np.vander(np.arange(window) + 0.5, 2, increasing=True))[0]
        before = spectra[:, self.point - window : self.point] @ to_join[::-1]
        after = spectra[:, self.point : self.point + window] @ to_join
        joined = spectra.copy()
        joined[:, self.point :] -= (after - before)[:, None]
        return joined


class PointSelection(Frozen):
    """Keeps the given points, each multiplied by its weight."""

    kind: Literal["points"] = "points"
    points: tuple[Annotated[int, Field(ge=0)], ...] = Field(min_length=1)
    weights: tuple[float, ...]

    def apply(self, spectra: Floats) -> Floats:
        weighted: Floats = spectra[:, np.array(self.points)] * np.array(self.weights)
        return weighted


class SideBySide(Frozen):
    """Sends the same scans through each chain, and joins the results end to end."""

    kind: Literal["side_by_side"] = "side_by_side"
    chains: tuple["Chain", ...] = Field(min_length=1)

    def apply(self, spectra: Floats) -> Floats:
        return np.hstack([apply_chain(chain, spectra) for chain in self.chains])


@lru_cache(maxsize=256)
def _interned(step: Frozen) -> Frozen:
    """Return one object for equal steps, which `Views` then finds without comparing their numbers."""
    return step


Step = Annotated[
    StandardNormalVariate
    | MultiplicativeScatterCorrection
    | SavitzkyGolay
    | Detrend
    | RangeSelection
    | ColumnScaling
    | DetectorJoin
    | PointSelection
    | SideBySide,
    Field(discriminator="kind"),
    AfterValidator(_interned),
]
Chain = tuple[Step, ...]


def apply_chain(chain: Iterable[Step], spectra: Floats) -> Floats:
    for step in chain:
        spectra = step.apply(spectra)
    return spectra


class Views:
    """Caches the same spectra through many chains, so that each shared beginning is computed once."""

    def __init__(self, spectra: Floats) -> None:
        self._spectra = spectra
        self._after: dict[Step, Views] = {}

    def __getitem__(self, chain: Chain) -> Floats:
        views = self
        for step in chain:
            if (after := views._after.get(step)) is None:
                after = views._after[step] = Views(step.apply(views._spectra))
            views = after
        return views._spectra
