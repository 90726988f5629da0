"""Tables and JSON on standard output."""

import re
from collections.abc import Iterable, Sequence

from herbscan.models.language import _

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # from a user's file, it must not steer the terminal


def print_json(value: object, end: str = "\n") -> None:
    from pydantic_core import to_json

    print(to_json(value, inf_nan_mode="null", ensure_ascii=True).decode(), end=end)


def print_json_list(rows: Iterable[object]) -> None:
    """One at a time, so that a million need little memory."""
    print("[", end="")
    for number, row in enumerate(rows):
        print("," if number else "", end="")
        print_json(row, end="")
    print("]")


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], nothing: str, *, simulated: bool = False) -> None:
    if simulated:
        print(_("Practice: all of this is simulated."))
    print_columns([header, *rows] if rows else [(nothing,)])


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Never wrapped or cut to the terminal's width, so that a line can be searched and a number is whole."""
    from rich.cells import cell_len

    rows = [[CONTROL_CHARACTER.sub(lambda found: ascii(found[0])[1:-1], cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip())
