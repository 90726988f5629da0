"""Stored scans as a standard table."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from herbscan.appliance.bench.answering import stack_scans
from herbscan.drivers.files import write_rows
from herbscan.drivers.files.output.spectra import write_spectra
from herbscan.drivers.files.scan_file import Place, ScanFile
from herbscan.models.common.number_parsing import Notation
from herbscan.models.spectra import Spectra

ScanRow = tuple[str, dict[str, str], Spectra]
"""A sample's ID, its other cells by header, and one of its scans."""


def table_paths(path: Path, count: int) -> list[Path]:
    """Name a file for each instrument's scans: `set.csv`, `set-2.csv` and so on."""
    return [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, count + 1))]


def write_scan_table(rows: Sequence[ScanRow], path: Path) -> list[str]:
    """Write one row for each scan, and return the warnings."""
    if any(scan.features for _id, _cells, scan in rows):
        whole = stack_scans([scan for _id, _cells, scan in rows])
        named = (dict(zip(whole.features, values, strict=True)) for values in whole.values.tolist())
        write_rows(({"sample_id": row[0], **row[1], **own} for row, own in zip(rows, named, strict=True)), path)
        return []
    runs = groupby(rows, lambda row: (row[2].axis.tobytes(), row[2].unit, row[2].signal))
    _count, warnings, problems = write_spectra([_as_file(path, list(run)) for _kind, run in runs], path)
    return warnings + problems


def _as_file(path: Path, rows: Sequence[ScanRow]) -> ScanFile:
    ids, cells, scans = zip(*rows, strict=True)
    whole, headers = stack_scans(scans), dict.fromkeys(header for row_cells in cells for header in row_cells)
    return ScanFile(
        path=path,
        ids=list(ids),
        places=[Place(path, number, "row", Notation()) for number in range(2, len(rows) + 2)],
        columns={header: [row_cells.get(header, "") for row_cells in cells] for header in headers},
        template=whole.take(slice(0)),
        load=lambda wanted: (whole.values[list(wanted)], {}),
        malformed={},
        warnings=[],
    )
