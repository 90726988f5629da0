"""Opens a file with the reader that its content calls for, whatever its name. `READERS` lists the vendor formats."""

import gzip
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import IO

from herbscan.drivers.files.foreign import refusal_by_signature
from herbscan.drivers.files.matlab_table import table_of_arrays
from herbscan.drivers.files.scan_file import FileError, ScanFile, require_size, short_name, unreadable
from herbscan.drivers.files.sheets.memory_table import MemoryTable, TableSource
from herbscan.drivers.files.sheets.scans import read_sheet
from herbscan.drivers.files.sheets.sheet import TextSheet
from herbscan.drivers.files.sheets.text import sheet_of_text, unwrapped
from herbscan.drivers.files.sheets.workbook import sheets_of_workbook
from herbscan.drivers.files.spool import SpectraSpool, blocks_of, temporary_stream
from herbscan.drivers.files.unit_and_signal import resolve_unit_and_signal
from herbscan.drivers.files.vendors import asd, foss, jcamp, matlab, nano, opus, spa, spc
from herbscan.drivers.files.vendors.vendor_file import VendorFile, VendorScan, scan_files
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.language import _, listed

GZIP = b"\x1f\x8b"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HEAD_BYTES = 4096


# The surest signatures come first. A file that matches none is read as a text table.
READERS: dict[Callable[[bytes], bool], Callable[[VendorFile], Iterable[VendorScan]]] = {
    opus.is_opus: opus.read,
    spa.is_spa: spa.read,
    nano.is_nano: nano.read,
    asd.is_asd: asd.read,
    foss.is_isi: foss.read_isi,
    foss.is_da: foss.read_da,
    spc.is_spc: spc.read,
    jcamp.is_jcamp: jcamp.read,
}

SheetScore = Callable[[ScanFile], int]


def has_spectra(file: ScanFile) -> bool:
    return file.template is not None


def open_file(
    path: TableSource,
    options: ReadOptions,
    score: SheetScore = has_spectra,
    spool: SpectraSpool | None = None,
) -> list[ScanFile]:
    """Open a file and return its scans, as one `ScanFile` for each run of them on the same axis.

    Of a workbook's sheets, the first with the highest `score` is read. Files that are opened together share a `spool`.
    """
    spool = spool or SpectraSpool()
    parts = path.read(options, spool) if isinstance(path, MemoryTable) else _read_file(path, options, score, spool)
    return [resolve_unit_and_signal(_fill_missing_ids(part), options) for part in parts]


def open_sheet(path: Path, options: ReadOptions, stack: ExitStack) -> TextSheet | None:
    """Open a text file or a workbook's sheet as bare rows. Return None for any other format."""
    stream = _open_seekable(path, stack)
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    if head.startswith(WORKBOOKS):
        sheet = next(sheets_of_workbook(path, stream, options.sheet), None)
    elif any(is_format(head) for is_format in (*READERS, matlab.is_matlab)) or refusal_by_signature(path, head):
        return None
    else:
        sheet = sheet_of_text(path, stream, options.encoding)
    return sheet and unwrapped(stack.enter_context(closing(sheet)))


def _read_file(path: Path, options: ReadOptions, score: SheetScore, spool: SpectraSpool) -> list[ScanFile]:
    try:
        if path.is_dir():
            raise FileError(path, _("it is a folder with no file that can be read. Check the name."))
        with ExitStack() as stack:
            stream = _open_seekable(path, stack)
            head = stream.read(HEAD_BYTES)
            stream.seek(0)
            if refusal := refusal_by_signature(path, head):
                raise refusal
            if head.startswith(WORKBOOKS):
                parts = _best_sheet(path, stream, options, spool, score)
            elif matlab.is_matlab(head):
                table, warnings = table_of_arrays(path, matlab.read_arrays(VendorFile(path, stream.read())), options)
                parts = [replace(part, reading=None) for part in table.read(replace(options, layout="rows"), spool)]
                parts[0].warnings.extend(warnings)
            elif read := next((read for is_format, read in READERS.items() if is_format(head)), None):
                vendor_file = VendorFile(path, stream.read(), options.encoding)
                parts = scan_files(vendor_file, read(vendor_file), spool)
            else:
                parts = read_sheet(sheet_of_text(path, stream, options.encoding), options, spool)
    except OSError as error:
        raise unreadable(path, error) from error
    return parts


def _best_sheet(
    path: Path, stream: IO[bytes], options: ReadOptions, spool: SpectraSpool, score: SheetScore
) -> list[ScanFile]:
    """Read the sheet with the highest score. If none is a table, raise the largest one's error."""
    tables, faults = {}, []
    for sheet in sheets_of_workbook(path, stream, options.sheet):
        size_bytes = sheet.stream.seek(0, 2)
        try:
            tables[sheet.name] = read_sheet(sheet, options, spool)
        except FileError as fault:  # a cover sheet or a page of notes
            faults.append((size_bytes, fault))
    if not tables:
        raise (
            max(faults, key=lambda fault: fault[0])[1]
            if faults
            else FileError(path, _("it is empty. Export it again."))
        )
    scores = {name: max(map(score, parts)) for name, parts in tables.items()}
    name = max(scores, key=scores.__getitem__)
    if tied_sheets := [other for other in tables if other != name and scores[other] == scores[name]]:
        tables[name][0].warnings.append(
            _(
                "Of {file}, the sheet {sheet} was read and not {others}.",
                file=path.name,
                sheet=name,
                others=listed(tied_sheets),
            )
        )
    return tables[name]


def _open_seekable(path: Path, stack: ExitStack) -> IO[bytes]:
    """Open the file as a seekable stream, decompressing gzip."""
    stream: IO[bytes] = stack.enter_context(path.open("rb", buffering=1 << 18))
    require_size(path, path.stat().st_size)
    if not stream.seekable():  # a pipe
        stream = _copy_to_temporary(path, blocks_of(stream), stack)
    is_gzip = stream.read(len(GZIP)) == GZIP
    stream.seek(0)
    try:
        return (
            _copy_to_temporary(path, blocks_of(gzip.GzipFile(fileobj=stream, mode="rb")), stack) if is_gzip else stream
        )
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError(path, _("it is cut off or damaged. Copy it again.")) from error


def _copy_to_temporary(path: Path, blocks: Iterable[bytes], stack: ExitStack) -> IO[bytes]:
    copy = stack.enter_context(temporary_stream())
    for block in blocks:
        copy.write(block)
        require_size(path, copy.tell())
    copy.seek(0)
    return copy


def _fill_missing_ids(file: ScanFile) -> ScanFile:
    """Give the file's name as the ID to each row that has none."""
    name = short_name(file.path)
    rows_without_id = [row for row, sample_id in enumerate(file.ids) if not sample_id]
    if rows_without_id and len(file.ids) > 1:
        file.warnings.append(
            _(
                "{count:,} rows, from {place}, have no ID and count as the sample {name}.",
                count=len(rows_without_id),
                place=file.places[rows_without_id[0]],
                name=name,
            )
            if rows_without_id[1:]
            else _(
                "No ID in {place}; it counts as the sample {name}.", place=file.places[rows_without_id[0]], name=name
            )
        )
    return replace(file, ids=[sample_id or name for sample_id in file.ids])
