"""Which scanned samples are most worth a reference value.

A Gaussian process's uncertainty depends on which samples are labelled and not on their labels. So samples are taken
one by one, each time the one that most lowers the variance summed over all the scans (Cohn 1996). That spreads the
choice as Kennard–Stone does, but does not spend it on lone outliers, which teach nothing about the rest.
"""

import numpy as np

from herbscan.models.grid import Grid
from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.models.steps import Views
from herbscan.training.learning.kernel_maths import Anchors
from herbscan.training.recipes.auto.members import NEAR, matern
from herbscan.training.recipes.views import View, plain_looks

MOST_ANCHORS = 500
BLOCK_ROWS = 1024
NOISE = 0.003  # of a reference value, as a variance; the kernel's own is about 1


def most_informative(
    grid: Grid, spectra: Floats, labelled: Mask, count: int, prior_sd: Floats | None = None
) -> tuple[Indices, Floats]:
    """Rows in order of worth, and the share of the uncertainty that is gone once each has been added.

    `prior_sd` scales each row's uncertainty. Labelled rows are never chosen, and are not what is to be predicted.
    """
    features, unexplained = _features(grid, spectra)
    if prior_sd is not None:
        features *= prior_sd[:, None]
    noise = NOISE + unexplained
    known, rows = features[labelled] / np.sqrt(noise[labelled, None]), np.flatnonzero(~labelled)
    features, noise = features[rows], noise[rows]
    # In the candidates' own principal axes, the variance summed over them is a weighted sum of squares.
    weights, axes = np.linalg.eigh(features.T @ features)
    features, known = features @ axes, known @ axes
    covariances = np.linalg.solve(np.eye(len(axes)) + known.T @ known, features.T).T.copy()
    total = np.vecdot(covariances, features).sum()

    chosen: list[int] = []
    gains = []
    for _step in range(count):
        variances = np.vecdot(covariances, features) + noise
        worth = np.einsum("ij,ij,j->i", covariances, covariances, weights) / variances
        worth[chosen] = -np.inf
        chosen.append(best := int(worth.argmax()))
        gains.append(worth[best])
        covariances -= np.outer(covariances @ features[best] / variances[best], covariances[best])
    return rows[chosen], np.cumsum(gains) / (total or 1)


def unfamiliarity(domain_scores: Floats) -> Floats:
    """A method knows least of what lies far from its training samples. Past its limit all count alike."""
    return np.minimum(domain_scores, 1) / min(float(np.median(domain_scores)), 1)


def _features(grid: Grid, spectra: Floats) -> tuple[Floats, Floats]:
    """Rows whose products are the mean of a few of `auto`'s kernels (Nyström), and the variance that they miss."""
    anchored = np.sort(np.random.default_rng(0).permutation(len(spectra))[:MOST_ANCHORS])
    of_anchors = Views(spectra[anchored])
    views = [View.fit(look, of_anchors) for look in plain_looks(grid)]
    anchors = [Anchors(view.rows(of_anchors)) for view in views]
    kernel = np.zeros((len(spectra), len(anchored)))
    for start in range(0, len(spectra), BLOCK_ROWS):
        block = Views(spectra[start : start + BLOCK_ROWS])
        for view, own in zip(views, anchors, strict=True):
            kernel[start : start + BLOCK_ROWS] += matern(own.square_distances(view.rows(block)), NEAR) / len(views)
    sizes, directions = np.linalg.eigh(kernel[anchored])
    real = sizes > 1e-10 * sizes[-1]
    features: Floats = kernel @ (directions[:, real] / np.sqrt(sizes[real]))
    return features, np.maximum(NEAR / 3 - np.vecdot(features, features), 0)
