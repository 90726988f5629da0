"""A random order that draws evenly from every stratum."""

import numpy as np

from herbscan.models.spectra import Indices


def stratified_order(stratum_of_row: Indices, seed: int) -> Indices:
    """Return a random order of the rows in which the strata, such as origins, alternate.

    So cutting it short loses no stratum.
    """
    shuffled = np.random.default_rng(seed).permutation(len(stratum_of_row))
    by_stratum = shuffled[np.argsort(stratum_of_row[shuffled], kind="stable")]
    strata = stratum_of_row[by_stratum]
    rank_in_stratum = np.arange(len(strata)) - np.searchsorted(strata, strata)
    return by_stratum[np.argsort(rank_in_stratum, kind="stable")]
