"""Files joined into one table, whole or a chunk of samples at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from herbscan.drivers.files.cells import fold, listed
from herbscan.drivers.files.formats import open_file
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.replicates import find_copies, find_namesakes, without_rows
from herbscan.drivers.files.scan_file import FileError, ScanFile
from herbscan.drivers.files.table import Table, joint_source
from herbscan.models.errors import HerbscanError
from herbscan.models.grid import Grid, GridError
from herbscan.models.samples import number_in_order
from herbscan.models.spectra import AxisUnit, Indices, Signal, Spectra

CHUNK_VALUES = 2_000_000
AS_FOUND = ReadOptions()


def read_table(path: Path | str, options: ReadOptions = AS_FOUND) -> Table:
    return read_tables([path], options)


def read_tables(paths: Iterable[Path | str], options: ReadOptions = AS_FOUND) -> Table:
    """Files on one axis keep it; otherwise all are put on the grid of one that the others cover."""
    with ExitStack() as stack:
        files = [part for path in paths for part in open_file(Path(path), options, stack)]
        if not files:
            raise HerbscanError("No file was given. Name a table of spectra.")
        joined = JoinedFiles(files, _common_grid(files))
        table = joined.whole()
        return replace(table, warnings=joined.warnings())


def require_fit(file: ScanFile, grid: Grid) -> None:
    """Refuse a file that cannot be put on `grid`, before any spectrum is parsed."""
    if grid.features:
        present = set(map(fold, file.columns))
        if missing := [name for name in grid.features if fold(name) not in present]:
            has = listed(file.columns, 20) or "no named ones"
            raise FileError(file.path, f"it lacks the method's columns {listed(missing)}; it has {has}. Add them.")
    elif file.blank is None:
        raise FileError(
            file.path,
            f"no wavelengths head its columns ({listed(file.columns, 5) or 'it has only one'}). "
            "Give a table of spectra or, if they run down the columns, add --layout columns.",
        )
    else:
        try:
            grid.project(file.blank)
        except GridError as error:
            raise GridError(f"{file.path}: {error}") from error


def _common_grid(files: Sequence[ScanFile]) -> Grid | None:
    blanks = [file.blank for file in files if file.blank is not None]
    if not blanks:
        return None
    kinds = {(blank.axis.tobytes(), blank.unit, blank.signal): blank for blank in blanks}
    if len(kinds) == 1 and len(blanks) == len(files):
        return None
    # What one file states is kept, so that a conflict between two others cannot hide behind one that states nothing.
    grids = [Grid.of(blank) for blank in sorted(kinds.values(), key=lambda blank: len(blank.axis))]
    unit = next((grid.unit for grid in grids if grid.unit != AxisUnit.UNSTATED), AxisUnit.UNSTATED)
    signal = next((grid.signal for grid in grids if grid.signal != Signal.UNSTATED), Signal.UNSTATED)
    for file in files:
        if file.blank is None:
            raise FileError(file.path, "it has no wavelength columns, unlike the other files. Leave it out.")
        if (
            file.blank.signal == Signal.UNSTATED
            and signal != Signal.UNSTATED
            and signal not in (b.signal for b in blanks)
        ):
            raise FileError(file.path, "it does not state its signal, and others are not absorbance. Give --signal.")
    for grid in grids:
        grid = grid.model_copy(update={"signal": signal, "unit": unit if grid.unit == AxisUnit.UNSTATED else grid.unit})
        try:
            for blank in kinds.values():
                grid.project(blank)
        except GridError:
            continue
        return grid
    named = {id(file.blank): file.path.name for file in reversed(files)}
    described = (
        f"{named[id(blank)]} has {Grid.of(blank).describe(0, len(blank.axis) - 1)} ({blank.signal} signal)"
        for blank in kinds.values()
    )
    raise HerbscanError(f"The files cannot be joined: {listed(described, 4)}. Export them with one range and signal.")


class JoinedFiles:
    """The rows of open files, in order. With a grid, their spectra or features come out on it."""

    def __init__(self, files: Sequence[ScanFile], grid: Grid | None, repack_limit: float | None = None) -> None:
        self._files, self._grid, self._repack_limit = files, grid, repack_limit
        self._starts = np.cumsum([0, *(len(file.ids) for file in files)])
        self._sources = [file.sources() for file in files]
        self._copies: list[str] = []
        self._namesakes: list[str] = []
        # `Origin` in one file and `origin` in the next are one column, unless one file has both.
        spellings: dict[str, str] = {}
        self._columns = []
        for file in files:
            uses = Counter(map(fold, file.columns))
            self._columns.append(
                {
                    spellings.setdefault(fold(name), name) if uses[fold(name)] == 1 else name: cells
                    for name, cells in file.columns.items()
                }
            )

    def __len__(self) -> int:
        return int(self._starts[-1])

    def whole(self) -> Table:
        return self._table(np.arange(len(self)))

    def chunks(self) -> Iterator[Table]:
        """Samples in order of first appearance, each with all its scans, however far apart those lie."""
        samples = number_in_order(sample_id for file in self._files for sample_id in file.ids)
        points = max((len(file.blank.axis) for file in self._files if file.blank is not None), default=100)
        counts = np.bincount(samples)
        chunk_of_row = ((np.cumsum(counts) - counts) // max(1, CHUNK_VALUES // points))[samples]
        order = np.argsort(chunk_of_row, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(chunk_of_row[order])) + 1):
            yield self._table(rows)

    def warnings(self) -> list[str]:
        """Complete once every row has been read."""
        warnings = [warning for file in self._files for warning in file.warnings]
        if self._copies:
            warnings.append(f"Exact copies of an earlier row count once: {listed(self._copies, 5)}.")
        if self._namesakes:
            warnings.append(
                f"The same ID stands in several files for scans that do not agree: {listed(self._namesakes)}. "
                "Each file's scans are a sample of their own, with the file's name after the ID."
            )
        return warnings

    def _table(self, rows: Indices) -> Table:
        parts = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        tables = [self._part(file, (own - self._starts[file]).tolist()) for file, own in enumerate(parts) if len(own)]
        table = tables[0] if len(tables) == 1 else _concatenate(tables)
        if copies := find_copies(table):
            self._copies += [f"{table.places[row]} ({table.ids[row]})" for row in copies]
            table = without_rows(table, copies)
        if len(tables) > 1 and (namesakes := find_namesakes(table, self._repack_limit)):
            self._namesakes += namesakes
            table = replace(table, ids=self._told_apart(table, set(namesakes)))
        return table

    def _told_apart(self, table: Table, namesakes: set[str]) -> list[str]:
        uses = Counter(path.name for path in {file.path for file in self._files})
        return [
            f"{sample_id} ({place.path.name if uses[place.path.name] == 1 else place.path})"
            if sample_id in namesakes
            else sample_id
            for sample_id, place in zip(table.ids, table.places, strict=True)
        ]

    def _part(self, number: int, rows: list[int]) -> Table:
        file, grid = self._files[number], self._grid
        misshapen = {position: file.misshapen[row] for position, row in enumerate(rows) if row in file.misshapen}
        table = Table(
            ids=[file.ids[row] for row in rows],
            spectra=None,
            columns={name: [cells[row] for row in rows] for name, cells in self._columns[number].items()},
            places=[file.places[row] for row in rows],
            sources=[self._sources[number][row] for row in rows],
            problems=misshapen,
            misshapen=frozenset(misshapen),
            warnings=[],
        )
        if grid and grid.features:
            return replace(table, spectra=table.features(grid.features))
        if file.blank is None:
            return table
        values, problems = file.load(rows)
        spectra = replace(file.blank, values=values, source=table.source)
        if grid:
            spectra = Spectra(np.array(grid.axis), grid.project(spectra), grid.unit, grid.signal, table.source)
        return replace(table, spectra=spectra, problems=problems)


def _concatenate(tables: list[Table]) -> Table:
    starts = np.cumsum([0, *(len(table.ids) for table in tables[:-1])]).tolist()
    sources = [source for table in tables for source in table.sources]
    parts = [table.spectra for table in tables if table.spectra is not None]
    values = [part.values for part in parts]
    return Table(
        ids=[sample_id for table in tables for sample_id in table.ids],
        spectra=replace(parts[0], values=np.concatenate(values), source=joint_source(sources)) if parts else None,
        columns={
            name: [cell for table in tables for cell in table.columns.get(name, [""] * len(table.ids))]
            for name in dict.fromkeys(name for table in tables for name in table.columns)
        },
        places=[place for table in tables for place in table.places],
        sources=sources,
        problems={
            start + row: text for start, t in zip(starts, tables, strict=True) for row, text in t.problems.items()
        },
        misshapen=frozenset(start + row for start, t in zip(starts, tables, strict=True) for row in t.misshapen),
        warnings=[],
    )
