"""The chosen scans and HPLC sheet, read and joined by sample ID."""

import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from herbscan.appliance.calibrate.base_method import BaseMethod
from herbscan.appliance.calibrate.held_tables import (
    FileStamp,
    HeldTables,
    file_stamps,
    hold,
    require_same_stamps,
    table_name,
    write_held,
)
from herbscan.appliance.calibrate.lab_scans import LabScans
from herbscan.appliance.calibrate.trainer import scratch_folder
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.saved_roles import with_saved_roles
from herbscan.appliance.lab.store import Lab
from herbscan.drivers.files import Table, read_tables
from herbscan.drivers.files.cells import name_key
from herbscan.drivers.files.references import (
    match_ids,
    matching_headers,
    read_reference_sheet,
    read_scans_for_sheet,
    sample_indices_of_rows,
)
from herbscan.drivers.files.table import is_missing_value
from herbscan.drivers.read_options import AS_FOUND, ReadOptions, SignalName, UnitName, for_further_tables
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import is_number
from herbscan.models.fusion import table_grids
from herbscan.models.kept_samples import spectra_on
from herbscan.models.language import _, listed
from herbscan.models.spectra import Source, Spectra

MIN_MEASUREMENTS = 2
STARTS_WITH_A_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*(%|±|\+/-|[mµμu]?g/|$)")


@dataclass(frozen=True)
class DataSources:
    """The scans and the HPLC sheet that the analyst has chosen."""

    lab_scans: tuple[LabScans, ...] = ()
    files: tuple[Path, ...] = ()
    sheet: Path | None = None
    unit: UnitName | None = None  # of the axis, and what the values are, where a file does not say
    signal: SignalName | None = None
    further: tuple[tuple[Path, ...], ...] = ()  # the files of each further table, for a fused method

    @property
    def has_scans(self) -> bool:
        return bool(self.lab_scans or self.files)

    @property
    def paths(self) -> list[Path]:
        return [*self.files, *chain.from_iterable(self.further), *filter(None, [self.sheet])]

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(unit=self.unit, signal=self.signal)


@dataclass(frozen=True)
class SampleColumn:
    """A column beside the spectra or in the sheet, with a cell for each sample."""

    header: str
    in_sheet: bool
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if not is_missing_value(cell)]

    def filled_from(self, other: "SampleColumn | None") -> "SampleColumn":
        """Return a copy whose empty cells are taken from `other`."""
        fallbacks = other.cells if other else self.cells
        return replace(
            self, cells=[cell.strip() or fallback for cell, fallback in zip(self.cells, fallbacks, strict=True)]
        )

    @cached_property
    def is_numeric(self) -> bool:
        filled = self.filled
        return 2 * sum(is_number(cell) or bool(STARTS_WITH_A_NUMBER.match(cell)) for cell in filled) > len(filled)


@dataclass(frozen=True)
class CalibrationData:
    """The scans and reference columns as they were read.

    `lab_tables` are held here, so that nothing is on disk between one job and the next. Of a fused method's
    tables, `table` is the first.
    """

    sources: DataSources
    stamps: list[FileStamp]
    lab_tables: tuple[HeldTables, ...] = field(repr=False)
    table: Table = field(compare=False, repr=False)
    rows: dict[str, list[int]] = field(compare=False, repr=False)  # each sample's, in `table`
    columns: dict[str, SampleColumn] = field(compare=False, repr=False)
    in_sheet: frozenset[str] = field(compare=False, repr=False)
    notes: list[str] = field(compare=False)
    added_to: BaseMethod | None = None  # in an update, the method whose own samples join these
    options: ReadOptions = AS_FOUND
    n_tables: int = 1

    @property
    def simulated(self) -> bool:
        return self.added_to.method_file.method.simulated if self.added_to else self.table.source == Source.SIMULATOR

    @property
    def is_measurements(self) -> bool:
        """Whether the first table holds named measurements in place of spectra."""
        return self.table.spectra is None

    def scans_of(self, sample_id: str, features: Sequence[str]) -> Spectra:
        """Return a sample's spectra or, in a table of measurements, these `features`."""
        table = self.table.take(self.rows[sample_id])
        return table.features(features) if table.spectra is None else table.spectra

    def column_for(self, spellings: Sequence[str]) -> list[SampleColumn]:
        """Find the columns that training would take for these spellings, the sheet's first."""
        return [self.columns[header] for header in matching_headers(self.columns, spellings)]

    def require_unchanged(self) -> None:
        require_same_stamps(self.sources.paths, self.stamps)

    def scan_arguments(self, folder: Path) -> list[str | Path]:
        """Write the lab's tables into `folder`, and return the trainer's arguments that name all the scans."""
        first, *further = _files_by_table(write_held(self.lab_tables, folder), self.sources) or [[]]
        arguments: list[str | Path] = [path.absolute() for path in first]
        for number, paths in enumerate(further, 2):
            arguments += ["--fuse", _as_one(paths, folder / f"table-{number}")]
        return arguments


