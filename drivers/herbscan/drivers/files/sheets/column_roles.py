"""Gives a role to each column of a table whose axis runs down a column, and finds the lines that head them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from statistics import median

import numpy as np

from herbscan.drivers.files.cells import NAMES_SHOWN, count_filled, ends_cut_short, name_key, quoted
from herbscan.drivers.files.roles import Role
from herbscan.drivers.files.scan_file import FileError
from herbscan.drivers.files.sheets.axis import MIN_POINTS, is_point, is_regular, is_same_axis, read_points
from herbscan.drivers.files.sheets.channels import CHANNEL_COUNTS, channel_headings, left_out_warning, pick_results
from herbscan.drivers.files.sheets.id_column import counts_rows
from herbscan.drivers.files.sheets.preamble import is_setting, maker_of
from herbscan.drivers.files.sheets.sheet import Line, TextSheet
from herbscan.drivers.files.table import is_missing_value
from herbscan.drivers.files.vocabulary import (
    describes_axis,
    is_quantity,
    named_id_column,
    names_an_axis,
)
from herbscan.models.common.number_parsing import Notation, is_number
from herbscan.models.language import _, listed
from herbscan.models.spectra import Signal

ROWS_JUDGED = 200
POINTS_FOR_EACH_LABEL = 10  # a column that describes spectra changes no more often
_lenient_number = Notation(other_mark="decimals").number


class ColumnRoles:
    """What each column holds, in a table with an axis in the column `axis` from the line `first_line` on.

    The lines are `above` that one or in the `body`. `labels` are those above that head the columns, and `points` those
    of the body that have a point of the axis.
    """

    def __init__(self, sheet: TextSheet, axis: int, first_line: int) -> None:
        self._sheet, self.axis = sheet, axis
        lines = list(sheet.lines())
        self.above = [line for line in lines if line.number < first_line]
        self.body = lines[len(self.above) :]
        if self.above and _is_damaged_point(self.above[-1], self.body[0], axis):
            self.body.insert(0, self.above.pop())
        self.points = list(_point_lines(self.body, axis))
        self.warnings = list(sheet.warnings)
        self._columns = [
            column
            for column in range(max(len(line.cells) for line in self.points[:ROWS_JUDGED]))
            if any(line.cell(column) for line in self.points[:ROWS_JUDGED])
        ]
        self.labels = self.label_lines(self.above)
        self.headings = {
            column: " ".join(filter(None, (line.cell(column) for line in self.labels))) for column in self._columns
        }
        self._require_whole()
        self.roles = {column: self._role_of(column) for column in self._columns}
        self.signal = self._keep_results()

    def with_role(self, *roles: Role) -> list[int]:
        return [column for column in self._columns if self.roles[column] in roles]

    def _require_whole(self) -> None:
        """Refuse a table that is cut off, or whose decimal commas have split its cells."""
        sheet, (*others, last) = self._sheet, self.points
        if sheet.separator == "," and len(self._columns) in (3, 4) and len(self._columns) > self._label_width():
            ends = (",".join(line.cells[-2:]).strip() for line in self.points)
            if all(re.fullmatch(r"-?\d\d?,\d+", end) for end in ends):
                raise FileError(
                    sheet.path, _("commas set off both its columns and its decimals. Export it with semicolons.")
                )
        if last is self.body[-1] and sheet.lacks_last_line_end():
            is_short = count_filled(last.cells) < count_filled(others[-1].cells)
            if is_short or ends_cut_short([line.cells[-1] for line in self.points]):
                raise FileError(
                    sheet.path, _("it is cut off in line {line:,}. Copy or export it again.", line=last.number)
                )

    def _label_width(self) -> int:
        return max((count_filled(line.cells) for line in self.labels), default=0)

    def label_lines(self, lines: list[Line]) -> list[Line]:
        """Pick the lines that say something about each column, and leave an instrument's preamble."""
        stated = self._sheet.stated.rows
        others = [column for column in self._columns if column != self.axis]
        labels = []
        for line in lines:
            if self._sheet.separator == " ":  # blanks also cut a heading's words apart
                line = Line(line.number, re.findall(r"\S+(?: [(\[][^)\]]*[)\]]| %(?!\S))*", " ".join(line.cells)))
            corner, filled = line.cell(self.axis), sum(bool(line.cell(column)) for column in others)
            fits = count_filled(line.cells) == sum(bool(line.cell(column)) for column in self._columns)
            is_header = (
                (describes_axis(corner) and not is_setting([corner]))
                or names_an_axis(corner)
                or named_id_column([corner]) == 0
            )
            if len(others) == 1:  # `key, value` lines are as wide as one spectrum
                is_label = filled and (
                    is_header or (line.number == lines[-1].number and not is_number(line.cell(others[0])))
                )
            else:
                is_label = 3 * filled >= len(others) and (filled > 1 or is_header or len(others) % 2 == 1)
            if self._sheet.separator == " ":
                is_label = is_label and len(line.cells) == len(self._columns)
            if line.number in stated or (is_label and fits and (is_header or not is_setting(line.cells))):
                labels.append(line)
        return labels

    def _role_of(self, column: int) -> Role:
        """Judge a column by its heading and its cells. Raw channels count as spectra for now."""
        if stated := self._sheet.stated.columns.get(column):
            return stated
        heading, judged = self.headings[column], self.points[:ROWS_JUDGED]
        if column == self.axis:
            return Role.AXIS
        cells = [cell for line in judged if (cell := line.cell(column))]
        if 2 * sum(is_number(cell) or is_missing_value(cell) for cell in cells) < len(cells):
            if not self._describes_spectra(column):
                return Role.NOTE
            return Role.ID if named_id_column([heading]) == 0 else Role.VALUE
        if self._is_long and not is_quantity(heading) and self._describes_spectra(column):
            return Role.ID if named_id_column([heading]) == 0 else Role.VALUE
        own, axis = (list(read_points([line.cell(c) for line in judged]).values()) for c in (column, self.axis))
        is_headed_axis = any(len(cell := line.cell(column)) > 1 and names_an_axis(cell) for line in self.labels)
        repeats_heading = heading == self.headings[self.axis] != "" and is_regular(own)
        if is_headed_axis or repeats_heading or is_same_axis(own, axis):
            return Role.NOTE if abs(column - self.axis) == 1 else Role.AXIS
        return Role.NOTE if len(cells) > MIN_POINTS and counts_rows(cells) else Role.SPECTRUM

    @cached_property
    def _is_long(self) -> bool:
        """Whether a header names a column of IDs, or the axis comes round again with no title between."""
        names = [heading for column, heading in self.headings.items() if column != self.axis]
        is_named = any(named_id_column([name]) == 0 and name_key(name) not in ("sample", "样品") for name in names)
        return is_named or self._most_repeats > 1

    @cached_property
    def _most_repeats(self) -> int:
        """How often the axis' usual point occurs."""
        return int(median(Counter(line.cell(self.axis) for line in self.points).values()))

    def _describes_spectra(self, column: int) -> bool:
        """Whether the column keeps its value along each spectrum."""
        distinct = len({line.cell(column) for line in self.points})
        return distinct <= max(self._most_repeats, len(self.points) // POINTS_FOR_EACH_LABEL)

    def _keep_results(self) -> Signal:
        """Turn the raw channels among the spectra into notes, and return the signal of the rest."""
        sheet, series = self._sheet, self.with_role(Role.SPECTRUM)
        if chosen := [column for column in series if column in sheet.stated.columns]:
            self.roles |= dict.fromkeys(set(series) - set(chosen), Role.NOTE)
            return pick_results([self.headings[column] for column in chosen]).signal
        if not series:
            raise FileError(sheet.path, _("no column of numbers stands beside its wavelengths. Export it again."))
        values = None
        if len(series) in CHANNEL_COUNTS:
            judged = self.points[:: 1 + len(self.points) // ROWS_JUDGED]
            values = np.array([[_lenient_number(line.cell(column)) for line in judged] for column in series], float)
        maker = maker_of([line.cells for line in self.above])
        results = pick_results(channel_headings(list(map(self._full_heading, series)), maker), values)
        kept = [series[position] for position in results.positions]
        unclear = [series[position] for position in results.unclear]
        if unclear or (len(kept) > 1 and self.with_role(Role.ID)):
            raise FileError(
                sheet.path,
                _(
                    "it is not clear which of the columns {columns} are spectra of samples. Name those, as in "
                    "--roles {letter}=spectrum.",
                    columns=listed(map(self._describe, sorted(kept + unclear)), NAMES_SHOWN),
                    letter=sheet.letter(kept[0]),
                ),
            )
        left_out = sorted(set(series) - set(kept))
        self.warnings += left_out_warning(sheet.path, list(map(self._describe, left_out)))
        self.roles |= dict.fromkeys(left_out, Role.NOTE)
        return results.signal

    def _full_heading(self, column: int) -> str:
        """Return the column's heading, after the name that stands over its own axis."""
        is_paired = self.roles.get(column - 1) == Role.AXIS and len(self.with_role(Role.AXIS)) > 1
        names = (line.cell(column - 1) for line in self.labels if is_paired and not line.cell(column))
        return " ".join([*names, self.headings[column]]).strip()

    def _describe(self, column: int) -> str:
        return f"{self._sheet.letter(column)} {quoted(self._full_heading(column))}".removesuffix(" ''")


def _point_lines(lines: list[Line], axis: int) -> Iterator[Line]:
    """Yield the lines that have a point. One after a break needs a value too, which a footer's `Slit, 2` lacks."""
    last = lines[0].number
    for line in lines:
        if is_point(line.cell(axis)) and (line.number <= last + 1 or sum(map(is_number, line.cells)) > 1):
            last = line.number
            yield line


def _is_damaged_point(line: Line, first_point: Line, axis: int) -> bool:
    """Whether the line is a damaged first point and no header.

    `4O0, 0.612` must not lend the sample its name, and `400,` must not vanish.
    """
    if len(line.cells) != len(first_point.cells):
        return False
    if not (values := [cell for cell in line.cells[axis + 1 :] if cell.strip()]):
        return is_number(line.cell(axis))
    is_spectrum = all(is_number(cell) and not cell.strip().isdigit() for cell in values)
    return is_spectrum and bool(re.match(r"\S?\d|#\w+[!?]", line.cell(axis)))
