"""The top of a table: its header, which may take two rows, and what the captions over it state."""

import re
from statistics import median_high

from herbscan.drivers.files.cells import as_typed, filled, fold, is_number, tidy
from herbscan.drivers.files.headers import find_axis, is_monotonic, named_id_column, names_an_axis
from herbscan.drivers.files.id_column import counts_rows
from herbscan.drivers.files.units import is_unit, split_unit

Rows = list[list[str]]
_UNIT_REMARK = re.compile(r".*(?:\bunits?|einheit|单位)\s*[:=为]\s*(.+?)[).。]*", re.IGNORECASE)


def header_row(rows: Rows, id_column: str | None) -> int | None:
    """Of a header in two rows, the lower."""
    if (top := _first_full_row(rows, id_column)) is None or top + 2 >= len(rows):
        return top
    upper, lower = rows[top : top + 2]
    return top + (_numbers_the_columns(upper, lower) or _spans_the_columns(upper, lower))


def _first_full_row(rows: Rows, id_column: str | None) -> int | None:
    """Titles and notes above the header fill fewer cells than the table does, or do not name the ID."""
    counts = [filled(cells) for cells in rows]
    if not any(counts):
        return None
    usual = median_high([count for count in counts if count > 1][-20:] or [1])
    if max(counts) > 4 * usual:  # a long preamble over a few spectra
        usual = max(counts)
    wide = [row for row, count in enumerate(counts) if 2 * count > usual and (count > 1 or usual == 1)]
    wide = [row for row in wide if not rows[row][0].startswith("#") or counts[row] >= usual] or wide
    for row in wide[:10]:
        cells = rows[row]
        names_the_id = named_id_column(cells) is not None or (id_column and fold(id_column) in map(fold, cells))
        if names_the_id and (counts[row] > 2 or usual <= 3):
            return row
        if sum(map(is_number, cells)) > 2:
            break
    full = (row for row in wide if counts[row] >= usual - (not rows[row][0].strip()) or find_axis(rows[row]))
    return next(full, wide[0])


def _numbers_the_columns(upper: list[str], lower: list[str]) -> bool:
    """As pixel numbers do over the wavelengths."""
    if not (names_an_axis(lower[0]) or named_id_column(lower) is not None) or not (axis := find_axis(lower)):
        return False
    return is_monotonic(axis.points) and counts_rows(upper[min(axis.columns) : max(axis.columns) + 1])


def _spans_the_columns(upper: list[str], lower: list[str]) -> bool:
    """As `Content (%)` does over `GA` and `HA`, with nothing new under the ID's own heading."""
    column = named_id_column(upper)
    if column is None or column >= len(lower) or lower[column].strip() not in ("", upper[column].strip()):
        return False
    spanned = (cell for place, cell in enumerate(lower) if not filled(upper[place : place + 1]))
    return not any(map(is_number, lower)) and any(cell.strip() and not is_unit(cell) for cell in spanned)


def header_cells(cells: list[str], above: Rows, below: Rows) -> list[str]:
    headers = [as_typed(cell) for cell in cells]
    headers[0] = headers[0].removeprefix("#").strip() or headers[0]
    if above and named_id_column(above[-1]) is not None and named_id_column(headers) is None:
        for column, cell in enumerate(above[-1][: len(headers)]):
            headers[column] = headers[column] or as_typed(cell)
    # R's write.table gives the column of row names no header cell at all.
    is_one_short = below and all(len(row) == len(headers) + 1 and row[-1].strip() for row in below)
    axis = find_axis(headers) if is_one_short else None
    if axis and (0 in axis.columns or [row[0] for row in below[:2]] == ["1", "2"]):
        headers.insert(0, "")
    while not headers[-1] and not any(filled(row[len(headers) - 1 :]) and len(row) <= len(cells) for row in below):
        headers.pop()
    return headers


def caption_over(above: Rows, column: int) -> str:
    """The text in the row over the header that spans `column`, as a merged cell does. A title spans them all."""
    if not above or any(map(is_number, above[-1])):
        return ""
    return next((cell.strip() for cell in reversed(above[-1][: column + 1]) if cell.strip()), "")


def remarked_unit(remarks: list[str]) -> str:
    """The unit of the first remark that has one: `Contents (mg/g)`, `单位：%`."""
    for remark in map(tidy, remarks):
        if is_unit(unit := match[1] if (match := _UNIT_REMARK.fullmatch(remark)) else split_unit(remark)[1]):
            return unit
    return ""
