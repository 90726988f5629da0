"""Turns what the Python API is given (paths, arrays and data frames) into sources for the file reader."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from os import PathLike
from pathlib import Path
from traceback import walk_stack
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from herbscan.drivers.files.sheets.memory_table import MemoryTable, TableSource
from herbscan.drivers.files.vocabulary import named_id_column
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _


@dataclass(frozen=True, eq=False)
class Scans:
    """Spectra as an array, with a row of `values` for each scan and a column for each point of `axis`.

    Rows that share an ID are one sample; without `ids` each row is its own. `columns` holds reference values, origins
    or groups, with one entry for each row.
    """

    values: ArrayLike
    axis: ArrayLike
    ids: ArrayLike | None = None
    columns: Mapping[str, ArrayLike] = field(default_factory=dict)


class Frame(Protocol):
    """A pandas or Polars data frame, laid out like a table of spectra."""

    @property
    def columns(self) -> Any: ...

    def to_numpy(self) -> Any: ...


FilePath = str | PathLike[str]
Data = FilePath | Sequence[FilePath] | Frame | Scans


def sources_of(data: Data | None, name: str) -> list[TableSource]:
    """Return the sources that `data` stands for. `name` is what messages will call data from memory."""
    if data is None:
        return []
    if isinstance(data, str | PathLike):
        return [Path(data)]
    if isinstance(data, Sequence) and data and all(isinstance(path, str | PathLike) for path in data):
        return list(map(Path, data))
    if isinstance(data, Scans):
        return [_table_of_scans(data, name)]
    if hasattr(data, "get_columns"):
        return [_table_of_polars(data, name)]
    if hasattr(data, "reset_index") and hasattr(data, "columns"):
        return [_table_of_pandas(data, name)]
    raise HerbscanError(
        _(
            "Cannot read {name}, which is of type {kind}. Give a path, a list of paths, a data frame, or an array as "
            "Scans(values, axis).",
            name=name,
            kind=type(data).__name__,
        )
    )


def source_of(data: FilePath | Frame | None, name: str) -> TableSource | None:
    return next(iter(sources_of(data, name)), None)


def fused_sources(tables: Data | Sequence[Data] | None) -> list[TableSource]:
    """Return the source of each further table. One table needs no list around it."""
    if isinstance(tables, str) or not isinstance(tables, Sequence):
        return sources_of(tables, "fuse1")
    return [source for number, table in enumerate(tables, 1) for source in sources_of(table, f"fuse{number}")]


def warn_caller(notes: Iterable[str]) -> None:
    """Issue each note as a `UserWarning` that points at the line which called herbscan."""
    callers = (frame.f_globals.get("__name__", "") for frame, _line in walk_stack(sys._getframe()))
    depth = len(list(takewhile(lambda module: module.startswith("herbscan."), callers)))
    for note in notes:
        warnings.warn(note, stacklevel=depth + 1)


def _table_of_pandas(frame: Any, name: str) -> MemoryTable:
    """Convert a pandas frame. An index that has a name or holds text is data; one of whole numbers may be IDs."""
    numbers = _index_numbers(frame)
    if not any(frame.index.names) and frame.index.dtype.kind not in "iu" and "sample_id" not in frame.columns:
        frame = frame.rename_axis("sample_id")
    if any(frame.index.names):
        frame = frame.copy().reset_index(allow_duplicates=True)  # the copy joins a fragmented frame's columns
    header_rows = [list(map(str, frame.columns.get_level_values(level))) for level in range(frame.columns.nlevels)]
    columns = [
        series.to_numpy()
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiu"
        else series.astype(str).where(series.notna(), "").to_numpy(object)
        for _header, series in frame.items()
    ]
    return MemoryTable(name, header_rows, columns, numbers)


def _index_numbers(frame: Any) -> NDArray[np.object_] | None:
    """Return an unnamed index of whole numbers as IDs, unless a column has IDs or the index only counts rows.

    Frames that were joined repeat their row numbers far apart, and those rows are no replicates.
    """
    index = frame.index
    if any(index.names) or index.dtype.kind not in "iu" or index.hasnans or frame.columns.nlevels > 1:
        return None
    numbers = index.to_numpy(np.int64)
    is_scattered = np.count_nonzero(np.diff(numbers)) + 1 > len(np.unique(numbers))
    texts = (series for _header, series in frame.select_dtypes(exclude="number").items())
    has_ids = named_id_column(list(map(str, frame.columns))) is not None or any(series.is_unique for series in texts)
    return (
        None if has_ids or is_scattered or np.array_equal(numbers, np.arange(len(numbers))) else _text_column(numbers)
    )


def _table_of_polars(frame: Any, name: str) -> MemoryTable:
    columns = [series.to_numpy() if series.dtype.is_float() else _text_column(series) for series in frame.get_columns()]
    return MemoryTable(name, [frame.columns], columns)


def _table_of_scans(scans: Scans, name: str) -> MemoryTable:
    values, axis = np.atleast_2d(np.asarray(scans.values, dtype=float)), np.asarray(scans.axis)
    ids = np.arange(1, len(values) + 1) if scans.ids is None else scans.ids
    columns = {header: np.asarray(cells, dtype=object) for header, cells in {"sample_id": ids, **scans.columns}.items()}
    shapes = {"axis": (axis.shape, values.shape[1:])}
    shapes |= {header: (cells.shape, values.shape[:1]) for header, cells in columns.items()}
    for part, (shape, wanted) in shapes.items():
        if shape != wanted or values.ndim != 2:
            raise HerbscanError(
                _(
                    "The values have the shape {values} and {name} has {shape}. Give a row for each scan and a column "
                    "for each point of the axis.",
                    values=values.shape,
                    name=part,
                    shape=shape,
                )
            )
    headers = list(map(str, [*columns, *axis.tolist()]))
    return MemoryTable(name, [headers], [*map(_text_column, columns.values()), *values.T])


def _text_column(cells: Iterable[object]) -> NDArray[np.object_]:
    return np.array(["" if cell is None else str(cell) for cell in cells], dtype=object)
