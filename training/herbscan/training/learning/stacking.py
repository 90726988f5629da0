"""Weights for a blend of models, from their held-out errors."""

import numpy as np
from scipy.optimize import nnls

from herbscan.models.spectra import Floats

DIAGONAL = 0.2


def merit_and_stacking(products: Floats, sharpness: float, merit_share: float) -> Floats:
    """Two weightings, averaged: by each model's own merit, which is steady, and by stacking, which finds partners.

    `products` holds the product of each model's errors with each other's.
    """
    squares = products.diagonal()
    merit = (squares.min() / squares) ** sharpness
    stacked = _on_simplex((products + DIAGONAL * np.diag(squares)) / squares.min())
    weights: Floats = merit_share * merit / merit.sum() + (1 - merit_share) * stacked
    return weights


def _on_simplex(products: Floats) -> Floats:
    """The weights w ≥ 0, adding up to 1, that make w @ products @ w least."""
    lower = np.linalg.cholesky(products)
    weights: Floats = nnls(lower.T, np.linalg.solve(lower, np.ones(len(lower))), maxiter=100 * len(lower))[0]
    return weights / float(weights.sum())
