"""A sheet's rows as scans. One pass keeps the IDs and other columns, and notes where each spectrum lies."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice

import numpy as np

from herbscan.drivers.files.cells import Notation, as_typed, ends_cut_short, filled, fold, is_number, listed, quoted
from herbscan.drivers.files.headers import (
    find_axis,
    mentioned_signal,
    named_id_column,
    names_an_axis,
    stated_signal,
    stated_unit,
)
from herbscan.drivers.files.heading import Rows, caption_over, header_cells, header_row, remarked_unit
from herbscan.drivers.files.id_column import likely_id_column, stated_id_column
from herbscan.drivers.files.layout import spectra_in_rows
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.scan_file import FileError, Place, ScanFile, short_name
from herbscan.drivers.files.sheet import Record, Sheet, unwrapped
from herbscan.drivers.files.spectrum_text import Span, SpectrumText
from herbscan.drivers.files.units import is_unit, split_unit
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _, sentences, with_english
from herbscan.models.spectra import MAX_POINTS, AxisUnit, Signal, Spectra

NOTATION_CELLS = 1000
QUOTED_BYTES = 1000
SMOOTH_STEP_RATIO = 3
_BYTE = np.dtype(np.uint8)
_NOTE = re.compile(r"#\D|\S+\s+\S+\s|.*[:：]|\W+$")
_DAMAGED_POINT = re.compile(r"#.+|[\dOIl][\d.,]*[^\d\s]{0,2}[\d.,]+|\d{3}.*")
_SUMMARY_ROW = re.compile("(grand)?totals?|sum|mean|average|stdev|sd|rsd%?|合计|总计|平均值?|均值")


def read_sheet(sheet: Sheet, options: ReadOptions, stack: ExitStack) -> ScanFile:
    stack.callback(sheet.stream.close)
    sheet = unwrapped(sheet)
    stack.callback(sheet.stream.close)
    sheet, unit, signal = spectra_in_rows(sheet, options)
    stack.callback(sheet.stream.close)
    head = list(sheet.head())
    rows = [sheet.cells(record.text) or [""] for record in head]
    if (top := header_row(rows, options.id_column)) is None:
        raise FileError(sheet.path, _("it is empty. Export it again."))
    below = [cells for cells in rows[top + 1 :] if filled(cells)]
    above = [cells for cells in rows[:top] if filled(cells)]
    body = _Body(sheet, header_cells(rows[top], above, below), above, below, options)
    for record in islice(sheet.records(head[top].offset, head[top].line), 1, None):
        if record.text != head[top].text:  # files that were pasted together repeat their header
            body.add(record)
    file = body.finish()
    if file.blank is None:
        return file
    unit = file.blank.unit if unit == AxisUnit.UNSTATED else unit
    signal = file.blank.signal if signal == Signal.UNSTATED else signal
    return replace(file, blank=replace(file.blank, unit=unit, signal=signal))


def _notation(sheet: Sheet, columns: Sequence[int], headers: list[str], sample: Rows, options: ReadOptions) -> Notation:
    id_column = named_id_column(headers)
    cells = (row[column] for row in sample for column in columns if column != id_column and column < len(row))
    stored = ["0.5"] if sheet.name else []  # a workbook's own numbers always come with a point
    return Notation.of([*stored, *islice(cells, NOTATION_CELLS)], options.decimal, sheet.separator)


class _Body:
    """Collects the rows under a header."""

    def __init__(self, sheet: Sheet, headers: list[str], above: Rows, sample: Rows, options: ReadOptions) -> None:
        self._sheet, self._headers, self._above, self._options = sheet, headers, above, options
        self._warnings = list(sheet.warnings)
        axis = find_axis(headers)
        self._notation = _notation(sheet, axis.columns if axis else range(len(headers)), headers, sample, options)
        self._axis = axis = axis if self._notation.mark == "." else find_axis(headers, self._notation.mark)
        columns = axis.columns if axis else []
        self._blank = self._blank_spectra(sample)
        self._others = sorted(set(range(len(headers))) - set(columns))
        # How many cells stand before, in and after a spectrum that is all in one piece.
        is_one_run = columns and columns == list(range(columns[0], columns[-1] + 1)) and sheet.separator != " "
        self._run = (columns[0], len(columns), len(headers) - 1 - columns[-1]) if is_one_run else None
        self._separator = sheet.separator.encode()
        self._separator_code = np.array(ord(sheet.separator), _BYTE)
        self._rows: Rows = []
        self._places: list[Place] = []
        self._misshapen: dict[int, str] = {}
        self._notes: set[int] = set()
        self._is_short = False
        self._text = SpectrumText(sheet, self._notation, columns, headers, self._places, self._misshapen)
        # Some programs leave out empty cells at a row's end. Had a cell been lost instead, text would land in the
        # spectrum and be caught; a number would not.
        numeric = [c for c in self._others if any(c < len(row) and is_number(row[c]) for row in sample)]
        self._fewest_cells = max(columns + numeric) + 1 if columns else 1

    def _blank_spectra(self, sample: Rows) -> Spectra | None:
        if (axis := self._axis) is None:
            return None
        first, last = min(axis.columns), max(axis.columns)
        between = sorted(set(range(first, last)) - set(axis.columns))
        if aside := [self._headers[column] for column in axis.strays + between if self._headers[column]]:
            self._warnings.append(
                _("In {name}, not taken as wavelengths: {headers}.", name=self._sheet.path.name, headers=listed(aside))
            )
        for edge, outward in (first, -1), (last, 1):
            if (column := edge + outward) not in axis.strays and self._continues(sample, edge, outward):
                self._warnings.append(
                    _(
                        "In {name}, the values under {header} continue the spectrum, but that is no wavelength, "
                        "so they were left out. Correct the header.",
                        name=self._sheet.path.name,
                        header=quoted(self._headers[column]),
                    )
                )
        corner = list(filter(names_an_axis, self._headers[:first]))
        caption = caption_over(self._above, first)
        corner += filter(names_an_axis, [caption])
        unit = stated_unit(corner) if axis.unit == AxisUnit.UNSTATED else axis.unit
        if (signal := stated_signal(caption)) == Signal.UNSTATED:
            signal = mentioned_signal(" ".join(corner))
        try:
            return Spectra(np.array(axis.points), np.empty((0, len(axis.points))), unit, signal)
        except HerbscanError as error:
            hint = "" if len(axis.points) > MAX_POINTS else _("The first row must be a header with the wavelengths.")
            raise FileError(self._sheet.path, sentences(str(error), hint)) from error

    def _continues(self, sample: Rows, edge: int, outward: int) -> bool:
        """Whether the column beside the spectrum's edge looks like one more of its points."""
        if not 0 <= edge + outward < len(self._headers) or named_id_column(self._headers) == edge + outward:
            return False
        rows = [row[edge - 1 : edge + 2][::outward] for row in sample[:20] if len(row) > edge + 1]
        number = Notation.of(cell for row in rows for cell in row).number
        inner, own, outer = np.array([list(map(number, row)) for row in rows], np.float64).reshape(-1, 3).T
        gaps, steps = abs(outer - own), abs(own - inner)
        if not len(rows) or not np.isfinite(gaps + steps).all():
            return False
        # A content may be of the spectrum's size by chance, but it does not also rise and fall with it.
        follows = gaps.mean() < SMOOTH_STEP_RATIO * steps.mean() and 2 * np.std(outer - own) < own.std()
        return bool(follows or _DAMAGED_POINT.fullmatch(self._headers[edge + outward]))

    def add(self, record: Record) -> None:
        place = Place(self._sheet.path, record.line, self._sheet.word, self._notation)
        if split := self._split_around_spectrum(record):
            others, span = split
        else:
            cells = self._sheet.cells(record.text)
            if not (count := filled(cells)):
                return
            if not self._rows and self._take_units(cells):
                return
            width = len(self._headers)
            is_comment = cells[0].startswith("# ") and count < width and not any(map(is_number, cells))
            if is_comment or (count == 1 and width > 1 and _NOTE.match("".join(cells).strip())):
                self._notes.add(len(self._rows))
            if filled(cells[width:]) or len(cells) < self._fewest_cells:
                self._is_short = len(cells) < width
                self._misshapen[len(self._rows)] = with_english(
                    lambda: _(
                        "{place} has {count:,} cells where the header has {width:,}",
                        place=place,
                        count=len(cells),
                        width=width,
                    )
                )
            others = [cells[column] if column < len(cells) else "" for column in self._others]
            span = Span(record.offset, len(record.text), is_bare=False)
        self._rows.append(others)
        self._places.append(place)
        self._text.spans.append(span)

    def _split_around_spectrum(self, record: Record) -> tuple[list[str], Span] | None:
        """The quick way through an ordinary row, which leaves the spectrum's cells uncut."""
        text, separator = record.text, self._separator
        if not (self._run and self._rows):
            return None
        before, points, after = self._run
        others: list[str] = []
        if (last_quote := text.rfind(b'"')) >= 0:  # R quotes every ID and no number
            if last_quote > QUOTED_BYTES or text[last_quote + 1 : last_quote + 2] != separator:
                return None
            others, text = self._sheet.cells(text[: last_quote + 1]), text[last_quote + 2 :]
            before -= len(others)
        spare = int(np.count_nonzero(np.frombuffer(text, _BYTE) == self._separator_code)) + 1 - before - points - after
        if before < 0 or spare < 0 or (spare and not text.endswith(separator * spare)):
            return None
        cells = text.split(separator, before)
        spectrum = cells.pop()
        offset = record.offset + len(record.text) - len(spectrum)
        if after or spare:
            spectrum, *rest = spectrum.rsplit(separator, after + spare)
            cells += rest[:after]
        if not spectrum[:64].strip(b",;| \t"):
            return None
        others += map(bytes.decode, cells)
        return others, Span(offset, len(spectrum), True)

    def _take_units(self, cells: list[str]) -> bool:
        """A row of units under the header belongs to it."""
        words = {column: word for column, cell in enumerate(cells) if (word := cell.strip("()[]-– "))}
        words = {column: word for column, word in words.items() if fold(word) not in ("unit", "units", "单位")}
        over_axis = {words.pop(column) for column in self._text.columns if column in words}
        if len(over_axis) > 1 or not all(column < len(self._headers) and is_unit(words[column]) for column in words):
            return False
        if over_axis and self._blank is not None:
            unit, signal = stated_unit(over_axis), stated_signal(*over_axis)
            if (unit, signal) == (AxisUnit.UNSTATED, Signal.UNSTATED):
                return False
            unit = self._blank.unit if unit == AxisUnit.UNSTATED else unit
            self._blank = replace(self._blank, unit=unit, signal=signal)
        for column, word in words.items():
            self._headers[column] += f" ({word})"
        return True

    def finish(self) -> ScanFile:
        path = self._sheet.path
        id_position = self._id_position()
        ids = ["" if id_position is None else as_typed(row[id_position]) for row in self._rows]
        skipped = set(self._notes)
        for row in reversed(range(1, len(ids))):
            if row not in skipped and not _SUMMARY_ROW.fullmatch(fold(ids[row])):
                break
            skipped.add(row)
        if skipped:
            notes = (f"{self._places[row]} ({quoted(''.join(self._rows[row][:1]))})" for row in sorted(skipped))
            self._warnings.append(_("Left out as notes or totals: {notes}.", notes=listed(notes, 3)))
        kept = [row for row in range(len(ids)) if row not in skipped]
        if not kept:
            raise FileError(path, _("it has no rows under its header. Export it again, with a header and the samples."))
        if self._ends_in_a_number(last := kept[-1]):
            self._misshapen[last], self._is_short = (
                with_english(lambda: _("{place} ends inside its last number", place=self._places[last])),
                True,
            )
        if id_position is None and len(kept) > 1:
            ids = [f"{short_name(path)}-{number}" for number in range(1, len(ids) + 1)]
            self._warnings.append(
                _("{name} has no ID column, so each row is a sample. --id-column changes that.", name=path.name)
            )
        return ScanFile(
            path=path,
            ids=[ids[row] for row in kept],
            places=[self._places[row] for row in kept],
            columns=self._columns(id_position, kept),
            blank=self._blank,
            load=lambda rows: self._text.load([kept[row] for row in rows]),
            misshapen={new: self._misshapen[row] for new, row in enumerate(kept) if row in self._misshapen},
            warnings=self._warnings,
            is_cut_off=kept[-1] in self._misshapen and self._is_short and self._sheet.lacks_last_line_end(),
        )

    def _ends_in_a_number(self, row: int) -> bool:
        is_last = row == len(self._rows) - 1 and len(self._headers) - 1 not in self._others
        is_open = is_last and row not in self._misshapen and self._sheet.lacks_last_line_end()
        return is_open and ends_cut_short(self._text.cells(row))

    def _columns(self, id_position: int | None, kept: list[int]) -> dict[str, list[str]]:
        """A header that is used twice gets its column's number, so that neither column hides the other."""
        uses, columns = Counter(self._headers[column] for column in self._others), {}
        for position, column in enumerate(self._others):
            if (header := self._headers[column]) and position != id_position:
                name, cells = header, [self._rows[row][position] for row in kept]
                unit = self._remarked_unit(column)
                if unit and not split_unit(name)[1] and fold(name) != "simulated" and any(map(is_number, cells)):
                    name += f" ({unit})"
                columns[name if uses[header] == 1 else f"{name} #{column + 1}"] = cells
        return columns

    def _remarked_unit(self, column: int) -> str:
        """From the caption over the column, a title or a note, unless that may be meant for the spectra."""
        caption = caption_over(self._above, column)
        if self._axis is not None:
            return "" if caption == caption_over(self._above, self._axis.columns[0]) else remarked_unit([caption])
        titles = ["".join(cells) for cells in self._above if filled(cells) == 1 and cells[0].strip()]
        return remarked_unit([caption, *titles, *("".join(self._rows[row]) for row in self._notes)])

    def _id_position(self) -> int | None:
        """The ID's place among the other columns."""
        path, names = self._sheet.path, [self._headers[column] for column in self._others]
        if (position := stated_id_column(path, names, self._options.id_column)) is not None:
            return position
        rows = [row for number, row in enumerate(self._rows) if number not in self._notes]
        position = likely_id_column(path, names, rows, has_spectra=self._axis is not None)
        if position is not None and (name := names[position]) and not names_an_axis(name):
            self._warnings.append(
                _(
                    "{file} has no column sample_id, so {column} is the ID. --id-column changes that.",
                    file=path.name,
                    column=name,
                )
            )
        return position
