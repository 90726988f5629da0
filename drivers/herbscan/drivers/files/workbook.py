"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from herbscan.drivers.files.scan_file import FileError, require_size
from herbscan.drivers.files.sheet import Sheet, sheet_of_rows


def sheets_of_workbook(path: Path, stream: IO[bytes], wanted: str | None) -> Iterator[Sheet]:
    """The sheet named `wanted`, or else every visible one."""
    try:
        if zipfile.is_zipfile(stream):
            require_size(path, sum(entry.file_size for entry in zipfile.ZipFile(stream).infolist()))
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        if wanted is not None and wanted not in workbook.sheet_names:
            raise FileError(path, f"it has no sheet called {wanted}. Give --sheet one of: {', '.join(names)}.")
        for name in names if wanted is None else [wanted]:
            cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if cells.start is not None:
                yield sheet_of_rows(path, (map(_text, row) for row in cells.iter_rows()), "row", name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FileError(
            path, "it is cut off, locked with a password or not a workbook. Save it again as .xlsx or CSV."
        ) from error


def _text(cell: object) -> str:
    """As the spreadsheet shows it: the ID 17 is stored as 17.0."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).replace("\n", " ").replace("\r", "")
