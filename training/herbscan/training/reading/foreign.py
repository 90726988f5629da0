"""Reads the scans of foreign materials that a method is to be challenged with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from herbscan.drivers.files import ReadOptions, Table, read_tables
from herbscan.drivers.files.cells import name_key
from herbscan.drivers.files.materials import (
    WHOLE_PERCENT,
    is_called,
    material_cells,
    material_names,
    material_percents,
    named_materials,
)
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.grid import Grid, GridError
from herbscan.models.language import _, listed
from herbscan.models.product import Named
from herbscan.models.samples import first_rows, number_in_order
from herbscan.models.spectra import Floats, Signal, Source, describe_range
from herbscan.models.training_records.fingerprints import recognise_scans
from herbscan.training.reading.method_scans import MethodScans, read_further
from herbscan.training.reading.scans import scan_faults
from herbscan.training.reading.study import MAX_SCANS, Study
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet, table_points
from herbscan.training.samples.duplicates import find_duplicates, fingerprints_of
from herbscan.training.samples.foreign_set import ForeignSet

MAX_MATERIALS = 50
MIRRORED_BELOW = -0.8  # the correlation of two spectra's slopes, where one has peaks for the other's dips
PERCENT_LEVELS, FRACTION_LEVELS = (15, 110), (0.05, 1.5)  # where a spectrum's median lies


def add_foreign(study: Study, sources: Sequence[TableSource], options: ReadOptions) -> Study:
    """Return the study with the foreign materials in `sources` added to its own, on the product's grid."""
    notes, names, ids, parts = list(study.notes), list[str](), list[str](), []
    if earlier := study.foreign:
        parts.append(earlier.scans)
        names = [earlier.materials[material].name for material in earlier.material_of_sample[earlier.sample_of_scan]]
        ids = [earlier.ids[sample] for sample in earlier.sample_of_scan]
    for files in foreign_files(study.data.grid, sources):
        scans = read_foreign_scans(study.data.grid, files, options, notes)
        _require_trainable(study, scans, files)
        labels = list(zip(material_names(scans.first, files[0]), scans.first.ids, strict=True))
        values, sample_of_scan = scans.numbered(labels).joined()
        samples = list(dict.fromkeys(labels))
        parts.append(values)
        names += [samples[sample][0] for sample in sample_of_scan]
        ids += [samples[sample][1] for sample in sample_of_scan]
    if len(ids) > MAX_SCANS:
        raise HerbscanError(
            _("There are {count:,} scans; the limit is {limit:,}. Train on fewer.", count=len(ids), limit=MAX_SCANS)
        )
    foreign = _foreign_set(np.vstack(parts), ids, named_materials(names, study.config.materials))
    _require_foreign(study, foreign)
    merged = _merge_copies(foreign, study.data.grid)
    if copies := len(foreign) - len(merged):
        notes.append(_("{count:,} foreign samples repeat another's spectrum, and count with that one.", count=copies))
    return replace(study, foreign=merged, notes=notes)


def foreign_files(grid: Grid, sources: Sequence[TableSource]) -> list[Sequence[TableSource]]:
    """Group the files that hold the same foreign samples: for a fused method, one for each of its tables in turn."""
    count = len(table_grids(grid))
    if len(sources) % count:
        raise HerbscanError(
            _(
                "The method fuses {count} tables, so foreign samples need a file for each. Give --against once for "
                "each table, in their order.",
                count=count,
            )
        )
    return [sources[start : start + count] for start in range(0, len(sources), count)]


def read_foreign_scans(grid: Grid, files: Sequence[TableSource], options: ReadOptions, notes: list[str]) -> MethodScans:
    """Read one group of `foreign_files`. Remarks are added to `notes`."""
    tables = [read_tables([files[0]], replace(options, sheet=None)), *read_further(files[1:], options)]
    for table, own, source in zip(tables, table_grids(grid), files, strict=True):
        notes += table.warnings
        if not own.features:
            _require_same_instrument(table, own, source)
    scans = MethodScans.of(grid, tables, notes)
    require_own_ids(scans)
    return scans


