"""Parses the spectra of a sheet's rows on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from herbscan.drivers.files.scan_file import Places
from herbscan.drivers.files.sheets.fast_floats import parse_rows
from herbscan.drivers.files.sheets.sheet import split_cells
from herbscan.drivers.files.spool import SpanReader
from herbscan.models.common.parallel import in_parallel
from herbscan.models.language import _, with_english
from herbscan.models.spectra import Floats, Indices

BATCH_VALUES = 30_000  # few enough to stay in the processor's cache
BLOCK_VALUES = 500_000  # for each thread at a time

RowText = tuple[bytes, int]  # with its `SpanKind`


class SpanKind(IntEnum):
    """What the bytes that are noted for a row hold."""

    ROW = 0  # the whole row
    BARE = 1  # the spectrum's cells alone, none of them quoted
    QUOTED = 2  # the spectrum's cells alone, all quoted, without the first and the last quotation mark


@dataclass(frozen=True, eq=False)
class SpectrumText:
    """Locates each row's spectrum in a sheet's text, and parses it.

    `spans` has each row's offset, length and `SpanKind`. The spectrum stands in `columns`, under `headers`.
    """

    fetch: SpanReader
    spans: Indices
    separator: str
    columns: list[int]
    headers: tuple[str, ...]
    places: Places
    malformed: dict[int, str]

    def load(self, rows: Sequence[int]) -> tuple[Floats, dict[int, str]]:
        """Return the rows' values and, by position among them, what is wrong with any."""
        values = np.empty((len(rows), len(self.columns)))
        problems: dict[int, str] = {}
        step = max(1, BLOCK_VALUES // len(self.columns))

        def parse(block: tuple[int, list[RowText]]) -> dict[int, str]:
            start, texts = block
            found = self._parse(rows[start : start + step], texts, values[start : start + step])
            return {start + position: problem for position, problem in found.items()}

        blocks = ((start, self._texts(rows[start : start + step])) for start in range(0, len(rows), step))
        for found in in_parallel(parse, blocks):
            problems |= found
        return values, problems

    def _parse(self, rows: Sequence[int], texts: list[RowText], values: Floats) -> dict[int, str]:
        """Fill `values` from the rows' texts, and return what is wrong with any, by position."""
        problems = {}
        plain = [b"" if row in self.malformed else self._plain(*text) for row, text in zip(rows, texts, strict=True)]
        step = max(1, BATCH_VALUES // len(self.columns))
        for start in range(0, len(rows), step):
            parsed = parse_rows(plain[start : start + step], len(self.columns))
            if isinstance(parsed, np.ndarray):
                values[start : start + step] = parsed
                continue
            for position, numbers in enumerate(parsed, start):
                if (row := rows[position]) in self.malformed:
                    values[position], problems[position] = np.nan, self.malformed[row]
                elif numbers is not None:
                    values[position] = numbers
                else:
                    values[position], problem = self._cell_by_cell(row, self._cells(*texts[position]))
                    problems |= {position: problem} if problem else {}
        return problems

    def cells(self, row: int) -> list[str]:
        return self._cells(*self._texts([row])[0])

    def _texts(self, rows: Sequence[int]) -> list[RowText]:
        offsets, lengths, spans = self.spans[list(rows)].T.tolist()
        return list(zip(self.fetch(zip(offsets, lengths, strict=True)), spans, strict=True))

    def _cells(self, text: bytes, span: int) -> list[str]:
        cells = split_cells((b'"%b"' % text if span == SpanKind.QUOTED else text).decode(), self.separator)
        return [cells[column] for column in self.columns] if span == SpanKind.ROW else cells

    def _plain(self, text: bytes, span: int) -> bytes:
        """Rewrite the spectrum with decimal points and commas between, or as nothing if its marks are ambiguous."""
        separator, mark = self.separator.encode(), self.places.notation.mark.encode()
        if span == SpanKind.ROW:
            text, separator = "\t".join(self._cells(text, span)).encode(), b"\t"
        elif span == SpanKind.QUOTED:
            text, separator = text.replace(b'"%b"' % separator, b"\t"), b"\t"
        if separator == b",":
            return text if mark == b"." else b""
        other_mark = b"," if mark == b"." else b"."
        return b"" if other_mark in text else text.translate(bytes.maketrans(mark + separator, b".,"))

    def _cell_by_cell(self, row: int, cells: list[str]) -> tuple[Floats, str | None]:
        """Parse a row that is not all plain numbers, and describe its first bad cell."""
        place = self.places[row]
        values = np.array([place.notation.number(cell) for cell in cells], dtype=np.float64)
        bad = np.flatnonzero(np.isnan(values))
        if not len(bad):
            return values, None
        if not any(map(str.strip, cells)):
            return values, with_english(lambda: _("{place} has no spectrum", place=place))
        return values, place.cell_problem(self.headers[self.columns[bad[0]]], cells[bad[0]], len(bad) - 1)
