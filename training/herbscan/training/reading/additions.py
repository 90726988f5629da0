"""Reads the samples that an update adds to a method, and refuses those that it must not learn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from herbscan.drivers.files import ReadOptions, Table
from herbscan.drivers.files.references import matching_headers
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.answer import Answer, IdentityStatus
from herbscan.models.common.errors import HerbscanError
from herbscan.models.kept_samples import KeptSample, KeptSamples
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Floats, Source
from herbscan.models.training_records.config import GROUP_HEADERS, TrainingConfig
from herbscan.training.reading.exclusions import without_samples
from herbscan.training.reading.method_scans import MethodScans
from herbscan.training.reading.references import read_references
from herbscan.training.reading.study import sample_columns

SHOWN_IDS = 8
SLIPPED_UNIT_RATIO = 5  # the nearest units, % and mg/g, are ten times apart


@dataclass(frozen=True, eq=False)
class SampleScans:
    """A sample and its scans, on the method's grid."""

    sample: KeptSample
    scans: Floats


def new_scans(method: Method, tables: Sequence[Table], left_out: Collection[str], notes: list[str]) -> MethodScans:
    """Put an update's tables on the method's grid, without the samples that are `left_out`."""
    for table in tables:
        notes += table.warnings
        if (Source.INSTRUMENT if method.simulated else Source.SIMULATOR) in table.sources:
            raise HerbscanError(
                _("Simulated and real scans cannot be in one method. Update this one with scans of its own kind.")
            )
    return MethodScans.of(method.grid, [without_samples(table, left_out) for table in tables], notes)


def read_additions(
    offered: MethodScans,
    reference: TableSource | None,
    options: ReadOptions,
    config: TrainingConfig,
    left_out: Collection[str],
    notes: list[str],
) -> list[SampleScans]:
    """Join the reference values to the offered samples. Remarks are added to `notes`."""
    table, (scans, sample_of_scan) = offered.first, offered.numbered().joined()
    optional = [*(content.name for content in config.measured), *filter(None, [config.origin_column])]
    ungrouped = config.model_copy(update={"group_column": None})
    references = read_references(table, reference, options, ungrouped, optional, left_out=left_out)
    notes += references.summary
    ids, columns = list(dict.fromkeys(table.ids)), sample_columns(table, references)
    lot_headers = [
        header for name in (config.group_column, *GROUP_HEADERS) if name for header in matching_headers(columns, [name])
    ]
    origins = references.labels.get(config.origin_column or "", [None] * len(ids))
    others = [name for name in columns if name not in (*references.columns.values(), *lot_headers)]
    return [
        SampleScans(
            KeptSample(
                id=sample_id,
                scans=np.count_nonzero(sample_of_scan == sample),
                contents={
                    name: values[sample] for name, values in references.numbers.items() if not np.isnan(values[sample])
                },
                origin=origins[sample] or "",
                lot=next(filter(None, (columns[header][sample].strip() for header in lot_headers)), ""),
                cells={name: columns[name][sample] for name in others},
            ),
            scans[sample_of_scan == sample],
        )
        for sample, sample_id in enumerate(ids)
    ]


def check_additions(
    method_file: MethodFile, kept: KeptSamples, added: Sequence[SampleScans], offered: MethodScans
) -> None:
    """Refuse known foreign materials, a limit that the new samples do not test, and values in another unit."""
    method, samples = method_file.method, [addition.sample for addition in added]
    answer_of = dict(zip(offered.ids, offered.numbered().answers(method_file, all_values=True), strict=True))
    answers = [answer_of[sample.id] for sample in samples]
    if frauds := [
        f"{sample.id} ({method.foreign_material(answer.suspect or '').title()})"
        for sample, answer in zip(samples, answers, strict=True)
        if answer.identity == IdentityStatus.MISMATCH
    ]:
        raise HerbscanError(
            _(
                "The method finds foreign material in these samples, and would learn to accept it: {ids}. Exclude "
                "them. If they are certainly pure, train a new method on all the scans.",
                ids=listed(frauds, SHOWN_IDS),
            )
        )
    contents = {content.name: content for content in method.product.contents}
    for limit in method.product.limits_for(simulated=method.simulated):
        parts = set(contents[limit.content].parts or [limit.content])
        if not any(parts <= sample.contents.keys() for sample in samples):
            raise HerbscanError(
                _(
                    "No new sample has a value for {content}, so the method would pass samples like these untested. "
                    "Add its reference values.",
                    content=limit.content,
                )
            )
    for content in method.product.measured:
        _require_same_unit(content.name, content.unit, kept, samples, answers)


def _require_same_unit(
    name: str, unit: str, kept: KeptSamples, samples: Sequence[KeptSample], answers: Sequence[Answer]
) -> None:
    """Refuse values that are several times both the method's predictions and its usual value, or a fraction of both."""
    pairs = [
        (sample.contents[name], answer.contents[name].value)
        for sample, answer in zip(samples, answers, strict=True)
        if name in sample.contents and name in answer.contents
    ]
    earlier = [sample.contents[name] for sample in kept.listing.product if name in sample.contents]
    if not pairs or min(earlier) < 0:
        return
    given, predicted = map(median, zip(*pairs, strict=True))
    low, high = sorted([predicted, median(earlier)])
    if given > SLIPPED_UNIT_RATIO * high > 0 or 0 < given < low / SLIPPED_UNIT_RATIO:
        raise HerbscanError(
            _(
                "The new values of {content} are about {given}, where the method expects about {expected}. Correct "
                "them, or state their unit in the header, as in GA (%).",
                content=name,
                given=f"{given:.3g} {unit}".strip(),
                expected=f"{predicted:.3g}",
            )
        )
