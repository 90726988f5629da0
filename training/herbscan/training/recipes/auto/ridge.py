"""Kernel ridge regression for every penalty and target from one eigendecomposition, with exact held-out residuals."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from herbscan.models.spectra import Floats, Indices

PENALTIES = 10 ** np.arange(-9, 1.1, 0.5)
INTERCEPT = 10.0  # a constant added to each kernel, which is a barely penalised intercept
RANK_TOLERANCE = 1e-13


def blocks_by_size(groups: Indices) -> list[Indices]:
    """The rows that are held out together, as one (blocks, size) array for each size."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    intercepts: Floats
    residuals: Floats  # reference less prediction, each with its own block held out
    evidence: float  # the log marginal likelihood, but for a constant


@dataclass(frozen=True)
class Ridge:
    """The kernel is `vectors @ diag(values) @ vectors.T`. A low-rank one has `features`, which lead back to them."""

    values: Floats
    vectors: Floats
    features: Floats | None = None

    @classmethod
    def of_kernel(cls, kernel: Floats) -> Self:
        values, vectors = np.linalg.eigh(kernel + INTERCEPT)
        return cls(np.maximum(values, 0), vectors)

    @classmethod
    def of_features(cls, features: Floats) -> Self:
        features = np.column_stack([features, np.full(len(features), np.sqrt(INTERCEPT))])
        values, directions = np.linalg.eigh(features.T @ features)
        real = values > RANK_TOLERANCE * values[-1]
        directions = directions[:, real] / np.sqrt(values[real])
        return cls(values[real], features @ directions, directions * values[real])

    def solve(self, targets: Floats, blocks: list[Indices]) -> Solution:
        """One penalty for all columns: that of the highest marginal likelihood, the noise level being free."""
        n_rows, rank = self.vectors.shape
        projected = self.vectors.T @ targets
        outside = targets - self.vectors @ projected if rank < n_rows else np.zeros_like(targets)
        inverses = 1 / (self.values + PENALTIES[:, None])
        misfit = inverses @ np.vecdot(projected, projected) + np.sum(outside**2) / PENALTIES
        log_determinant = (n_rows - rank) * np.log(PENALTIES) - np.log(inverses).sum(axis=1)
        evidence = -(n_rows * np.log(misfit + 1e-300) + log_determinant) / 2
        penalty, inverse = PENALTIES[evidence.argmax()], inverses[evidence.argmax()]

        weights = inverse[:, None] * projected
        duals = self.vectors @ weights
        residuals = self._held_out(penalty * duals + outside, penalty * inverse, blocks)
        if self.features is None:
            return Solution(duals, INTERCEPT * duals.sum(axis=0), residuals, evidence.max())
        coefficients = self.features @ weights
        return Solution(coefficients[:-1], np.sqrt(INTERCEPT) * coefficients[-1], residuals, evidence.max())

    def _held_out(self, fitted: Floats, left: Floats, blocks: list[Indices]) -> Floats:
        """A block's held-out residuals are inv(I - H) times its fitted ones, H being its part of the hat matrix."""
        n_rows, rank = self.vectors.shape
        # At full rank I - H comes straight from what the fit leaves, with no subtraction to lose digits in.
        base, shares = (0.0, left) if rank == n_rows else (1.0, left - 1)
        residuals = np.empty_like(fitted)
        for rows in blocks:
            own, size = self.vectors[rows], rows.shape[1]
            if size == 1:
                spare = np.maximum(base + np.einsum("bsr,bsr,r->bs", own, own, shares), 1e-15)
                residuals[rows] = fitted[rows] / spare[..., None]
            elif size <= rank:
                spare = (base + 1e-15) * np.eye(size) + (own * shares) @ own.mT
                residuals[rows] = np.linalg.solve(spare, fitted[rows])
            else:  # Woodbury's identity keeps a large group to the size of the rank
                inner = np.eye(rank) + shares[:, None] * (own.mT @ own)
                residuals[rows] = fitted[rows] - own @ np.linalg.solve(inner, shares[:, None] * (own.mT @ fitted[rows]))
        return residuals
