"""A table's scans on their own grid, and the faults that keep them from being trained on."""

from collections.abc import Collection

import numpy as np

from herbscan.drivers.files import Table
from herbscan.drivers.files.vocabulary import names_an_axis
from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import MIN_SPECTRAL_POINTS, Grid
from herbscan.models.language import _
from herbscan.models.scan_checks import faulty_scans, is_number
from herbscan.models.spectra import Floats, Spectra
from herbscan.training.reading.targets import MIN_SAMPLES

# What the bench writes beside a set's scans. These may be numbers, but no instrument gives them with the next sample.
SAMPLE_DETAILS = ("lot", "supplier", "origin", "declared_origin", "moisture_percent", "instrument_serial")


def scans_of(table: Table, not_features: Collection[str], grid: Grid | None = None) -> tuple[Grid, Floats]:
    """Return a table's grid and scans. Without wavelength columns, the other numeric columns are features."""
    spectra = table.spectra if table.spectra is not None else _features(table, not_features)
    grid = grid or Grid.of(spectra)
    return grid, np.ascontiguousarray(grid.project(spectra))


def _features(table: Table, not_features: Collection[str]) -> Spectra:
    details = SAMPLE_DETAILS if "instrument_serial" in table.columns else ()
    names = [name for name in table.numeric_columns() if name not in (*not_features, *details)]
    if not names:
        raise HerbscanError(
            _(
                "The table has no wavelength columns and no other numeric columns to learn from. Head each point of "
                "the spectrum with its wavelength, such as 400, 402, 404."
            )
        )
    is_long = len(table.ids) >= MIN_SPECTRAL_POINTS * len(set(table.ids))
    if is_long and (axis := next(filter(names_an_axis, names), None)):
        raise HerbscanError(
            _(
                "The table has a row for each {axis} of a sample. Give each scan one row, with its wavelengths as "
                "column headers; a spreadsheet's pivot table does that.",
                axis=axis,
            )
        )
    return table.features(names)


def scan_faults(table: Table, grid: Grid, scans: Floats) -> dict[str, str]:
    """Say what is wrong with the first faulty scan of each sample that has one."""
    broken, flat = faulty_scans(scans, are_spectra=not grid.features)
    faults: dict[str, str] = {}
    for row in np.flatnonzero(broken | flat).tolist():
        point = int(np.argmin(is_number(scans[row])))
        gap = table.problems.get(row) or _("it has no usable number at {place}", place=grid.describe(point, point))
        faults.setdefault(table.ids[row], gap.rstrip(".") if broken[row] else _("it is a flat line"))
    return faults


def faulty_scan_error(faults: dict[str, str]) -> HerbscanError:
    (sample, fault), *others = faults.items()
    if others:
        return HerbscanError(
            _(
                "A scan of sample {sample} cannot be trained on: {fault}. {count:,} samples have such faults. Correct "
                "them, or leave them out with --exclude.",
                sample=sample,
                fault=fault,
                count=len(faults),
            )
        )
    return HerbscanError(
        _(
            "A scan of sample {sample} cannot be trained on: {fault}. Correct it, or leave it out with --exclude.",
            sample=sample,
            fault=fault,
        )
    )


def require_something_to_learn(scans: Floats, n_samples: int) -> None:
    if n_samples < MIN_SAMPLES:
        raise HerbscanError(
            _(
                "There are only {count} samples (rows that share an ID are one sample); a method needs at least "
                "{fewest}, and 100 or more to be good. Scan more samples.",
                count=n_samples,
                fewest=MIN_SAMPLES,
            )
        )
    if not np.ptp(scans, axis=0).any():
        raise HerbscanError(_("Every scan is the same, so there is nothing to learn from. Check the export."))
