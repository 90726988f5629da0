"""Reads the samples that both instruments scanned, pairs them by ID and puts them on the method's grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herbscan.drivers.files import ReadOptions, Table, read_tables
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import SAME_POINT_STEPS, Grid
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.samples import sample_means
from herbscan.models.scan_checks import faulty_scans
from herbscan.models.spectra import NM_PER_CM, AxisUnit, Floats, Indices, Signal, Source, Spectra
from herbscan.training.output.text import first_few

MIN_SHARED = 8
MAX_SHARED = 500
MIN_COVERED = 0.5  # of the method's range


@dataclass(frozen=True)
class InstrumentScans:
    """One instrument's scans of the shared samples."""

    grid: Grid
    scans: Floats
    sample_of_scan: Indices

    @property
    def means(self) -> Floats:
        return sample_means(self.scans, self.sample_of_scan)

    @property
    def counts(self) -> Indices:
        return np.bincount(self.sample_of_scan)


@dataclass(frozen=True)
class SharedSamples:
    """The scans of the same samples on the primary and the secondary instrument."""

    ids: list[str]
    primary: InstrumentScans
    secondary: InstrumentScans
    covered: slice  # the method's points that the second instrument has
    notes: list[str]


def read_shared(
    method: Method,
    primary: Sequence[TableSource],
    secondary: Sequence[TableSource],
    options: ReadOptions,
    secondary_options: ReadOptions,
) -> SharedSamples:
    first, second = read_tables(primary, options), read_tables(secondary, secondary_options)
    first_spectra, second_spectra = spectra_for(method, first), spectra_for(method, second)
    ids = sorted(set(first.ids) & set(second.ids))
    if not MIN_SHARED <= len(ids) <= MAX_SHARED:
        raise HerbscanError(
            _(
                "{count} sample IDs stand in both the primary ({primary}) and the secondary files ({secondary}); a "
                "transfer takes {fewest} to {most}. Scan about 20 samples on both instruments, under the same IDs.",
                count=len(ids),
                primary=first_few(list(dict.fromkeys(first.ids))),
                secondary=first_few(list(dict.fromkeys(second.ids))),
                fewest=MIN_SHARED,
                most=MAX_SHARED,
            )
        )
    notes = [*first.warnings, *second.warnings]
    if unpaired := sorted(set(second.ids) - set(ids)):
        notes.append(_("Not used, having no scan from the first instrument: {names}.", names=first_few(unpaired)))
    grid, covered = _second_grid(method.grid, second_spectra)
    return SharedSamples(
        ids,
        _instrument_scans(first, first_spectra, method.grid, ids),
        _instrument_scans(second, second_spectra, grid, ids),
        covered,
        notes,
    )


def require_same_kind(method: Method, table: Table) -> None:
    """Refuse simulated scans for a real method, and any others for a simulated one."""
    if any((source == Source.SIMULATOR) != method.simulated for source in table.sources):
        raise HerbscanError(
            _(
                "Of the method and the scans in {file}, one is simulated and the other is not. Use real scans with a "
                "real method, and simulated ones with a simulated method.",
                file=table.places[0].path.name,
            )
        )


def spectra_for(method: Method, table: Table) -> Spectra:
    """Return a table's spectra or features for a method that reads one table."""
    require_same_kind(method, table)
    if method.grid.features:
        return table.features(method.grid.features)
    if table.spectra is None:
        raise HerbscanError(
            _("{file} has no wavelength columns. Give a table of spectra.", file=table.places[0].path.name)
        )
    return table.spectra


def _second_grid(grid: Grid, spectra: Spectra) -> tuple[Grid, slice]:
    """Return the method's grid, cut to the second instrument's range, and the slice of points that it keeps."""
    if grid.features:
        return grid, slice(0, len(grid.axis))
    instrument_grid, axis = Grid.of(spectra), np.array(grid.axis)
    ends = np.array([instrument_grid.axis[0], instrument_grid.axis[-1]])
    if {instrument_grid.unit, grid.unit} == {AxisUnit.NM, AxisUnit.PER_CM} and ends.min() > 0:
        ends = NM_PER_CM / ends[::-1]
    slack = SAME_POINT_STEPS * np.diff(axis).min(initial=axis[-1] - axis[0])
    start, stop = int(np.searchsorted(axis, ends[0] - slack)), int(np.searchsorted(axis, ends[1] + slack, "right"))
    if stop - start < MIN_COVERED * len(axis):
        raise HerbscanError(
            _(
                "The second instrument covers {own}, which is under half of the method's {needed}. If their units "
                "differ, train with --unit and give --secondary-unit; otherwise train a method on this instrument.",
                own=instrument_grid.describe(0, len(instrument_grid.axis) - 1),
                needed=grid.describe(0, len(axis) - 1),
            )
        )
    unit = instrument_grid.unit if grid.unit == AxisUnit.UNSTATED else grid.unit
    signal = instrument_grid.signal if grid.signal == Signal.UNSTATED else grid.signal
    return Grid(axis=grid.axis[start:stop], unit=unit, signal=signal), slice(start, stop)


def _instrument_scans(table: Table, spectra: Spectra, grid: Grid, ids: list[str]) -> InstrumentScans:
    numbers = {sample_id: number for number, sample_id in enumerate(ids)}
    rows = [row for row, sample_id in enumerate(table.ids) if sample_id in numbers]
    rows.sort(key=table.ids.__getitem__)  # the same bytes, however the file is sorted
    scans = np.ascontiguousarray(grid.project(replace(spectra, values=spectra.values[rows])))
    broken, flat = faulty_scans(scans, are_spectra=not grid.features)
    if bad := [rows[row] for row in np.flatnonzero(broken | flat)]:
        raise HerbscanError(
            _(
                "The scan of {sample} in {place} has a gap or is a flat line. Correct or remove it.",
                sample=table.ids[bad[0]],
                place=table.places[bad[0]],
            )
        )
    return InstrumentScans(grid, scans, np.array([numbers[table.ids[row]] for row in rows]))