def read_calibration_data(
    lab: Lab, sources: DataSources, wanted: Collection[Sequence[str]] = (), added_to: BaseMethod | None = None
) -> CalibrationData:
    """Read the chosen scans and join the sheet to them.

    Of a workbook, the tab with most of the `wanted` columns is read. Each is given by its spellings. An update
    needs no scans, since new limits or foreign materials may be all that it adds.
    """
    lab.access.require(Right.SUBMIT_METHODS)
    stamps, notes = file_stamps(sources.paths), list[str]()
    options = with_saved_roles(lab, sources.options)
    if added_to and not sources.has_scans:
        grid = added_to.method_file.method.grid
        n_tables = len(table_grids(grid))
        no_scans = spectra_on(grid, np.empty((0, len(grid.axis))), simulated=False)
        empty = Table([], no_scans, {}, [], [], {}, frozenset(), [])
        return CalibrationData(sources, stamps, (), empty, {}, {}, frozenset(), notes, added_to, options, n_tables)
    with scratch_folder() as folder:
        known_ids = added_to.trained_ids if added_to else ()
        written = [
            scans.write(lab, folder / table_name(str(number), scans.name), known_ids, notes)
            for number, scans in enumerate(sources.lab_scans, 1)
        ]
        first, *further = _files_by_table(written, sources)
        table = read_scans_for_sheet(first, sources.sheet, options, wanted)
        _require_fitting(table, n_tables := 1 + len(further), added_to)
        others = [read_tables(files, for_further_tables(options)) for files in further]
        lab_tables, paths = hold(written), [tables[0] for tables in written]
    _require_one_kind([table, *others])
    rows: dict[str, list[int]] = defaultdict(list)
    for row, sample_id in enumerate(table.ids):
        rows[sample_id].append(row)
    notes += table.warnings
    for number, other in enumerate(others, 2):
        notes += other.warnings
        shared_count = len(set(sample_indices_of_rows(other, list(rows), notes).tolist()) - {-1})
        notes.append(_("Table {number} has {count} of these samples.", number=number, count=shared_count))
    source_of_row = [place.path if place.path in paths else None for place in table.places]  # files count as one source
    if shared := [name for name, sample_rows in rows.items() if len({source_of_row[row] for row in sample_rows}) > 1]:
        notes.append(
            _("These IDs are in several sources, and each counts as one sample: {ids}.", ids=listed(shared, most=8))
        )
    columns, in_sheet = _columns(table, list(rows.values()), in_sheet=False), frozenset[str]()
    if sources.sheet:
        sheet = read_reference_sheet(sources.sheet, options, wanted, rows)
        notes += sheet.warnings
        sheet_rows: list[list[int]] = [[] for _sample in rows]
        for row, sample in enumerate(match_ids(sheet, {name: number for number, name in enumerate(rows)}, notes)):
            if sample is not None:
                sheet_rows[sample].append(row)
        sheet_columns = _columns(sheet, sheet_rows, in_sheet=True)
        if any(scans.has_hplc for scans in sources.lab_scans):
            sheet_columns = {
                header: column.filled_from(columns.get(header)) for header, column in sheet_columns.items()
            }
        columns = sheet_columns | {header: column for header, column in columns.items() if header not in sheet_columns}
        in_sheet = frozenset(name for name, sample_rows in zip(rows, sheet_rows, strict=True) if sample_rows)
    return CalibrationData(
        sources, stamps, lab_tables, table, dict(rows), columns, in_sheet, notes, added_to, options, n_tables
    )


def _files_by_table(written: Sequence[Sequence[Path]], sources: DataSources) -> list[list[Path]]:
    """Gather the lab's `written` tables and the user's files into the files of each table."""
    chosen: list[Sequence[Sequence[Path]]] = [[[path] for path in paths] for paths in written]
    if sources.files:
        chosen.append([sources.files, *sources.further])
    if len(set(map(len, chosen))) > 1:
        raise HerbscanError(
            _(
                "Some of these scans come from more instruments than others. Add the files of each further table, or "
                "remove the scans that differ."
            )
        )
    return [list(chain.from_iterable(parts)) for parts in zip(*chosen, strict=True)]


def _as_one(paths: Sequence[Path], folder: Path) -> Path:
    """Return the only file, or else a new `folder` with copies of all, under their own names."""
    if len(paths) == 1:
        return paths[0].absolute()
    folder.mkdir()
    for number, path in enumerate(paths):
        shutil.copyfile(path, folder / (f"{number}-{path.name}" if (folder / path.name).exists() else path.name))
    return folder


def _columns(table: Table, rows: Sequence[Sequence[int]], *, in_sheet: bool) -> dict[str, SampleColumn]:
    columns = (
        SampleColumn(
            header,
            in_sheet,
            [next((cells[row] for row in sample_rows if cells[row].strip()), "") for sample_rows in rows],
        )
        for header, cells in table.columns.items()
        if name_key(header) != "simulated"
    )
    return {column.header: column for column in columns if column.filled}


def _require_fitting(table: Table, n_tables: int, added_to: BaseMethod | None) -> None:
    """Refuse a first table that holds nothing to learn from, and tables that an update's method does not read."""
    grids = table_grids(added_to.method_file.method.grid) if added_to else ()
    may_be_measurements = bool(grids[0].features) if grids else len(table.numeric_columns()) >= MIN_MEASUREMENTS
    if table.spectra is None and not may_be_measurements:
        raise HerbscanError(
            _("These files hold no spectra. If one is the HPLC sheet, remove it here and choose it under HPLC sheet.")
        )
    if grids and len(grids) != n_tables:
        raise HerbscanError(
            _(
                "Tables that the method reads: {needed}; that these scans have: {count}. Choose scans from each of "
                "its instruments, in order.",
                needed=len(grids),
                count=n_tables,
            )
        )


def _require_one_kind(tables: Sequence[Table]) -> None:
    rows = [row for table in tables for row in zip(table.places, table.sources, strict=True)]
    simulated = [place.path.name for place, source in rows if source == Source.SIMULATOR]
    if 0 < len(simulated) < len(rows):
        raise HerbscanError(
            _(
                "Simulated scans never enter a real method, and some are in {files}. Remove those, or use them alone "
                "for practice.",
                files=listed(dict.fromkeys(simulated), most=8),
            )
        )
