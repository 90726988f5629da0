"""The validation record of a fit, from its nested cross-validation."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from herbscan.models.engine import Numbers, interpret, with_sums
from herbscan.models.method import Method
from herbscan.models.spectra import Floats, Indices
from herbscan.training.calibration import calibrate, reference_contents
from herbscan.training.cross_validation import HeldOut, unsort
from herbscan.training.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.study import Study
from herbscan.training.validation import pitfalls
from herbscan.training.validation.figures import Trial
from herbscan.training.validation.record import ContentRecord, Finding, OriginRecord, Validation
from herbscan.training.validation.statistics import r_squared, rmse


@dataclass(frozen=True)
class Evidence:
    folds: Indices
    seed: int
    twins: list[list[int]]
    held_out: HeldOut
    pls_outputs: Floats
    importance_at: Floats
    importance: Floats  # a column for each content, then for each origin


def data_sha256(data: DataSet) -> str:
    digest = hashlib.sha256()
    for part in (data.scans, data.sample_of_scan, data.contents, data.origins):
        digest.update(np.ascontiguousarray(part).data if part.size else b"")
    return digest.hexdigest()


def validate_training(study: Study, method: Method, evidence: Evidence) -> Validation:
    data, product = study.data, study.product
    references = reference_contents(product, data.contents)
    trial = Trial(product, study.ids, references, data.origins, _cross_fitted(data, method, evidence))
    pls_values = with_sums(product, evidence.pls_outputs[:, : data.n_contents])

    contents = {}
    for column, (name, calibration) in enumerate(method.contents.items()):
        known = ~np.isnan(references[:, column])
        reference, predicted = references[known, column], trial.numbers.values[known, column]
        by_origin = pitfalls.origin_mean_guesses(references[:, column], data.origins, evidence.folds)[known]
        contents[name] = ContentRecord(
            usable=calibration.usable,
            rmse_cv=rmse(predicted, reference),
            r2_cv=r_squared(predicted, reference),
            samples_cv=len(reference),
            pls_rmse_cv=rmse(pls_values[known, column], reference),
            origin_mean_rmse_cv=rmse(by_origin, reference) if data.n_origins else None,
            importance=_scaled(evidence.importance[:, column]),
            **trial.content_figures(column),
        )
    origin = None
    if method.origin:
        figures, known = trial.origin_figures(), data.origins != UNKNOWN_ORIGIN
        by_pls = evidence.pls_outputs[known, data.n_contents :].argmax(axis=1)
        origin = OriginRecord(
            usable=method.origin.usable,
            accuracy_cv=figures["accuracy"],
            pls_accuracy_cv=np.mean(by_pls == data.origins[known]),
            importance=_scaled(np.linalg.norm(evidence.importance[:, len(contents) :], axis=1)),
            **figures,
        )
    findings = sorted(_findings(study, evidence, contents, origin), key=lambda finding: finding.kind != "not_usable")
    return Validation(
        kind="cross-validation",
        simulated=study.simulated,
        samples=len(data),
        scans=len(data.scans),
        folds=evidence.folds.max() + 1,
        groups=len(np.unique(data.groups)) if study.group_column else None,
        seed=evidence.seed,
        data_sha256=data_sha256(data),
        flagged_share=trial.flagged.mean(),
        contents=contents,
        origin=origin,
        importance_at=evidence.importance_at.tolist(),
        findings=findings,
        notes=study.notes,
    )


def _cross_fitted(data: DataSet, method: Method, evidence: Evidence) -> Numbers:
    """Each fold gets intervals and limits sized on the other folds, or its coverage would be 95 % by construction."""
    scans, parts = np.bincount(data.sample_of_scan), []
    for fold in range(evidence.folds.max() + 1):
        held = evidence.folds == fold
        others = calibrate(method.product, data, evidence.held_out, ~held)
        parts.append(interpret(method.model_copy(update=vars(others)), evidence.held_out.of_means[held], scans[held]))
    stacked = (np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Numbers))
    return Numbers(*(unsort(rows, evidence.folds) for rows in stacked))


def _scaled(importance: Floats) -> list[float]:
    scaled: list[float] = (importance / (importance.max(initial=0) or 1)).round(3).tolist()
    return scaled


def _findings(
    study: Study, evidence: Evidence, contents: dict[str, ContentRecord], origin: OriginRecord | None
) -> Iterator[Finding]:
    yield from pitfalls.shared_spectra(study.ids, evidence.twins)
    yield from pitfalls.shared_references(study.data, study.ids)
    yield from pitfalls.confounding(study.data, study.side_columns, study.group_column)
    if origin:
        yield from pitfalls.origin_findings(origin)
    for content in study.product.contents:
        yield from pitfalls.content_findings(content.name, contents[content.name], is_sum=bool(content.parts))
