"""Sizes a content's 95 % interval from its held-out errors."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from herbscan.models.by_scans import ByScans
from herbscan.models.method import ErrorScale
from herbscan.models.spectra import Floats, Indices

COVERAGE = 0.95
GROSS_ERROR = 4  # times the mean error: a larger one counts as this, so that a mistyped reference widens little
FEW_SAMPLES = 20  # with this many, an interval is √2 times as wide as their own errors say
NEAREST_SHARE = 0.02  # no sample earns a narrower interval than the nearest this share of held-out ones
# Normal priors on the log mean error, on its slope and curvature in the value's rank, and on the power of the distance.
# New samples err more at both ends of the range than held-out ones show, so the curvature is held firmly.
PRIOR_MEANS, PRIOR_SDS = np.array([0, 0.35, 0.3, 0.6]), np.array([10, 0.3, 0.11, 0.15])
ONE_SIDED_Z = 1.645
SCORING_STEPS = 15


@dataclass(frozen=True)
class HeldOutErrors:
    """One content's cross-validated results, one entry for each row that has a reference value."""

    values: Floats
    errors: Floats
    relative_distances: Floats  # from the training set, over the typical one
    samples: Indices
    groups: Indices


def fit_error_scale(means: HeldOutErrors, singles: HeldOutErrors) -> ErrorScale:
    """Learn how the errors grow with the value and the distance, and size the interval for both numbers of scans."""
    scale = ErrorScale(
        deciles=np.quantile(means.values, np.linspace(0, 1, 11)).tolist(),
        rank_slope=0,
        nearest=max(float(np.quantile(means.relative_distances, NEAREST_SHARE)), 1e-3),
        distance_power=0,
        half_width=ByScans(single=1, usual=1),
    )
    slope, curvature, power = _fit_slopes(scale.terms(means.values, means.relative_distances), abs(means.errors))
    scale = scale.model_copy(update={"rank_slope": slope, "rank_curvature": curvature, "distance_power": max(power, 0)})
    usual, single = (
        max(_half_width(rows.errors / scale.factors(rows.values, rows.relative_distances), rows), 1e-12)
        for rows in (means, singles)
    )
    return scale.model_copy(update={"half_width": ByScans(single=max(single, usual), usual=usual)})


def _fit_slopes(terms: Floats, sizes: Floats) -> list[float]:
    """Regress the errors' sizes on `terms` with a log link (a gamma model), by Fisher scoring."""
    x, sizes = np.column_stack([np.ones(len(terms)), terms]), sizes / (sizes.mean() or 1)
    precisions, coefficients = np.diag(PRIOR_SDS**-2), PRIOR_MEANS
    for _ in range(SCORING_STEPS):
        ratios = np.minimum(sizes / np.exp(x @ coefficients), GROSS_ERROR)
        gradient = x.T @ (ratios - 1) - precisions @ (coefficients - PRIOR_MEANS)
        coefficients = coefficients + np.linalg.solve(x.T @ x + precisions, gradient)
    slopes: list[float] = coefficients[1:].tolist()
    return slopes


def _half_width(errors: Floats, rows: HeldOutErrors) -> float:
    """Return t × the RMS error, or more if the errors clearly have a heavier tail, widened for a small set."""
    n_samples, bound = len(np.unique(rows.samples)), GROSS_ERROR * abs(errors).mean()
    clipped = errors.clip(-bound, bound)
    t = stdtrit(_degrees_of_freedom(clipped, rows.groups, n_samples), (1 + COVERAGE) / 2)
    # The lower confidence bound of the errors' own 95th percentile. The percentile itself would win by chance.
    share = COVERAGE - ONE_SIDED_Z * np.sqrt(COVERAGE * (1 - COVERAGE) / n_samples)
    observed = max(t * np.sqrt(np.mean(clipped**2)), np.quantile(abs(errors), share))
    return float(observed * small_set_factor(n_samples))


def small_set_factor(n_samples: int) -> float:
    """Return how much more new samples may err than held-out ones, since a few miss much of what a product can be."""
    return float(np.hypot(1, FEW_SAMPLES / n_samples))


def _degrees_of_freedom(errors: Floats, groups: Indices, n_samples: int) -> float:
    """Return Satterthwaite's degrees of freedom: error that a lot's samples share is seen only once for each lot."""
    _, lots, counts = np.unique(groups, return_inverse=True, return_counts=True)
    if len(counts) == n_samples:
        return n_samples
    biases = np.bincount(lots, errors) / counts
    within = float(np.sum((errors - biases[lots]) ** 2)) / (len(errors) - len(counts))
    between = max(float(np.mean(biases**2 - within / counts)), 0)
    share = between / (between + within or 1)
    return float(1 / (share**2 / len(counts) + (1 - share**2) / n_samples))
