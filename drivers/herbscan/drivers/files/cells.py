"""One cell's text as a number or a name."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, tee
from typing import Literal, Self

from herbscan.drivers.files.options import DecimalMark
from herbscan.models import language
from herbscan.models.language import _

FEWEST_ALIKE_CELLS = 30
MARKS_COUNTED = 100
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,' ’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_FORMULA = re.compile(r"'*\s*[=+\-@].|'*[\t\r]", re.DOTALL)


def tidy(text: str) -> str:
    """Full-width characters, hard spaces and the typographic minus become their plain forms."""
    return (text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")).strip()


@lru_cache(maxsize=1 << 15)
def fold(text: str) -> str:
    """A name without the case, spaces and joining marks in which people's spellings differ."""
    return re.sub(r"[\s_.\-]+", "", tidy(text)).casefold()


@dataclass(frozen=True, slots=True)
class Notation:
    """How a file writes numbers. That matters only for a cell such as 1,234, which reads either way.

    `other_mark` is what the other mark sets off in such a cell; only the user can say.
    """

    mark: str = "."
    other_mark: Literal["thousands", "decimals"] | None = None

    @classmethod
    def of(cls, cells: Iterable[str], stated: DecimalMark | None = None, separator: str = ",") -> Self:
        numbers, again = tee(filter(is_number, map(tidy, cells)))
        marks = Counter(islice(filter(None, map(_sure_decimal_mark, numbers)), MARKS_COUNTED))
        shown = marks.most_common(1)[0][0] if marks else None
        if stated:
            # One option serves all the files of a command, so it must not turn a plain 1.234 into a thousand.
            mark = "," if stated == "comma" else "."
            return cls(shown or mark, "thousands" if shown in (None, mark) else "decimals")
        # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
        return cls(shown or ("," if separator == ";" and any("," in cell for cell in again) else "."))

    def number(self, text: str) -> float | None:
        """None for anything that is not surely one finite number."""
        text = tidy(text)
        if _EITHER_WAY.fullmatch(text) and text[-4] != self.mark and self.other_mark != "decimals":
            return float(text[:-4] + text[-3:]) if self.other_mark else None
        if _PLAIN.fullmatch(text):
            value = float(text.replace(",", "."))
            return value if math.isfinite(value) else None
        if grouped := _GROUPED.fullmatch(text):
            return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
        return None


def _sure_decimal_mark(number: str) -> str | None:
    marks = re.findall("[.,]", number)
    return marks[-1] if marks and marks.count(marks[-1]) == 1 and not _EITHER_WAY.fullmatch(number) else None


def is_number(text: str) -> bool:
    text = tidy(text)
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def filled(cells: list[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def ends_cut_short(cells: list[str]) -> bool:
    """Whether the last of many numbers has fewer decimals than all the others, which have the same."""
    *others, last = (len(cell.strip().replace(",", ".").partition(".")[2]) for cell in cells)
    return len(others) >= FEWEST_ALIKE_CELLS and len(set(others)) == 1 and last < others[0]


def why_no_number(where: str, text: str) -> str:
    """A clause about the cell at `where`."""
    if not text.strip():
        return _("{where} is empty", where=where)
    if _EITHER_WAY.fullmatch(tidy(text)):
        return _(
            "{where} holds {text}, whose mark may set off decimals or thousands (say which with --decimal)",
            where=where,
            text=quoted(text),
        )
    if tidy(text).endswith("%"):
        return _("{where} holds {text}, a percentage where a plain number is needed", where=where, text=quoted(text))
    return _("{where} holds {text}, which is not a number", where=where, text=quoted(text))


def quoted(text: str) -> str:
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:40] + "…")


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    shown = language.listed(names[:most])
    return _("{names} and {count:,} more", names=shown, count=len(names) - most) if len(names) > most else shown


def escape_formula(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text."""
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN.fullmatch(text) else text


def as_typed(text: str) -> str:
    """An ID without the spaces around it, or the wrapping that kept it text in a spreadsheet."""
    text = text.strip()
    if text.startswith("'") and escape_formula(text[1:]) == text:
        return text[1:]
    return text[2:-1] if text.startswith("=") and re.fullmatch(r'="[^"]*"', text) else text
