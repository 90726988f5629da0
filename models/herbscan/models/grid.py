"""The axis that a method works on, and how other spectra get onto it."""

from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import Field

from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.frozen import Frozen
from herbscan.models.language import _, listed
from herbscan.models.spectra import MAX_POINTS, NM_PER_CM, AxisUnit, Floats, Indices, Signal, Spectra, describe_range

SAME_POINT_STEPS = 0.05  # headers are rounded on export, so points this close count as the same
FINER_BELOW = 0.75
GAP_STEPS = 4
RESAMPLED_AT_ONCE = 200_000  # values; keeps the work in the processor's cache
MIN_SPECTRAL_POINTS = 30


class GridError(HerbscanError):
    """The spectra cannot be put on a method's grid."""


class Grid(Frozen):
    """An axis with its unit and signal, or the names of a table's features."""

    axis: tuple[float, ...] = Field(min_length=1, max_length=MAX_POINTS)
    unit: AxisUnit = AxisUnit.UNSTATED
    signal: Signal = Signal.UNSTATED
    features: tuple[str, ...] = ()

    @classmethod
    def of(cls, spectra: Spectra) -> Self:
        """Return the grid of these spectra: rising, and in absorbance where they can be converted."""
        empty = spectra.take(slice(0)).as_absorbance().rising()
        return cls(axis=tuple(empty.axis.tolist()), unit=empty.unit, signal=empty.signal, features=empty.features)

    @property
    def is_spectral(self) -> bool:
        """Whether the points are neighbours on a curve long enough to filter."""
        return not self.features and len(self.axis) >= MIN_SPECTRAL_POINTS

    def describe(self, first_point: int, last_point: int) -> str:
        """Name a stretch of the axis, or a feature, for a message."""
        if self.features:
            return self.features[first_point]
        return describe_range(self.axis[first_point], self.axis[last_point], self.unit)

    def project(self, spectra: Spectra) -> Floats:
        """Put spectra on this grid. A finer axis is averaged down; nothing is extrapolated."""
        if self.features or spectra.features:
            return self._pick_features(spectra)
        spectra = self._in_grid_unit(self._in_grid_signal(spectra)).rising()
        if tuple(spectra.axis.tolist()) == self.axis:
            return spectra.values
        target = np.array(self.axis)
        steps = _nearest_step(target)
        self._require_cover(spectra, target, SAME_POINT_STEPS * steps)
        return _resample(spectra, target)

    def _pick_features(self, spectra: Spectra) -> Floats:
        if not self.features:
            raise GridError(
                _("The method needs spectra, but there are no wavelength columns. Give a table of spectra.")
            )
        if missing := [name for name in self.features if name not in spectra.features]:
            raise GridError(
                _("The method needs the columns {missing}, which are missing. Add them.", missing=listed(missing))
            )
        return spectra.values[:, [spectra.features.index(name) for name in self.features]]

    def _in_grid_signal(self, spectra: Spectra) -> Spectra:
        spectra = spectra.as_absorbance()
        if Signal.UNSTATED not in (spectra.signal, self.signal) and spectra.signal != self.signal:
            raise GridError(
                _(
                    "The spectra are {signal}, but the method was trained on {trained}. Export them as {trained}.",
                    signal=_(spectra.signal),
                    trained=_(self.signal),
                )
            )
        return spectra

    def _in_grid_unit(self, spectra: Spectra) -> Spectra:
        units = {spectra.unit, self.unit}
        if len(units) == 1 or AxisUnit.UNSTATED in units:
            return spectra
        if AxisUnit.RAMAN_SHIFT in units or spectra.axis.min() <= 0:
            raise GridError(
                _(
                    "The spectra's axis is in {unit} and the method's in {trained}; one cannot be turned "
                    "into the other. Use a method made for this kind of instrument.",
                    unit=spectra.unit,
                    trained=self.unit,
                )
            )
        return replace(spectra, axis=NM_PER_CM / spectra.axis, unit=self.unit)

    def _require_cover(self, spectra: Spectra, target: Floats, tolerance: Floats) -> None:
        axis = spectra.axis
        after = np.searchsorted(axis, target)
        left, right = axis[np.maximum(after - 1, 0)], axis[np.minimum(after, len(axis) - 1)]
        on_point = np.minimum(abs(target - left), abs(right - target)) <= tolerance
        usual_step = np.median(np.diff(axis)) if len(axis) > 1 else 0
        in_gap = right - left > np.maximum(GAP_STEPS * usual_step, 2 * _nearest_step(target))
        missing = ~on_point & ((target < axis[0]) | (target > axis[-1]) | in_gap)
        if missing.any():
            unit = spectra.unit if self.unit == AxisUnit.UNSTATED else self.unit
            runs = np.flatnonzero(np.diff(np.r_[False, missing, False])).reshape(-1, 2)
            lacking = _(" and ").join(describe_range(target[start], target[stop - 1], unit) for start, stop in runs[:4])
            raise GridError(
                _(
                    "The spectra cover {covered}, but the method needs {needed}: {lacking} is missing. Scan "
                    "the whole range, or use a method trained on this instrument's range.",
                    covered=describe_range(axis[0], axis[-1], unit),
                    needed=describe_range(target[0], target[-1], unit),
                    lacking=lacking,
                )
            )


