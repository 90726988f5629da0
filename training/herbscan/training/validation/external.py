"""External validation: tests a finished method on new samples, answered as the bench would answer them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from herbscan.drivers.files import ReadOptions
from herbscan.drivers.files.references import References
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.answer import Answer, Status
from herbscan.models.common.errors import HerbscanError
from herbscan.models.kept_samples import spectra_on
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.product import Product
from herbscan.models.spectra import Floats, Mask
from herbscan.models.training_records.config import TrainingConfig
from herbscan.models.training_records.findings import Finding, FindingKind
from herbscan.models.training_records.fingerprints import recognise_scans
from herbscan.models.training_records.usability import validation_outcome
from herbscan.models.training_records.validation import ContentRecord, OriginRecord, ValidationRecord, stored_validation
from herbscan.training.calibration import reference_contents
from herbscan.training.output.text import first_few
from herbscan.training.reading.foreign import foreign_files
from herbscan.training.reading.method_scans import MethodScans, read_further
from herbscan.training.reading.references import read_references, read_scans
from herbscan.training.reading.study import Study
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.samples.duplicates import find_duplicates
from herbscan.training.samples.replicates import find_replicates, one_of_each
from herbscan.training.statistics import sep_limit
from herbscan.training.validation.data_checks import shared_spectra
from herbscan.training.validation.foreign_rows import read_foreign_rows, require_testable, split_off_foreign
from herbscan.training.validation.performance_checks import with_performance_findings
from herbscan.training.validation.predictions import PredictionSet, data_sha256
from herbscan.training.validation.specificity import challenge, material_records

DEFAULT_ORIGIN_COLUMN = "origin"


def validate_new_samples(
    method_file: MethodFile,
    files: Sequence[TableSource],
    reference: TableSource | None,
    origin: str | None,
    options: ReadOptions,
    against: Sequence[TableSource] = (),
    fuse: Sequence[TableSource] = (),
) -> ValidationRecord:
    """Predict the samples in `files` and compare the answers with their reference values.

    Those in `against`, and those that a column of materials marks as foreign, must be refused. For a fused
    method, each of `fuse` is a further table of the samples in `files`.
    """
    method, product, trained = method_file.method, method_file.method.product, stored_validation(method_file)
    if origin and not product.origins:
        raise HerbscanError(
            _("This method has no origin model, so it cannot be tested on origins. Leave out --origin.")
        )
    if not (files or against):
        raise HerbscanError(_("There is nothing to validate on. Give a table of new samples, or one with --against."))
    origin_column = (origin or trained.origin_column or DEFAULT_ORIGIN_COLUMN) if product.origins else None
    config = TrainingConfig(**dict(product), origin_column=origin_column)
    optional = [*method.content_names, *([origin_column] if origin_column and not origin else [])]
    notes: list[str] = []
    foreign = [read_foreign_rows(group, method, options, notes) for group in foreign_files(method.grid, against)]
    if files:
        tables = [read_scans(files, reference, options, config), *read_further(fuse, options)]
        for table in tables:
            notes += table.warnings
            require_testable(table, method)
        new = MethodScans.of(method.grid, tables, notes)  # its faults come before those of the reference values
        references = read_references(new.first, reference, options, config, optional)
        new, marked = split_off_foreign(new, references, method, notes)
        if marked:
            foreign.append(marked)
            references = References()
            if new.ids:
                references = read_references(new.first, reference, options, config, optional, left_out=marked.scans.ids)
    elif fuse:
        raise HerbscanError(_("--fuse adds to a first table. Give that as FILE."))
    else:
        new, references = foreign[0].scans.take([]), References()

    all_ids, numbered = new.ids, new.numbered()
    answers, (scans, sample_of_scan) = numbered.answers(method_file, all_values=True), numbered.joined()
    challenges = challenge(method_file, foreign, trained.fingerprints)
    valid = np.array([answer.status != Status.INVALID for answer in answers], dtype=bool)
    answered = [*zip(all_ids, answers, strict=True), *((tested.sample_id, tested.answer) for tested in challenges)]
    invalid = {name: answer.reason() for name, answer in answered if answer.status == Status.INVALID}
    challenges = [tested for tested in challenges if tested.answer.status != Status.INVALID]
    if not (valid.any() or (challenges and not all_ids)):
        raise HerbscanError(
            _(
                "No sample has valid scans, so nothing can be validated. {sample}: {reason}",
                sample=answered[0][0],
                reason=answered[0][1].reason(),
            )
        )

    labels = references.labels.get(origin_column or "", [None] * len(all_ids))
    codes = _origin_codes(product)
    measured, contents = _reference_values(product, references, len(all_ids))
    origins = np.array([codes.get(label or "", UNKNOWN_ORIGIN) for label in labels], dtype=np.intp)
    data = DataSet(method.grid, scans, sample_of_scan, np.arange(len(all_ids)), measured, origins, len(codes)).take(
        valid
    )
    ids = list(compress(all_ids, valid))
    predictions = _predictions(product, ids, contents[valid], data, list(compress(answers, valid)))
    unknown_labels = {row: label for row, label in enumerate(compress(labels, valid)) if label and label not in codes}

    findings = [*_seen_in_training(trained, data, ids), *shared_spectra(ids, find_duplicates(data))] if ids else []
    findings += predictions.taken_for_foreign(np.array([bool(answer.suspect) for answer in compress(answers, valid)]))
    if seen := [tested.sample_id for tested in challenges if tested.was_trained_on]:
        findings.append(Finding.of(FindingKind.FOREIGN_FROM_TRAINING, names=first_few(seen), samples=seen))
    if invalid:
        names = first_few(list(invalid))
        findings.append(
            Finding.of(FindingKind.INVALID, count=len(invalid), total=len(answered), names=names, samples=invalid)
        )
    if unknown_labels:
        findings.append(_unknown_origins(predictions, unknown_labels))
    return _record(
        method,
        trained,
        data,
        predictions,
        method_sha256=method_file.sha256,
        origin_column=origin_column,
        invalid=invalid,
        unknown_origins=Counter(unknown_labels.values()),
        specificity=material_records(challenges),
        findings=findings,
        notes=[*notes, *references.summary, *_invalid_notes(new, invalid)],
    )


def validate_test_set(method_file: MethodFile, study: Study, is_test: Mask) -> ValidationRecord:
    """Test a method on the samples of its own study that were kept out of its training."""
    method, data, ids = method_file.method, study.data.take(is_test), list(compress(study.ids, is_test))
    codes = _origin_codes(method.product)
    as_trained = np.array(
        [*(codes.get(origin.name, UNKNOWN_ORIGIN) for origin in study.product.origins), UNKNOWN_ORIGIN]
    )
    data = replace(data, origins=as_trained[data.origins], n_origins=len(codes))
    spectra = spectra_on(method.grid, data.scans, simulated=method.simulated)
    answers = Predictor(method_file, all_values=True).predict(spectra, data.sample_of_scan)
    predictions = _predictions(method.product, ids, reference_contents(method.product, data.contents), data, answers)
    return _record(method, stored_validation(method_file), data, predictions, findings=(), notes=())


def _record(
    method: Method, trained: ValidationRecord, data: DataSet, predictions: PredictionSet, **fields: object
) -> ValidationRecord:
    """Make the record of new samples, with the findings and the outcome that its figures give."""
    record = ValidationRecord(
        kind="new samples",
        simulated=method.simulated,
        samples=len(data),
        distinct_samples=one_of_each(len(data), find_replicates(data, predictions.ids)).sum(),
        scans=len(data.scans),
        data_sha256=data_sha256(data),
        instruments=trained.instruments,
        flagged_share=predictions.flagged.mean() if len(data) else 0,
        contents={
            name: _content(trained.contents[name], predictions, column)
            for column, name in enumerate(method.content_names)
        },
        origin=trained.origin and OriginRecord(**dict(trained.origin) | predictions.origin_figures()),
        importance_at=trained.importance_at,
        **fields,
    )
    record = with_performance_findings(record, method)
    return record.model_copy(update={"outcome": validation_outcome(method, record)})


def _origin_codes(product: Product) -> dict[str, int]:
    return {origin.name: code for code, origin in enumerate(product.origins)}


def _reference_values(product: Product, references: References, n_samples: int) -> tuple[Floats, Floats]:
    """Return the values of the measured contents, and of all. A sum that lacks a part may have its own column."""
    stated = np.full((n_samples, len(product.contents)), np.nan)
    for column, content in enumerate(product.contents):
        stated[:, column] = references.numbers.get(content.name, np.nan)
    measured = stated[:, [column for column, content in enumerate(product.contents) if not content.parts]]
    summed = reference_contents(product, measured)
    return measured, np.where(np.isnan(summed), stated, summed)


def _predictions(
    product: Product, ids: list[str], references: Floats, data: DataSet, answers: Sequence[Answer]
) -> PredictionSet:
    codes = _origin_codes(product)
    return PredictionSet(
        product=product,
        ids=ids,
        references=references,
        origins=data.origins,
        estimates=np.array([list(answer.contents.values()) for answer in answers]).reshape(*references.shape, 3),
        predicted_origins=np.array([codes.get(answer.origin or "", UNKNOWN_ORIGIN) for answer in answers], np.intp),
        probabilities=np.array([answer.origin_probability or 0.0 for answer in answers]),
        flagged=np.array([answer.status != Status.OK for answer in answers], dtype=bool),
    )


def _content(trained: ContentRecord, predictions: PredictionSet, column: int) -> ContentRecord:
    figures = predictions.content_figures(column, usable=trained.usable)
    if figures["statistics"] and trained.statistics:
        figures["sep_limit"] = sep_limit(trained.statistics.sep, trained.samples_cv - 1, figures["statistics"].samples)
    return ContentRecord(**dict(trained) | figures)


def _seen_in_training(trained: ValidationRecord, data: DataSet, ids: list[str]) -> Iterator[Finding]:
    """Yield findings for samples that share a spectrum, or only an ID, with a training sample."""
    copies = np.full(len(ids), data_sha256(data) == trained.data_sha256)
    same_ids = np.zeros(len(ids), dtype=bool)
    if trained.fingerprints:
        copies[data.sample_of_scan[recognise_scans(trained.fingerprints, data.scans)]] = True
        same_ids = np.isin(ids, trained.fingerprints.ids) & ~copies
    for kind, seen in (FindingKind.TRAINING_SAMPLES, copies), (FindingKind.TRAINING_IDS, same_ids):
        if names := list(compress(ids, seen)):
            yield Finding.of(kind, count=len(names), total=len(ids), names=first_few(names), samples=names)


def _unknown_origins(predictions: PredictionSet, label_of_row: dict[int, str]) -> Finding:
    return Finding.of(
        FindingKind.UNKNOWN_ORIGINS,
        names=first_few([f"{name} ({count})" for name, count in Counter(label_of_row.values()).most_common()]),
        count=len(label_of_row),
        flagged=predictions.flagged[list(label_of_row)].sum(),
        samples=(predictions.ids[row] for row in label_of_row),
    )


def _invalid_notes(scans: MethodScans, invalid: dict[str, str]) -> list[str]:
    """Explain the invalid samples. For a gap, use the reader's message, which gives its line and cell."""
    cells = {table.ids[row]: f"{problem}." for table in scans.tables for row, problem in table.problems.items()}
    reasons = [f"{name}: {cells.get(name, reason)}" for name, reason in invalid.items()]
    return [_("Invalid: {reasons}", reasons=first_few(reasons, " "))] if reasons else []
