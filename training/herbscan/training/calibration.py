"""Intervals, probabilities, domain limits and usability, all sized on held-out answers."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import bdtrc, stdtrit

from herbscan.models.engine import interval_growth, origin_distances, softmax, with_sums
from herbscan.models.method import ByScans, ContentCalibration, DomainLimits, OriginCalibration
from herbscan.models.product import Product
from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.training.learning.cross_validation import HeldOut
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.validation.statistics import r_squared

COVERAGE = 0.95
WIDENING = 0.7
LUCK = 0.001  # the chance at which a model that knows nothing is called usable
LEAST_R2 = 0.1
GAUGE_COLUMNS = 3  # of every domain graph: distance, noise and shift

# Limits in standard deviations of the held-out log distances. Tests add up their false alarms, so the distance from
# the training set is held tightest where it is the only test.
IDENTITY_SD = 1.8
CONTENTS_SD = 2.6
BESIDE_ORIGIN_SD = 3.3
ORIGIN_SD = 1.65
MOST_FLAGGED_BY_ORIGIN = 0.04
NOISE_SD = 4
NOISE_LEAST_RATIO = 2
MOST_FLAGGED_BY_NOISE = 0.02
SHIFT_RMS = 5
LEAST_SHIFT_POINTS = 0.5
BEYOND_FURTHEST = 1.15
ORIGIN_SCALE_POWER = 0.5  # an origin's own spread counts half: an unknown one should not hide in a loose one
ORIGIN_SCALE_PRIOR_SAMPLES = 3


@dataclass(frozen=True)
class Calibration:
    contents: dict[str, ContentCalibration]
    origin: OriginCalibration | None
    widening: float
    domain_limits: DomainLimits


@dataclass(frozen=True)
class _Outputs:
    """Held-out rows, taken apart, beside their references."""

    values: Floats
    references: Floats
    scores: Floats
    origins: Indices
    distances: Floats

    def errors(self, column: int) -> Floats:
        """As they would be for a sample at the typical distance."""
        growth = interval_growth(self.distances[:, 0] / np.median(self.distances[:, 0]), WIDENING)
        errors: Floats = (self.values[:, column] - self.references[:, column]) / growth
        return errors


def reference_contents(product: Product, measured: Floats) -> Floats:
    """Reference values for every content; a sum has one only where all its parts do."""
    unfloored = tuple(content.model_copy(update={"floor": None}) for content in product.contents)
    return with_sums(product.model_copy(update={"contents": unfloored}), measured)


def calibrate(product: Product, data: DataSet, held_out: HeldOut, samples: Mask) -> Calibration:
    """From the held-out answers of `samples` alone."""
    references = reference_contents(product, data.contents)

    def outputs(rows: Floats, sample_of_row: Indices) -> _Outputs:
        rows, owners = rows[samples[sample_of_row]], sample_of_row[samples[sample_of_row]]
        measured, scores, distances = np.split(rows, [data.n_contents, data.n_contents + data.n_origins], axis=1)
        return _Outputs(with_sums(product, measured), references[owners], scores, data.origins[owners], distances)

    means = outputs(held_out.of_means, np.arange(len(data)))
    singles = outputs(held_out.of_singles, held_out.sample_of_single)

    def by_scans(figure: Callable[[_Outputs], float]) -> ByScans:
        usual = max(figure(means), 1e-12)
        return ByScans(single=max(figure(singles), usual), usual=usual)

    def content(column: int) -> ContentCalibration:
        known = ~np.isnan(means.references[:, column])
        reference = means.references[known, column]
        return ContentCalibration(
            usable=beats_the_mean(means.values[known, column], reference),
            lowest=reference.min(),
            highest=reference.max(),
            half_width=by_scans(lambda rows: half_width(rows.errors(column))),
        )

    origin = None
    if data.n_origins:
        labelled = means.origins != UNKNOWN_ORIGIN
        scores, origins = means.scores[labelled], means.origins[labelled]
        origin = OriginCalibration(
            usable=beats_chance(scores.argmax(axis=1), origins), sharpness=sharpness(scores, origins)
        )
    sharp = origin.sharpness if origin else 0
    measures_origins = means.distances.shape[1] > GAUGE_COLUMNS  # the kNN domain does not
    scales = _origin_scales(means, sharp) if origin and origin.usable and measures_origins else None
    distance_sd = BESIDE_ORIGIN_SD if scales is not None else CONTENTS_SD if product.contents else IDENTITY_SD
    limits = DomainLimits(
        typical_distance=by_scans(lambda rows: float(np.median(rows.distances[:, 0]))),
        distance=by_scans(lambda rows: upper_limit(rows.distances[:, 0], distance_sd)),
        noise=by_scans(lambda rows: _noise_limit(rows.distances[:, 1])) if data.grid.is_spectral else None,
        shift=by_scans(lambda rows: _shift_limit(rows.distances[:, -1])) if data.grid.is_spectral else None,
        origin=None if scales is None else by_scans(lambda rows: _origin_limit(rows, sharp, scales)),
        origin_scales=() if scales is None else scales.tolist(),
    )
    contents = {named.name: content(column) for column, named in enumerate(product.contents)}
    return Calibration(contents, origin, WIDENING, limits)


def half_width(errors: Floats) -> float:
    """The split-conformal 95 % quantile of the errors, and no less than a normal spread of their size gives."""
    sizes = np.sort(abs(errors[~np.isnan(errors)]))
    conformal = sizes[min(ceil((len(sizes) + 1) * COVERAGE), len(sizes)) - 1]
    return float(max(conformal, stdtrit(len(sizes), (1 + COVERAGE) / 2) * np.sqrt(np.mean(sizes**2))))


def sharpness(scores: Floats, origins: Indices) -> float:
    """The softmax scale with the best held-out likelihood (Guo et al. 2017).

    As in Platt scaling the targets are softened by one imagined mistake, so a small flawless set claims no certainty.
    """
    n_samples, n_origins = scores.shape
    doubt = 1 / (n_samples + 2)
    targets = np.where(origins[:, None] == np.arange(n_origins), 1 - doubt, doubt / (n_origins - 1))
    low, high = 0.0, 100 / (float(scores.std(axis=1).mean()) or 1)
    for _ in range(20):  # the loss is convex, so bisect on its slope
        middle = (low + high) / 2
        slope = np.sum((softmax(middle * scores) - targets) * scores)
        low, high = (middle, high) if slope < 0 else (low, middle)
    return low


def beats_the_mean(predicted: Floats, reference: Floats) -> bool:
    """R² must pass what luck gives at this number of samples, which the t-test of a correlation tells."""
    freedom = max(len(reference) - 2, 1)
    t_squared = stdtrit(freedom, 1 - LUCK) ** 2
    return bool(r_squared(predicted, reference) > max(LEAST_R2, t_squared / (t_squared + freedom)))


def beats_chance(found: Indices, true: Indices) -> bool:
    """More right than always naming the commonest origin, and than luck would be with the same answers shuffled."""
    n_origins, n_right = max(found.max(), true.max()) + 1, np.count_nonzero(found == true)
    found_counts, true_counts = (np.bincount(codes, minlength=n_origins) for codes in (found, true))
    by_luck = bdtrc(n_right - 1, len(true), found_counts @ true_counts / len(true) ** 2)
    return bool(n_right > true_counts.max() and by_luck < 10 * LUCK)


def upper_limit(distances: Floats, n_sd: float) -> float:
    """Distances are about log-normal. The tails are pulled in first, so that a few bad scans cannot open the gate."""
    logs = np.log(np.maximum(distances, 1e-3 * np.median(distances) + 1e-300))
    centre = np.median(logs)
    reach = 6 * np.median(abs(logs - centre))
    logs = logs.clip(centre - reach, centre + reach)
    # Batches far apart make two humps, whose spread would put the limit well past anything ever seen.
    return float(min(np.exp(logs.mean() + n_sd * logs.std()), BEYOND_FURTHEST * distances.max()))


def _noise_limit(noise: Floats) -> float:
    # A set may hold a noisier instrument or season, which the method has then learnt from.
    usual, noisiest = np.quantile(noise, [0.5, 1 - MOST_FLAGGED_BY_NOISE]).tolist()
    return float(max(upper_limit(noise, NOISE_SD), NOISE_LEAST_RATIO * usual, noisiest))


def _shift_limit(shifts_points: Floats) -> float:
    return max(SHIFT_RMS * float(np.sqrt(np.mean(shifts_points**2))), LEAST_SHIFT_POINTS)


def _labelled_distances(rows: _Outputs, sharp: float) -> tuple[Floats, Indices]:
    labelled = rows.origins != UNKNOWN_ORIGIN
    return origin_distances(rows.distances, softmax(sharp * rows.scores))[labelled], rows.origins[labelled]


def _origin_scales(rows: _Outputs, sharp: float) -> Floats:
    distances, origins = _labelled_distances(rows, sharp)
    logs, n_origins = np.log(distances[np.arange(len(origins)), origins]), distances.shape[1]
    counts = np.bincount(origins, minlength=n_origins) + ORIGIN_SCALE_PRIOR_SAMPLES
    scales: Floats = np.exp(ORIGIN_SCALE_POWER * np.bincount(origins, logs - logs.mean(), n_origins) / counts)
    return scales


def _origin_limit(rows: _Outputs, sharp: float, scales: Floats) -> float:
    nearest = (_labelled_distances(rows, sharp)[0] / scales).min(axis=1)
    return max(upper_limit(nearest, ORIGIN_SD), float(np.quantile(nearest, 1 - MOST_FLAGGED_BY_ORIGIN)))
