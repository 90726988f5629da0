"""Joins a study by sample ID with further tables, such as another instrument's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from herbscan.drivers.files import ReadOptions
from herbscan.drivers.files.references import sample_indices_of_rows
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import FusedGrid, FusedTable
from herbscan.models.language import _
from herbscan.models.spectra import MAX_POINTS, Source
from herbscan.training.domain.normal import repack_limit
from herbscan.training.reading.exclusions import without_samples
from herbscan.training.reading.method_scans import only_shared_note, read_further, side_by_side
from herbscan.training.reading.references import columns_with_a_role
from herbscan.training.reading.scans import faulty_scan_error, require_something_to_learn, scan_faults, scans_of
from herbscan.training.reading.study import Study, StudyOptions, recheck_targets
from herbscan.training.samples.data_set import DataSet


def fuse_study(
    study: Study, first: TableSource, further: Sequence[TableSource], options: ReadOptions, reading: StudyOptions
) -> Study:
    """Add the `further` tables' scans to a study, keeping only the samples that are in every table.

    Reference values are never taken from those tables.
    """
    notes, parts = list(study.notes), [(study.data.grid, study.data.scans, study.data.sample_of_scan)]
    faulty, in_every_table = dict(study.faulty), np.ones(len(study.ids), dtype=bool)
    for table in read_further(further, options):
        table = without_samples(table, study.excluded | study.faulty)
        notes += table.warnings
        owners = sample_indices_of_rows(table, study.ids, notes)
        table, owners = table.take(np.flatnonzero(owners >= 0).tolist()), owners[owners >= 0]
        table = replace(table, ids=[study.ids[owner] for owner in owners])
        grid, scans = scans_of(table, columns_with_a_role(table, study.config))
        if (faults := scan_faults(table, grid, scans)) and not reading.set_faulty_aside:
            raise faulty_scan_error(faults)
        faulty |= faults
        parts.append((grid, scans, owners))
        in_every_table &= np.isin(np.arange(len(study.ids)), owners)
        study = replace(study, simulated=study.simulated or table.source == Source.SIMULATOR)
    if (n_points := sum(len(part[0].axis) for part in parts)) > MAX_POINTS:
        raise HerbscanError(
            _(
                "Together the tables have {count:,} points; the limit is {limit:,}. Export them at a coarser step.",
                count=n_points,
                limit=MAX_POINTS,
            )
        )
    if not in_every_table.all():
        notes.append(only_shared_note(int(in_every_table.sum())))
    in_every_table &= ~np.isin(study.ids, list(faulty))

    sets = [
        replace(study.data, grid=grid, scans=scans, sample_of_scan=owners).take(in_every_table)
        for grid, scans, owners in parts
    ]
    for data in sets:
        require_something_to_learn(data.scans, len(data))
    joined = replace(study, data=join_tables(sets, _names([first, *further])), notes=notes, faulty=faulty)
    return recheck_targets(in_every_table, joined)


def join_tables(sets: Sequence[DataSet], names: Sequence[str]) -> DataSet:
    """Put side by side the scans of data sets that hold the same samples."""
    tables = [
        FusedTable(name=name, grid=data.grid, usual_scans=data.usual_scans, repack_limit=repack_limit(data))
        for name, data in zip(names, sets, strict=True)
    ]
    scans, sample_of_scan = side_by_side([(data.scans, data.sample_of_scan) for data in sets])
    return replace(sets[0], grid=FusedGrid.joining(tables), scans=scans, sample_of_scan=sample_of_scan)


def _names(paths: Sequence[TableSource]) -> list[str]:
    names = [path.name for path in paths]
    if len(set(names)) == len(names):
        return names
    return [f"{path.resolve().parent.name}/{path.name}" if isinstance(path, Path) else path.name for path in paths]
