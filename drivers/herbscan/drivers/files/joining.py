"""Joins open files into one table, whole or a chunk of samples at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from herbscan.drivers.files.cells import NAMES_SHOWN, name_key
from herbscan.drivers.files.replicates import find_copies, find_id_collisions
from herbscan.drivers.files.scan_file import FileError, ScanFile
from herbscan.drivers.files.table import Table, concatenate
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _, listed
from herbscan.models.samples import number_in_order
from herbscan.models.spectra import FOREIGN_SIGNALS, AxisUnit, Indices, Signal, Spectra, first_stated_signal

if TYPE_CHECKING:  # it loads pydantic, which files on one axis do not need
    from herbscan.models.grid import Grid

CHUNK_VALUES = 400_000  # about 125 triplicates of 1,050 points; larger chunks are no faster
NO_WAVELENGTHS = N_("it has no wavelength columns, unlike the other files. Leave it out.")


def join_files(files: Sequence[ScanFile]) -> Table:
    """Join the files into one table.

    Files on one axis keep it; otherwise all are put on the grid of one that the others cover.
    """
    joined = JoinedFiles(files, _common_grid(files))
    table = joined.whole()
    return replace(table, warnings=joined.warnings())


def _common_grid(files: Sequence[ScanFile]) -> Grid | None:
    """Choose a grid that every file can be put on, or return None if they already share one."""
    distinct_files = list({file.join_key: file for file in reversed(files)}.values())[::-1]
    if len(distinct_files) == 1:
        return None
    from herbscan.models.grid import Grid, GridError

    templates = []
    for file in distinct_files:
        if file.template is None:
            raise FileError(file.path, _(NO_WAVELENGTHS))
        templates.append(file.template)
    # What one file states is kept, so that a conflict between two others cannot hide behind one that states nothing.
    grids = [Grid.of(template) for template in sorted(templates, key=lambda template: len(template.axis))]
    unit = next((grid.unit for grid in grids if grid.unit != AxisUnit.UNSTATED), AxisUnit.UNSTATED)
    signal = first_stated_signal(grid.signal for grid in grids)
    signals = [template.signal for template in templates]
    if Signal.UNSTATED in signals and (signal not in signals or signal in FOREIGN_SIGNALS):
        path = distinct_files[signals.index(Signal.UNSTATED)].path
        raise FileError(path, _("it does not state its signal, and others are not absorbance. Give --signal."))
    for grid in grids:
        grid = grid.model_copy(update={"signal": signal, "unit": unit if grid.unit == AxisUnit.UNSTATED else grid.unit})
        with suppress(GridError):
            for template in templates:
                grid.project(template)
            return grid
    described = (
        _(
            "{name} has {span} ({signal} signal)",
            name=file.path.name,
            span=Grid.of(template).describe(0, len(template.axis) - 1),
            signal=_(template.signal),
        )
        for file, template in zip(distinct_files, templates, strict=True)
    )
    raise HerbscanError(
        _("The files cannot be joined: {files}. Export them with one range and signal.", files=listed(described, 4))
    )


class JoinedFiles:
    """The rows of several open files, in order. With a grid, their spectra or features are put on it."""

    def __init__(self, files: Sequence[ScanFile], grid: Grid | None, repack_limit: float | None = None) -> None:
        self._files, self._grid, self._repack_limit = files, grid, repack_limit
        self._starts = np.cumsum([0, *(len(file.ids) for file in files)])
        self._copies: list[str] = []
        self._collisions: list[str] = []
        # `Origin` in one file and `origin` in the next are one column, unless one file has both.
        spellings: dict[str, str] = {}
        self._columns = []
        for file in files:
            name_counts = Counter(map(name_key, file.columns))
            self._columns.append(
                {
                    spellings.setdefault(name_key(name), name) if name_counts[name_key(name)] == 1 else name: cells
                    for name, cells in file.columns.items()
                }
            )

    def whole(self) -> Table:
        return self._table(np.arange(self._starts[-1]))

    def chunks(self) -> Iterator[Table]:
        """Yield tables of whole samples in order of first appearance, however far apart a sample's scans lie."""
        samples = number_in_order(sample_id for file in self._files for sample_id in file.ids)
        points = max((len(file.template.axis) for file in self._files if file.template is not None), default=100)
        counts = np.bincount(samples)
        chunk_of_row = ((np.cumsum(counts) - counts) // max(1, CHUNK_VALUES // points))[samples]
        order = np.argsort(chunk_of_row, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(chunk_of_row[order])) + 1):
            yield self._table(rows)

    def warnings(self) -> list[str]:
        """Return the warnings so far. They are complete once every row has been read."""
        warnings = [warning for file in self._files for warning in file.warnings]
        if self._copies:
            warnings.append(_("Exact copies of an earlier row count once: {copies}.", copies=listed(self._copies, 5)))
        if self._collisions:
            warnings.append(
                _(
                    "The same ID stands in several files for scans that do not agree: {ids}. Each file's "
                    "scans are a sample of their own, with the file's name after the ID.",
                    ids=listed(self._collisions, NAMES_SHOWN),
                )
            )
        return warnings

    def _table(self, rows: Indices) -> Table:
        """Load `rows`, which ascend and count through all the files. Drop copies and rename colliding IDs."""
        file_numbers, first_rows = np.unique(np.searchsorted(self._starts, rows, "right") - 1, return_index=True)
        rows_by_file = dict(zip(file_numbers.tolist(), np.split(rows, first_rows[1:]), strict=True))
        # Resampling costs about the same for one scan as for a thousand, so like files go through it together.
        table = concatenate(
            self._on_grid(concatenate(self._load_rows(n, (rows_by_file[n] - self._starts[n]).tolist()) for n in run))
            for __, run in groupby(rows_by_file, lambda number: self._files[number].join_key)
        )
        if copies := find_copies(table):
            self._copies += [f"{table.places[row]} ({table.ids[row]})" for row in copies]
            table = table.take(np.delete(np.arange(len(table.ids)), copies).tolist())
        if len(rows_by_file) > 1 and (collisions := find_id_collisions(table, self._repack_limit)):
            self._collisions += collisions
            table = replace(table, ids=self._disambiguated_ids(table, set(collisions)))
        return table

    def _disambiguated_ids(self, table: Table, collisions: set[str]) -> list[str]:
        """Return the IDs, with the file's name added to each colliding one."""
        name_counts = Counter(path.name for path in {file.path for file in self._files})
        return [
            f"{sample_id} ({place.path.name if name_counts[place.path.name] == 1 else place.path})"
            if sample_id in collisions
            else sample_id
            for sample_id, place in zip(table.ids, table.places, strict=True)
        ]

    def _load_rows(self, number: int, rows: list[int]) -> Table:
        file, grid = self._files[number], self._grid
        malformed = {position: file.malformed[row] for position, row in enumerate(rows) if row in file.malformed}
        table = Table(
            ids=[file.ids[row] for row in rows],
            spectra=None,
            columns={name: [cells[row] for row in rows] for name, cells in self._columns[number].items()},
            places=[file.places[row] for row in rows],
            sources=[file.sources[row] for row in rows],
            problems=malformed,
            malformed=frozenset(malformed),
            warnings=[],
        )
        if grid and grid.features:
            if not set(map(name_key, grid.features)).isdisjoint(map(name_key, file.point_headers)):
                points = zip(file.point_headers, file.load(rows)[0].T.tolist(), strict=True)
                table.columns.update({header: list(map("{:.17e}".format, values)) for header, values in points})
            return replace(table, spectra=table.features(grid.features))
        if file.template is None:
            return table
        values, problems = file.load_corrected(rows)
        return replace(table, spectra=replace(file.template, values=values, source=table.source), problems=problems)

    def _on_grid(self, table: Table) -> Table:
        if (grid := self._grid) is None or grid.features or table.spectra is None:
            return table
        values = grid.project(table.spectra)
        return replace(table, spectra=Spectra(np.array(grid.axis), values, grid.unit, grid.signal, table.source))
