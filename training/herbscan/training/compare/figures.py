"""The figures that the published studies report."""

import numpy as np

from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.training.validation.statistics import confusion_matrix, r_squared, rmse

Figures = dict[str, float | None]


def content_figures(predicted: Floats, reference: Floats) -> Figures:
    """A relative error means nothing at zero or below."""
    errors = predicted - reference
    return {
        "rmse": rmse(predicted, reference),
        "r2": r_squared(predicted, reference) if np.ptp(reference) else None,
        "mean_relative_error": float(np.mean(abs(errors) / reference)) if reference.min() > 0 else None,
        "bias": float(errors.mean()),
    }


def origin_figures(scores: Floats, true: Indices) -> Figures:
    """Each origin against the rest, averaged over the origins that have a sample. Sensitivity is recall."""
    confusion = confusion_matrix(true, scores.argmax(axis=1), scores.shape[1])
    present, total = np.flatnonzero(confusion.sum(axis=1)), len(true)
    right, actual, named = confusion.diagonal()[present], confusion.sum(axis=1)[present], confusion.sum(axis=0)[present]
    accuracy, by_chance, recall = right.sum() / total, actual @ named / total**2, float(np.mean(right / actual))
    # A lead over the best other origin does not depend on a model's offset, which differs from fold to fold.
    second, first = np.sort(scores, axis=1)[:, -2:].T[:, :, None]
    leads = scores - np.where(scores == first, second, first)
    has_rest = len(present) > 1
    return {
        "accuracy": float(accuracy),
        "precision": float(np.mean(right / np.maximum(named, 1))),
        "recall": recall,
        "f1": float(np.mean(2 * right / (actual + named))),
        "sensitivity": recall,
        "specificity": float(np.mean(1 - (named - right) / (total - actual))) if has_rest else None,
        "auc": float(np.mean([_auc(leads[:, origin], true == origin) for origin in present])) if has_rest else None,
        "kappa": float((accuracy - by_chance) / (1 - by_chance)) if has_rest else None,
    }


def _auc(scores: Floats, is_own: Mask) -> float:
    """The chance that one of its own outscores one of the rest, with a tie as a half."""
    own, rest = scores[is_own], np.sort(scores[~is_own])
    return float(np.mean(np.searchsorted(rest, own, "left") + np.searchsorted(rest, own, "right")) / (2 * len(rest)))
