"""Contents on a common scale."""

import numpy as np

from herbscan.models.spectra import Floats


def standardise(contents: Floats) -> tuple[Floats, Floats, Floats]:
    """The contents in SDs from their means, gaps kept, then those means and SDs. An empty column has 0 for both."""
    counts = np.maximum((~np.isnan(contents)).sum(axis=0), 1)
    centres = np.nansum(contents, axis=0) / counts
    spreads = np.sqrt(np.nansum((contents - centres) ** 2, axis=0) / counts)
    return (contents - centres) / np.where(spreads > 0, spreads, 1), centres, spreads
