"""Matched filters, which read the share of a known material.

A material's pattern is what a little of it does to the product's spectrum. Weighted by the inverse of the product's
covariance, that pattern gives the reading which good samples disturb least. Each pretreatment and shrinkage has such a
filter, and they are blended for the least held-out error.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import stdtrit

from herbscan.models.authenticity import MatchedFilter, MixingLaw
from herbscan.models.by_scans import ByScans
from herbscan.models.samples import sample_means
from herbscan.models.spectra import Floats
from herbscan.models.steps import Views
from herbscan.training.authenticity.mahalanobis import SHRINKAGES, LeaveOut
from herbscan.training.authenticity.mixing import mix, mixing_laws
from herbscan.training.authenticity.product_model import ProductModel
from herbscan.training.samples.foreign_set import ForeignSet

SHARES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0)  # the pattern is that of the first above zero
MAX_PATTERNS = 20  # of one material
FALSE_ALARMS = 0.004  # of all the filters together, if good samples' responses were normal
LEAST_SHARE = 0.01  # no smaller share is ever reported
LEAST_NAMING_SCORE = 1.05
BEYOND_HIGHEST = 1.15  # a name needs this much of any good sample's response, since their tails are far from normal
BLEND_RIDGE = 3  # times each filter's variance: with less, the blend fits the held-out samples' noise
SMALL_SET_SAMPLES = 5  # the limit grows by this over the number of samples, which also chose the blend
REACH_PAIRS, REACH_QUANTILE, REACH_MARGIN = 20, 0.9, 1.4
# A real blend of powders lacks the pure material's finest details, which come from its brightness and particle size.
# So the Kubelka-Munk filter must not lean on the quietest directions.
POWDER_LEAST_SHRINKAGE = 1e-4
POWDER_SD_FACTOR = 1.25  # good samples stray further from normal in the directions that are left
# Where a material hardly differs from the product, rounding can cancel the size of a filter with little shrinkage, and
# its responses would be divided by nearly zero.
LEAST_SOUND_SIZE = 0.1  # of the exact one
LONE_SAMPLE_RESPONSE = 0.7  # what another sample is taken to give, where there is none to hold out


@dataclass(frozen=True)
class TrainedFilter:
    """`weights` has a vector for each of the product model's pretreatments."""

    record: MatchedFilter
    weights: list[Floats]


