"""Compares two versions of a method, each only on samples that it never saw."""

from collections.abc import Mapping
from itertools import compress
from math import isclose
from typing import Literal

import numpy as np

from herbscan.models.answer import Answer, Status
from herbscan.models.common.frozen import Frozen
from herbscan.models.grid import GridError
from herbscan.models.kept_samples import KeptSamples, kept_samples, spectra_on
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.samples import scans_of_samples
from herbscan.models.training_records.fingerprints import recognise_scans
from herbscan.models.training_records.validation import ContentPoints, ValidationRecord, stored_validation


class ErrorComparison(Frozen):
    """Both versions' RMSE for one content on the same samples, whether or not they would be refused.

    The new version's is cross-validated. The old one predicts the `new` samples, and for the `earlier` ones, which it
    was trained on, its own cross-validation is taken.
    """

    content: str
    among: Literal["new", "earlier"]
    samples: int
    old_rmse: float
    new_rmse: float

    @property
    def among_text(self) -> str:
        return _("New samples") if self.among == "new" else _("Earlier samples")


class VersionComparison(Frozen):
    """How a new version and an old one do on the new one's training samples."""

    new_samples: int  # that the old version never saw
    refused_by_old: int
    refused_by_new: int  # in cross-validation, of those that have a reference value
    are_one_lot: bool  # so cross-validation held them all out together
    left_out: int  # of the old version's training samples, those that the new one lacks
    errors: tuple[ErrorComparison, ...]

    def remarks(self) -> list[str]:
        remarks = []
        if self.left_out:
            remarks.append(
                _("The new version lacks {count} of the samples that the old one was trained on.", count=self.left_out)
            )
        if self.refused_by_old:
            remarks.append(
                _(
                    "The old version refuses {refused} of the {count} new samples, and the new one learns to accept "
                    "their like. Be sure that they are the pure product: HPLC of a marker does not show that.",
                    refused=self.refused_by_old,
                    count=self.new_samples,
                )
            )
        if self.are_one_lot:
            remarks.append(
                _(
                    "The new samples count as one lot, so the new version was scored without any of them, and these "
                    "figures cannot show what they teach. Validate it on further samples."
                )
            )
        elif 2 * self.refused_by_new > self.new_samples:
            remarks.append(
                _(
                    "Held out in turn, {refused} of the {count} new samples are still refused, so most of their like "
                    "will be. Add more of them.",
                    refused=self.refused_by_new,
                    count=self.new_samples,
                )
            )
        return remarks


class UpdateRecord(ValidationRecord):
    """An updated method's validation record, with its version and its comparison with the one before."""

    version: str
    comparison: VersionComparison | None


def compare_versions(
    old: MethodFile, new: MethodFile, scales: Mapping[str, float] | None = None
) -> VersionComparison | None:
    """Compare on the samples that `new` keeps. None if it keeps none, or if `old` cannot be scored fairly on them.

    `scales` names the contents to compare, each with the factor from the old unit to the new. By default they are
    those whose unit is the same.
    """
    if not new.has_samples:
        return None
    kept, old_record, new_record = kept_samples(new), stored_validation(old), stored_validation(new)
    if not (fingerprints := old_record.fingerprints):
        return None
    spectra = spectra_on(new.method.grid, kept.scans, simulated=new.method.simulated)
    try:
        copies = kept.sample_of_scan[recognise_scans(fingerprints, old.method.grid.project(spectra))]
    except GridError:
        return None
    is_new = ~np.isin(kept.ids, fingerprints.ids)
    is_new[copies] = False
    answers: dict[str, Answer] = {}
    if is_new.any():
        rows, sample_of_scan = scans_of_samples(kept.sample_of_scan, is_new)
        found = Predictor(old, all_values=True).predict(spectra.take(rows), sample_of_scan)
        answers = dict(zip(compress(kept.ids, is_new), found, strict=True))
    if scales is None:
        units = {content.name: content.unit for content in old.method.product.contents}
        scales = {content.name: 1 for content in new.method.product.contents if units.get(content.name) == content.unit}

    errors = []
    for name, scale in scales.items():
        points = new_record.contents[name].points
        on_new = {sample: scale * answer.contents[name].value for sample, answer in answers.items() if answer.contents}
        errors += _errors(name, "new", on_new, points)
        if not (old.method.transfer or old.method.lines):  # their cross-validation is that of an ancestor
            errors += _errors(
                name, "earlier", _cross_validated(old_record.contents[name].points, points, scale), points
            )
    flagged = {
        sample
        for content in new_record.contents.values()
        for sample in compress(content.points.ids, content.points.flagged)
    }
    return VersionComparison(
        new_samples=len(answers),
        refused_by_old=sum(answer.status != Status.OK for answer in answers.values()),
        refused_by_new=len(flagged & answers.keys()),
        are_one_lot=_are_one_lot(kept, set(answers)),
        left_out=max(old_record.samples - int(np.count_nonzero(~is_new)), 0),
        errors=errors,
    )


def _cross_validated(old: ContentPoints, new: ContentPoints, scale: float) -> dict[str, float]:
    """Return the old version's held-out predictions, for the IDs whose reference value shows them to be the same."""
    references = dict(zip(new.ids, new.reference, strict=True))
    return {
        sample: scale * predicted
        for sample, reference, predicted in zip(old.ids, old.reference, old.predicted, strict=True)
        if sample in references and isclose(scale * reference, references[sample], rel_tol=1e-3)
    }


def _errors(
    content: str, among: Literal["new", "earlier"], by_old: Mapping[str, float], points: ContentPoints
) -> list[ErrorComparison]:
    residuals = [
        (by_old[sample] - reference, predicted - reference)
        for sample, reference, predicted in zip(points.ids, points.reference, points.predicted, strict=True)
        if sample in by_old
    ]
    if not residuals:
        return []
    old_rmse, new_rmse = np.sqrt(np.mean(np.square(residuals), axis=0))
    return [ErrorComparison(content=content, among=among, samples=len(residuals), old_rmse=old_rmse, new_rmse=new_rmse)]


def _are_one_lot(kept: KeptSamples, ids: set[str]) -> bool:
    return len({sample.lot or sample.id for sample in kept.listing.product if sample.id in ids}) == 1
