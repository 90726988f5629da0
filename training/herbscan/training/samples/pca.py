"""Principal component analysis."""

import numpy as np

from herbscan.models.spectra import Floats

NEGLIGIBLE_VARIANCE = 1e-12  # of the first component's
LEAST_WHITENED_SHARE = 1 / 30  # of the shrinkage


class Pca:
    """The principal components of rows that the caller has centred, largest first.

    `loadings` is (n_columns, n_components) with unit columns of arbitrary sign, so the scores are `rows @ loadings`.
    `sums_of_squares` are those of the scores. Components that are only rounding error are left out, so there may be
    fewer than `most_components`, or none.
    """

    def __init__(self, rows: Floats, most_components: int | None = None) -> None:
        is_wide = len(rows) < rows.shape[1]  # then the smaller eigenproblem is that of the rows
        values, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
        kept = np.flatnonzero(values > NEGLIGIBLE_VARIANCE * values[-1])[::-1][:most_components]
        self.sums_of_squares: Floats = values[kept]
        self.loadings: Floats = rows.T @ vectors[:, kept] / np.sqrt(values[kept]) if is_wide else vectors[:, kept]

    @property
    def scaled_loadings(self) -> Floats:
        """(n_components, n_columns): each loading times its singular value. They have the rows' own `x.T @ x`."""
        scaled: Floats = (self.loadings * np.sqrt(self.sums_of_squares)).T
        return scaled

    def whitening(self, shrinkage: float) -> Floats:
        """Return W such that `|v|² - |v @ W|²` is, but for a factor, a regularised square Mahalanobis length.

        Components whose share of the variance is well above `shrinkage` are whitened, and those well below it are not.
        """
        shares = self.sums_of_squares / self.sums_of_squares.sum()
        whitening: Floats = self.loadings * np.sqrt(shares / (shares + shrinkage))
        return whitening[:, shares > LEAST_WHITENED_SHARE * shrinkage]
