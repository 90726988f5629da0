"""Choosing an SVM's chain, gamma and C on inner folds.

Kernel ridge regression (an LS-SVM) ranks chains and gammas much as an SVM does, but has a closed form that serves every
target at once. So it screens the whole grid, and libsvm tries only the leaders, at costs near the ridge's own optimum.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, ColumnScaling, Views
from herbscan.training.learning.kernel_maths import Anchors
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.svm.machines import Classifier, Regressor

GAMMAS = (0.001, 0.01, 0.1, 1.0)  # on the mean squared difference between autoscaled rows
RIDGES_OVER_GAMMA = (1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)  # a wide kernel varies in proportion to gamma
CONTENT_LEADERS = 3
CONTENT_COST_FACTORS = (0.5, 2.0)
ORIGIN_LEADERS = 4
ORIGIN_COST_FACTORS = (0.3, 3.0)
EPSILON_OVER_ERROR = 0.25
SMALLEST_ERROR_SD = 1e-3
ITERATIONS_PER_ROW = 100
FEWEST_ITERATIONS = 20_000
SCREENING_SHARE = 0.6


@dataclass(frozen=True)
class Setting:
    chain: Chain
    gamma: float
    cost: float
    epsilon: float = 0.1


@dataclass(frozen=True)
class Target:
    """A standardised content as one column, or origins as one-hot columns."""

    values: Floats
    is_origin: bool

    def take(self, rows: Indices) -> "Target":
        return replace(self, values=self.values[rows])

    def fit(self, kernel: Floats, setting: Setting, patience: int = 1) -> Regressor | Classifier:
        most_iterations = patience * max(ITERATIONS_PER_ROW * len(kernel), FEWEST_ITERATIONS)
        if self.is_origin:
            origins = self.values.argmax(axis=1)
            return Classifier.fit(kernel, origins, self.values.shape[1], setting.cost, most_iterations)
        return Regressor.fit(kernel, self.values[:, 0], setting.cost, setting.epsilon, most_iterations)

    @property
    def varies(self) -> bool:
        return bool((self.values != self.values[:1]).any())

    def loss(self, predicted: Floats) -> float:
        """Summed over the rows. For origins it counts mistakes, and near misses in part, since mistakes often tie."""
        if not self.is_origin:
            return float(((predicted - self.values) ** 2).sum())
        is_true = self.values > 0
        lead = predicted[is_true] - np.where(is_true, -np.inf, predicted).max(axis=1)
        return float((lead <= 0).sum() + (1 - np.tanh(2 * lead)).sum())


@dataclass(frozen=True)
class _Fold:
    seen: Indices
    held_out: Indices

    def kernels(self, distances: Floats, gamma: float) -> tuple[Floats, Floats]:
        kernel = np.exp(-gamma * distances)
        return kernel[: len(self.seen)], kernel[len(self.seen) :]

    def distances(self, x: Floats, power: float) -> Floats:
        """From the seen rows and then the held-out ones to the seen rows, scaled on the seen rows alone."""
        scaled = ColumnScaling.fit(x[self.seen], power=power).apply(x[np.r_[self.seen, self.held_out]])
        return mean_square_distances(scaled, scaled[: len(self.seen)])


def mean_square_distances(rows: Floats, others: Floats) -> Floats:
    distances = Anchors(others).square_distances(rows)
    distances /= rows.shape[1]
    return distances


def screened_search(
    rows: Floats, fold_of_row: Indices, chains: Sequence[Chain], targets: Sequence[Target], job: Job, power: float = 1
) -> list[Setting]:
    """Each target's best setting. Every target has a value for every row, and there are at least two folds."""
    folds = [_Fold(np.flatnonzero(fold_of_row != f), np.flatnonzero(fold_of_row == f)) for f in np.unique(fold_of_row)]
    views = Views(rows)
    distances: dict[Chain, list[Floats]] = {}
    losses = np.zeros((len(targets), len(chains), len(GAMMAS), len(RIDGES_OVER_GAMMA)))
    for index, chain in enumerate(chains):
        distances[chain] = [fold.distances(views[chain], power) for fold in folds]
        for fold, between in zip(folds, distances[chain], strict=True):
            losses[:, index] += _ridge_losses(fold, between, targets)
            job.advance(SCREENING_SHARE / len(chains) / len(folds))

    chosen = []
    for target, screened in zip(targets, losses, strict=True):
        leaders, tried = list(_leaders(target, chains, screened)), []
        for setting in leaders:
            tried.append(_svm_loss(target, setting, folds, distances[setting.chain]))
            job.advance((1 - SCREENING_SHARE) / len(targets) / len(leaders))
        chosen.append(leaders[np.argmin(tried)])
    return chosen


