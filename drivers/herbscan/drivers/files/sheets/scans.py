"""Reads a sheet as scans: finds its layout, and cuts it into parts that each have one header."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import islice

from herbscan.drivers.files.scan_file import Place, ScanFile
from herbscan.drivers.files.sheets.body import SheetBody
from herbscan.drivers.files.sheets.columns import ColumnTable
from herbscan.drivers.files.sheets.header import SheetHeader
from herbscan.drivers.files.sheets.orientation import axis_column
from herbscan.drivers.files.sheets.scan_builder import ScanFileBuilder
from herbscan.drivers.files.sheets.sections import SECTION_COLUMN, ids_under_titles
from herbscan.drivers.files.sheets.shape import roles_for, shape_of
from herbscan.drivers.files.sheets.sheet import TextSheet
from herbscan.drivers.files.sheets.text import unwrapped
from herbscan.drivers.files.spool import SpectraSpool
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.spectra import Floats


def read_sheet(sheet: TextSheet, options: ReadOptions, spool: SpectraSpool) -> list[ScanFile]:
    """Read a sheet in any layout, then close it. Each run of scans under one header or on one axis is a `ScanFile`."""
    with ExitStack() as stack:
        stack.enter_context(closing(sheet))
        sheet = stack.enter_context(closing(unwrapped(sheet)))
        stated = roles_for(shape_of(sheet) if options.roles_by_shape else "", options)
        sheet = replace(sheet, stated=stated.shifted(-sheet.margin))
        if not (found := axis_column(sheet, options)):
            return _read_rows(sheet, options, spool)
        turned, reading = ColumnTable(sheet, *found, options).in_rows()
        parts = [stack.enter_context(closing(part)) for part in turned]
        return [replace(file, reading=reading) for part in parts for file in _read_rows(part, options, spool)]


def _read_rows(sheet: TextSheet, options: ReadOptions, spool: SpectraSpool) -> list[ScanFile]:
    """Read a sheet with a row for each scan. A further header starts a new part."""
    fetch, first = spool.keep(sheet.path, sheet.stream), SheetHeader(sheet, options, spool)
    bodies = [SheetBody(sheet, first)]
    while start := bodies[-1].read_on():
        titles = bodies[-1].take_last_titles()
        # What stands over the first part's own titles holds for every part.
        above = [*first.above[: max(0, len(first.above) - len(titles))], *titles]
        bodies.append(SheetBody(sheet, SheetHeader(sheet, options, spool, start, above)))
    filled = [body for body in bodies if body.has_rows] or bodies[:1]
    footnotes = list(bodies[-1].notes.values())
    files = [
        ScanFileBuilder(body, spool, fetch).build(options.id_column, footnotes, is_one_of_several=len(filled) > 1)
        for body in filled
    ]
    return _with_distinct_ids(sheet, filled, files) if len(files) > 1 else files


def _with_distinct_ids(sheet: TextSheet, bodies: list[SheetBody], files: list[ScanFile]) -> list[ScanFile]:
    """Settle the IDs of spectra that stand in several parts, each under its own title."""
    titles = [title for file in files for title in file.columns.get(SECTION_COLUMN, ())]
    ids = [sample_id for file in files for sample_id in file.ids]
    if files[0].template is None or len(titles) < len(ids) or len(set(titles)) == 1:
        return files
    settled = iter(ids_under_titles(sheet, bodies[0].header.above[-1].number, titles, ids))
    return [replace(file, ids=list(islice(settled, len(file.ids)))) for file in files]


def read_split_rows(
    head: TextSheet,
    header: SheetHeader,
    rows: Iterable[tuple[int, list[str]]],
    load: Callable[[Sequence[Place]], tuple[Floats, dict[int, str]]],
    options: ReadOptions,
    spool: SpectraSpool,
) -> ScanFile:
    """Index rows that are given as their number and their cells beside the spectrum. `load` gives the spectra."""
    body = SheetBody(head, header)
    for line, others in rows:
        body.add_cells(line, others)
    file = ScanFileBuilder(body, spool, spool.keep(head.path, head.stream)).build(options.id_column, [])
    return replace(file, load=lambda wanted: load([file.places[row] for row in wanted]))
