"""Fast parsing of rows of plain numbers, to the same values as `float`."""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from herbscan.models.spectra import Floats

EXACT_DIGITS = 15  # a float64 holds every whole number of this many digits
FLOAT32_DIGITS = 7


def parse_rows(texts: Sequence[bytes], count: int) -> Floats | list[Floats | None]:
    """Parse rows of `count` finite numbers that have decimal points and commas between them.

    Any other row gives None, as may one with a rare spelling such as +1. The caller then reads it cell by cell.
    """
    values = _parse_fixed_point(texts, count)
    return [_parse_as_json(text, count) for text in texts] if values is None else values


def _parse_fixed_point(texts: Sequence[bytes], count: int) -> Floats | None:
    """Parse cells that all have the same number of digits on each side of the point, as instruments export them.

    The digits sum to a whole number without rounding, so the one division rounds as `float` does.
    """
    # A cell's width includes its point and its separator, but not its sign.
    width, remainder = divmod(len(texts[0]) - texts[0].count(b"-") + 1, count)
    if remainder or not 1 <= width - 2 <= EXACT_DIGITS:
        return None
    text = b"\n".join([*texts, b""])
    unsigned = text.translate(None, b"-") if b"-" in text else text
    if len(unsigned) != len(texts) * count * width or (point := unsigned.find(b".", 0, width - 1)) < 0:
        return None
    zeros, highest_digits, place_values = _fixed_point_layout(width, point, count)
    digits = np.frombuffer(unsigned, np.uint8).reshape(len(texts), -1) - zeros  # too low a byte wraps to a high one
    if (digits > highest_digits).any():
        return None
    wholes = digits.reshape(-1, width).astype(place_values.dtype) @ place_values
    values: Floats = np.divide(wholes, 10 ** (width - 2 - point), dtype=np.float64)
    if len(unsigned) < len(text):
        signs = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("-"))
        signs -= np.arange(len(signs))  # where each would stand in the unsigned text
        negative_cells = signs // width
        if (negative_cells * width != signs).any() or (signs[1:] == signs[:-1]).any():  # as in 1-.5 and --1.5
            return None
        values[negative_cells] *= -1
    return values.reshape(-1, count)


@lru_cache(maxsize=8)
def _fixed_point_layout(
    width: int, point: int, count: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[Any]]:
    """Return the text of a row of zeros, how far each byte may exceed that, and the place values within a cell."""
    cell = np.frombuffer(b"0" * point + b"." + b"0" * (width - 2 - point) + b",", np.uint8)
    is_digit = cell == ord("0")
    place_values = np.zeros(width, np.float32 if width - 2 <= FLOAT32_DIGITS else np.float64)
    place_values[is_digit] = [10**power for power in reversed(range(width - 2))]
    zeros = np.tile(cell, count)
    zeros[-1] = ord("\n")
    return zeros, np.tile(9 * is_digit.astype(np.uint8), count), place_values


def _parse_as_json(text: bytes, count: int) -> Floats | None:
    """Parse the row as a JSON list, which is several times as fast as numpy's text readers."""
    if b"t" in text or b"f" in text:  # true and false would pass as 1 and 0
        return None
    try:
        # struct checks the count and the types, and converts a list faster than numpy does.
        return np.frombuffer(struct.Struct(f"{count}d").pack(*orjson.loads(b"[%b]" % text)))
    except struct.error:
        return None
    except orjson.JSONDecodeError:
        # JSON wants the zero that some programs leave out of .5
        padded = (b" " + text).replace(b",.", b",0.").replace(b" .", b" 0.").replace(b"-.", b"-0.")[1:]
        return None if padded == text else _parse_as_json(padded, count)
