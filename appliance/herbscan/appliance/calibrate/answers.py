"""What the window reads of `explore --json` and `fit --json`. Other keys are passed over."""

from pydantic import BaseModel


class Part(BaseModel, frozen=True, defer_build=True):
    pass


class Finding(Part, frozen=True):
    kind: str
    message: str
    values: dict[str, str]
    contents: tuple[str, ...]
    samples: tuple[str, ...]


class Sample(Part, frozen=True):
    id: str
    origin: str | None
    contents: dict[str, float | None]


class Matching(Part, frozen=True):
    without_any_value: tuple[str, ...]
    faulty: dict[str, str]


class MeanSpectrum(Part, frozen=True):
    origin: str | None
    samples: int
    mean: tuple[float, ...]


class Map(Part, frozen=True):
    samples: tuple[int, ...]
    x: tuple[float, ...]
    y: tuple[float, ...]
    explained: tuple[float, ...]


class Outlier(Part, frozen=True):
    id: str


class Exploration(Part, frozen=True):
    axis: tuple[float, ...]
    matching: Matching
    samples: tuple[Sample, ...]
    mean_spectra: tuple[MeanSpectrum, ...]
    maps: dict[str, Map]
    outliers: tuple[Outlier, ...]
    scans_disagree: tuple[str, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


class LimitCheck(Part, frozen=True):
    low: float | None
    high: float | None
    passed: int
    to_confirm: int
    failed: int
    false_passes: int
    false_fails: int


class Points(Part, frozen=True):
    ids: tuple[str, ...]
    reference: tuple[float, ...]
    predicted: tuple[float, ...]
    flagged: tuple[bool, ...]


class ContentRecord(Part, frozen=True):
    usable: bool
    rmse_cv: float
    r2_cv: float
    pls_rmse_cv: float | None
    coverage: float | None
    limit: LimitCheck | None
    points: Points


class OriginRecord(Part, frozen=True):
    usable: bool
    samples: int
    accuracy_cv: float
    pls_accuracy_cv: float | None
    commonest_share: float | None
    names: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]


class Validation(Part, frozen=True):
    samples: int
    groups: int | None
    flagged_share: float
    excluded: dict[str, str]
    contents: dict[str, ContentRecord]
    origin: OriginRecord | None
    findings: tuple[Finding, ...]
