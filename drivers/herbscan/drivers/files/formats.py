"""Tells formats apart by content, never by a file's name. A new format is a pattern and a reader in `READERS`."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO

from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.scan_file import FileError, ScanFile, require_size
from herbscan.drivers.files.sheet import BLOCK_BYTES, sheet_of_text, spool
from herbscan.drivers.files.sheet_reader import read_sheet
from herbscan.models.spectra import AxisUnit, Signal

GZIP = b"\x1f\x8b"
SIGNATURE_BYTES = 512
SMALL_BYTES = 200_000

# A reader gives every table in the file, by name, and hands what it opens to the stack.
Reader = Callable[[Path, IO[bytes], ReadOptions, ExitStack], Iterator[tuple[str, ScanFile]]]


def _read_text(path: Path, stream: IO[bytes], options: ReadOptions, stack: ExitStack) -> Iterator[tuple[str, ScanFile]]:
    yield "", read_sheet(sheet_of_text(path, stream, options.encoding), options, stack)


def _read_workbook(
    path: Path, stream: IO[bytes], options: ReadOptions, stack: ExitStack
) -> Iterator[tuple[str, ScanFile]]:
    from herbscan.drivers.files.workbook import sheets_of_workbook

    faults, found = [], False
    for sheet in sheets_of_workbook(path, stream, options.sheet):
        try:
            yield sheet.name, read_sheet(sheet, options, stack)
            found = True
        except FileError as fault:  # a cover sheet or a page of notes
            faults.append((sheet.stream.seek(0, 2), fault))
    if not found:
        raise max(faults, key=lambda fault: fault[0])[1] if faults else FileError(path, "it is empty. Export it again.")


def _refuse_jcamp(path: Path, *_: object) -> Iterator[tuple[str, ScanFile]]:
    """Its lines of numbers would pass for a table."""
    raise FileError(path, "it is a JCAMP-DX file, which herbscan does not read. Export it as CSV or Excel.")


READERS: dict[bytes, Reader] = {
    rb"\APK\x03\x04|\A\xd0\xcf\x11\xe0": _read_workbook,
    rb"(?m)^##TITLE *=": _refuse_jcamp,
    rb"": _read_text,
}


def open_file(
    path: Path,
    options: ReadOptions,
    stack: ExitStack,
    merit: Callable[[ScanFile], int] = lambda file: file.blank is not None,
) -> ScanFile:
    """The file's table; of a workbook's, the first with the highest merit. It can be loaded until `stack` closes."""
    try:
        stream = _unpacked(path, stack)
        signature = stream.read(SIGNATURE_BYTES)
        reader = next(reader for pattern, reader in READERS.items() if re.search(pattern, signature))
        tables = dict(reader(path, stream, options, stack))
    except OSError as error:
        raise FileError(
            path, f"{error.strerror or error}. Check the name, and that it is a file you may read."
        ) from error
    name = max(tables, key=lambda name: merit(tables[name]))
    file = tables[name]
    if rivals := [other for other in tables if other != name and merit(tables[other]) == merit(file)]:
        file.warnings.append(f"Of {path.name}, the sheet {name} was read and not {', '.join(rivals)}.")
    return _as_stated(_with_ids(file), options)


def _unpacked(path: Path, stack: ExitStack) -> IO[bytes]:
    stream: IO[bytes] = stack.enter_context(path.open("rb", buffering=1 << 16))
    require_size(path, path.stat().st_size)
    if not stream.seekable() or path.stat().st_size < SMALL_BYTES:  # thousands of small files must not hold handles
        with stream:
            stream = _copy(path, stream.read, stack)
    if stream.read(len(GZIP)) == GZIP:
        stream.seek(0)
        try:
            return _copy(path, gzip.GzipFile(fileobj=stream, mode="rb").read, stack)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise FileError(path, "it is cut off or damaged. Copy it again.") from error
    stream.seek(0)
    return stream


def _copy(path: Path, read: Callable[[int], bytes], stack: ExitStack) -> IO[bytes]:
    copy = stack.enter_context(spool())
    while block := read(BLOCK_BYTES):
        copy.write(block)
        require_size(path, copy.tell())
    copy.seek(0)
    return copy


def _with_ids(file: ScanFile) -> ScanFile:
    name = Path(file.path.name.removesuffix(".gz")).stem
    blank = [place for sample_id, place in zip(file.ids, file.places, strict=True) if not sample_id]
    if blank and len(file.ids) > 1:
        rows = (
            f"{len(blank):,} rows, from {blank[0]}, have no ID and count"
            if blank[1:]
            else f"No ID in {blank[0]}; it counts"
        )
        file.warnings.append(f"{rows} as the sample {name}.")
    return replace(file, ids=[sample_id or name for sample_id in file.ids])


def _as_stated(file: ScanFile, options: ReadOptions) -> ScanFile:
    """An option supplies what the file leaves open. It may sharpen what the file says, but not contradict it."""
    if (blank := file.blank) is None:
        return file
    unit, signal = blank.unit, blank.signal
    if options.unit:
        unit = AxisUnit.RAMAN_SHIFT if options.unit == "raman" else AxisUnit(options.unit)
    if options.signal:
        signal = Signal(options.signal.replace("%", " %"))
    for flag, own, stated in ("--unit", blank.unit, unit), ("--signal", blank.signal, signal):
        if own != "unstated" and own not in stated:
            raise FileError(
                file.path, f"it says {own}, but {flag} says {stated}. Leave out {flag}, or correct the file."
            )
    return replace(file, blank=replace(blank, unit=unit, signal=signal))
