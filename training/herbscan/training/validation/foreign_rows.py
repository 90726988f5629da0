"""Reads the samples that an external validation expects a method to refuse."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from herbscan.drivers.files import ReadOptions, Table
from herbscan.drivers.files.materials import is_called, material_cells, material_names, material_percents
from herbscan.drivers.files.references import References
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.samples import number_in_order
from herbscan.models.spectra import Source
from herbscan.training.reading.foreign import read_foreign_scans, require_own_ids
from herbscan.training.reading.method_scans import MethodScans
from herbscan.training.validation.specificity import ForeignRows


def read_foreign_rows(
    files: Sequence[TableSource], method: Method, options: ReadOptions, notes: list[str]
) -> ForeignRows:
    """Read foreign samples and blends, without the rows that hold none of the material."""
    scans, source = read_foreign_scans(method.grid, files, options, notes), files[0]
    for table in scans.tables:
        require_testable(table, method)
    percents = material_percents(scans.first, scans.grids[0].features)
    if not (is_foreign := percents != 0).any():
        raise HerbscanError(
            _("Every sample in {file} is at 0 %. Give the product's samples without --against.", file=source.name)
        )
    if not is_foreign.all():
        notes.append(_("The rows at 0 % in {file} are the product, and were left out.", file=source.name))
    scans = scans.take(is_foreign.tolist())
    return ForeignRows(scans, material_names(scans.first, source), percents[is_foreign])


def split_off_foreign(
    scans: MethodScans, references: References, method: Method, notes: list[str]
) -> tuple[MethodScans, ForeignRows | None]:
    """Take out of a table the rows that its column of materials marks as foreign.

    Such a column may only describe the product, as "leaf" does. So a row with reference values counts as foreign only
    if it states a share, or the method knows its material.
    """
    if (cells := material_cells(table := scans.first)) is None:
        return scans, None
    percents = material_percents(table, [*references.columns.values(), *scans.grids[0].features])
    has_reference = np.zeros(len(set(table.ids)), dtype=bool)
    for values in references.numbers.values():
        has_reference |= ~np.isnan(values)
    for labels in references.labels.values():
        has_reference |= [label is not None for label in labels]
    is_other = np.array([bool(cell) and not is_called(method.product, cell) for cell in cells])
    is_known = np.array([any(is_called(known, cell) for known in method.foreign_materials) for cell in cells])
    is_foreign = is_other & (percents != 0) & (is_known | (percents > 0) | ~has_reference[number_in_order(table.ids)])
    if not is_foreign.any():
        return scans, None
    require_own_ids(scans)
    materials = list(compress(cells, is_foreign))
    notes.append(
        _(
            "Tested as foreign, by the column of materials: {names}. For the product, leave that cell empty.",
            names=listed(dict.fromkeys(materials), 8),
        )
    )
    marked = ForeignRows(scans.take(is_foreign.tolist()), materials, percents[is_foreign])
    return scans.take((~is_foreign).tolist()), marked


def require_testable(table: Table, method: Method) -> None:
    if method.simulated and Source.INSTRUMENT in table.sources:
        raise HerbscanError(
            _(
                "This method was trained on simulated spectra and cannot be validated on a real instrument's scans. "
                "Train a method on your own samples."
            )
        )
    if not method.simulated and Source.SIMULATOR in table.sources:
        raise HerbscanError(
            _(
                "Sample {sample} is simulated, and simulated scans say nothing about a real method. Validate it on "
                "real samples only.",
                sample=table.ids[table.sources.index(Source.SIMULATOR)],
            )
        )
