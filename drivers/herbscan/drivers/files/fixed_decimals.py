"""Numbers that are all written alike, as instruments write them, parsed eight characters at a time.

Each cell is read as one 64-bit word, whose digits three multiplications join (Lemire, Softw. Pract. Exp. 51, 1700,
2021). A whole number over a power of ten is rounded correctly, so the result is that of any other parser.
"""

import re

import numpy as np

from herbscan.models.spectra import Floats

WORD_BYTES = 8
_FIRST_CELL = re.compile(rb"(\d+)\.(\d+),")
# Mask, multiplier and shift that join neighbouring digits, then pairs, then fours
_JOINS = (
    (0x00FF00FF00FF00FF, 10 << 8 | 1, 8),
    (0x0000FFFF0000FFFF, 100 << 16 | 1, 16),
    (0x00000000FFFFFFFF, 10_000 << 32 | 1, 32),
)


def parse_fixed(cells: bytes, count: int) -> Floats | None:
    """Each of the `count` cells ends in a comma. None unless all have the digits and the point of the first."""
    if not (first := _FIRST_CELL.match(cells)) or first.end() > WORD_BYTES + 1 or len(cells) != count * first.end():
        return None
    width, decimals = first.end() - 1, len(first[2])
    if not (np.frombuffer(cells, np.uint8)[width :: width + 1] == ord(",")).all():
        return None
    padded = cells if width + 1 >= WORD_BYTES else cells + bytes(WORD_BYTES)
    words = np.ndarray(count, "<u8", padded, strides=width + 1).copy()
    words ^= _word(re.sub(rb"\d", b"0", cells[:width]))
    if width < WORD_BYTES:
        words <<= 8 * (WORD_BYTES - width)  # drops what follows the cell, and puts zeros before it
    point = WORD_BYTES - 1 - decimals
    if words.view(np.uint8).max() > 9 or int(np.bitwise_or.reduce(words)) >> 8 * point & 0xFF:
        return None
    words += (words & (1 << 8 * point) - 1) * 255  # moves the whole digits up into the point's place
    for mask, multiplier, shift in _JOINS:
        words *= multiplier
        words >>= shift
        words &= mask
    return words.view(np.int64) / 10.0**decimals


def _word(text: bytes) -> int:
    return int.from_bytes(text, "little")
