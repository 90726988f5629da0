"""The shape of a table, by which the roles that a user gave one file are found for the next like it."""

import hashlib
import re
from collections.abc import Mapping
from statistics import median_high

from herbscan.drivers.files.cells import count_filled, name_key
from herbscan.drivers.files.roles import Roles
from herbscan.drivers.files.sheets.axis import could_be_axis, find_axis
from herbscan.drivers.files.sheets.preamble import is_setting
from herbscan.drivers.files.sheets.sheet import Line, TextSheet
from herbscan.drivers.files.table import is_missing_value
from herbscan.drivers.files.vocabulary import named_id_column
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.common.number_parsing import is_number

MIN_DATA_ROWS = 10
MAX_HEADER_ROWS = 3


def first_data_row(lines: list[Line]) -> int:
    """Return the position of the first line of values: under the IDs' heading, or else where a run of them starts."""
    width = median_high([len(line.cells) for line in lines] or [0])
    is_data = [2 * count_filled(line.cells) > width and _has_values(line.cells) for line in lines]
    for row, line in enumerate(lines):
        if 2 * count_filled(line.cells) > width > 2 and named_id_column(line.cells) is not None:
            return next((below for below in range(row + 1, len(lines)) if is_data[below]), row + 1)
    start = next((row for row in range(len(lines)) if all(is_data[row : row + MIN_DATA_ROWS])), None)
    if start is None:  # a short table with a footer, or one of names alone
        start = is_data.index(True) if any(is_data) else 0
    is_headed = start and 2 * count_filled(above := lines[start - 1].cells) > width and not is_setting(above)
    return start + bool(lines and not is_headed and _is_header(lines[start].cells))


def shape_of(sheet: TextSheet) -> str:
    """Make a key of what roles depend on: where the values start, how many columns there are, and their headings."""
    lines = list(sheet.lines(sheet.head()))
    start, width = first_data_row(lines), median_high([len(line.cells) for line in lines] or [0])
    headers = [line for line in lines[:start] if 2 * count_filled(line.cells) > width][-MAX_HEADER_ROWS:]
    words = [(line.number, list(map(_word, line.cells))) for line in headers]
    key = sheet.margin, width, [line.number for line in lines[start : start + 1]], words
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def by_shape(roles: Mapping[str, str]) -> str | None:
    """Write each shape's roles as one text, for `ReadOptions.roles_by_shape`."""
    return ";".join(f"{shape}/{text}" for shape, text in roles.items() if text) or None


def roles_for(shape: str, options: ReadOptions) -> Roles:
    """Return the roles that the options state for this shape and for all files. The latter prevail."""
    entries = (entry.partition("/") for entry in (options.roles_by_shape or "").split(";"))
    saved = next((text for key, _slash, text in entries if key == shape), "")
    return Roles.parse(f"{saved},{options.roles or ''}")


def _has_values(cells: list[str]) -> bool:
    return any(is_number(cell) or (cell.strip("-–—/ ") and is_missing_value(cell)) for cell in cells)


def _is_header(cells: list[str]) -> bool:
    if named_id_column(cells) is not None or not any(map(is_number, cells)):
        return True
    axis = find_axis(cells)
    return axis is not None and could_be_axis(axis.points)


def _word(heading: str) -> str:
    """Reduce a heading to what stays from file to file: samples' numbers, dates and wavelengths do not."""
    return "0" if is_number(heading) else re.sub(r"\d+", "0", name_key(heading))
