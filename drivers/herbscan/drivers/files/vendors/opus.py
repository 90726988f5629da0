"""Bruker OPUS files, through brukeropus."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from herbscan.drivers.files.scan_file import FileError
from herbscan.drivers.files.vendors.content import NM_PER_MICROMETRE, Content, Scan
from herbscan.models.spectra import AxisUnit, Signal

_UNITS = {"WN": AxisUnit.PER_CM, "MI": AxisUnit.NM, "NM": AxisUnit.NM}
# By brukeropus's names for the blocks, in order of preference.
_SIGNALS = {
    "a": Signal.ABSORBANCE,
    "logr": Signal.ABSORBANCE,
    "r": Signal.REFLECTANCE,
    "t": Signal.TRANSMITTANCE,
    "km": "Kubelka-Munk",
    "atr": "ATR units",
    "ra": "Raman intensity",
    "sm": Signal.COUNTS,
}


def is_opus(head: bytes) -> bool:
    return head.startswith(b"\n\n\xfe\xfe")


def read(content: Content) -> Iterator[Scan]:
    from brukeropus import read_opus

    _require_whole_blocks(content)
    try:
        file = read_opus(str(content.path))
        scans = list(_scans(content, file)) if file else None
    except Exception as error:  # the library lets out whatever a damaged block happens to raise
        raise content.damaged("its blocks cannot be made out") from error
    if scans is None:
        raise FileError(content.path, "an OPUS file cannot be read packed or from a pipe. Give the file itself.")
    return iter(scans)


def _require_whole_blocks(content: Content) -> None:
    """The library passes over a block that is cut off, and would then offer another in its place."""
    directory, _, count = content.unpack("<3I", 12)
    entries = content.array("<u4", directory, 3 * count).reshape(-1, 3).tolist()
    for _, words, offset in entries:
        content.require(offset, 4 * words)
    if sum(4 * words for _, words, _ in entries) > 2 * len(content.data):
        raise content.damaged("its blocks overlap")


def _scans(content: Content, file: Any) -> Iterator[Scan]:
    blocks = {key.removesuffix("_c"): getattr(file, key) for key in reversed(file.all_data_keys)}
    if (key := next((key for key in _SIGNALS if key in blocks), None)) is None:
        return
    block, signal = blocks[key], _SIGNALS[key]
    values = np.atleast_2d(block.y)
    if key == "sm" and "rf" in blocks and np.array_equal(blocks["rf"].x, block.x):
        values, signal = values / blocks["rf"].y, Signal.TRANSMITTANCE
    axis = block.x * (NM_PER_MICROMETRE if block.params.dxu == "MI" else 1)
    unit = AxisUnit.RAMAN_SHIFT if key == "ra" else _UNITS.get(block.params.dxu, AxisUnit.UNSTATED)
    name = content.decode(str(file.snm or "").encode("latin-1")) if len(values) == 1 else None
    for row in values:
        yield Scan(name, axis, row.reshape(len(axis)), unit, signal)