def require_own_ids(scans: MethodScans) -> None:
    """Refuse an ID that stands for several materials or blends, where only the ID joins a sample's tables."""
    if len(scans.tables) == 1:
        return
    materials = {
        (name, name_key(cell))
        for table in scans.tables
        for name, cell in zip(table.ids, material_cells(table) or (), strict=False)
    }
    shares = np.nan_to_num(material_percents(scans.first, scans.grids[0].features), nan=WHOLE_PERCENT)
    for pairs in materials, set(zip(scans.first.ids, shares, strict=True)):
        if reused := sorted(name for name, count in Counter(name for name, _cell in pairs).items() if count > 1):
            raise HerbscanError(
                _(
                    "These IDs stand for more than one material or blend: {ids}. A fused method joins its tables by "
                    "ID, so give each foreign sample its own.",
                    ids=listed(reused, 5),
                )
            )


def _require_same_instrument(table: Table, grid: Grid, source: TableSource) -> None:
    if (spectra := table.spectra) is None:
        raise HerbscanError(
            _(
                "{file} has no wavelength columns. Export the foreign materials' spectra as the product's were.",
                file=source.name,
            )
        )
    stated = spectra.take(slice(0)).as_absorbance().signal
    if Signal.UNSTATED not in (stated, grid.signal) and stated != grid.signal:
        raise HerbscanError(
            _(
                "{file} holds {signal}, but the product's scans are {product}. Export both alike.",
                file=source.name,
                signal=_(spectra.signal),
                product=_(grid.signal),
            )
        )
    try:
        grid.project(spectra.take(slice(1)))
    except GridError as error:
        raise HerbscanError(
            _(
                "{file} covers {covered}, which does not hold all of the product's {needed}. Scan the foreign "
                "materials on the product's instrument, with the same settings.",
                file=source.name,
                covered=describe_range(spectra.axis.min(), spectra.axis.max(), spectra.unit),
                needed=grid.describe(0, -1),
            )
        ) from error


def _require_trainable(study: Study, scans: MethodScans, files: Sequence[TableSource]) -> None:
    mean = study.data.means.mean(axis=0)
    for table, values, (grid, points), source in zip(
        scans.tables, scans.values, table_points(study.data.grid), files, strict=True
    ):
        _require_pure_and_alike(study, table, grid, source)
        _require_sound(table, values, grid, mean[points], source)


def _require_pure_and_alike(study: Study, table: Table, grid: Grid, source: TableSource) -> None:
    """Refuse blends, and a mix of simulated and real scans."""
    if (Source.INSTRUMENT if study.simulated else Source.SIMULATOR) in table.sources:
        raise HerbscanError(
            _(
                "Of the product's scans and those in {file}, only one side is simulated, so the method would learn "
                "to tell the simulator from the instrument. Scan both on the same instrument.",
                file=source.name,
            )
        )
    if blends := list(compress(table.ids, material_percents(table, grid.features) < WHOLE_PERCENT)):
        raise HerbscanError(
            _(
                "{file} holds blends ({ids}), but a method learns each foreign material from its pure scans. Remove "
                "those rows, and test the method on them with `herbscan-train validate --against`.",
                file=source.name,
                ids=listed(dict.fromkeys(blends), 3),
            )
        )


def _require_sound(table: Table, scans: Floats, grid: Grid, product_mean: Floats, source: TableSource) -> None:
    """Refuse a faulty scan, and scans that seem to be another signal than the product's."""
    if faults := scan_faults(table, grid, scans):
        sample, fault = next(iter(faults.items()))
        raise HerbscanError(
            _(
                "A scan of sample {sample} in {file} cannot be trained on: {fault}. Correct it, or remove its row.",
                sample=sample,
                file=source.name,
                fault=fault,
            )
        )
    is_unsure = table.spectra is not None and Signal.UNSTATED in (grid.signal, table.spectra.signal)
    if grid.is_spectral and is_unsure and _is_another_signal(product_mean, scans.mean(axis=0)):
        raise HerbscanError(
            _(
                "The scans in {file} look like another signal than the product's, such as reflectance beside "
                "absorbance, or percent beside fractions. Export both alike, or state their signal with --signal.",
                file=source.name,
            )
        )


