"""Which corrections to use, judged on what the method answers for samples that had no part in them."""

from dataclasses import dataclass

import numpy as np

from herbscan.models.engine import Engine
from herbscan.models.spectra import Floats, Indices
from herbscan.training.learning.stacking import merit_and_stacking
from herbscan.training.transfer.corrections import Learn, Pairs

MOST_FOLDS = 30  # up to this many samples are left out one at a time
MOST_BLENDED = 3  # the bench runs the models once for each
SHARPNESS = 4
MERIT_SHARE = 0.5


@dataclass(frozen=True)
class Trials:
    """The graphs' columns for held-out rows of the second instrument, as (correction, row, column)."""

    models: Floats
    domain: Floats


def try_out(engine: Engine, learners: list[Learn], pairs: Pairs, rows: Floats, sample_of_row: Indices) -> Trials:
    folds = np.arange(len(pairs.primary)) % MOST_FOLDS
    models, domain = [], []
    for learn in learners:
        corrected = np.empty_like(rows)
        for fold in np.unique(folds):
            held = folds[sample_of_row] == fold
            corrected[held] = learn(pairs.take(folds != fold)).apply(rows[held])
        models.append(engine.model_outputs(corrected))
        domain.append(engine.domain_outputs(corrected))
    return Trials(np.array(models), np.array(domain))


def blend_weights(errors: Floats, n_contents: int) -> Floats:
    """(correction, column), from errors as (correction, sample, column). The origins' scores share their weights.

    No one correction wins, and a few samples cannot tell the best from the next, so the best few are blended.
    """
    weights = np.zeros((len(errors), errors.shape[2]))
    targets = [errors[..., column] for column in range(n_contents)]
    if (scores := errors[..., n_contents:]).size:
        targets.append((scores - scores.mean(axis=2, keepdims=True)).reshape(len(errors), -1))
    if not targets:
        return weights
    kept = np.arange(len(errors))
    while True:
        shares = np.column_stack([_shares(target[kept]) for target in targets])
        if len(kept) <= MOST_BLENDED:
            break
        kept = np.delete(kept, np.sum(shares**2, axis=1).argmin())
    weights[kept] = shares[:, np.minimum(np.arange(errors.shape[2]), n_contents)]
    return weights


def cross_fitted(outputs: Floats, wanted: Floats, rows: Floats, sample_of_row: Indices, n_contents: int) -> Floats:
    """The blend of `rows`, each with weights chosen without its sample: otherwise the choice would flatter itself."""
    folds = np.arange(len(wanted)) % MOST_FOLDS
    blended = np.empty(rows.shape[1:])
    for fold in np.unique(folds):
        held = folds[sample_of_row] == fold
        weights = blend_weights((outputs - wanted)[:, folds != fold], n_contents)
        blended[held] = np.sum(rows[:, held] * weights[:, None], axis=0)
    return blended


def _shares(errors: Floats) -> Floats:
    products = errors @ errors.T
    products += (1e-12 * products.max() + 1e-100) * np.eye(len(errors))
    return merit_and_stacking(products, SHARPNESS, MERIT_SHARE)
