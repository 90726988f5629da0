"""Reads the top of a table: its header, which may take two rows, and what the captions over it state."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from herbscan.drivers.files.cells import NAMES_SHOWN, count_filled, quoted
from herbscan.drivers.files.roles import Role
from herbscan.drivers.files.scan_file import FileError
from herbscan.drivers.files.sheets.axis import (
    HeaderAxis,
    could_be_axis,
    find_axis,
    is_monotonic,
    is_regular,
    is_same_axis,
)
from herbscan.drivers.files.sheets.captions import Captions
from herbscan.drivers.files.sheets.header_row import counted_header, find_header_row, header_cells
from herbscan.drivers.files.sheets.preamble import read_preamble
from herbscan.drivers.files.sheets.sheet import Line, RawRow, Rows, TextSheet
from herbscan.drivers.files.spool import SpectraSpool
from herbscan.drivers.files.table import is_missing_value
from herbscan.drivers.files.units import (
    is_remark,
    looks_like_unit,
    names_units,
    units_in,
    with_unit,
)
from herbscan.drivers.files.vocabulary import (
    describes_axis,
    is_in_micrometres,
    mentioned_signal,
    named_id_column,
    stated_signal,
    stated_unit,
)
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import Notation, is_number
from herbscan.models.language import _, listed, sentences
from herbscan.models.spectra import AxisUnit, Floats, Signal, Spectra, first_stated_signal

NOTATION_CELLS = 1000
SMOOTH_STEP_RATIO = 3
_DAMAGED_POINT = re.compile(r"#.+|[\dOIl][\d.,]*[^\d\s]{0,2}[\d.,]+|\d{3}.*")
# Orange and SCiO declare each column's type under the header, and Orange then its use.
_TYPE_WORD = re.compile(
    "[cdst]|continuous|discrete|string|time|text|int|integer|float|double|str|unicode|numeric|class|meta|ignore|weight"
)
_OFFSET_POINT = re.compile(r"(spectrum|wr_raw|sample_raw)_(\d{1,3})(?: ?\+ ?(\d+))?")
NM_PER_UM = 1000
LIKE_RATIO = 5  # a row of values is within this factor of the others
MIN_MATRIX_COLUMNS = 10


class SheetHeader:
    """A sheet's header, read with the captions above it and a sample of the rows below.

    `template` has the axis, unit and signal, and is None where no wavelengths head the columns. `run` counts the cells
    before, in and after a spectrum that is all in one piece. A header further down the sheet is read from `start`, and
    `above` then has the lines over it. `record` is the header's own row, or else the first row of a table with none.
    """

    def __init__(
        self,
        sheet: TextSheet,
        options: ReadOptions,
        spool: SpectraSpool,
        start: RawRow | None = None,
        above: Sequence[Line] = (),
    ) -> None:
        head = list(sheet.head(start.offset, start.line) if start else sheet.head())
        rows = [sheet.cells(record.text) or [""] for record in head]
        top = 0 if start else find_header_row(sheet, head, rows, options.id_column)
        self.record, self.above = head[top], [*above, *sheet.lines(head[:top])]
        self.is_absent = sheet.stated.rows.get(self.record.line) == Role.SPECTRUM
        self._above = [line.cells for line in self.above]
        self.preamble = read_preamble(self._above, sheet.separator)
        sample = list(filter(count_filled, rows[top + 1 - self.is_absent :]))
        self.cells = counted_header(rows[top]) if self.is_absent else header_cells(rows[top], self._above, sample)
        self.warnings: list[str] = []
        width, axis = len(self.cells), self._find_axis(sheet, ".")
        self.notation = self._notation(sheet, axis.columns if axis else range(width), sample, options)
        axis = self._find_axis(sheet, self.notation.mark)
        if not start and self.record.line not in sheet.stated.rows:
            self._require_header(sheet, axis, sample)
        self.template = self._make_template(sheet, axis, sample, spool) if axis else None
        self.axis_columns = columns = axis.columns if axis else []
        self.left_out = {*sheet.stated.columns_with(Role.NOTE), *(axis.overlaps + axis.channels if axis else ())}
        self.other_columns = sorted(set(range(width)) - set(columns) - self.left_out)
        is_one_run = columns and columns == list(range(columns[0], columns[-1] + 1)) and sheet.separator != " "
        self.run = (columns[0], len(columns), width - 1 - columns[-1]) if is_one_run and not self.left_out else None
        # Some programs leave out empty cells at a row's end. Had a cell been lost instead, text would land in the
        # spectrum and be caught; a number would not.
        self._numeric = numeric = [
            c for c in self.other_columns if any(c < len(row) and is_number(row[c]) for row in sample)
        ]
        self.fewest_cells = max([*columns, *numeric, *(axis.channels if axis else ())]) + 1 if columns else 1
        self.captions = Captions(self.above, self.cells, numeric, columns, sheet.merged)

    def _find_axis(self, sheet: TextSheet, values_mark: str) -> HeaderAxis | None:
        """Find the axis among the columns that the user has given no other role. Stated spectra are counted."""
        roles, settings = sheet.stated.columns, self.preamble.settings if "spectrum_0" in self.cells else {}
        chosen = [column for column in sheet.stated.columns_with(Role.SPECTRUM) if column < len(self.cells)]
        headers = [
            _scio_point(cell, settings) if roles.get(column, None if chosen else Role.SPECTRUM) == Role.SPECTRUM else ""
            for column, cell in enumerate(self.cells)
        ]
        axis = find_axis(headers, values_mark)
        if chosen and not axis:
            return HeaderAxis(chosen, [float(number) for number in range(1, len(chosen) + 1)], "", [], [], [])
        return axis

    def _require_header(self, sheet: TextSheet, axis: HeaderAxis | None, sample: Rows) -> None:
        """Refuse a table whose first row is like the rows under it."""
        if not sample or named_id_column(self.cells) is not None or any(map(describes_axis, self.cells[:3])):
            return
        numbers = [cell for cell in self.cells if is_number(cell)]
        if axis is None:
            has_like_cells = all(
                is_number(cell) for top, cell in zip(self.cells, sample[0], strict=False) if is_number(top)
            )
            is_data = (
                has_like_cells and not all(cell.isdecimal() for cell in numbers) and 2 * len(numbers) >= len(self.cells)
            )
        else:
            below = [
                [self.notation.number(row[c]) if c < len(row) else None for c in axis.columns] for row in sample[:20]
            ]
            values = np.array(below, np.float64)
            values = values[np.isfinite(values)]
            is_like = len(values) and np.median(np.abs(axis.points)) < LIKE_RATIO * abs(values).max()
            is_axis = could_be_axis(axis.points)
            if is_axis and not is_regular(axis.points):  # counts that rise all the way
                is_axis = not is_same_axis([value or 0 for value in below[0]], axis.points)
            is_data = not axis.words and not is_axis and bool(is_like or not is_monotonic(axis.points))
        if is_data:
            fault = _(
                "it has no header row: line {line} holds values like those under it. The first row must be a header "
                "with the columns' names or wavelengths.",
                line=self.record.line,
            )
            cure = _(
                "To read each row as a spectrum of numbered points, give --roles {line}=spectrum.",
                line=self.record.line,
            )
            raise FileError(sheet.path, sentences(fault, cure if len(numbers) >= MIN_MATRIX_COLUMNS else ""))

    def declares_types(self, cells: list[str]) -> bool:
        """Whether the row gives the columns' types or uses."""
        words = [cell.strip() for cell in cells if cell.strip()]
        n_types = sum(bool(_TYPE_WORD.fullmatch(word)) for word in words)
        return 2 * n_types > len(words) and not any(map(is_number, words))

    def take_units(self, cells: list[str]) -> bool:
        """Merge a row of units into the header, and return whether the row was one. They need not be understood."""
        id_column = named_id_column(self.cells[: len(cells)])
        if any(map(is_number, cells)) or (id_column is not None and re.search(r"\d", cells[id_column])):
            return False
        is_labelled = any(map(names_units, cells))
        words = {column: word for column, cell in enumerate(cells) if (word := _unbracketed(cell))}
        words = {column: word for column, word in words.items() if not names_units(word)}
        over_axis = {words.pop(column) for column in self.axis_columns if column in words}
        words = {column: word for column, word in words.items() if column in self._numeric and column}
        units = {column: word for column, word in words.items() if looks_like_unit(word) and not _is_cell_value(word)}
        if not is_labelled:  # beside a unit, any other word is one too
            words = {
                column: word
                for column, word in words.items()
                if units and not (is_remark(word) or is_missing_value(word))
            }
        if len(over_axis) > 1 or not (
            words or over_axis or is_labelled or not count_filled([cell.strip("-–/") for cell in cells])
        ):
            return False
        if over_axis and self.template is not None:
            unit, signal = stated_unit(over_axis), stated_signal(*over_axis)
            if is_in_micrometres("".join(over_axis), self.template.axis.tolist()):
                self.template, unit = replace(self.template, axis=_in_nm(self.template.axis)), AxisUnit.NM
            if (unit, signal) == (AxisUnit.UNSTATED, Signal.UNSTATED):
                return False
            unit = self.template.unit if unit == AxisUnit.UNSTATED else unit
            signal = self.template.signal if signal == Signal.UNSTATED else signal
            self.template = replace(self.template, unit=unit, signal=signal)
        for column, word in words.items():
            self.cells[column] = with_unit(self.cells[column], word)
        return True

    def _caption_over(self, column: int) -> str:
        """Return the text above the header that spans `column`, as a merged cell does. A title spans them all."""
        if not self._above or any(map(is_number, self._above[-1])):
            return ""
        return next((cell.strip() for cell in reversed(self._above[-1][: column + 1]) if cell.strip()), "")

    def _notation(self, sheet: TextSheet, columns: Sequence[int], sample: Rows, options: ReadOptions) -> Notation:
        id_column = named_id_column(self.cells)
        cells = (row[column] for row in sample for column in columns if column != id_column and column < len(row))
        stored = ["0.5"] if sheet.name else []  # a workbook's own numbers always come with a point
        return Notation.of([*stored, *islice(cells, NOTATION_CELLS)], options.decimal, sheet.separator)

    def _make_template(self, sheet: TextSheet, axis: HeaderAxis, sample: Rows, spool: SpectraSpool) -> Spectra:
        """Make spectra with the axis, unit and signal but no scans, and warn of columns that were left out."""
        first, last = min(axis.columns), max(axis.columns)
        between = sorted(set(range(first, last)) - {*axis.columns, *axis.overlaps, *axis.channels})
        if ignored := [self.cells[column] for column in axis.strays + between if self.cells[column]]:
            self.warnings.append(
                _(
                    "In {name}, not taken as wavelengths: {headers}.",
                    name=sheet.path.name,
                    headers=listed(ignored, NAMES_SHOWN),
                )
            )
        for edge, outward in (first, -1), (last, 1):
            if (column := edge + outward) not in {
                *axis.strays,
                *axis.channels,
                *sheet.stated.columns,
            } and self._continues_spectrum(sample, edge, outward):
                self.warnings.append(
                    _(
                        "In {name}, the values under {header} continue the spectrum, but that is no wavelength, "
                        "so they were left out. Correct the header.",
                        name=sheet.path.name,
                        header=quoted(self.cells[column]),
                    )
                )
        if axis.overlaps:
            self.warnings.append(
                _(
                    "In {name}, detectors overlap. The later one's points there were left out: {headers}.",
                    name=sheet.path.name,
                    headers=listed((self.cells[column] for column in axis.overlaps), NAMES_SHOWN),
                )
            )
        caption = self._caption_over(first)
        corner = " ".join(filter(describes_axis, [*self.cells[:first], caption]))
        captions = [sheet.axis_caption, axis.words, corner, self.preamble.axis]
        unit = next(
            (unit for text in captions if (unit := stated_unit([text])) != AxisUnit.UNSTATED), AxisUnit.UNSTATED
        )
        signals = (sheet.signal, stated_signal(caption), mentioned_signal(corner), self.preamble.signal)
        signal = first_stated_signal(signals)
        points = np.array(axis.points)
        if is_in_micrometres(" ".join(captions), axis.points):
            points, unit = _in_nm(points), AxisUnit.NM
        try:
            return Spectra(spool.axis(points), np.empty((0, len(points))), unit, signal)
        except HerbscanError as error:
            raise FileError(sheet.path, str(error)) from error

    def _continues_spectrum(self, sample: Rows, edge: int, outward: int) -> bool:
        """Whether the column beside the spectrum's edge looks like one more of its points."""
        if not 0 <= edge + outward < len(self.cells) or named_id_column(self.cells) == edge + outward:
            return False
        rows = [row[edge - 1 : edge + 2][::outward] for row in sample[:20] if len(row) > edge + 1]
        number = Notation.of(cell for row in rows for cell in row).number
        inner, at_edge, outer = np.array([list(map(number, row)) for row in rows], np.float64).reshape(-1, 3).T
        gaps, steps = abs(outer - at_edge), abs(at_edge - inner)
        if not len(rows) or not np.isfinite(gaps + steps).all():
            return False
        # A content may be of the spectrum's size by chance, but it does not also rise and fall with it.
        follows = gaps.mean() < SMOOTH_STEP_RATIO * steps.mean() and 2 * np.std(outer - at_edge) < at_edge.std()
        return bool(follows or _DAMAGED_POINT.fullmatch(self.cells[edge + outward]))


def _in_nm(axis_um: Floats) -> Floats:
    return np.round(NM_PER_UM * axis_um, 9)


def _unbracketed(cell: str) -> str:
    text = cell.strip("-–/ ")
    return text[1:-1] if re.fullmatch(r"[(\[][^(\[]*[)\]]", text) else text


def _is_cell_value(text: str) -> bool:
    """Whether the text is a value with its unit, a date, a gap or an error, all of which can look like a unit."""
    return bool(re.match(r"[<≤>#]|\d(?!0\^?-)|n/[ad]", text, re.IGNORECASE)) or not (
        units_in(text) or text.isalpha() or "/" in text or "°" in text
    )


def _scio_point(header: str, settings: dict[str, str]) -> str:
    """Give its wavelength to a header that counts from the first, as `spectrum_3 + 740` does."""
    if not header.startswith(("s", "w")) or not (match := _OFFSET_POINT.fullmatch(header)):
        return header
    start, step = match[3] or settings.get("wavelengthsstart", ""), settings.get("wavelengthsresolution", "1")
    return f"{match[1]}_{int(start) + int(match[2]) * int(step)}" if (start + step).isdecimal() and start else header
