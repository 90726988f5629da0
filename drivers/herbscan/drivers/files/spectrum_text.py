"""The spectra of a sheet's rows, parsed only when they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from herbscan.drivers.files.cells import Notation, why_no_number
from herbscan.drivers.files.scan_file import FileError, Place
from herbscan.drivers.files.sheet import Sheet
from herbscan.models.spectra import Floats

BLOCK_VALUES = 500_000
POLARS_FROM_VALUES = 1_500_000  # it parses several times faster than numpy, but below this its import costs more


class Span(NamedTuple):
    """Bytes of the sheet. If `is_bare` they are the spectrum's cells alone, unquoted; otherwise the whole row."""

    offset: int
    length: int
    is_bare: bool


@dataclass(eq=False)
class SpectrumText:
    sheet: Sheet
    notation: Notation
    columns: list[int]
    headers: list[str]
    places: list[Place]
    misshapen: dict[int, str]
    spans: list[Span] = field(default_factory=list)

    def load(self, rows: Sequence[int]) -> tuple[Floats, dict[int, str]]:
        """Whole blocks go through a fast parser; any row that it stumbles on is then read cell by cell."""
        values = np.full((len(rows), len(self.columns)), np.nan)
        problems = {position: self.misshapen[row] for position, row in enumerate(rows) if row in self.misshapen}
        sound = [position for position in range(len(rows)) if position not in problems] if self.columns else []
        step = max(1, BLOCK_VALUES // max(1, len(self.columns)))
        for start in range(0, len(sound), step):
            block = sound[start : start + step]
            values[block] = parsed = self._parse([self._bare_text(rows[position]) for position in block])
            for position in np.array(block)[~np.isfinite(parsed).all(axis=1)].tolist():
                values[position], problem = self._parse_cells(rows[position])
                if problem:
                    problems[position] = problem
        return values, problems

    @property
    def _separator(self) -> bytes:
        """Commas are kept free to be decimal marks."""
        return self.sheet.separator.encode() if self.notation.mark == "." or self.sheet.separator != "," else b";"

    def _read(self, row: int) -> bytes:
        offset, length, _ = self.spans[row]
        self.sheet.stream.seek(offset)
        if len(text := self.sheet.stream.read(length)) != length:
            raise FileError(self.sheet.path, "it changed while it was being read. Try again once it is complete.")
        return text

    def _cells(self, row: int) -> list[str]:
        cells = self.sheet.cells(self._read(row))
        return cells if self.spans[row].is_bare else [cells[column] for column in self.columns]

    def _bare_text(self, row: int) -> bytes:
        """The row's numbers with decimal points, or nothing but separators where that would take judgement."""
        separator = self._separator
        if is_sound := self.spans[row].is_bare and separator == self.sheet.separator.encode():
            text = self._read(row)
        else:
            text = separator.decode().join(self._cells(row)).encode()
            is_sound = text.count(separator) == len(self.columns) - 1 and b"\n" not in text
        if self.notation.mark == ",":
            is_sound, text = is_sound and b"." not in text, text.replace(b",", b".")
        return text if is_sound else separator * (len(self.columns) - 1)

    def _parse(self, texts: list[bytes]) -> Floats:
        shape, separator = (len(texts), len(self.columns)), self._separator
        if len(self.spans) * len(self.columns) < POLARS_FROM_VALUES:
            return np.array([_parse_row(text, separator.decode(), shape[1]) for text in texts])
        import polars as pl

        # With the separator as the line end, the block is one long column, which comes out already in row order.
        try:
            column = pl.read_csv(
                separator.join([b"0", *texts, b""]),
                has_header=False,
                separator="\n",
                eol_char=separator.decode(),
                quote_char=None,
                schema={"value": pl.Float64},
                ignore_errors=True,
            )
            return column.to_series().to_numpy()[1:].reshape(shape)
        except (pl.exceptions.PolarsError, ValueError):
            return np.full(shape, np.nan)

    def _parse_cells(self, row: int) -> tuple[Floats, str | None]:
        cells = self._cells(row)
        values = np.array([self.notation.number(cell) for cell in cells], dtype=np.float64)
        bad = np.flatnonzero(np.isnan(values))
        if not len(bad):
            return values, None
        if not any(map(str.strip, cells)):
            return values, f"{self.places[row]} has no spectrum"
        more = f", and {len(bad) - 1:,} more of its cells are no numbers" if len(bad) > 1 else ""
        header = self.headers[self.columns[bad[0]]]
        return values, f"{self.places[row]}, at {header}, {why_no_number(cells[bad[0]])}{more}"


def _parse_row(text: bytes, separator: str, points: int) -> Floats:
    try:
        return np.loadtxt([text.decode()], delimiter=separator, comments=None, ndmin=1)
    except ValueError:
        return np.full(points, np.nan)
