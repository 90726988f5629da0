"""The ginseng study's applicability domain: a sample is inside if it is near enough to its k nearest neighbours."""

from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method import NeighbourRule
from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, SideBySide, Views, apply_chain
from herbscan.training.domain.contract import DomainModel
from herbscan.training.domain.instrument_faults import NoiseAndShift
from herbscan.training.learning.anchors import Anchors, round_to_float32
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.learner import Job
from herbscan.training.recipes import split_spec
from herbscan.training.recipes.neighbours import NeighbourSearch
from herbscan.training.recipes.pretreatments import smoothing_filter, unit_scaling
from herbscan.training.recipes.tuning import MAX_ROWS
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.stratified import stratified_order

PUBLISHED = {"k": 6, "z": 1.6}


def find_domain(spec: str) -> NeighbourRule | None:
    """Parse `--domain`: `auto`, which has no such rule, or `knn`, or `knn:k=4,z=2`."""
    name, given = split_spec(spec)
    if (name, given) == ("auto", {}):
        return None
    try:
        if name == "knn":
            return NeighbourRule.model_validate(PUBLISHED | given)
    except ValidationError:
        pass
    raise HerbscanError(
        _(
            "There is no domain {spec}. Give auto, knn, or knn:k=6,z=1.6 with a whole k from 1 and a z from 0.",
            spec=repr(spec),
        )
    )


def domain_chain(data: DataSet) -> Chain:
    """Return the chain in which neighbours are sought.

    Autoscaled features, as published. Spectra enter by their slopes, or the baseline would pick the neighbours.

    Fused tables count equally, however many points each has.
    """
    chains = []
    for cut, table in data.tables():
        slope = (smoothing_filter(len(table.grid.axis), 1, 0.015),) if table.grid.is_spectral else ()
        x = apply_chain(slope, table.means)
        chains.append((*cut, *slope, unit_scaling(x, 1, variance=1 / x.shape[1] if data.is_fused else 1)))
    return (SideBySide(chains=chains),) if data.is_fused else chains[0]


@dataclass(frozen=True)
class NeighbourDomain:
    """The `DomainTest` whose `distance` is the mean over the nearest neighbours, divided by its threshold."""

    chain: Chain
    nearest: NeighbourSearch
    threshold: float

    def predict(self, views: Views) -> dict[str, Floats]:
        return {"distance": self.nearest.find(views[self.chain])[0].mean(axis=1, keepdims=True) / self.threshold}

    def export(self, graph: GraphBuilder) -> dict[str, str]:
        mean = graph.node("ReduceMean", self.nearest.export(graph, graph.view(self.chain))[0], [1])
        return {"distance": graph.node("Div", mean, self.threshold)}


def learn(rule: NeighbourRule, data: DataSet, job: Job) -> list[DomainModel]:
    """Fit the kNN domain."""
    if rule.k >= min(len(data), MAX_ROWS):
        raise HerbscanError(
            _(
                "The domain's k is {k}, but a sample has only {count} others while the method is validated. "
                "Give a smaller k.",
                k=rule.k,
                count=min(len(data), MAX_ROWS) - 1,
            )
        )
    chain, means = domain_chain(data), data.means[np.sort(stratified_order(data.origins, job.seed)[:MAX_ROWS])]
    anchors = Anchors(round_to_float32(apply_chain(chain, means)))
    with_itself = NeighbourSearch(anchors, rule.k + 1).find(anchors.points)[0]
    to_others = np.sort(with_itself, axis=1)[:, 1:].mean(axis=1)
    threshold = float(to_others.mean() + rule.z * to_others.std(ddof=1))
    job.advance(1)
    test = NeighbourDomain(chain, NeighbourSearch(anchors, rule.k), threshold)
    return [DomainModel([test, NoiseAndShift.fit(data.grid, Views(means))])]
