"""New scans for a finished method: read from each table that it takes, matched by sample ID, and answered."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from herbscan.drivers.files import ReadOptions, Table, read_tables
from herbscan.drivers.files.references import sample_indices_of_rows
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.drivers.read_options import for_further_tables
from herbscan.models.answer import Answer
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fused_predictor import TableScans, predict_fused
from herbscan.models.fusion import FusedGrid, fused_grid, table_grids
from herbscan.models.grid import Grid, GridError
from herbscan.models.kept_samples import spectra_on
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.samples import first_rows, number_in_order
from herbscan.models.spectra import Floats, Indices, Source
from herbscan.training.reading.scans import scan_faults


@dataclass(frozen=True, eq=False)
class NumberedScans:
    """Each table's scans on its own grid, with the samples numbered alike in all."""

    tables: Sequence[TableScans]

    def joined(self) -> tuple[Floats, Indices]:
        """Return the scans on the method's grid, and each one's sample."""
        return side_by_side([(table.values, table.sample_of_scan) for table in self.tables])

    def answers(self, method_file: MethodFile, *, all_values: bool = False) -> list[Answer]:
        """Answer each sample as the bench would."""
        method, first = method_file.method, self.tables[0]
        if len(self.tables) > 1 and len(first.values):
            sources = [Source.UNSTATED] * (first.sample_of_scan.max() + 1)
            return predict_fused(method_file, self.tables, sources, all_values=all_values)
        scans, sample_of_scan = self.joined()
        spectra = spectra_on(method.grid, scans, simulated=method.simulated)
        return Predictor(method_file, all_values=all_values).predict(spectra, sample_of_scan)


@dataclass(frozen=True, eq=False)
class MethodScans:
    """The same samples in each of the tables that a method reads, under the IDs of the first.

    Most methods read one table. Reference values and other columns come from the first alone.
    """

    grids: Sequence[Grid]
    tables: Sequence[Table]
    values: Sequence[Floats]  # each table's scans, on its grid

    @classmethod
    def of(cls, grid: Grid, tables: Sequence[Table], notes: list[str]) -> Self:
        """Put each table on its grid, and keep the samples that are in all of them. Remarks are added to `notes`."""
        is_fused = len(tables) > 1 or isinstance(grid, FusedGrid)
        grids = table_grids(fused_grid(grid, len(tables)) if is_fused else grid)
        values = [_projected(table, own) for table, own in zip(tables, grids, strict=True)]
        ids, renamed = list(dict.fromkeys(tables[0].ids)), [tables[0]]
        for table in tables[1:]:
            owners = sample_indices_of_rows(table, ids, notes)
            renamed.append(replace(table, ids=[ids[owner] if owner >= 0 else "" for owner in owners]))
        shared = set(ids).intersection(*(table.ids for table in renamed))
        if not shared:
            raise HerbscanError(_("No sample is in every table. Give each sample the same ID in all of them."))
        if len(shared) < len(ids):
            notes.append(only_shared_note(len(shared)))
        return cls(grids, renamed, values).take([name in shared for name in tables[0].ids])

    @property
    def first(self) -> Table:
        return self.tables[0]

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(self.first.ids))

    def take(self, is_kept: Sequence[bool]) -> Self:
        """Keep these rows of the first table, and the same samples in the others."""
        ids = set(compress(self.first.ids, is_kept))
        masks = [is_kept, *([name in ids for name in table.ids] for table in self.tables[1:])]
        rows = [np.flatnonzero(mask).tolist() for mask in masks]
        return replace(
            self,
            tables=[table.take(kept) for table, kept in zip(self.tables, rows, strict=True)],
            values=[values[kept] for values, kept in zip(self.values, rows, strict=True)],
        )

    def faults(self) -> dict[str, str]:
        """Say what is wrong with each sample that has a faulty scan in any table."""
        found = map(scan_faults, self.tables, self.grids, self.values)
        return {sample: fault for faults in found for sample, fault in faults.items()}

    def numbered(self, samples: Sequence[Hashable] | None = None) -> NumberedScans:
        """Number the samples in order. `samples` labels each row of the first table, where its ID does not suffice."""
        first = number_in_order(self.first.ids if samples is None else samples)
        number_of = dict(zip(self.first.ids, first, strict=True))
        numbers = [first, *(np.array([number_of[name] for name in table.ids], np.intp) for table in self.tables[1:])]
        return NumberedScans(list(map(TableScans, map(_name, self.tables), self.values, numbers)))


def read_further(sources: Sequence[TableSource], options: ReadOptions) -> list[Table]:
    """Read the tables that follow a fused method's first."""
    return [read_tables([source], for_further_tables(options)) for source in sources]


def only_shared_note(count: int) -> str:
    return _("Only the {count:,} samples that are in every table are used.", count=count)


def side_by_side(tables: Sequence[tuple[Floats, Indices]]) -> tuple[Floats, Indices]:
    """Join tables of the same samples, each given as its scans and their samples, and return the same of the whole.

    A sample gets as many joined scans as it has in any one table, and keeps its means.
    """
    if len(tables) == 1 or not len(tables[0][0]):
        return np.hstack([scans for scans, _samples in tables]), tables[0][1]
    most = np.max([np.bincount(samples) for _scans, samples in tables], axis=0)
    return np.hstack([_resampled(*table, most) for table in tables]), np.arange(len(most)).repeat(most)


def _resampled(scans: Floats, sample_of_scan: Indices, counts: Indices) -> Floats:
    """Turn each sample's scans into `counts` rows with the same mean: two become first, halfway and second."""
    by_sample = np.split(scans[np.argsort(sample_of_scan, kind="stable")], first_rows(np.sort(sample_of_scan))[1:])
    return np.vstack(
        [
            own if len(own) == count else own.repeat(count, axis=0).reshape(count, len(own), -1).mean(axis=1)
            for own, count in zip(by_sample, counts, strict=True)
        ]
    )


def _projected(table: Table, grid: Grid) -> Floats:
    spectra = table.features(grid.features) if grid.features else table.spectra
    if spectra is None:
        raise HerbscanError(
            _(
                "The method needs spectra, but the table has no wavelength columns. Give the spectra as FILE, and a "
                "sheet of reference values with --reference."
            )
        )
    try:
        return grid.project(spectra)
    except GridError as error:
        raise GridError(f"{_name(table)}: {error}") from error


def _name(table: Table) -> str:
    return table.places[0].path.name if table.places else ""
