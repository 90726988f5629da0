"""Stahel–Donoho outlyingness (Stahel 1981, Donoho 1982), and two rules for how much is too much."""

import numpy as np

from herbscan.models.spectra import Floats

PROJECTIONS = 500
PUBLISHED_LIMIT = 3.0
MAD_TO_SD = 1.4826
ADJUSTED_SD = 3.0
AT_ONCE = 50  # projections; bounds the memory


def outlyingness(rows: Floats, seed: int) -> Floats:
    """Each row's largest distance from the median, in robust SDs, along any of `PROJECTIONS` random directions."""
    rng, largest = np.random.default_rng(seed), np.zeros(len(rows))
    for _ in range(PROJECTIONS // AT_ONCE):
        along = rng.standard_normal((AT_ONCE, rows.shape[1])) @ rows.T
        away = abs(along - np.median(along, axis=1, keepdims=True))
        spread = MAD_TO_SD * np.median(away, axis=1, keepdims=True)
        # Where most rows are equal there is no spread to judge by.
        largest = np.maximum(largest, (away / np.where(spread > 0, spread, np.inf)).max(axis=0))
    return largest


def adjusted_limit(scores: Floats) -> float:
    """The largest of many projections passes 3 for most good rows, so judge the scores against their own spread.

    They are about log-normal (Rousseeuw, Raymaekers and Hubert 2018).
    """
    logs = np.log(scores + 0.1)
    centre = np.median(logs)
    limit = np.exp(centre + ADJUSTED_SD * MAD_TO_SD * np.median(abs(logs - centre))) - 0.1
    return max(float(limit), PUBLISHED_LIMIT)
