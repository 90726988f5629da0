"""What a domain test is, and how several become one graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Protocol

import numpy as np

from herbscan.models.distance_bound import DistanceBound
from herbscan.models.domain import DomainOutputs
from herbscan.models.spectra import Floats
from herbscan.models.steps import Views
from herbscan.training.learning.graph_builder import GraphBuilder


class DomainTest(Protocol):
    """Measures some of the `DomainOutputs`, each as (n, columns) under its field's name."""

    def predict(self, views: Views) -> dict[str, Floats]: ...

    def export(self, graph: GraphBuilder) -> dict[str, str]: ...


@dataclass(frozen=True)
class DomainModel:
    """A `Model` whose columns are the outputs of its tests, in the order that `DomainOutputs` reads them."""

    tests: Sequence[DomainTest]
    bound: DistanceBound | None = None

    def predict(self, views: Views) -> Floats:
        outputs = {name: values for test in self.tests for name, values in test.predict(views).items()}
        return np.hstack([outputs[name] for name in _in_order(outputs)])

    def export(self, graph: GraphBuilder) -> str:
        outputs = {name: node for test in self.tests for name, node in test.export(graph).items()}
        return graph.node("Concat", *(outputs[name] for name in _in_order(outputs)), axis=1)


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=[field.name for field in fields(DomainOutputs)].index)
