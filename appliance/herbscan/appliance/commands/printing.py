"""Tables and JSON on standard output."""

from collections.abc import Iterable, Sequence

from herbscan.models.language import _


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

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        print("  ".join(padded).rstrip())
