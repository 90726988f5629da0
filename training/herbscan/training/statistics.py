"""Figures of merit; a content's are calculated in the manner of ISO 12099. An error is predicted less reference."""

import numpy as np
from scipy.special import fdtri, stdtrit

from herbscan.models.spectra import Floats, Indices
from herbscan.models.training_records.validation import PredictionStatistics

ALPHA = 0.05
MIN_FOR_SEP = 20
OUTLIER_SEP = 3


def r_squared(predicted: Floats, reference: Floats) -> float:
    """Return one minus the error's share of the variance, which is not the squared correlation."""
    spread = np.sum((reference - reference.mean()) ** 2)
    return float(1 - np.sum((predicted - reference) ** 2) / spread) if spread else 0.0


def rmse(predicted: Floats, reference: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - reference) ** 2)))


def confusion_matrix(true: Indices, found: Indices, n_origins: int) -> Indices:
    return np.bincount(true * n_origins + found, minlength=n_origins**2).reshape(n_origins, n_origins)


def sep_limit(sec: float, sec_freedom: int, n_samples: int) -> float:
    """The largest SEP that agrees with a calibration error of `sec`."""
    return float(sec * np.sqrt(fdtri(n_samples - 1, sec_freedom, 1 - ALPHA)))


def prediction_statistics(predicted: Floats, reference: Floats) -> PredictionStatistics:
    """Compare predictions with their reference values, of which there must be three or more."""
    n, errors = len(reference), predicted - reference
    bias, sep = errors.mean(), errors.std(ddof=1)
    ordinary = abs(errors - bias) <= OUTLIER_SEP * sep
    slope = intercept = scatter = slope_t = None
    if np.ptp(predicted) > 0:
        slope = np.cov(predicted, reference)[0, 1] / predicted.var(ddof=1)
        intercept = reference.mean() - slope * predicted.mean()
        scatter = np.sqrt(np.sum((reference - intercept - slope * predicted) ** 2) / (n - 2))
        slope_t = abs(slope - 1) * predicted.std(ddof=1) * np.sqrt(n - 1) / scatter if scatter else None
    return PredictionStatistics(
        samples=n,
        too_few_samples=n < MIN_FOR_SEP,
        rmsep=rmse(predicted, reference),
        r2=r_squared(predicted, reference),
        bias=bias,
        bias_limit=stdtrit(n - 1, 1 - ALPHA / 2) * sep / np.sqrt(n),
        sep=sep,
        rpd=reference.std(ddof=1) / sep if sep else None,
        slope=slope,
        intercept=intercept,
        residual_sd=scatter,
        slope_t=slope_t,
        slope_t_limit=stdtrit(n - 2, 1 - ALPHA / 2),
        outliers=np.count_nonzero(~ordinary),
        rmsep_without_outliers=rmse(predicted[ordinary], reference[ordinary]),
    )
