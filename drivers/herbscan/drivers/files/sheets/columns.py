"""Reads a table whose axis runs down a column, and rewrites it with a row for each scan.

The spectra may stand side by side, each with or without its own axis, or one below another, told apart by titles or,
in a long table, by a column of names. `column_roles` says what each column holds; here the rows are cut into blocks.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from herbscan.drivers.files.cells import count_filled, quoted
from herbscan.drivers.files.roles import Reading, Role, Roles
from herbscan.drivers.files.scan_file import FileError, short_name
from herbscan.drivers.files.sheets.axis import MIN_POINTS, is_point, read_points
from herbscan.drivers.files.sheets.channels import left_out_warning, pick_results
from herbscan.drivers.files.sheets.column_roles import ColumnRoles
from herbscan.drivers.files.sheets.preamble import is_setting, read_preamble
from herbscan.drivers.files.sheets.sheet import Line, TextSheet, sheet_of_rows
from herbscan.drivers.files.vocabulary import (
    describes_axis,
    is_code,
    is_quantity,
    mentioned_signal,
    named_id_column,
)
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.common.number_parsing import is_number
from herbscan.models.language import _
from herbscan.models.spectra import Signal, first_stated_signal

FAR_STEPS = 25


@dataclass(frozen=True)
class _Scan:
    """One spectrum as text, with its ID and other cells by header. `number` is where a person finds it."""

    number: int
    axis: list[str]
    values: list[str]
    cells: dict[str, str]


class ColumnTable:
    """A table with an axis in the column `axis`, from the line `first_line` on."""

    def __init__(self, sheet: TextSheet, axis: int, first_line: int, options: ReadOptions) -> None:
        self._sheet, self._id_column = sheet, options.id_column
        self._table = table = ColumnRoles(sheet, axis, first_line)
        self._signal, self._warnings = table.signal, list(table.warnings)
        self._row_roles = {line.number: Role.NOTE for line in [*table.above, *table.body]}

    def in_rows(self) -> tuple[list[TextSheet], Reading]:
        """Return a sheet for each run of scans on one axis, and how the table was read."""
        preamble = read_preamble([line.cells for line in self._table.above], self._sheet.separator)
        blocks = list(self._blocks())
        scans = [scan for titles, block in blocks for scan in self._scans_of(titles, block, is_stacked=len(blocks) > 1)]
        scans = self._without_channels(scans)
        is_long = bool(self._table.with_role(Role.ID, Role.VALUE))
        is_named_by_heading = len(scans) == 1 and not is_long and bool(scans[0].cells["sample_id"])
        for number, scan in enumerate(scans, 1):
            if scan.cells.get("sample_id") == "":
                numbered = f"{short_name(self._sheet.path)}-{number}"
                scan.cells["sample_id"] = numbered if len(scans) > 1 else preamble.sample_id
        last = self._table.above[-1].cells if self._table.above and not self._table.labels else []
        caption = " ".join(last) if last and not is_setting([" ".join(last)]) else ""
        signals = (self._signal, preamble.signal, mentioned_signal(caption))
        if len(blocks) > 1:
            scans = [replace(scan, number=number) for number, scan in enumerate(scans, 1)]
        axis_heading = self._table.headings[self._table.with_role(Role.AXIS)[0]]
        sheets = [
            replace(
                self._sheet_of(list(run), "spectrum" if len(blocks) > 1 else "column"),
                axis_caption=f"{axis_heading} {preamble.axis}".strip() or caption,
                signal=first_stated_signal(signals),
            )
            for _axis, run in groupby(scans, lambda scan: scan.axis)
        ]
        sheets[0] = replace(sheets[0], warnings=tuple(self._warnings))
        roles = Roles(self._table.roles, self._row_roles)
        reading = self._sheet.reading("long" if is_long else "columns", roles, self._table.headings)
        return sheets, replace(reading, is_named_by_heading=is_named_by_heading)

    def _sheet_of(self, scans: list[_Scan], row_noun: str) -> TextSheet:
        names = list(dict.fromkeys(name for scan in scans for name in scan.cells))
        rows = ([*(scan.cells.get(name, "") for name in names), *scan.values] for scan in scans)
        sheet = sheet_of_rows(self._sheet.path, [[*names, *scans[0].axis], *rows], row_noun, self._sheet.name)
        return replace(sheet, stated=Roles(rows={1: Role.HEADER}), places=tuple(scan.number for scan in scans))

    def _without_channels(self, scans: list[_Scan]) -> list[_Scan]:
        """Leave out the scans of a long table that a column calls dark, reference or raw."""
        for name in map(self._header_of, self._table.with_role(Role.VALUE)):
            kinds = list(dict.fromkeys(scan.cells[name] for scan in scans))
            results = pick_results(kinds)
            if results.signal != Signal.UNSTATED and not results.unclear:
                kept = {kinds[position] for position in results.positions}
                scans, self._signal = [scan for scan in scans if scan.cells[name] in kept], results.signal
                self._warnings += left_out_warning(
                    self._sheet.path, [quoted(kind) for kind in kinds if kind not in kept]
                )
        return scans

    def _blocks(self) -> Iterator[tuple[list[Line], list[Line]]]:
        """Yield each stretch of lines along which the axis runs once, after the lines that stand over it."""
        if describing := self._table.with_role(Role.ID, Role.VALUE):
            groups = defaultdict(list)
            for line in self._table.points:
                groups[tuple(map(line.cell, describing))].append(line)
            for lines in groups.values():
                yield from self._cut(lines)
            return
        first, *others = self._cut(self._table.body)
        yield self._table.above, first[1]
        for titles, block in others:
            if len(block) >= MIN_POINTS and (not titles or 4 * len(block) > len(first[1])):
                yield titles, block
            elif not titles:
                raise FileError(
                    self._sheet.path,
                    _(
                        "its axis turns back in line {line}. Correct it, or leave it out with --roles {line}=note.",
                        line=block[0].number,
                    ),
                )

    def _cut(self, lines: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
        """Cut the lines where the axis starts again, or where it does not go on after lines of text."""
        axes = self._table.with_role(Role.AXIS)
        numbers = {line.number for line in (self._table.points if lines is self._table.body else lines)}
        points = read_points([line.cell(self._table.axis) if line.number in numbers else "" for line in lines])
        steps = [b - a for a, b in pairwise(points.values()) if a != b] or [1.0]
        step = median(steps) or 1.0
        titles: list[Line] = []
        block: list[Line] = []
        texts: list[Line] = []
        seen: list[float] = []
        for row, line in enumerate(lines):
            if (
                row
                and row not in points
                and not any(is_point(line.cell(column)) for column in axes if column != self._table.axis)
            ):
                texts.append(line)
                continue
            if row in points and seen:
                advance, span = (points[row] - seen[-1]) / step, (seen[-1] - seen[0]) / step
                starts_again = len(seen) >= MIN_POINTS and span / 2 < -advance < 1.2 * span
                if starts_again or (texts and not 0 < advance < FAR_STEPS * len(texts)):
                    yield titles, block
                    titles, block, texts, seen = texts, [], [], []
            block += [*texts, line]
            texts = []
            seen += [points[row]] if row in points else []
        yield titles, block

    def _scans_of(self, titles: list[Line], block: list[Line], *, is_stacked: bool) -> Iterator[_Scan]:
        spectra, axes = self._table.with_role(Role.SPECTRUM), self._table.with_role(Role.AXIS)
        describing = self._table.with_role(Role.ID, Role.VALUE)
        for line in block:
            del self._row_roles[line.number]
        labels = self._table.label_lines(titles) or self._table.labels
        self._row_roles |= {line.number: Role.HEADER for line in labels}
        # Each spectrum follows its axis, unless the table ends with one.
        trails = len(axes) > 1 and axes[-1] > spectra[-1] and axes[0] > spectra[0]
        axis_of = {
            column: min(a for a in axes if a > column)
            if trails
            else max((a for a in axes if a < column), default=axes[0])
            for column in spectra
        }
        if len(spectra) > 1 and not is_stacked:
            labels = [*labels, *self._values_below(block[-1], spectra)]
        described = {self._header_of(column): block[0].cell(column) for column in describing}
        name_line, names = self._names(labels, axis_of) if len(spectra) > 1 or not describing else (None, {})
        if is_stacked and not describing and len(spectra) == 1:
            names = {spectra[0]: self._title_of(titles, labels) or names.get(spectra[0], "")}
        others = [line for line in labels if line is not name_line and len(spectra) > 1]
        value_lines = {name: line for line in others if (name := self._value_name(line, spectra))}
        self._row_roles |= {line.number: Role.VALUE for line in value_lines.values()}
        self._row_roles |= {name_line.number: Role.ID} if name_line else {}
        own_lines = {axis: [line for line in block if line.cell(axis) or len(axes) == 1] for axis in axes}
        own_points = {axis: [line.cell(axis) for line in lines] for axis, lines in own_lines.items()}
        for column, axis in axis_of.items():
            cells = {name: line.cell(column) for name, line in value_lines.items()} | described
            if names or not describing:
                cells = {self._id_column or "sample_id": "", "sample_id": names.get(column, "")} | cells
                cells[self._id_column or "sample_id"] = cells[self._id_column or "sample_id"] or cells["sample_id"]
            values = [line.cell(column) for line in own_lines[axis]]
            yield _Scan(self._sheet.margin + column + 1, own_points[axis], values, cells)

    def _value_name(self, line: Line, spectra: list[int]) -> str:
        """Return the name under which a line of headings is kept as values, or nothing if it holds none."""
        if (corner := line.cell(self._table.with_role(Role.AXIS)[0])) and not describes_axis(corner):
            return corner
        is_stated = self._sheet.stated.rows.get(line.number) == Role.VALUE
        return f"row {line.number}" if is_stated or all(is_number(line.cell(column)) for column in spectra) else ""

    def _header_of(self, column: int) -> str:
        return "sample_id" if self._sheet.stated.columns.get(column) == Role.ID else self._table.headings[column]

    def _values_below(self, last: Line, spectra: list[int]) -> Iterator[Line]:
        """Yield the lines right under the spectra that have a cell for each, such as their origins."""
        below = (line for line in self._table.body if line.number > last.number)
        for number, line in enumerate(below, last.number + 1):
            if line.number != number or is_setting(line.cells) or not all(map(line.cell, spectra)):
                return
            yield line

    def _names(self, labels: list[Line], axis_of: dict[int, int]) -> tuple[Line | None, dict[int, str]]:
        """Find the line that names the spectra, and each one's name. What the numbers are is no name."""
        corner, is_paired = self._table.with_role(Role.AXIS)[0], len(set(axis_of.values())) == len(axis_of) > 1
        stated = [line for line in labels if self._sheet.stated.rows.get(line.number) == Role.ID]
        if (named := named_id_column([line.cell(corner) for line in labels])) is not None:
            stated.append(labels[named])
        for line in stated[:1]:
            return line, {column: line.cell(column) for column in axis_of}
        labels = [line for line in labels if self._sheet.stated.rows.get(line.number) != Role.VALUE]
        over_axis = [line for line in labels if describes_axis(line.cell(corner)) or not line.cell(corner)]
        if len(axis_of) == 1:
            (column,) = axis_of
            return next(
                ((line, {column: line.cell(column)}) for line in over_axis if is_code(line.cell(column))), (None, {})
            )
        for line in [*over_axis, *(line for line in labels if is_paired or not over_axis)]:
            names = {column: line.cell(column) for column in axis_of}
            if is_paired and not any(names.values()):
                names = {column: line.cell(axis) for column, axis in axis_of.items()}
            cells = list(names.values())
            is_above = line.number < self._table.body[0].number
            if is_above and any(cells) and not _is_one_quantity(cells) and self._are_ids(line, cells):
                return line, names
        return None, {}

    def _are_ids(self, line: Line, names: list[str]) -> bool:
        """Whether headings are IDs. Measured values are not, and words that repeat may be classes."""
        if all(map(is_number, names)) and not all(re.fullmatch(r"\d+([.,]0+)?", name) for name in names):
            return False
        if len(set(names)) < len(names) and not any(map(is_code, names)):
            raise FileError(
                self._sheet.path,
                _(
                    "the headings in line {line} repeat. If equal ones are scans of one sample, give "
                    "--roles {line}=id; if each column is a sample, give --roles {line}=value.",
                    line=line.number,
                ),
            )
        return True

    def _title_of(self, titles: list[Line], labels: list[Line]) -> str:
        """Return the sample that the lines over a block name."""
        numbers = {line.number for line in labels}
        alone = [line for line in titles if count_filled(line.cells) == 1 or self._sheet.separator == " "]
        texts = [" ".join(line.cells).strip(" #") for line in alone if line.number not in numbers]
        stated = read_preamble([line.cells for line in titles], self._sheet.separator).sample_id
        return stated or next((text for text in texts[-1:] if is_code(text) and not is_setting([text])), "")


def _is_one_quantity(cells: Sequence[str]) -> bool:
    return len(set(cells)) == 1 and (is_quantity(cells[0]) or not is_code(cells[0]))
