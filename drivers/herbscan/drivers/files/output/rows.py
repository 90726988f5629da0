"""Writes result rows as CSV or Excel. Numbers keep every digit, and text stays text."""

from __future__ import annotations

import csv
import io
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import TYPE_CHECKING, TextIO

import orjson

from herbscan.drivers.files.cells import escape_formula
from herbscan.models.common.atomic_write import require_writable, whole_file
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import Floats

if TYPE_CHECKING:  # it loads pydantic, which reading a file does not need
    from herbscan.models.answer import Cell

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
JCAMP_SUFFIXES = {".jdx", ".dx", ".jcm"}


def require_table_path(path: Path, *, inputs: tuple[Path, ...] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or whose name promises another format."""
    require_writable(path, inputs=inputs)
    if path.suffix.lower() in {".xls", ".xlsm", ".ods", ".json", ".pdf", ".gz", ".hsm", *JCAMP_SUFFIXES}:
        raise HerbscanError(
            _("Cannot write {path}: tables are written as CSV or Excel. End the name in .csv or .xlsx.", path=path)
        )


def write_rows(rows: Iterable[Mapping[str, Cell]], path: Path | None = None) -> None:
    """Write to `path`, whole or not at all, or else as CSV to standard output. The first row's keys are the header."""
    if path is not None:
        require_table_path(path)
        if path.suffix.lower() == ".xlsx":
            write_workbook(_lines(rows), path)
            return
    with csv_file(path) as (stream, separator):
        csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(map(csv_cells, _lines(rows)))


@contextmanager
def csv_file(path: Path | None) -> Iterator[tuple[TextIO, str]]:
    """Open the file, or standard output, and yield it with the separator that its name calls for."""
    if path is None:
        yield sys.stdout, ","
        return
    with whole_file(path) as stream:
        # Excel takes a CSV for UTF-8 only if it starts with a byte-order mark.
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        try:
            yield text, "\t" if path.suffix.lower() == ".tsv" else ","
        finally:
            text.detach()


def _lines(rows: Iterable[Mapping[str, Cell]]) -> Iterator[list[Cell]]:
    header = None
    for row in rows:
        if header is None:
            header = list(row)
            yield list(header)
        yield list(map(row.get, header))


def csv_cells(line: Iterable[Cell]) -> list[Cell]:
    """Prepare cells for CSV: escape formulas, and write booleans in lower case."""
    return list(map(_csv_cell, line))


def _csv_cell(cell: Cell) -> Cell:
    if type(cell) is float and math.isfinite(cell):
        return orjson.dumps(cell).decode()  # the digits of `repr`, in a fifth of the time
    if isinstance(cell, str):
        return escape_formula(cell)
    return str(cell).lower() if isinstance(cell, bool) else cell


def numbers_text(values: Floats, separator: str, gap: str) -> str:
    """Join the numbers, each with the fewest digits that give it back exactly, and `gap` for a missing one.

    This is ten times as fast as `csv` writes them.
    """
    return orjson.dumps(values.tolist())[1:-1].decode().replace(",", separator).replace("null", gap)


def scan_line(cells: Iterable[object], values: Floats, separator: str = ",") -> str:
    """Format a line of CSV: the cells, quoted where they need it, and then the spectrum."""
    start = io.StringIO()
    csv.writer(start, delimiter=separator).writerow([*cells, ""])
    return start.getvalue().removesuffix(csv.excel.lineterminator) + numbers_text(values, separator, "") + "\n"


def write_workbook(lines: Iterable[list[Cell]], path: Path) -> None:
    """Write an Excel workbook whose header is the first line."""
    from xlsxwriter.exceptions import FileCreateError

    # xlsxwriter keeps rows in temporary files, and leaves them and its archive open when a disk is full.
    with whole_file(path) as stream, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        content = io.BytesIO()
        try:
            _fill_workbook(content, lines, folder)
        except FileCreateError as error:
            clear_frames(error.args[0].__traceback__)  # closes the archive while its buffer is still open
            raise error.args[0] from None
        stream.write(content.getvalue())


def _fill_workbook(content: io.BytesIO, lines: Iterable[list[Cell]], folder: str) -> None:
    from xlsxwriter import Workbook

    with Workbook(content, {"constant_memory": True, "tmpdir": folder}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        for row, line in enumerate(lines):
            if row >= EXCEL_ROWS or len(line) > EXCEL_COLUMNS:
                raise HerbscanError(
                    _(
                        "Excel holds {rows:,} rows of {columns:,} columns, and this table has more. Write CSV.",
                        rows=EXCEL_ROWS,
                        columns=EXCEL_COLUMNS,
                    )
                )
            for column, cell in enumerate(line):
                if row == 0:
                    sheet.set_column(column, column, max(12, len(str(cell)) + 3))
                if isinstance(cell, str) or (isinstance(cell, float) and not math.isfinite(cell)):
                    sheet.write_string(row, column, str(cell), None if row else bold)
                elif isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
