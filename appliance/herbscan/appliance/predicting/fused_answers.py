"""A fused method's answers for the samples in its tables, joined by ID."""

from collections.abc import Sequence
from itertools import compress

from herbscan.drivers.files.references import owners_of_rows
from herbscan.drivers.files.table import Table, sources_of_samples
from herbscan.models.answer import Answer
from herbscan.models.fused_predictor import TableScans, predict_fused
from herbscan.models.method_file import MethodFile
from herbscan.models.samples import number_in_order


def fused_answers(
    method_file: MethodFile, tables: Sequence[tuple[str, Table]], warnings: list[str], *, all_values: bool
) -> dict[str, Answer]:
    """Each table comes with its name. A sample that one lacks is invalid, and `warnings` is told what did not match."""
    ids: list[str] = []
    scans = []
    for name, table in tables:
        assert table.spectra is not None
        if ids:
            owners = owners_of_rows(table, ids, warnings)
            new = list(compress(table.ids, owners < 0))
            owners[owners < 0] = len(ids) + number_in_order(new)
        else:
            owners, new = number_in_order(table.ids), table.ids
        ids += dict.fromkeys(new)
        scans.append(TableScans(name, table.spectra.values, owners))
    source_of = sources_of_samples(
        (ids[sample] for own in scans for sample in own.sample_of_scan),
        (source for __, table in tables for source in table.sources),
    )
    answers = predict_fused(method_file, scans, [source_of[sample_id] for sample_id in ids], all_values=all_values)
    return dict(zip(ids, answers, strict=True))
