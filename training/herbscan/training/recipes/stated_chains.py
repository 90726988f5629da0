"""Builds a chain exactly as the user states it, step by step and on stated ranges.

A Savitzky–Golay filter drops half a window at each end. After `cut`, it runs across the gaps between the ranges.
"""

from collections.abc import Sequence
from math import factorial

import numpy as np

from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import Grid
from herbscan.models.language import _
from herbscan.models.spectra import Floats, describe_range
from herbscan.models.steps import (
    Chain,
    ColumnScaling,
    DetectorJoin,
    Detrend,
    MultiplicativeScatterCorrection,
    PointSelection,
    RangeSelection,
    SavitzkyGolay,
    SideBySide,
    StandardNormalVariate,
    Step,
)
from herbscan.training.recipes.pretreatments import AROUND_A_JOIN_POINTS, find_detector_join
from herbscan.training.recipes.stated_options import DETREND, USUAL_DEGREE, parse_ranges, savitzky_golay_settings

MIN_POINTS = 3
SCALING_POWERS = {"autoscale": 1.0, "pareto": 0.5}


def positions_after(chain: Sequence[Step], positions: Floats) -> Floats:
    """Return where on the axis each column lies once the chain has trimmed, thinned and selected them."""
    for step in chain:
        if isinstance(step, SavitzkyGolay):
            edge = len(step.taps) // 2
            positions = positions[edge : len(positions) - edge : step.stride]
        elif isinstance(step, RangeSelection):
            positions = positions[step.start : step.stop]
        elif isinstance(step, PointSelection):
            positions = positions[np.array(step.points)]
        elif isinstance(step, SideBySide):
            positions = np.concatenate([positions_after(part, positions) for part in step.chains])
    return positions


def stated_chain(steps: Sequence[str], ranges: str, rows: Floats, grid: Grid) -> Chain:
    """Fit the steps to `rows` in order. The ranges are cut where a step says `cut`, or else at the end."""
    chain: Chain = ()
    for name in steps if "cut" in steps else (*steps, "cut"):
        step = _cut(chain, ranges, grid) if name == "cut" else (_fitted_step(name, rows),)
        chain, rows = (*chain, *step), step[0].apply(rows) if step else rows
    return chain


def with_ranges(chain: Chain, ranges: str, grid: Grid) -> Chain:
    return (*chain, *_cut(chain, ranges, grid))


def _cut(before: Chain, ranges: str, grid: Grid) -> Chain:
    if ranges == "all":
        return ()
    positions = positions_after(before, np.array(grid.axis))
    is_kept = np.zeros(len(positions), dtype=bool)
    for low, high in parse_ranges(ranges):
        is_inside = (low <= positions) & (positions <= high)
        widest_step = np.diff(grid.axis).max()
        if is_inside.sum() < MIN_POINTS or low < grid.axis[0] - widest_step or high > grid.axis[-1] + widest_step:
            raise HerbscanError(
                _(
                    "The range {range} reaches beyond the spectra's {covered}, or holds under {fewest} of their "
                    "points. Give ranges inside that, in the same unit.",
                    range=describe_range(low, high, grid.unit),
                    covered=grid.describe(0, -1),
                    fewest=MIN_POINTS,
                )
            )
        is_kept |= is_inside
    return (PointSelection(points=np.flatnonzero(is_kept).tolist(), weights=[1] * is_kept.sum()),)


def _fitted_step(name: str, rows: Floats) -> Step:
    if settings := savitzky_golay_settings(name):
        window, degree, derivative = settings
        _require_points(name, rows, window + MIN_POINTS - 1)
        edge = window // 2
        powers = np.vander(np.linspace(-1, 1, window), degree + 1, increasing=True)
        taps = np.linalg.pinv(powers)[derivative] * factorial(derivative) / edge**derivative
        return SavitzkyGolay(derivative=derivative, taps=taps.tolist())
    if match := DETREND.fullmatch(name):
        _require_points(name, rows, (degree := int(match[1] or USUAL_DEGREE)) + 2)
        return Detrend(degree=degree)
    if name in SCALING_POWERS:
        return ColumnScaling.fit(rows, power=SCALING_POWERS[name])
    if name == "joined":
        _require_points(name, rows, 2 * AROUND_A_JOIN_POINTS + 4)
        return DetectorJoin(point=find_detector_join(rows))
    return MultiplicativeScatterCorrection.fit(rows) if name == "msc" else StandardNormalVariate()


def _require_points(step: str, rows: Floats, fewest: int) -> None:
    if rows.shape[1] < fewest:
        raise HerbscanError(
            _(
                "The step {step} needs {fewest} points, and only {count} are left. Narrow it, or put it earlier.",
                step=step,
                fewest=fewest,
                count=rows.shape[1],
            )
        )
