"""Answers from a method that fuses tables. Each table's scans are checked and averaged alone, and then joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herbscan.models.answer import Answer, Status
from herbscan.models.fusion import fused_grid
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor, find_faults
from herbscan.models.reasons import Cause, Reason
from herbscan.models.samples import sample_means
from herbscan.models.spectra import Floats, Indices, Source
from herbscan.models.unusual_runs import explain_runs


@dataclass(frozen=True)
class TableScans:
    """The scans of one fused table.

    `values` are on that table's own grid. Samples are numbered alike in all tables, and one may lack some.
    """

    name: str
    values: Floats
    sample_of_scan: Indices


def predict_fused(
    method_file: MethodFile, tables: Sequence[TableScans], sources: Sequence[Source], *, all_values: bool = False
) -> list[Answer]:
    """Return an answer for each sample, whose `scans` are the fewest in any table. `sources` has an entry a sample."""
    method = method_file.method
    grid = fused_grid(method.grid, len(tables))
    counts = np.array([np.bincount(table.sample_of_scan, minlength=len(sources)) for table in tables])
    means, faults = np.full((len(sources), len(grid.axis)), np.nan), dict[int, tuple[Reason, ...]]()
    for table, trained, (start, stop) in zip(tables, grid.tables, grid.spans, strict=True):
        present, sample_of_row = np.unique(table.sample_of_scan, return_inverse=True)
        means[present, start:stop] = table_means = sample_means(table.values, sample_of_row)
        named = {"table": table.name}
        found = find_faults(table.values, sample_of_row, trained.grid, trained.repack_limit, table_means)
        for sample, fault in found.items():
            faults.setdefault(int(present[sample]), (fault, Reason(Cause.FAULT_IN_TABLE, named)))
        for sample in np.setdiff1d(np.arange(len(sources)), present).tolist():
            faults.setdefault(sample, (Reason(Cause.NOT_IN_TABLE, named),))

    # Intervals and limits are those for the table that falls furthest short of its usual scans.
    usual = np.array([[table.usual_scans] for table in grid.tables])
    weights = np.where(counts < usual, counts, method.usual_scans).min(axis=0).clip(1)
    predictor, answers = Predictor(method_file, all_values=all_values), dict[int, Answer]()
    for source in set(sources):
        alike = np.flatnonzero([other == source for other in sources])
        predicted = predictor.predict_means(means[alike], weights[alike], source)
        answers.update(zip(alike.tolist(), predicted, strict=True))
    for sample, reasons in faults.items():
        shown = answers[sample] if all_values else Answer(0, Status.INVALID, answers[sample].simulated)
        answers[sample] = replace(
            shown,
            status=Status.INVALID,
            reasons=reasons,
            limits=(),
            verdict=None,
            identity=None,
            suspect=None,
            suspect_percent=None,
        )
    counted = [replace(answers[sample], scans=scans) for sample, scans in enumerate(counts.min(axis=0).tolist())]
    return explain_runs(method, counted, means.__getitem__)
