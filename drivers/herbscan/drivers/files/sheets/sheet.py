"""Rows of cells as UTF-8 text that can be read again from any offset. Text files and workbooks both become this."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Literal, NamedTuple

from herbscan.drivers.files.cells import count_filled
from herbscan.drivers.files.roles import Reading, Role, Roles, column_letter
from herbscan.drivers.files.scan_file import FileError
from herbscan.drivers.files.spool import temporary_stream
from herbscan.models.language import _
from herbscan.models.spectra import Signal

MAX_LINE_BYTES = 4 << 20
HEAD_LINES = 300
HEAD_BYTES = 100_000
MIN_HEAD_LINES = 30
NAME_BYTES = 500
_QUOTE = ord('"')
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"|(\S+)')


Rows = list[list[str]]


class RawRow(NamedTuple):
    """A row's text, without its line end. It spans several lines where a quoted cell does."""

    line: int
    offset: int
    text: bytes


class Line(NamedTuple):
    """A row's number and its cells."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


@dataclass(frozen=True)
class TextSheet:
    """A table as delimited UTF-8 text in a seekable stream.

    A `separator` of " " stands for any run of blanks. `row_noun` is what a person would call one of its rows. `name` is
    that of a workbook's sheet, and `margin` counts the empty columns before its cells. `stated` has the user's roles;
    rows that are notes by these are never yielded. A sheet that was made from spectra in columns has what stood over
    them in `axis_caption` and `signal`, and where each stood in `places`. `merged` has the last column of each cell
    that is merged across columns, by its row and first column.
    """

    path: Path
    stream: IO[bytes]
    separator: str
    row_noun: str = "line"
    name: str = ""
    warnings: tuple[str, ...] = ()
    margin: int = 0
    stated: Roles = field(default_factory=Roles)
    places: tuple[int, ...] = ()
    axis_caption: str = ""
    signal: Signal = Signal.UNSTATED
    merged: Mapping[tuple[int, int], int] = field(default_factory=dict)

    def records(self, offset: int = 0, line: int = 1) -> Iterator[RawRow]:
        self.stream.seek(offset)
        lines = self._lines(line)
        for text in lines:
            lines_taken = 1
            if text.count(_QUOTE, 0, text.rfind(_QUOTE) + 1) % 2:  # finding is far quicker than counting
                parts = self._whole_row(text, lines, line)
                text, lines_taken = b"".join(parts), len(parts)
            offset += len(text)
            text = text.removeprefix(codecs.BOM_UTF8)
            if self.stated.rows.get(line) != Role.NOTE:
                yield RawRow(line, offset - len(text), text.rstrip(b"\r\n"))
            line += lines_taken

    def head(self, offset: int = 0, line: int = 1) -> Iterator[RawRow]:
        """Yield the first rows, enough to judge the layout by."""
        for record in islice(self.records(offset, line), HEAD_LINES):
            if record.offset - offset > HEAD_BYTES and record.line - line >= MIN_HEAD_LINES:
                return
            yield record

    def lines(self, records: Iterable[RawRow] | None = None) -> Iterator[Line]:
        """Split the records, or else all rows, and yield those that are not blank."""
        for record in self.records() if records is None else records:
            if count_filled(cells := self.cells(record.text)):
                yield Line(record.line, cells)

    def letter(self, column: int) -> str:
        return column_letter(self.margin + column)

    def reading(self, layout: Literal["rows", "columns", "long"], roles: Roles, headings: Mapping[int, str]) -> Reading:
        """Record how the sheet was read, with its columns counted as its user sees them."""
        roles = Roles(roles.columns, dict.fromkeys(self.stated.rows_with(Role.NOTE), Role.NOTE) | roles.rows)
        if self.margin:
            roles, headings = roles.shifted(self.margin), {self.margin + n: text for n, text in headings.items()}
        return Reading(layout, roles, headings, self.name)

    def lacks_last_line_end(self) -> bool:
        self.stream.seek(-1, io.SEEK_END)
        return self.stream.read(1) not in b"\r\n"

    def cells(self, text: bytes) -> list[str]:
        try:
            return split_cells(text.decode(), self.separator)
        except csv.Error as error:
            raise FileError(
                self.path, _("a cell in quotation marks is too long. Save the table with one value in each cell.")
            ) from error

    def close(self) -> None:
        self.stream.close()

    def _lines(self, first: int) -> Iterator[bytes]:
        for line, text in enumerate(iter(partial(self.stream.readline, MAX_LINE_BYTES), b""), first):
            if len(text) >= MAX_LINE_BYTES:
                raise FileError(
                    self.path, _("line {line} is longer than any spectrum. Check that it is a table.", line=line)
                )
            if not text.isascii():
                try:
                    # Names stand before the numbers, which take far longer to decode than to check.
                    (text[:NAME_BYTES] if text[NAME_BYTES:].isascii() else text).decode()
                except UnicodeError as error:
                    raise mixed_encodings(self.path, "UTF-8") from error
            yield text

    def _whole_row(self, first: bytes, lines: Iterator[bytes], line: int) -> list[bytes]:
        parts: list[bytes] = []

        def feed() -> Iterator[str]:
            for part in chain([first], lines):
                parts.append(part)
                yield part.decode("utf-8-sig")
            raise csv.Error

        try:
            next(csv.reader(feed(), delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise FileError(
                self.path, _('a quotation mark (") on line {line} is never closed. Remove it.', line=line)
            ) from error
        return parts


def mixed_encodings(path: Path, encoding: str) -> FileError:
    return FileError(path, _("it is not all {encoding} text. Give --encoding, or save it as UTF-8.", encoding=encoding))


def split_cells(text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split(None if separator == " " else separator)
    if separator == " ":
        return [in_quotes.replace('""', '"') or bare for in_quotes, bare in _SPACED_CELL.findall(text)]
    return next(csv.reader([text.replace("\r\n", "\n").replace("\r", " ")], delimiter=separator, skipinitialspace=True))


def sheet_of_rows(path: Path, rows: Iterable[Iterable[object]], row_noun: str, name: str = "") -> TextSheet:
    """Write rows of cells to a temporary sheet."""
    stream = temporary_stream()
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    text.detach()
    return TextSheet(path, stream, "\t", row_noun, name)
