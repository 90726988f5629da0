"""Folds that keep a sample's scans, and a group's samples, on one side."""

import numpy as np

from herbscan.models.spectra import Indices
from herbscan.training.samples.data_set import DataSet


def assign_folds(data: DataSet, n_folds: int, seed: int) -> Indices:
    """Return each sample's fold, stratified by origin with groups kept whole. Few groups give fewer folds."""
    group_of_sample = np.unique(data.groups, return_inverse=True)[1]
    counts = np.zeros((group_of_sample.max() + 1, data.n_origins + 1))
    np.add.at(counts, (group_of_sample, data.origins), 1)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    largest_first = shuffled[np.argsort(-counts[shuffled].sum(axis=1), kind="stable")]

    fold_counts = np.zeros((min(n_folds, len(counts)), counts.shape[1]))
    fold_of_group = np.empty(len(counts), dtype=np.intp)
    for group in largest_first:
        fold = np.lexsort((fold_counts.sum(axis=1), fold_counts @ counts[group]))[0]
        fold_of_group[group] = fold
        fold_counts[fold] += counts[group]
    return fold_of_group[group_of_sample]
