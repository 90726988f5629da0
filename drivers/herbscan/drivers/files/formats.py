"""Tells formats apart by content, never by a file's name. A new format is a test and a reader in `READERS`."""

import gzip
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO

from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.scan_file import FileError, ScanFile, require_size, short_name, unreadable
from herbscan.drivers.files.sheets.scans import read_sheet
from herbscan.drivers.files.sheets.text import sheet_of_text
from herbscan.drivers.files.shelf import Shelf, blocks_of, spool
from herbscan.drivers.files.unit_and_signal import as_stated
from herbscan.drivers.files.vendors import asd, foss, jcamp, opus, spa, spc
from herbscan.drivers.files.vendors.content import Content, Scan, scan_files
from herbscan.models.language import _, listed

GZIP = b"\x1f\x8b"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HEAD_BYTES = 4096


def _refuse_nircal(content: Content) -> Iterable[Scan]:
    raise FileError(content.path, _("it is a Büchi NIRCal project. Export its spectra as JCAMP-DX."))


# The surest marks come first. What none of these knows is a text table.
READERS: dict[Callable[[bytes], bool], Callable[[Content], Iterable[Scan]]] = {
    opus.is_opus: opus.read,
    spa.is_spa: spa.read,
    lambda head: b"NIRCAL Project File" in head[:32]: _refuse_nircal,
    asd.is_asd: asd.read,
    foss.is_isi: foss.read_isi,
    foss.is_da: foss.read_da,
    spc.is_spc: spc.read,
    jcamp.is_jcamp: jcamp.read,
}

Merit = Callable[[ScanFile], int]


def open_file(
    path: Path, options: ReadOptions, merit: Merit = lambda file: file.blank is not None, shelf: Shelf | None = None
) -> list[ScanFile]:
    """The file's scans, in one part for each run on the same axis.

    Of a workbook's sheets, the first with the highest merit is read. Files that are opened together share a `shelf`.
    """
    shelf = shelf or Shelf()
    try:
        if path.is_dir():
            raise FileError(path, _("it is a folder with no file that can be read. Check the name."))
        with ExitStack() as stack:
            stream = _unpacked(path, stack)
            head = stream.read(HEAD_BYTES)
            stream.seek(0)
            if head.startswith(WORKBOOKS):
                parts = [_best_sheet(path, stream, options, shelf, merit)]
            elif read := next((read for knows, read in READERS.items() if knows(head)), None):
                content = Content(path, stream.read(), options.encoding)
                parts = scan_files(content, read(content), shelf)
            else:
                parts = [read_sheet(sheet_of_text(path, stream, options.encoding), options, shelf)]
    except OSError as error:
        raise unreadable(path, error) from error
    return [as_stated(_with_ids(part), options) for part in parts]


def _best_sheet(path: Path, stream: IO[bytes], options: ReadOptions, shelf: Shelf, merit: Merit) -> ScanFile:
    from herbscan.drivers.files.sheets.workbook import sheets_of_workbook

    tables, faults = {}, []
    for sheet in sheets_of_workbook(path, stream, options.sheet):
        size_bytes = sheet.stream.seek(0, 2)
        try:
            tables[sheet.name] = read_sheet(sheet, options, shelf)
        except FileError as fault:  # a cover sheet or a page of notes
            faults.append((size_bytes, fault))
    if not tables:
        raise (
            max(faults, key=lambda fault: fault[0])[1]
            if faults
            else FileError(path, _("it is empty. Export it again."))
        )
    name = max(tables, key=lambda name: merit(tables[name]))
    file = tables[name]
    if rivals := [other for other in tables if other != name and merit(tables[other]) == merit(file)]:
        file.warnings.append(
            _(
                "Of {file}, the sheet {sheet} was read and not {others}.",
                file=path.name,
                sheet=name,
                others=listed(rivals),
            )
        )
    return file


def _unpacked(path: Path, stack: ExitStack) -> IO[bytes]:
    stream: IO[bytes] = stack.enter_context(path.open("rb", buffering=1 << 16))
    require_size(path, path.stat().st_size)
    if not stream.seekable():  # a pipe
        stream = _copy(path, blocks_of(stream), stack)
    is_packed = stream.read(len(GZIP)) == GZIP
    stream.seek(0)
    try:
        return _copy(path, blocks_of(gzip.GzipFile(fileobj=stream, mode="rb")), stack) if is_packed else stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError(path, _("it is cut off or damaged. Copy it again.")) from error


def _copy(path: Path, blocks: Iterable[bytes], stack: ExitStack) -> IO[bytes]:
    copy = stack.enter_context(spool())
    for block in blocks:
        copy.write(block)
        require_size(path, copy.tell())
    copy.seek(0)
    return copy


def _with_ids(file: ScanFile) -> ScanFile:
    name = short_name(file.path)
    blank = [row for row, sample_id in enumerate(file.ids) if not sample_id]
    if blank and len(file.ids) > 1:
        file.warnings.append(
            _(
                "{count:,} rows, from {place}, have no ID and count as the sample {name}.",
                count=len(blank),
                place=file.places[blank[0]],
                name=name,
            )
            if blank[1:]
            else _("No ID in {place}; it counts as the sample {name}.", place=file.places[blank[0]], name=name)
        )
    return replace(file, ids=[sample_id or name for sample_id in file.ids])
