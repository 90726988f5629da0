"""Prepares scans for plotting over a method's normal band, and as their departure from the product."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from herbscan.appliance.records.gate_findings import on_instrument
from herbscan.models.answer import Answer, Status
from herbscan.models.departure import Departures, stretch_points, stretch_starts
from herbscan.models.fusion import table_grids, table_spans
from herbscan.models.grid import Grid, GridError
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.reasons import Cause
from herbscan.models.scan_checks import is_number
from herbscan.models.spectra import AXIS_TITLES, AxisUnit, Floats, Signal, Spectra

NORMAL_SD = 2  # which holds about 95 % of a good spectrum's points


@dataclass(frozen=True, eq=False)
class NormalBand:
    """The range that holds 99 % of the training scans, at each point of one table."""

    grid: Grid
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class DepartureCurve:
    """A sample's departure from the product, in standard deviations of the training spectra's own departures."""

    x_title: str
    y_title: str
    axis: Floats
    sd: Floats
    marked_sd: Floats  # the same where it is worst or outside the normal band, and elsewhere NaN


def axis_titles(grid: Grid, scans: Sequence[Spectra], likely_unit: AxisUnit = AxisUnit.UNSTATED) -> tuple[str, str]:
    """Return the x and y titles. Where the method leaves its unit or signal unstated, the scans may state it."""
    unit = grid.unit if grid.unit != AxisUnit.UNSTATED else scans[0].unit if scans else likely_unit
    is_absorbance = Signal.ABSORBANCE in (grid.signal, *(scan.as_absorbance().signal for scan in scans[:1]))
    x_title = _("Feature number") if grid.features else _(AXIS_TITLES[unit])
    return x_title, _("Absorbance") if is_absorbance else _("Signal")


def curve(grid: Grid, scan: Spectra) -> tuple[Floats, Floats]:
    """Return the x and y of a whole or partial scan in the method's units, with NaN for what cannot be drawn."""
    axis = np.array(grid.axis)
    try:
        values = grid.project(scan)[0]
    except GridError:  # a scan under way covers only part of the grid
        if (
            grid.features
            or not len(scan.axis)
            or (scan.unit != grid.unit and AxisUnit.UNSTATED not in (scan.unit, grid.unit))
        ):
            return np.empty(0), np.empty(0)
        axis, values = scan.axis, scan.as_absorbance().values[0]
    return axis, np.where(is_number(values), values, np.nan)


def normal_bands(method: Method) -> list[NormalBand]:
    """Return the normal band of each table that a method reads."""
    low, high = np.array(method.domain.normal.low), np.array(method.domain.normal.high)
    spans = zip(table_grids(method.grid), table_spans(method.grid), strict=True)
    return [NormalBand(grid, low[start:stop], high[start:stop]) for grid, (start, stop) in spans]


def mean_spectrum(grid: Grid, tables: Sequence[Sequence[Spectra]]) -> Floats:
    """Return the mean of each instrument's scans, end to end on a method's grid, or NaN if they do not cover it."""
    grids = table_grids(grid)
    if len(grids) == len(tables) and all(tables):
        with suppress(GridError):
            return np.hstack(
                [
                    np.vstack(list(map(one.project, scans))).mean(axis=0)
                    for one, scans in zip(grids, tables, strict=True)
                ]
            )
    return np.full(len(grid.axis), np.nan)


def departure_curve(
    method: Method, answer: Answer | None, tables: Sequence[Sequence[Spectra]]
) -> DepartureCurve | None:
    """Return the departure of the scans that an answer rests on, or None unless their spectrum is suspect.

    Of several instruments, it is that of the one which departs most. Features have a picture of their own.
    """
    if not (answer and answer.status == Status.OUT_OF_DOMAIN) or answer.reasons[0].cause == Cause.BEYOND_RANGE:
        return None
    if not is_number(mean := mean_spectrum(method.grid, tables)).all():
        return None
    (residuals,) = Departures(method).residuals(mean[None])
    by_table = [residuals[start:stop] for start, stop in table_spans(method.grid)]
    position = int(np.argmax([np.mean(part**2) for part in by_table]))
    grid, sd = table_grids(method.grid)[position], by_table[position]
    if grid.features:
        return None
    points = stretch_points(grid)
    (start,) = stretch_starts(sd[None] ** 2, points)
    is_marked = np.convolve(abs(sd) > NORMAL_SD, [1, 1, 1])[1:-1] > 0  # with its neighbours, so that one point shows
    is_marked[start : start + points] = True
    x_title = on_instrument(position + 1 if tables[1:] else 0, axis_titles(grid, tables[position])[0])
    return DepartureCurve(x_title, _("Departure (SD)"), np.array(grid.axis), sd, np.where(is_marked, sd, np.nan))
