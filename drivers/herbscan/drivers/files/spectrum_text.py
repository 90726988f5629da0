"""The spectra of a sheet's rows, parsed only when they are asked for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from herbscan.drivers.files.cells import Notation
from herbscan.drivers.files.fixed_decimals import parse_fixed
from herbscan.drivers.files.scan_file import FileError, Place
from herbscan.drivers.files.sheet import Sheet
from herbscan.models.language import _, with_english
from herbscan.models.spectra import Floats

try:
    from simdjson import Parser
except ImportError:  # it has no wheels for the newest Pythons; numpy then does all the parsing
    Parser = None  # type: ignore[assignment, misc]

BLOCK_VALUES = 10_000  # small enough for the processor's cache, and for the allocator to use its memory again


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
        values = np.empty((len(rows), len(self.columns)))
        problems = {position: self.misshapen[row] for position, row in enumerate(rows) if row in self.misshapen}
        values[list(problems)] = np.nan
        sound = [position for position in range(len(rows)) if position not in problems] if self.columns else []
        step = max(1, BLOCK_VALUES // max(1, len(self.columns)))
        parser = Parser() if Parser is not None else None
        for start in range(0, len(sound), step):
            block = sound[start : start + step]
            texts = [self._bare_text(rows[position]) for position in block]
            if (parsed := _parse_block(texts, len(self.columns), parser)) is not None:
                values[block] = parsed.reshape(len(block), -1)
                continue
            for position, text in zip(block, texts, strict=True):
                values[position] = _parse_row(text, len(self.columns))
                if not np.isfinite(values[position]).all():
                    values[position], problem = self._parse_cells(rows[position])
                    problems |= {position: problem} if problem else {}
        return values, problems

    def _read(self, row: int) -> bytes:
        offset, length, __ = self.spans[row]
        self.sheet.stream.seek(offset)
        if len(text := self.sheet.stream.read(length)) != length:
            raise FileError(self.sheet.path, _("it changed while it was being read. Try again once it is complete."))
        return text

    def cells(self, row: int) -> list[str]:
        cells = self.sheet.cells(self._read(row))
        return cells if self.spans[row].is_bare else [cells[column] for column in self.columns]

    def _bare_text(self, row: int) -> bytes:
        """The row's numbers with decimal points and commas between, or nothing where that would take judgement."""
        if self.spans[row].is_bare and self.sheet.separator == ",":
            return self._read(row) if self.notation.mark == "." else b""
        separator, mark = self.sheet.separator.encode(), self.notation.mark.encode()
        if not self.spans[row].is_bare:
            separator, text = b"\t", "\t".join(self.cells(row)).encode()
            if text.count(separator) != len(self.columns) - 1:
                return b""
        else:
            text = self._read(row)
        other_mark = b"," if mark == b"." else b"."
        return b"" if other_mark in text else text.translate(bytes.maketrans(mark + separator, b".,"))

    def _parse_cells(self, row: int) -> tuple[Floats, str | None]:
        cells = self.cells(row)
        values = np.array([self.notation.number(cell) for cell in cells], dtype=np.float64)
        bad = np.flatnonzero(np.isnan(values))
        if not len(bad):
            return values, None
        if not any(map(str.strip, cells)):
            return values, with_english(lambda: _("{place} has no spectrum", place=self.places[row]))
        return values, self.places[row].cell_problem(self.headers[self.columns[bad[0]]], cells[bad[0]], len(bad) - 1)


def _parse_block(texts: list[bytes], points: int, parser: Any) -> Floats | None:
    """Ordinary rows make a JSON list, which simdjson parses three times as fast as numpy parses text."""
    if not all(texts):
        return None
    is_even = len(set(map(len, texts))) == 1
    if is_even and (values := parse_fixed(b",".join([*texts, b""]), len(texts) * points)) is not None:
        return values
    cells = b",".join([b"[0", *texts, b"0]"])  # a number at each end saves copying the text again for its brackets
    if parser is not None and cells.find(b"[", 1) < 0:  # lists within a list would be flattened
        with suppress(ValueError, TypeError, RuntimeError):
            return np.frombuffer(parser.parse(cells).as_buffer(of_type="d"))[1:-1]
    return None


def _parse_row(text: bytes, points: int) -> Floats:
    try:
        return np.loadtxt([text.decode() or ","], delimiter=",", comments=None).reshape(points)
    except ValueError:
        return np.full(points, np.nan)
