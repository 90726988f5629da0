"""Computes the usual diagnostics of a method's PLS models: loadings, regression vector, VIP, T² and Q."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from scipy.special import chdtri, fdtri

from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, ColumnScaling, apply_chain
from herbscan.models.training_records.pls import PlsRecord
from herbscan.training.learning.learner import Model
from herbscan.training.recipes.pls import PlsFactors, PlsModel
from herbscan.training.recipes.preparation import PreparedModel
from herbscan.training.recipes.stated_chains import positions_after
from herbscan.training.samples.data_set import DataSet
from herbscan.training.statistics import ALPHA

SHOWN_LOADINGS = 3
MAX_POSITIONS, MAX_SAMPLES = 1200, 1000  # more are thinned evenly, to keep the record small


def pls_records(models: Sequence[Model], data: DataSet) -> tuple[list[PlsRecord], PlsRecord | None]:
    """Return the records of the measured contents, in order, and of the origin. Other learners have none."""
    records = [_record(chain, factors, data) for chain, factors in _pls_models(models)]
    origin = next((record for record in records if not record.regression_vector), None)
    return [record for record in records if record.regression_vector], origin


def _pls_models(models: Sequence[Model]) -> Iterator[tuple[Chain, PlsFactors]]:
    for model in models:
        prefix, inner = (model.chain, model.model) if isinstance(model, PreparedModel) else ((), model)
        if isinstance(inner, PlsModel) and inner.factors:
            yield (*prefix, *inner.chain), inner.factors


def _record(chain: Chain, factors: PlsFactors, data: DataSet) -> PlsRecord:
    x = apply_chain(chain, data.means[:: ceil(len(data) / MAX_SAMPLES)]) - factors.x_mean
    scores = x @ factors.rotations
    (n_samples, n_factors), shown = scores.shape, slice(None, None, ceil(x.shape[1] / MAX_POSITIONS))
    freedom = max(n_samples - n_factors, 1)
    t_limit = n_factors * (n_samples - 1) / freedom * fdtri(n_factors, freedom, 1 - ALPHA)
    q = np.sum((x - scores @ factors.loadings.T) ** 2, axis=1)
    loadings = factors.loadings[:, :SHOWN_LOADINGS]
    regression = (factors.rotations @ factors.y_loadings)[:, 0] * _final_gains(chain)
    return PlsRecord(
        factors=n_factors,
        error_by_factors=_rounded(factors.errors),
        positions=positions_after(chain, np.array(data.grid.axis))[shown].tolist(),
        loadings=[_rounded(loading[shown] / (np.linalg.norm(loading) or 1)) for loading in loadings.T],
        regression_vector=_rounded(regression[shown]) if factors.y_loadings.shape[1] == 1 else (),
        vip=_rounded(_vip(factors)[shown]),
        t_squared=_rounded(np.sum(scores**2 / np.maximum(scores.var(axis=0, ddof=1), 1e-300), axis=1) / t_limit),
        q=_rounded(q / _q_limit(q)) if n_factors < x.shape[1] else [0] * n_samples,
    )


def _final_gains(chain: Chain) -> Floats | float:
    """Return the gains of the column scalings that end a chain."""
    if chain and isinstance(last := chain[-1], ColumnScaling):
        gains: Floats = np.array(last.gains) * _final_gains(chain[:-1])
        return gains
    return 1.0


def _vip(factors: PlsFactors) -> Floats:
    """Return each column's variable importance in projection. The weights are the rotations made orthonormal."""
    weights, explained = np.linalg.qr(factors.rotations).Q, np.sum(factors.y_loadings**2, axis=1)
    vip: Floats = np.sqrt(len(weights) * (weights**2 @ explained) / (explained.sum() or 1))
    return vip


def _q_limit(q: Floats) -> float:
    """Return the 95 % point of the scaled chi-squared distribution that has the residuals' mean and variance."""
    if not q.var():
        return float(q.mean()) or 1.0
    return float(q.var() / (2 * q.mean()) * chdtri(2 * q.mean() ** 2 / q.var(), ALPHA))


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
