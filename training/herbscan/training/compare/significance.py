"""A sign-flip test of which differences between recipes are more than noise.

If two recipes are equally good, each group's difference in loss is as likely to have either sign. So the signs are
flipped at random, and each difference is set against the largest that flipping gives anywhere in the table (Westfall
and Young 1993, step-down). That allows for every pair on every target, and so for picking the best.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from herbscan.models.spectra import Floats

MIN_UNITS = 6  # with five, even a win in every group happens by chance once in 16 times
MAX_ENUMERATED = 13
FLIPS = 9999
BLOCK_VALUES = 2_000_000
ROUNDING_TOLERANCE = 1e-9  # of the losses: a smaller difference is rounding


def paired_p_values(tables: Sequence[Floats], seed: int) -> list[Floats]:
    """Return, for each table of losses (group, recipe), the adjusted two-sided p of each pair (recipe, recipe).

    Every table has a row for every group, with zeros where a group says nothing.
    """
    losses = np.hstack(tables)
    starts = np.cumsum([0, *(table.shape[1] for table in tables)])
    pairs = [
        np.array(np.triu_indices(table.shape[1], 1)) + offset for table, offset in zip(tables, starts, strict=False)
    ]
    first, second = np.hstack(pairs)
    norms = np.array([np.linalg.norm(losses[:, a] - losses[:, b]) for a, b in zip(first, second, strict=True)])
    norms[norms <= ROUNDING_TOLERANCE * np.linalg.norm(losses, axis=0)[first]] = np.inf

    def statistics(signs: Floats) -> Floats:
        sums = signs @ losses
        scaled: Floats = abs(sums[:, first] - sums[:, second]) / norms
        return scaled

    observed = statistics(np.ones((1, len(losses))))[0]
    order, as_large, n_flips = np.argsort(observed), np.zeros(len(observed)), 0
    for signs in _signs(len(losses), max(1, BLOCK_VALUES // max(len(losses), len(observed))), seed):
        largest = np.maximum.accumulate(statistics(signs)[:, order], axis=1)
        as_large += (largest >= observed[order] - 1e-6).sum(axis=0)
        n_flips += len(signs)
    adjusted = np.maximum.accumulate(as_large[::-1] / n_flips)[::-1]
    p_values = np.ones((starts[-1], starts[-1]))
    p_values[first[order], second[order]] = p_values[second[order], first[order]] = adjusted
    return [p_values[start:stop, start:stop] for start, stop in pairwise(starts)]


def _signs(n_units: int, block_size: int, seed: int) -> Iterator[Floats]:
    """Yield blocks of sign patterns: all of them if they are few, or else random ones and the observed one."""
    if n_units <= MAX_ENUMERATED:
        for start in range(0, 2**n_units, block_size):
            patterns = np.arange(start, min(start + block_size, 2**n_units))
            yield np.where(patterns[:, None] >> np.arange(n_units) & 1, -1.0, 1.0)
        return
    rng = np.random.default_rng(seed)
    yield np.ones((1, n_units))
    for start in range(0, FLIPS, block_size):
        yield np.where(rng.integers(2, size=(min(block_size, FLIPS - start), n_units), dtype=np.int8), -1.0, 1.0)
