"""Rows of cells as UTF-8 text that can be read again from any offset. Text files and workbooks both become this."""

import codecs
import csv
import io
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from herbscan.drivers.files.cells import filled, is_number
from herbscan.drivers.files.scan_file import FileError
from herbscan.models.language import _

BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 4 << 20
HEAD_LINES = 300
PREAMBLE_BYTES = 4096
HEAD_BYTES = 100_000
FEWEST_HEAD_LINES = 30
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
SEPARATORS = "\t;,| "
BLANK_WEIGHT = 0.6  # blanks cut out all that tabs do, and the 1 of `Lot 1` besides
_QUOTE = ord('"')
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"|(\S+)')


class Record(NamedTuple):
    """A row's text, without its line end. It spans several lines where a quoted cell does."""

    line: int
    offset: int
    text: bytes


@dataclass(frozen=True)
class Sheet:
    """A `separator` of " " stands for any run of blanks. `word` is what a person would call one of its rows."""

    path: Path
    stream: IO[bytes]
    separator: str
    word: str = "line"
    name: str = ""
    warnings: tuple[str, ...] = ()

    def records(self, offset: int = 0, line: int = 1) -> Iterator[Record]:
        self.stream.seek(offset)
        lines = iter(partial(self.stream.readline, MAX_LINE_BYTES), b"")
        for text in lines:
            if len(text) >= MAX_LINE_BYTES:
                raise FileError(
                    self.path, _("line {line} is longer than any spectrum. Check that it is a table.", line=line)
                )
            lines_taken = 1
            if _QUOTE in text and text.count(_QUOTE) % 2:
                parts = self._whole_row(text, lines, line)
                text, lines_taken = b"".join(parts), len(parts)
            offset += len(text)
            text = text.removeprefix(codecs.BOM_UTF8)
            yield Record(line, offset - len(text), text.rstrip(b"\r\n"))
            line += lines_taken

    def head(self) -> Iterator[Record]:
        for record in islice(self.records(), HEAD_LINES):
            if record.offset > HEAD_BYTES and record.line > FEWEST_HEAD_LINES:
                return
            yield record

    def lacks_last_line_end(self) -> bool:
        self.stream.seek(-1, io.SEEK_END)
        return self.stream.read(1) not in b"\r\n"

    def cells(self, text: bytes) -> list[str]:
        return split_cells(text.decode(), self.separator)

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


def split_cells(text: str, separator: str) -> list[str]:
    if '"' not in text:
        return text.split(None if separator == " " else separator)
    if separator == " ":
        return [in_quotes.replace('""', '"') or bare for in_quotes, bare in _SPACED_CELL.findall(text)]
    return next(csv.reader([text.replace("\r", " ")], delimiter=separator, skipinitialspace=True))


def sheet_of_rows(path: Path, rows: Iterable[Iterable[object]], word: str, name: str = "") -> Sheet:
    stream = spool()
    text = io.TextIOWrapper(stream, "utf-8", newline="")
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    text.detach()
    return Sheet(path, stream, "\t", word, name)


def unwrapped(sheet: Sheet) -> Sheet:
    """A spreadsheet that expects another separator puts each line of a CSV file into one cell, and saves it so."""
    for record in sheet.head():
        cells = sheet.cells(record.text)
        if filled(cells[1:]):
            return sheet
    head = [line for record in sheet.head() if (line := "".join(sheet.cells(record.text)))]
    if 2 * sum(bool(re.search("[,;，]", line)) for line in head) <= len(head):
        return sheet
    stream = spool()
    for record in sheet.records():
        stream.write("".join(sheet.cells(record.text)).replace("，", ",").encode() + b"\n")
    return replace(sheet_of_text(sheet.path, stream, "utf-8"), word=sheet.word, warnings=sheet.warnings)


def spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(8 * BLOCK_BYTES)


def sheet_of_text(path: Path, stream: IO[bytes], encoding: str | None) -> Sheet:
    stream = _without_padding(stream)
    found = encoding or encoding_of(path, stream)
    is_unicode = found.startswith(("utf", "ascii"))
    stream.seek(0)
    has_bare_returns = re.search(rb"\r[^\n]", stream.read(BLOCK_BYTES))
    if found != "ascii" or encoding or has_bare_returns:  # else it is read where it lies
        stream = _recoded(path, stream, found)
    stream.seek(0)
    head = stream.read(BLOCK_BYTES).decode("utf-8-sig", "ignore")
    if "\0" in head:
        raise _foreign(path)
    lines = [line[:500] for line in head.split("\n", HEAD_LINES)[:HEAD_LINES] if line.strip()]
    warning = _(
        "{name} is not Unicode and was read as {encoding}. If names look wrong, give --encoding.",
        name=path.name,
        encoding=found,
    )
    return Sheet(path, stream, _separator(lines), warnings=() if encoding or is_unicode else (warning,))


def _without_padding(stream: IO[bytes]) -> IO[bytes]:
    """AvaSoft fills a line of its preamble with NULs."""
    stream.seek(0)
    head, count = re.subn(rb"(?<!\0)\0{3,}(?=\r?\n)", b"", stream.read(PREAMBLE_BYTES))
    if not count:
        return stream
    copy = spool()
    copy.write(head)
    shutil.copyfileobj(stream, copy)
    return copy


def encoding_of(path: Path, stream: IO[bytes]) -> str:
    """Judged on the first block that is not ASCII, since that may lie anywhere in the file."""
    stream.seek(0)
    while block := stream.read(BLOCK_BYTES):
        if b"\0" in block or not block.isascii():
            from charset_normalizer import from_bytes

            block += b"" if b"\0" in block else stream.readline(MAX_LINE_BYTES)
            # Valid UTF-8 ranks first: text full of accents scores better as Chinese, which it never is by chance.
            if matches := from_bytes(block, cp_isolation=ENCODINGS, threshold=1.0):
                return min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset).encoding
            raise _foreign(path)
    return "ascii"


def _recoded(path: Path, stream: IO[bytes], encoding: str) -> IO[bytes]:
    stream.seek(0)
    recoded = spool()
    try:
        with io.TextIOWrapper(stream, encoding) as text:
            while block := text.read(BLOCK_BYTES):
                recoded.write(block.encode())
    except UnicodeError as error:
        raise FileError(
            path, _("it is not all {encoding} text. Give --encoding, or save it as UTF-8.", encoding=encoding)
        ) from error
    return recoded


def _foreign(path: Path) -> FileError:
    return FileError(
        path,
        _(
            "it is neither a text table, a workbook nor an instrument's file that herbscan knows. "
            "Export it as CSV or JCAMP-DX or, if it is text, give --encoding."
        ),
    )


def _separator(lines: list[str]) -> str:
    """The one that cuts out the most numbers; among equals, the one that gives most lines the same number of cells."""
    if lines and (declared := re.fullmatch(r'"?sep=([\t;,|])"?\s*', lines[0])):
        return declared[1]

    def merit(separator: str) -> tuple[bool, float, int]:
        rows = [cells for line in lines if len(cells := split_cells(line.rstrip("\r"), separator)) > 1]
        numbers = sum(is_number(cell) for cells in rows for cell in cells)
        # Blanks also stand between words, so they separate only what is mostly numbers.
        is_likely = 2 * len(rows) >= len(lines) and (separator != " " or 2 * numbers >= sum(map(len, rows)))
        weight = BLANK_WEIGHT if separator == " " else 1
        return is_likely, weight * numbers, max(Counter(map(len, rows)).values(), default=0)

    return max(
        (separator for separator in SEPARATORS if any(separator in line for line in lines)), key=merit, default=","
    )