def fit_filters(product: ProductModel, foreign: ForeignSet) -> list[TrainedFilter]:
    """Fit a filter for each material and mixing law."""
    present = np.unique(foreign.material_of_sample).tolist()
    critical_sd = critical_value(len(product.data), len(present)) * (1 + SMALL_SET_SAMPLES / len(product.data))
    filters = []
    for material in present:
        spectra = foreign.means[foreign.material_of_sample == material]
        spectra = spectra[:: -(-len(spectra) // MAX_PATTERNS)]
        for law in mixing_laws(product.data.grid, product.data.means, spectra):
            filters.append(_fit_filter(product, material, spectra, law, critical_sd))
    return filters


def critical_value(n_samples: int, n_materials: int) -> float:
    """Return how many SDs a response must exceed, where the SD rests on `n_samples`."""
    return float(stdtrit(n_samples - 1, 1 - FALSE_ALARMS / max(n_materials, 1)))


def _changes(product: ProductModel, pure: Floats, spectra: Floats, law: MixingLaw) -> list[Floats]:
    """Return what each share of each foreign spectrum does to a `pure` one, as (share, sample, point) in each space."""
    mixtures = Views(np.vstack([mix(law, product.data.grid, pure, spectra, share) for share in SHARES]))
    by_share = [part.reshape(len(SHARES), len(spectra), -1) for part in product.deviations(mixtures)]
    return [part - part[0] for part in by_share]


def _reaches(product: ProductModel, spectra: Floats, law: MixingLaw) -> Floats:
    """Return the most that each share adds to each distance, over pairs of the product's and the material's samples."""
    means, pairs = product.data.means, np.arange(REACH_PAIRS)
    changes = _changes(product, means[pairs * len(means) // REACH_PAIRS], spectra[pairs % len(spectra)], law)
    lengths = product.lengths([change.reshape(-1, change.shape[2]) for change in changes])
    reaches: Floats = REACH_MARGIN * np.quantile(lengths.reshape(len(SHARES), REACH_PAIRS, -1), REACH_QUANTILE, axis=1)
    return reaches


def _fit_filter(
    product: ProductModel, material: int, spectra: Floats, law: MixingLaw, critical_sd: float
) -> TrainedFilter:
    changes = _changes(product, product.data.means.mean(axis=0), spectra, law)
    least_shrinkage, sd_factor = (POWDER_LEAST_SHRINKAGE, POWDER_SD_FACTOR) if law == "kubelka_munk" else (0, 1)
    weights, curves, by_sample, by_lot, is_sound = [], [], [], [], []
    for space, change, sample_out, lot_out in zip(
        product.spaces, changes, product.by_sample, product.by_lot, strict=True
    ):
        patterns = change[1] / SHARES[1]
        solved = space.solve(patterns)
        plain = solved.mean(axis=1)
        size = np.maximum(plain @ patterns.mean(axis=0), 1e-100)[:, None]
        exact_size = space.square_lengths(patterns.mean(axis=0)[None])[0] / len(space.centred)
        is_sound.append(size[:, 0] >= LEAST_SOUND_SIZE * exact_size)
        curve = _held_out_curve(solved, change) / size
        gain = np.maximum(curve[:, 1:2] / SHARES[1], 1e-3)  # of a new sample of the material, against the pattern
        fitted = plain @ space.centred.T
        weights.append(plain / size / gain)
        curves.append(curve / gain)
        by_sample.append(_held_out_responses(sample_out, fitted, size) / gain)
        by_lot.append(_held_out_responses(lot_out, fitted, size) / gain)

    def errors(responses: list[Floats], *, of_means: bool) -> Floats:
        rows = np.vstack(responses).T
        return sample_means(rows, product.data.sample_of_scan) if of_means else rows

    def covariance(*, of_means: bool) -> Floats:
        within, between = errors(by_sample, of_means=of_means), errors(by_lot, of_means=of_means)
        products: Floats = (1 - product.lot_weight) * within.T @ within + product.lot_weight * between.T @ between
        return products / len(within)

    usual, single = covariance(of_means=True), covariance(of_means=False)
    is_used, blend = np.ravel(np.array(is_sound) & (least_shrinkage <= SHRINKAGES)), np.zeros(len(usual))
    blend[is_used] = _blend(usual[np.ix_(is_used, is_used)])
    usual_sd = max(sd_factor * float(np.sqrt(blend @ usual @ blend)), 1e-9)
    single_sd = max(sd_factor * float(np.sqrt(blend @ single @ blend)), usual_sd)
    usual_limit, highest = max(critical_sd * usual_sd, LEAST_SHARE), np.max(errors(by_sample, of_means=True) @ blend)
    record = MatchedFilter(
        material=material,
        law=law,
        sd=ByScans(single=single_sd, usual=usual_sd),
        limit=ByScans(single=max(critical_sd * single_sd, LEAST_SHARE), usual=usual_limit),
        naming_score=max(LEAST_NAMING_SCORE, BEYOND_HIGHEST * highest / usual_limit),
        shares=SHARES,
        responses=(np.maximum.accumulate(blend @ np.vstack(curves)) + 1e-9 * np.array(SHARES)).tolist(),
        reaches=_reaches(product, spectra, law).tolist(),
    )
    blends = blend.reshape(-1, len(SHRINKAGES))
    return TrainedFilter(record, [part @ vectors for part, vectors in zip(blends, weights, strict=True)])


def _held_out_curve(solved: Floats, change: Floats) -> Floats:
    """Return the mean response, as (shrinkage, share), of filters made without the sample that is added."""
    products = np.einsum("kip,sjp->ksij", solved, change, optimize=True)
    count, total = products.shape[2], products.sum(axis=(2, 3))
    others = total - np.trace(products, axis1=2, axis2=3)
    curve: Floats = others / (count * (count - 1)) if count > 1 else LONE_SAMPLE_RESPONSE * total
    return curve


def _held_out_responses(leave_out: LeaveOut, fitted: Floats, size: Floats) -> Floats:
    """Return each good scan's response to a filter made without its block, which has a `size` of its own."""
    responses = leave_out.responses(fitted)
    added = np.array([np.bincount(leave_out.block_of_row, row) for row in responses * fitted])
    scaled: Floats = responses / (size + added[:, leave_out.block_of_row])
    return scaled


def _blend(covariance: Floats) -> Floats:
    """Return the non-negative weights, summing to 1, with the least variance."""
    sd = np.sqrt(np.diag(covariance)) + 1e-12
    root = np.linalg.cholesky(covariance / np.outer(sd, sd) + BLEND_RIDGE * np.eye(len(sd)))
    weights: Floats = nnls(root.T, np.linalg.solve(root, sd.min() / sd))[0] / sd
    weights /= weights.sum()
    return weights
