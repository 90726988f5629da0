"""What a recipe gets and what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from herbscan.models.spectra import Floats
from herbscan.models.steps import Views
from herbscan.training.data_set import DataSet
from herbscan.training.graph_builder import GraphBuilder


class Model(Protocol):
    """A trained model, twice over: `predict` in Python, and `export` as ONNX. Export checks that they agree."""

    def predict(self, views: Views) -> Floats:
        """(n, columns) for the spectra behind `views`."""

    def export(self, graph: GraphBuilder) -> str:
        """Add the same sum to `graph`, and return the name of its float64 result."""


@dataclass(frozen=True)
class Job:
    """`advance(share)` reports that another share of this fit is done, and raises if the run was cancelled."""

    seed: int = 0
    advance: Callable[[float], None] = lambda share: None

    def part(self, share: float) -> "Job":
        return Job(self.seed, lambda done: self.advance(done * share))


Learner = Callable[[DataSet, Job], Sequence[Model]]
"""Chooses, tunes and fits, on one thread, from the given samples alone.

The models' columns, side by side, are the contents in their own units and then a score for each origin: the higher
the likelier, and fit for a softmax once scaled. An origin that has no sample here gets a finite, low score.
"""
