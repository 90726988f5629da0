"""Bruker OPUS files, through brukeropus."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from herbscan.drivers.files.scan_file import FileError
from herbscan.drivers.files.vendors.content import NM_PER_MICROMETRE, Content, Scan
from herbscan.models.language import _
from herbscan.models.spectra import AxisUnit, Signal

PARAMETER_HEAD_BYTES, REPORT_HEAD_BYTES = 8, 12
_UNITS = {"WN": AxisUnit.PER_CM, "MI": AxisUnit.NM, "NM": AxisUnit.NM}
# By brukeropus's names for the blocks, in order of preference.
_SIGNALS = {
    "a": Signal.ABSORBANCE,
    "logr": Signal.ABSORBANCE,
    "r": Signal.REFLECTANCE,
    "t": Signal.TRANSMITTANCE,
    "km": Signal.KUBELKA_MUNK,
    "atr": Signal.OTHER,  # ATR units
    "ra": Signal.OTHER,  # Raman intensity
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
        raise content.damaged(_("its blocks cannot be made out")) from error
    if scans is None:
        raise FileError(content.path, _("an OPUS file cannot be read packed or from a pipe. Give the file itself."))
    return iter(scans)


def _require_whole_blocks(content: Content) -> None:
    """The library passes over a block that is cut off, and would then offer another in its place."""
    directory, __, count = content.unpack("<3I", 12)
    entries = content.array("<u4", directory, 3 * count).reshape(-1, 3).tolist()
    for __, words, offset in entries:
        content.require(offset, 4 * words)
    if sum(4 * words for __, words, __ in entries) > 2 * len(content.data):
        raise content.damaged(_("its blocks overlap"))
    for kind, words, offset in entries:
        _require_forward_parameters(content, kind, offset, offset + 4 * words)


def _require_forward_parameters(content: Content, kind: int, offset: int, end: int) -> None:
    """The library steps by each parameter's length, so a negative one would hold it for ever."""
    from brukeropus.file.block import FileBlock
    from brukeropus.file.parse import get_block_type

    block = FileBlock(content.data, get_block_type(kind), 0, offset)
    if block.is_param():
        _parameters(content, offset, end)
    elif block.is_report():  # F00 points to its table, and that one's G00, G01 … to further tables
        table = offset + _parameters(content, offset + REPORT_HEAD_BYTES, end).get(b"F00", end)
        for key, start in _parameters(content, table, end).items():
            if key.startswith(b"G") and key[1:].isdigit():
                _parameters(content, table + start, end)


def _parameters(content: Content, offset: int, end: int) -> dict[bytes, int]:
    """The first word of each, by name."""
    found = {}
    while offset + PARAMETER_HEAD_BYTES <= end and not content.data.startswith(b"END", offset):
        key, half_words = content.unpack("<3s3xh", offset)
        if half_words < 0:
            raise content.damaged(_("a parameter has a negative length"))
        offset += PARAMETER_HEAD_BYTES
        found[key.upper()] = int.from_bytes(content.data[offset : offset + 4], "little", signed=True)
        offset += 2 * half_words
    return found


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