def _nearest_step(axis: Floats) -> Floats:
    steps = np.diff(axis)
    return np.minimum(np.r_[steps[:1], steps], np.r_[steps, steps[-1:]]) if len(steps) else np.zeros(1)


def _resample(spectra: Spectra, target: Floats) -> Floats:
    """Resample spectra, each point as a weighted mean of the source points within one source step of its cell."""
    points, weights, starts = _resampling(spectra.axis.astype(np.float64).tobytes(), target.tobytes())
    resampled = np.empty((len(spectra), len(target)))
    rows = max(1, RESAMPLED_AT_ONCE // len(points))
    with np.errstate(invalid="ignore", over="ignore"):
        for block in (slice(row, row + rows) for row in range(0, len(spectra), rows)):
            resampled[block] = np.add.reduceat(spectra.values[block, points] * weights, starts, axis=1)
    return resampled


@lru_cache(maxsize=8)
def _resampling(axis_bytes: bytes, target_bytes: bytes) -> tuple[Indices, Floats, Indices]:
    """Return every cell's source points and their weights, end to end, and where each cell starts among them."""
    axis, target = np.frombuffer(axis_bytes), np.frombuffer(target_bytes)
    steps = _nearest_step(target)
    source_steps = np.interp(target, axis, _nearest_step(axis))
    nearest = axis[np.rint(np.interp(target, axis, np.arange(len(axis)))).astype(np.intp)]
    finer = source_steps < FINER_BELOW * steps
    centres = np.where(~finer & (abs(nearest - target) <= SAME_POINT_STEPS * steps), nearest, target)
    centres = centres.clip(axis[0], axis[-1])
    # Cells shrink evenly at the ends of the source, so that no point is pulled to one side.
    halves = np.where(finer, np.minimum(steps / 2, np.minimum(centres - axis[0], axis[-1] - centres)), 0)
    lows, highs = centres - halves, centres + halves
    firsts = np.maximum(np.searchsorted(axis, lows, "right") - 1, 0)
    lasts = np.minimum(np.searchsorted(axis, highs), len(axis) - 1)
    cells = [np.arange(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]
    weights = [_cell_weights(axis[cell], low, high) for cell, low, high in zip(cells, lows, highs, strict=True)]
    return np.concatenate(cells), np.concatenate(weights), np.cumsum([0, *map(len, cells[:-1])])


def _cell_weights(knots: Floats, low: float, high: float) -> Floats:
    """Return weights that give the mean, from `low` to `high`, of the straight lines through the knots."""
    if len(knots) == 1:
        return np.ones(1)
    starts, stops = knots[:-1].clip(low, high), knots[1:].clip(low, high)
    shares = (stops - starts) / (high - low) if high > low else np.ones(1)
    towards_next = ((starts + stops) / 2 - knots[:-1]) / np.diff(knots)
    weights: Floats = np.r_[shares * (1 - towards_next), 0] + np.r_[0, shares * towards_next]
    return weights
