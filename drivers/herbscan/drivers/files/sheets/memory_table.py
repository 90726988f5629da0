"""Reads an array or data frame with the checks of a sheet, while its spectra stay numbers."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herbscan.drivers.files.scan_file import Place, ScanFile
from herbscan.drivers.files.sheets.header import SheetHeader
from herbscan.drivers.files.sheets.orientation import axis_column
from herbscan.drivers.files.sheets.scans import read_sheet, read_split_rows
from herbscan.drivers.files.sheets.sheet import HEAD_BYTES, HEAD_LINES, MIN_HEAD_LINES, TextSheet, sheet_of_rows
from herbscan.drivers.files.spool import SpectraSpool
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.spectra import Floats

FIRST_ROW = 2  # messages count rows as a spreadsheet does, from the header


@dataclass(frozen=True, eq=False)
class MemoryTable:
    """A table that is in no file. Messages call it `name`. Each column is an array of numbers or of texts."""

    name: str
    header_rows: list[list[str]]
    columns: list[NDArray[Any]]
    index: NDArray[Any] | None = None  # the IDs, unless the user names a column of them

    def __str__(self) -> str:
        return self.name

    def read(self, options: ReadOptions, spool: SpectraSpool) -> list[ScanFile]:
        """Read the table. Unless it is a plain block of spectra, all its cells are read as a workbook's are."""
        if self.index is not None and not (options.id_column or options.roles):
            indexed = MemoryTable(self.name, [["sample_id", *self.header_rows[0]]], [self.index, *self.columns])
            return indexed.read(options, spool)
        block = None if options.roles else self._read_block(options, spool)
        return [block] if block else read_sheet(self._sheet(None), options, spool)

    def _read_block(self, options: ReadOptions, spool: SpectraSpool) -> ScanFile | None:
        """Read a table with one header and a row of numbers for each scan, or return None for any other."""
        shortest_row_bytes = 2 * len(self.columns) or 1
        head_rows = min(HEAD_LINES, MIN_HEAD_LINES + HEAD_BYTES // shortest_row_bytes)
        with closing(self._sheet(head_rows)) as head:
            if axis_column(head, options) or len(self.header_rows) > 1:
                return None
            header = SheetHeader(head, options, spool)
            points = [self.columns[column] for column in header.axis_columns]
            if header.record.line > 1 or not points or any(column.dtype == object for column in points):
                return None
            spectra = np.stack(points, axis=1, dtype=np.float64)
            is_gap = ~np.isfinite(spectra)
            if is_gap.all(axis=1).any():  # such a row may be a note or a blank line
                return None
            spectra[is_gap] = np.nan

            def load(places: Sequence[Place]) -> tuple[Floats, dict[int, str]]:
                values, problems = spectra[[place.number - FIRST_ROW for place in places]], {}
                for row in np.flatnonzero(np.isnan(values).any(axis=1)).tolist():
                    first, *more = np.flatnonzero(np.isnan(values[row]))
                    problems[row] = places[row].cell_problem(header.cells[header.axis_columns[first]], "", len(more))
                return values, problems

            others = [_texts(self.columns[column]) for column in header.other_columns]
            rows = ((FIRST_ROW + row, [cells[row] for cells in others]) for row in range(len(spectra)))
            return read_split_rows(head, header, rows, load, options, spool)

    def _sheet(self, most_rows: int | None) -> TextSheet:
        rows: Iterator[Sequence[str]] = zip(*(_texts(column[:most_rows]) for column in self.columns), strict=True)
        return sheet_of_rows(Path(self.name), chain(self.header_rows, rows), "row")


TableSource = Path | MemoryTable
"""Where a table is read from: a file, a folder or memory."""


def as_source(source: TableSource | str) -> TableSource:
    return source if isinstance(source, MemoryTable) else Path(source)


def on_disk(*sources: TableSource | None) -> tuple[Path, ...]:
    """Pick out the sources that an output could overwrite."""
    return tuple(source for source in sources if isinstance(source, Path))


def _texts(column: NDArray[Any]) -> list[str]:
    """Write a column as cells: each number with the fewest digits that give it back, and NaN as an empty cell."""
    return list(column) if column.dtype == object else ["" if isnan(cell) else str(cell) for cell in column]