def _ridge_losses(fold: _Fold, distances: Floats, targets: Sequence[Target]) -> Floats:
    """(target, gamma, ridge)"""
    y = np.hstack([target.values[fold.seen] for target in targets])
    ends = np.cumsum([target.values.shape[1] for target in targets])
    held_out = [target.take(fold.held_out) for target in targets]
    right_sides = np.column_stack([y, np.ones(len(y))])
    losses = np.empty((len(targets), len(GAMMAS), len(RIDGES_OVER_GAMMA)))
    for row, gamma in enumerate(GAMMAS):
        seen_kernel, new_kernel = fold.kernels(distances, gamma)
        for column, ridge in enumerate(RIDGES_OVER_GAMMA):
            solved = _solve_ridge(seen_kernel, ridge * gamma, right_sides)
            # The intercept is not penalised, as in an SVM: it makes the coefficients add up to zero.
            intercepts = solved[:, :-1].sum(axis=0) / solved[:, -1].sum()
            predicted = new_kernel @ (solved[:, :-1] - solved[:, -1:] * intercepts) + intercepts
            parts = zip(held_out, np.split(predicted, ends[:-1], axis=1), strict=True)
            losses[:, row, column] = [target.loss(part) for target, part in parts]
    return losses


def _solve_ridge(kernel: Floats, ridge: float, right_sides: Floats) -> Floats:
    """By Cholesky, with half the sums of `solve_lssvm`: a fit makes thousands of these solves."""
    damped = kernel.copy()
    damped.flat[:: len(kernel) + 1] += ridge
    factor = cho_factor(damped.T, lower=True, overwrite_a=True, check_finite=False)
    solved: Floats = cho_solve(factor, right_sides, check_finite=False)
    return solved


def _leaders(target: Target, chains: Sequence[Chain], losses: Floats) -> Iterator[Setting]:
    """The best pairs of chain and gamma, at costs that let an SVM's coefficients grow as large as the ridge's did."""
    best = losses.min(axis=2)
    count, factors = (
        (ORIGIN_LEADERS, ORIGIN_COST_FACTORS) if target.is_origin else (CONTENT_LEADERS, CONTENT_COST_FACTORS)
    )
    for leader, factor in product(np.argsort(best, axis=None, kind="stable")[:count], factors):
        chain, gamma = divmod(int(leader), len(GAMMAS))
        ridge = GAMMAS[gamma] * RIDGES_OVER_GAMMA[losses[chain, gamma].argmin()]
        # A ridge coefficient is its row's residual over the ridge, and C is the bound on an SVM's.
        error = 1 if target.is_origin else max(np.sqrt(best[chain, gamma] / len(target.values)), SMALLEST_ERROR_SD)
        yield Setting(chains[chain], GAMMAS[gamma], factor * error / ridge, EPSILON_OVER_ERROR * error)


def _svm_loss(target: Target, setting: Setting, folds: Sequence[_Fold], distances: Sequence[Floats]) -> float:
    loss = 0.0
    for fold, between in zip(folds, distances, strict=True):
        seen = target.take(fold.seen)
        if seen.varies:  # otherwise every setting gives the same answer
            seen_kernel, new_kernel = fold.kernels(between, setting.gamma)
            machine = seen.fit(seen_kernel, setting)
            loss += target.take(fold.held_out).loss(machine.decide(new_kernel[:, machine.support]))
    return loss
