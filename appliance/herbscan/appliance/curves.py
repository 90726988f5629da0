"""Scans made ready to draw over a method's normal band."""

from collections.abc import Sequence

import numpy as np

from herbscan.appliance.words import word
from herbscan.models.grid import Grid, GridError
from herbscan.models.product import Language
from herbscan.models.scan_checks import is_number
from herbscan.models.spectra import AxisUnit, Floats, Signal, Spectra

AXIS_WORDS = {AxisUnit.NM: "wavelength", AxisUnit.PER_CM: "wavenumber", AxisUnit.RAMAN_SHIFT: "raman_shift"}


def axis_titles(grid: Grid, scans: Sequence[Spectra], language: Language = "en") -> tuple[str, str]:
    """Where the method leaves its unit or signal unstated, the scans may state it."""
    unit = scans[0].unit if scans and grid.unit == AxisUnit.UNSTATED else grid.unit
    is_absorbance = Signal.ABSORBANCE in (grid.signal, *(scan.as_absorbance().signal for scan in scans[:1]))
    across = "features" if grid.features else AXIS_WORDS.get(unit, "unstated_axis")
    return word(across, language), word("absorbance" if is_absorbance else "signal", language)


def curve(grid: Grid, scan: Spectra) -> tuple[Floats, Floats]:
    """A whole or partial scan in the method's units, with NaN for what cannot be drawn."""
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
