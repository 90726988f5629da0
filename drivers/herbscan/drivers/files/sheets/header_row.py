"""Finds which of a sheet's first rows is its header, and the cells of that header."""

import re
from statistics import median_high

from herbscan.drivers.files.cells import count_filled, name_key, unescape_cell
from herbscan.drivers.files.roles import Role
from herbscan.drivers.files.scan_file import FileError
from herbscan.drivers.files.sheets.axis import (
    LOWEST_WAVELENGTH,
    find_axis,
    is_monotonic,
    is_regular,
)
from herbscan.drivers.files.sheets.channels import is_background
from herbscan.drivers.files.sheets.id_column import counts_rows
from herbscan.drivers.files.sheets.sheet import RawRow, Rows, TextSheet
from herbscan.drivers.files.units import (
    looks_like_unit,
)
from herbscan.drivers.files.vocabulary import (
    named_id_column,
    names_an_axis,
)
from herbscan.models.common.number_parsing import is_number
from herbscan.models.language import _

_TYPE_PREFIX = re.compile("^[cmi]?[CDST]#(?=.)")
_FIRST_ROLES = (Role.HEADER, Role.AXIS, Role.SPECTRUM)


def find_header_row(sheet: TextSheet, head: list[RawRow], rows: Rows, id_column: str | None) -> int:
    """Find the header among a sheet's first rows, which are given whole and as cells. The user's roles come first."""
    stated = (n for n, record in enumerate(head) if _starts_table(sheet.stated.rows.get(record.line), rows, n))
    if (top := next(stated, None)) is None and (top := _likeliest_header_row(rows, id_column)) is None:
        raise FileError(sheet.path, _("it is empty. Export it again."))
    return top


def _starts_table(role: Role | None, rows: Rows, row: int) -> bool:
    """Whether the user's role makes a row the table's first. Under a header, `spectrum` only keeps a row `Dark`."""
    if role == Role.SPECTRUM and any(map(is_background, rows[row])):
        return not any(2 * count_filled(cells) > count_filled(rows[row]) for cells in rows[:row])
    return role in _FIRST_ROLES


def counted_header(first_row: list[str]) -> list[str]:
    """Make a header for a table with none. Its last run of numbers is the spectrum, with points counted from 1."""
    cells = first_row[: max(column for column, cell in enumerate(first_row) if cell.strip() or not column) + 1]
    end = max((column + 1 for column, cell in enumerate(cells) if is_number(cell)), default=0)
    start = max((column + 1 for column, cell in enumerate(cells[:end]) if not is_number(cell)), default=0)
    return [str(column - start + 1) if start <= column < end else "" for column in range(len(cells))]


def _likeliest_header_row(rows: Rows, id_column: str | None) -> int | None:
    """Find the header's row. Of a header in two rows, that is the lower."""
    if (top := _first_full_row(rows, id_column)) is None or top + 2 >= len(rows):
        return top
    upper, lower = rows[top : top + 2]
    return top + (_numbers_the_columns(upper, lower) or _spans_the_columns(upper, lower))


def _first_full_row(rows: Rows, id_column: str | None) -> int | None:
    """Find the table's first row. Titles and notes above it fill fewer cells, or do not name the ID."""
    counts = [count_filled(cells) for cells in rows]
    if not any(counts):
        return None
    usual = median_high([count for count in counts if count > 1][-20:] or [1])
    if max(counts) > 4 * usual:  # a long preamble over a few spectra
        usual = max(counts)
    wide = [row for row, count in enumerate(counts) if 2 * count > usual and (count > 1 or usual == 1)]
    wide = [row for row in wide if not rows[row][0].startswith("#") or counts[row] >= usual] or wide
    for row in wide[:10]:
        cells = rows[row]
        names_the_id = named_id_column(cells) is not None or (id_column and name_key(id_column) in map(name_key, cells))
        is_setting = (
            counts[row] == 2
            and usual > 2
            and any(
                count > 2 and not any(map(is_number, lower))
                for count, lower in zip(counts[row + 1 : row + 3], rows[row + 1 : row + 3], strict=True)
            )
        )
        if names_the_id and (counts[row] > 2 or usual <= 3) and not is_setting:
            return row
        if sum(map(is_number, cells)) > 2:
            break
    full = (row for row in wide if counts[row] >= usual - (not rows[row][0].strip()) or find_axis(rows[row]))
    return next(full, wide[0])


def _numbers_the_columns(upper: list[str], lower: list[str]) -> bool:
    """Whether the upper row only numbers the columns, as pixel numbers do over the wavelengths."""
    if not (axis := find_axis(lower)) or not is_monotonic(axis.points):
        return False
    is_headed = names_an_axis(lower[0]) or named_id_column(lower) is not None
    is_axis = is_headed or (min(axis.points) >= LOWEST_WAVELENGTH and is_regular(axis.points))
    numbers = [re.sub(r"^\D+", "", cell) for cell in upper[min(axis.columns) : max(axis.columns) + 1]]
    return is_axis and counts_rows(numbers) and (is_headed or numbers[:1] in (["0"], ["1"]))


def _spans_the_columns(upper: list[str], lower: list[str]) -> bool:
    """Whether the upper row groups the lower's headings, as `Content (%)` does over `GA` and `HA`.

    There must be nothing new under the ID's own heading.
    """
    column = named_id_column(upper)
    if column is None or column >= len(lower) or lower[column].strip() not in ("", upper[column].strip()):
        return False
    spanned = (cell for place, cell in enumerate(lower) if not count_filled(upper[place : place + 1]))
    return not any(map(is_number, lower)) and any(cell.strip() and not looks_like_unit(cell) for cell in spanned)


def header_cells(cells: list[str], above: Rows, below: Rows) -> list[str]:
    headers = [_TYPE_PREFIX.sub("", unescape_cell(cell)) for cell in cells]
    headers[0] = headers[0].removeprefix("#").strip() or headers[0]
    if above and named_id_column(above[-1]) is not None and named_id_column(headers) is None:
        for column, cell in enumerate(above[-1][: len(headers)]):
            headers[column] = headers[column] or unescape_cell(cell)
    # R's write.table gives the column of row names no header cell at all.
    is_one_short = below and all(len(row) == len(headers) + 1 and row[-1].strip() for row in below)
    axis = find_axis(headers) if is_one_short else None
    if axis and (0 in axis.columns or [row[0] for row in below[:2]] == ["1", "2"]):
        headers.insert(0, "")
    while not headers[-1] and not any(
        count_filled(row[len(headers) - 1 :]) and len(row) <= len(cells) for row in below
    ):
        headers.pop()
    return headers
