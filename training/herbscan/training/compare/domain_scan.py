"""The kNN applicability domain at each k and Z: how many held-out samples it keeps, and the error among those."""

from collections.abc import Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.models.steps import apply_chain
from herbscan.training.compare.record import DomainScan
from herbscan.training.compare.rounds import Round
from herbscan.training.compare.targets import Target
from herbscan.training.domain.knn import domain_chain
from herbscan.training.samples.data_set import DataSet

MOST_K = 12
Z_VALUES = np.arange(5, 31) / 10


def inside_domain(data: DataSet, rounds: Sequence[Round]) -> Mask:
    """(k, Z, held-out sample), with each round's domain drawn round its own training samples."""
    most_k = min(MOST_K, min(int(one.train.sum()) for one in rounds) - 1)
    return np.concatenate([_inside(data.take(one.train), data.means[one.test], most_k) for one in rounds], axis=2)


def _inside(training: DataSet, new: Floats, most_k: int) -> Mask:
    chain, k = domain_chain(training), np.arange(1, most_k + 1)
    search = NearestNeighbors(n_neighbors=most_k).fit(apply_chain(chain, training.means))
    own, others = (search.kneighbors(rows)[0].cumsum(axis=1) / k for rows in (None, apply_chain(chain, new)))
    thresholds = own.mean(axis=0)[:, None] + Z_VALUES * own.std(axis=0, ddof=1)[:, None]
    inside: Mask = others.T[:, None] <= thresholds[..., None]
    return inside


def scan(inside: Mask, target: Target, recipe: str, losses: Floats, samples: Indices) -> DomainScan:
    known = target.known[samples]
    return DomainScan(
        recipe=recipe,
        k=range(1, len(inside) + 1),
        z=Z_VALUES.tolist(),
        share_kept=inside[..., known].mean(axis=2).tolist(),
        error=[
            [target.error(losses[kept], samples[kept]) if known[kept].any() else None for kept in of_k]
            for of_k in inside
        ],
    )
