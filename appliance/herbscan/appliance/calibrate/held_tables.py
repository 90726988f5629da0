"""Tables of the lab's scans, held in memory between one job and the next, and the stamps of the user's files."""

import re
from collections.abc import Sequence
from pathlib import Path

from herbscan.appliance.bench.scan_table import table_paths, write_scan_table
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import Spectra

LONGEST_FILE_STEM = 50

FileStamp = tuple[Path, int, int]
HeldTables = dict[str, bytes]
"""The files of one source of scans, by name: one for each instrument, in order."""
SampleRow = tuple[str, dict[str, str], Sequence[Sequence[Spectra]]]
"""A sample's ID, its other cells by header, and its scans on each instrument."""


def file_stamps(paths: Sequence[Path]) -> list[FileStamp]:
    """List each file's size and time of change, by which a later edit is noticed."""
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return [(file, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]


def require_same_stamps(paths: Sequence[Path], stamps: list[FileStamp]) -> None:
    if file_stamps(paths) != stamps:
        raise HerbscanError(
            _("A file has changed since it was read. Press Read again in step 1, and look at the samples again.")
        )


def table_name(prefix: str, name: str) -> str:
    """Name a table's file after its set, since messages show that name."""
    return f"{prefix}-{re.sub(r'[^0-9A-Za-z一-鿿]+', '-', name)[:LONGEST_FILE_STEM]}.csv"


def write_samples(samples: Sequence[SampleRow], path: Path, notes: list[str]) -> list[Path]:
    """Write a table for each instrument, and return their paths. Warnings are added to `notes`."""
    paths = table_paths(path, max(len(tables) for _id, _cells, tables in samples))
    for position, table_path in enumerate(paths):
        rows = [
            (sample_id, cells, scan)
            for sample_id, cells, tables in samples
            if position < len(tables)
            for scan in tables[position]
        ]
        notes += write_scan_table(rows, table_path)
    return paths


def hold(sources: Sequence[Sequence[Path]]) -> tuple[HeldTables, ...]:
    return tuple({path.name: path.read_bytes() for path in paths} for paths in sources)


def write_held(sources: Sequence[HeldTables], folder: Path) -> list[list[Path]]:
    """Write the held tables into `folder`, and return the paths of each source's."""
    for tables in sources:
        for name, content in tables.items():
            (folder / name).write_bytes(content)
    return [[folder / name for name in tables] for tables in sources]