def _is_another_signal(product: Floats, foreign: Floats) -> bool:
    """Tell whether one mean spectrum is upside down against the other, or in percent where the other is not."""
    low, high = sorted([np.median(product), np.median(foreign)])
    if FRACTION_LEVELS[0] < low < FRACTION_LEVELS[1] and PERCENT_LEVELS[0] < high < PERCENT_LEVELS[1]:
        return True
    lag = max(len(product) // 50, 1)
    first, second = (slopes - slopes.mean() for slopes in (mean[lag:] - mean[:-lag] for mean in (product, foreign)))
    return bool(first @ second < MIRRORED_BELOW * np.linalg.norm(first) * np.linalg.norm(second))


def _foreign_set(scans: Floats, ids: Sequence[str], material_of_scan: Sequence[Named]) -> ForeignSet:
    """Gather the scans into samples. Each material may number its own from 1."""
    materials = tuple(dict.fromkeys(material_of_scan))
    if len(materials) > MAX_MATERIALS:
        raise HerbscanError(
            _(
                "There are {count:,} foreign materials; the limit is {limit}. Give all samples of a material the same "
                "name in the column material, or keep those that are most like the product.",
                count=len(materials),
                limit=MAX_MATERIALS,
            )
        )
    codes = number_in_order([material.name for material in material_of_scan])
    sample_of_scan = number_in_order([f"{code} {sample_id}" for code, sample_id in zip(codes, ids, strict=True)])
    firsts = first_rows(sample_of_scan)
    return ForeignSet(materials, scans, sample_of_scan, codes[firsts], tuple(ids[row] for row in firsts))


def _require_foreign(study: Study, foreign: ForeignSet) -> None:
    """Refuse a material that is the product, by its name or by its spectra."""
    for material in foreign.materials:
        if is_called(study.product, material.name):
            raise HerbscanError(
                _(
                    "The foreign material {name} has the product's own name. Remove the product's scans from the "
                    "foreign ones, or give the material its own name in a column material.",
                    name=material.name,
                )
            )
    known = fingerprints_of(study.data, study.ids, study.data.means)
    copies = np.unique(foreign.sample_of_scan[recognise_scans(known, foreign.scans)])
    if len(copies):
        names = (f"{foreign.ids[copy]} ({foreign.materials[foreign.material_of_sample[copy]].name})" for copy in copies)
        raise HerbscanError(
            _(
                "These foreign samples are copies of the product's own spectra: {ids}. A spectrum cannot be both. "
                "Remove them from whichever file they do not belong in.",
                ids=listed(names, 5),
            )
        )


def _merge_copies(foreign: ForeignSet, grid: Grid) -> ForeignSet:
    """Make one sample of a material's samples that share a spectrum, so that none is validated on its own copy."""
    samples = np.arange(len(foreign))
    no_origins = np.full(len(foreign), UNKNOWN_ORIGIN)
    data = DataSet(grid, foreign.scans, foreign.sample_of_scan, samples, np.empty((len(foreign), 0)), no_origins, 0)
    first_copy = samples.copy()
    for copies in find_duplicates(data):
        first_of_material: dict[int, int] = {}
        for copy in copies:
            first_copy[copy] = first_of_material.setdefault(foreign.material_of_sample[copy], copy)
    kept, sample_of_scan = np.unique(first_copy[foreign.sample_of_scan], return_inverse=True)
    ids = tuple(foreign.ids[sample] for sample in kept)
    return ForeignSet(foreign.materials, foreign.scans, sample_of_scan, foreign.material_of_sample[kept], ids)
