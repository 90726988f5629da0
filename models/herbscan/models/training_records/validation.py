"""The validation record: what a method file stores, `--json` prints and the PDF shows."""

from enum import StrEnum
from typing import Literal

from pydantic import Field, ValidationError

from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.frozen import Frozen
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.training_records.findings import Finding, FindingKind
from herbscan.models.training_records.pls import PlsRecord
from herbscan.models.training_records.specificity import MaterialRecord


class PredictionStatistics(Frozen):
    """A content's figures of merit, in the manner of ISO 12099. An error is predicted less reference."""

    samples: int
    too_few_samples: bool
    rmsep: float
    r2: float
    bias: float
    bias_limit: float
    sep: float
    rpd: float | None
    slope: float | None  # of reference on predicted
    intercept: float | None
    residual_sd: float | None = None  # about that line
    slope_t: float | None
    slope_t_limit: float
    outliers: int
    rmsep_without_outliers: float

    @property
    def is_biased(self) -> bool:
        return abs(self.bias) > self.bias_limit

    @property
    def is_skewed(self) -> bool:
        return self.slope_t is not None and self.slope_t >= self.slope_t_limit


class Fingerprints(Frozen):
    """Random projections of the training scans: enough to recognise one, too little to rebuild it from."""

    ids: tuple[str, ...]
    probes: str  # base64 of little-endian float32, the same few to each scan
    spread: float
    tolerance: float


class LimitCheck(Frozen):
    """The verdicts that the samples got at a content's limit, against their reference values."""

    low: float | None
    high: float | None
    example: bool
    samples_outside: int  # by their reference value; with none, the method is not validated at this limit
    passed: int
    to_confirm: int
    failed: int
    false_passes: int
    false_fails: int
    samples_near: int  # whose reference value lies within an interval's width of the limit
    bias_near: float | None


class ContentPoints(Frozen):
    """Each sample's reference and predicted value of one content."""

    ids: tuple[str, ...]
    reference: tuple[float, ...]
    predicted: tuple[float, ...]
    flagged: tuple[bool, ...]


class ContentRecord(Frozen):
    """How well one content was predicted.

    `usable`, `importance`, `repeatability_sd`, `pls` and what ends in `_cv` are always from training.
    The rest is of this record's samples.
    """

    usable: bool
    rmse_cv: float
    r2_cv: float
    samples_cv: int
    statistics: PredictionStatistics | None
    sep_limit: float | None = None  # for new samples, from the SECV
    rmsep_answered: float | None = None  # among samples inside the domain
    coverage: float | None  # among samples inside the domain
    median_width: float | None
    pls_rmse_cv: float | None = None
    origin_mean_rmse_cv: float | None = None
    limit: LimitCheck | None = None
    importance: tuple[float, ...] = ()
    repeatability_sd: float | None = None  # between held-out scans of one sample
    pls: PlsRecord | None = None
    points: ContentPoints


class OriginRecord(Frozen):
    """How well the origin was predicted."""

    usable: bool
    accuracy_cv: float
    samples: int
    accuracy: float | None
    commonest_share: float | None
    mean_probability: float | None  # close to `accuracy` if the probabilities are calibrated
    pls_accuracy_cv: float | None = None
    names: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]  # a row for each true origin, a column for each predicted one
    recall: dict[str, float | None]
    pls: PlsRecord | None = None
    importance: tuple[float, ...] = ()


class ValidationOutcome(StrEnum):
    """What new samples showed of a method as a whole."""

    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"  # nothing failed, but there was too little to judge by
    PASSED = "passed"


class ValidationRecord(Frozen):
    """How a method did in cross-validation, or on new samples."""

    kind: Literal["cross-validation", "new samples"]
    simulated: bool
    outcome: ValidationOutcome | None = None  # for new samples
    samples: int  # of the product
    distinct_samples: int | None = None  # with IDs that look like replicates of one sample counted once
    scans: int
    folds: int | None = None
    groups: int | None = None
    seed: int | None = None
    data_sha256: str
    method_sha256: str | None = None  # for new samples; a record inside a method cannot hold that method's hash
    origin_column: str | None = None
    instruments: tuple[str, ...] = ()  # that the training table names
    flagged_share: float
    invalid: dict[str, str] = Field(default_factory=dict)  # why each sample was left out
    excluded: dict[str, str] = Field(default_factory=dict)  # by the user, with the reason for each
    unknown_origins: dict[str, int] = Field(default_factory=dict)
    contents: dict[str, ContentRecord]
    origin: OriginRecord | None
    importance_at: tuple[float, ...] = ()  # the middle of each stretch of the axis, or the number of each feature
    specificity: tuple[MaterialRecord, ...] = ()  # empty if no foreign sample was tested
    split: str | None = None  # how the samples of `test_set` were chosen
    test_set: "ValidationRecord | None" = None  # of samples that were kept out of training
    test_ids: tuple[str, ...] = ()
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    fingerprints: Fingerprints | None = None  # stored, but never shown

    def distinct(self, count: int) -> int:
        """Estimate how many of `count` samples are left when replicates count once."""
        return round(count * self.distinct_samples / self.samples) if self.distinct_samples else count

    @property
    def is_transferred(self) -> bool:
        """Whether these figures were measured on another instrument than the method's."""
        return any(finding.kind == FindingKind.TRANSFERRED for finding in self.findings)


def stored_validation(method_file: MethodFile) -> ValidationRecord:
    """Read the record that a method file holds, and check that it belongs to that method."""
    method = method_file.method
    try:
        record = ValidationRecord.model_validate_json(method_file.validation_json())
    except ValidationError as error:
        raise HerbscanError(
            _("The method's validation record is damaged. Copy the method file again, or train it anew.")
        ) from error
    origins = list(record.origin.names) if record.origin else []
    if list(record.contents) != method.content_names or origins != [named.name for named in method.product.origins]:
        raise HerbscanError(
            _("The method's validation record belongs to another method. Copy the method file again, or train it anew.")
        )
    if method.foreign_materials or any(finding.kind == FindingKind.NOT_CHALLENGED for finding in record.findings):
        return record
    # A record of method format 1 does not say so itself.
    return record.model_copy(update={"findings": (*record.findings, Finding.of(FindingKind.NOT_CHALLENGED))})
