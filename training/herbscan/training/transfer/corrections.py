"""Ways to make a second instrument's spectra look like the first one's, each learnt from samples scanned on both.

Every one that is fitted is shrunk towards the mean difference, since twenty samples cannot pin down a whole map.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, idct
from scipy.ndimage import gaussian_filter1d

from herbscan.models.derivation import LinearMap
from herbscan.models.language import N_
from herbscan.models.method import Normal
from herbscan.models.spectra import Floats, Mask
from herbscan.training.learning.kernel_maths import Principal

MOST_PATTERNS = 24
PDS_REACH_POINTS = 3
WINDOW_RIDGE = 1e-2
DS_RIDGE = 2e-4
NEIGHBOURHOOD = 0.025  # of the axis: the stretch over which an instrument's response hardly changes
GROSS_PATTERNS = 3  # of the differences; the rest is taken as a sample of their noise
FREQUENCY_BLUR = 2
TINY = 1e-200


@dataclass(frozen=True)
class Pairs:
    """A row for each sample, on the method's grid, with what the method knows of the first instrument's spectra."""

    primary: Floats
    secondary: Floats
    usual_mean: Floats
    usual_loadings: Floats

    def take(self, samples: Mask) -> "Pairs":
        return Pairs(self.primary[samples], self.secondary[samples], self.usual_mean, self.usual_loadings)

    def through_means(self, taps: Floats, gauges: Floats | None = None, patterns: Floats | None = None) -> LinearMap:
        """With the offset that takes the second instrument's mean to the first one's."""
        empty = np.empty((0, taps.shape[1]))
        parts = taps, empty if gauges is None else gauges, empty if patterns is None else patterns
        arrived = LinearMap(np.zeros(taps.shape[1]), *parts).apply(self.secondary.mean(axis=0, keepdims=True))
        return LinearMap(self.primary.mean(axis=0) - arrived[0], *parts)


def no_correction(pairs: Pairs) -> LinearMap:
    width = pairs.primary.shape[1]
    return LinearMap(np.zeros(width), np.ones((1, width)), np.empty((0, width)), np.empty((0, width)))


def mean_difference(pairs: Pairs) -> LinearMap:
    return pairs.through_means(np.ones((1, pairs.primary.shape[1])))


def piecewise(pairs: Pairs, reach: int) -> LinearMap:
    """PDS (Wang, Veltkamp and Kowalski 1991) by ridge regression. With no reach, a slope and offset at each point."""
    return pairs.through_means(_taps(_centred(pairs.primary), _centred(pairs.secondary), reach))


def direct(pairs: Pairs) -> LinearMap:
    """DS of the difference alone, so that what the shared samples do not span passes unchanged."""
    secondary = _centred(pairs.secondary)
    principal = Principal(secondary)
    directions, squares = principal.directions[:, :MOST_PATTERNS].T, principal.squares[:MOST_PATTERNS, None]
    patterns = directions @ secondary.T @ (pairs.primary - pairs.secondary)
    patterns /= squares + DS_RIDGE * squares.sum() / len(secondary)
    return pairs.through_means(np.ones((1, secondary.shape[1])), directions, patterns)


def projection(pairs: Pairs, caution: float, strength: float) -> LinearMap:
    """Takes out the patterns in which the instruments differ, as far as the product's own variation allows.

    A spectrum is modelled as the product's variation plus the instruments' difference, each a few patterns and
    coloured noise, and the difference's expected value is subtracted: a Wiener filter. `strength` scales the
    difference and `caution` the noise.
    """
    n_samples, width = pairs.primary.shape
    differences = _centred(pairs.secondary - pairs.primary) / np.sqrt(n_samples - 1)
    patterns = _leading(differences)
    own = (pairs.primary - pairs.usual_mean) / np.sqrt(n_samples)
    unexplained = own - own @ np.linalg.pinv(pairs.usual_loadings) @ pairs.usual_loadings

    # Once each point is divided by its noise level, the noise is about independent from one cosine to the next.
    jitter = gaussian_filter1d(np.sum(np.gradient(differences, axis=1) ** 2, axis=0), NEIGHBOURHOOD * width)
    level = np.sqrt(jitter + 1e-6 * jitter.mean() + TINY)
    of_difference, of_usual, of_unexplained = (
        dct(rows / level, norm="ortho") for rows in (patterns, pairs.usual_loadings, _leading(unexplained))
    )
    power = strength * np.sum(of_difference[GROSS_PATTERNS:] ** 2, axis=0) + np.sum(of_unexplained**2, axis=0)
    noise = caution * gaussian_filter1d(power, FREQUENCY_BLUR) + 1e-9 * np.mean(of_usual**2) + TINY
    sources = np.vstack([np.sqrt(strength) * of_difference, of_usual, of_unexplained])
    readers = np.linalg.solve(np.eye(len(sources)) + (sources / noise) @ sources.T, sources / noise)
    gauges = idct(readers[: len(patterns)], norm="ortho") / level
    return pairs.through_means(np.ones((1, width)), gauges, -np.sqrt(strength) * patterns)


Learn = Callable[[Pairs], LinearMap]
CORRECTIONS: dict[str, Learn] = {
    N_("no correction"): no_correction,
    N_("mean difference"): mean_difference,
    N_("slope and offset"): partial(piecewise, reach=0),
    "PDS": partial(piecewise, reach=PDS_REACH_POINTS),
    "DS": direct,
    N_("gentle projection"): partial(projection, caution=2, strength=0.03),
    N_("full projection"): partial(projection, caution=0.2, strength=0.1),
}
POINT_BY_POINT = tuple(CORRECTIONS)[:3]  # all that suits a table of features


def filling(normal: Normal, covered: slice) -> LinearMap:
    """Guesses the ends that an instrument lacks from the rest, as the training spectra go."""
    mean, noise = np.array(normal.mean), np.array(normal.residual_sd)[covered]
    patterns = np.array(normal.loadings).reshape(-1, len(mean))
    whitened = patterns[:, covered] / noise
    # Residuals of neighbouring points go together, so all of them are worth no more than one independent point.
    gauges = np.linalg.solve(whitened @ whitened.T + len(noise) * np.eye(len(whitened)), whitened) / noise
    offset = mean - mean[covered] @ gauges.T @ patterns
    offset[covered] = patterns[:, covered] = 0
    return LinearMap(offset, np.ones((1, len(noise))), gauges, patterns, covered.start)


def _centred(rows: Floats) -> Floats:
    centred: Floats = rows - rows.mean(axis=0)
    return centred


def _leading(rows: Floats) -> Floats:
    """A few rows with the same covariance, largest first."""
    leading: Floats = np.linalg.eigh(rows @ rows.T).eigenvectors[:, ::-1][:, :MOST_PATTERNS].T @ rows
    return leading


def _taps(primary: Floats, secondary: Floats, reach: int) -> Floats:
    size = 2 * reach + 1
    windows = sliding_window_view(np.pad(secondary, ((0, 0), (reach, reach)), "edge"), size, axis=1).transpose(1, 0, 2)
    products, wanted = windows.mT @ windows, windows.mT @ (primary - secondary).T[..., None]
    ridge = WINDOW_RIDGE * np.trace(products, axis1=1, axis2=2) / size + TINY
    taps: Floats = np.linalg.solve(products + ridge[:, None, None] * np.eye(size), wanted)[..., 0].T
    taps[reach] += 1
    return taps
