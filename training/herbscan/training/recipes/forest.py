"""Variable importance by random forest, as the chenpi study ranks its points."""

import threading

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from herbscan.models.spectra import Floats, Indices
from herbscan.training.learning.learner import Job
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.samples.stratified import stratified_order

TREES = 100
MAX_ROWS = 1000
_FOREST_LOCK = threading.Lock()  # each tree swaps the process's warning filters, which two threads would lose


def forest_importances(x: Floats, sample_of_row: Indices, data: DataSet, job: Job) -> Floats:
    """Return each column's share of the fall in impurity, averaged over the targets; equal if no tree could split."""
    order = stratified_order(data.origins[sample_of_row], job.seed)
    targets = [(RandomForestRegressor, column) for column in data.contents.T]
    if data.n_origins:
        targets.append((RandomForestClassifier, np.where(data.origins == UNKNOWN_ORIGIN, np.nan, data.origins)))
    total = np.zeros(x.shape[1])
    for estimator, values in targets:
        y = values[sample_of_row]
        known = order[~np.isnan(y[order])][:MAX_ROWS]
        if len(known):
            with _FOREST_LOCK:
                forest = estimator(TREES, max_features="sqrt", random_state=job.seed).fit(x[known], y[known])
            total += forest.feature_importances_.clip(0)
        job.advance(1 / len(targets))
    return total / total.sum() if total.any() else np.full(len(total), 1 / len(total))
