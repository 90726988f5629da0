"""Reads users' files, and lists the samples to send to HPLC."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from herbscan.drivers.files import ReadOptions, Table, read_tables
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.answer import Cell
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import FusedGrid
from herbscan.models.grid import Grid
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile, load_method
from herbscan.models.samples import number_in_order, sample_means
from herbscan.models.scan_checks import faulty_scans
from herbscan.models.spectra import Floats, Indices, Mask, Source, Spectra
from herbscan.models.training_records.fingerprints import recognise_scans
from herbscan.models.training_records.validation import stored_validation
from herbscan.training.output.text import first_few
from herbscan.training.reading.study import MAX_SCANS
from herbscan.training.select.active_learning import most_informative, unfamiliarity
from herbscan.training.transfer.shared_samples import spectra_for

MAX_CHOSEN = 1000


@dataclass(frozen=True)
class Shortlist:
    """The chosen samples as table rows, best first, and the notes from reading the files."""

    rows: list[dict[str, Cell]]
    notes: list[str]


@dataclass(frozen=True)
class _SamplePool:
    """The valid samples of one table. `scans` counts each sample's scans."""

    ids: list[str]
    means: Floats
    scans: Indices
    trained_on: Mask


def shortlist(
    files: Sequence[TableSource],
    count: int,
    labelled: Sequence[TableSource],
    method: str | Path | None,
    options: ReadOptions,
) -> Shortlist:
    """Choose `count` samples from `files`, leaving out those in `labelled` and those that `method` was trained on."""
    if not 1 <= count <= MAX_CHOSEN:
        raise HerbscanError(_("Ask for 1 to {most} samples, not {count}.", most=MAX_CHOSEN, count=count))
    method_file = load_method(method) if method else None
    if method_file and isinstance(method_file.method.grid, FusedGrid):
        raise HerbscanError(_("`select` reads one table, and this method fuses several. Leave out --method."))
    tables = [read_tables(paths, options) for paths in (files, labelled) if paths]
    _require_usable(tables)
    spectra = [spectra_for(method_file.method, table) if method_file else _spectra(table) for table in tables]
    grid = method_file.method.grid if method_file else Grid.of(spectra[0])
    notes = [warning for table in tables for warning in table.warnings]
    pool, *known = (
        _samples(table, table_spectra, grid, method_file, notes)
        for table, table_spectra in zip(tables, spectra, strict=True)
    )

    is_labelled = pool.trained_on | np.isin(pool.ids, [sample for part in known for sample in part.ids])
    if count > (n_unlabelled := np.count_nonzero(~is_labelled)):
        raise HerbscanError(
            _(
                "There are {available} sound samples without a reference value, so {count} cannot be chosen. Ask for "
                "fewer, or add scans.",
                available=n_unlabelled,
                count=count,
            )
        )
    means = np.vstack([pool.means, *(part.means[~np.isin(part.ids, pool.ids)] for part in known)])
    is_labelled = np.r_[is_labelled, np.ones(len(means) - len(is_labelled), dtype=bool)]
    scores = weights = None
    if method_file:
        scans = np.r_[pool.scans, np.full(len(means) - len(pool.ids), method_file.method.usual_scans)]
        scores = method_file.engine.predict(means, scans).spectral_score
        weights = None if labelled else unfamiliarity(scores)  # the labelled scans say the same, and more exactly
    chosen, shares = most_informative(grid, means, is_labelled, count, weights)

    rows: list[dict[str, Cell]] = []
    for rank, (sample, share) in enumerate(zip(chosen.tolist(), shares.tolist(), strict=True), 1):
        rows.append({"rank": rank, "sample_id": pool.ids[sample], "uncertainty_removed": round(share, 4)})
        if scores is not None:
            rows[-1]["out_of_domain"] = bool(scores[sample] > 1)
        rows[-1]["simulated"] = tables[0].source == Source.SIMULATOR
    return Shortlist(rows, notes)


def _require_usable(tables: list[Table]) -> None:
    sources = [source for table in tables for source in table.sources]
    if len(sources) > MAX_SCANS:
        raise HerbscanError(
            _(
                "There are {count:,} scans; the limit is {limit:,}. Choose among fewer.",
                count=len(sources),
                limit=MAX_SCANS,
            )
        )
    if 0 < sources.count(Source.SIMULATOR) < len(sources):
        raise HerbscanError(_("Some of these scans are simulated and some are not. Give one kind only."))


def _spectra(table: Table) -> Spectra:
    if table.spectra is None:
        raise HerbscanError(
            _(
                "{file} has no wavelength columns. Give spectra or, for a table of features, name its method with "
                "--method.",
                file=table.places[0].path.name,
            )
        )
    return table.spectra


def _samples(
    table: Table, spectra: Spectra, grid: Grid, method_file: MethodFile | None, notes: list[str]
) -> _SamplePool:
    """Average a table's scans by sample. As at the bench, one bad scan rules its sample out."""
    scans, sample_of_scan = grid.project(spectra), number_in_order(table.ids)
    is_bad = np.logical_or(*faulty_scans(scans, are_spectra=not grid.features))
    ids, is_valid = np.array(list(dict.fromkeys(table.ids))), np.bincount(sample_of_scan, is_bad) == 0
    if not is_valid.all():
        notes.append(
            _("Left out, for a scan with a gap or a flat line: {names}.", names=first_few(list(ids[~is_valid])))
        )
    trained_on = np.zeros(len(ids), dtype=bool)
    if method_file and (fingerprints := stored_validation(method_file).fingerprints) and not is_bad.all():
        trained_on[sample_of_scan[~is_bad][recognise_scans(fingerprints, scans[~is_bad])]] = True
    means, counts = sample_means(scans, sample_of_scan), np.bincount(sample_of_scan)
    return _SamplePool(ids[is_valid].tolist(), means[is_valid], counts[is_valid], trained_on[is_valid])
