"""The validation record: what a method file stores, `--json` prints and the PDF shows."""

from typing import Literal

from herbscan.models.frozen import Frozen
from herbscan.training.validation.statistics import Statistics


class Finding(Frozen):
    """Something that a person should look at before trusting the method."""

    kind: str
    message: str
    samples: tuple[str, ...] = ()


class LimitCheck(Frozen):
    low: float | None
    high: float | None
    example: bool
    samples_outside: int  # by their reference value; with none, the method is not validated at this limit
    passed: int
    to_confirm: int
    failed: int
    false_passes: int
    false_fails: int
    samples_near: int  # whose reference value lies within an interval's half-width of the limit
    bias_near: float | None


class ContentPoints(Frozen):
    ids: tuple[str, ...]
    reference: tuple[float, ...]
    predicted: tuple[float, ...]
    flagged: tuple[bool, ...]


class ContentRecord(Frozen):
    """`rmse_cv` and `r2_cv` are always from training. The rest is of the samples that this record is about."""

    usable: bool
    rmse_cv: float
    r2_cv: float
    samples_cv: int
    statistics: Statistics | None
    sep_limit: float | None = None
    coverage: float | None  # among samples inside the domain
    median_width: float | None
    pls_rmse_cv: float | None = None
    origin_mean_rmse_cv: float | None = None
    limit: LimitCheck | None = None
    importance: tuple[float, ...] = ()
    points: ContentPoints


class OriginRecord(Frozen):
    usable: bool
    accuracy_cv: float
    samples: int
    accuracy: float | None
    commonest_share: float | None
    mean_probability: float | None  # close to `accuracy` if the probabilities are calibrated
    pls_accuracy_cv: float | None = None
    names: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]  # a row for each true origin, a column for each found one
    recall: dict[str, float | None]
    importance: tuple[float, ...] = ()


class Validation(Frozen):
    kind: Literal["cross-validation", "new samples"]
    simulated: bool
    samples: int
    scans: int
    folds: int | None = None
    groups: int | None = None
    seed: int | None = None
    data_sha256: str
    flagged_share: float
    contents: dict[str, ContentRecord]
    origin: OriginRecord | None
    importance_at: tuple[float, ...] = ()  # the middle of each stretch of the axis, or the number of each feature
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
