"""The finished blend, folded into as few matrix products as it allows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, Views
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.kernel_maths import Anchors
from herbscan.training.recipes.auto.blending import Weights
from herbscan.training.recipes.auto.members import Member, matern


@dataclass(frozen=True)
class Readout:
    """A target's blend, and the map from what its members learnt to the model's `columns`."""

    weights: Weights
    columns: slice
    matrix: Floats
    offsets: Floats
    root_shift: float | None = None


@dataclass(frozen=True)
class Curved:
    chain: Chain
    anchors: Anchors
    coefficients: dict[float, Floats]  # by the kernel's length


@dataclass(frozen=True)
class Blend:
    """Linear members on one chain are one matrix, and Matérn members on one view share their distances."""

    linear: dict[Chain, Floats]
    curved: Sequence[Curved]
    intercepts: Floats
    is_root: Floats
    root_shifts: Floats

    @classmethod
    def of(cls, readouts: Mapping[int, Readout], n_columns: int) -> Self:
        intercepts, is_root, root_shifts = np.zeros((3, n_columns))
        summed: dict[Member, Floats] = {}
        for number, readout in readouts.items():
            intercepts[readout.columns] = readout.offsets
            is_root[readout.columns] = readout.root_shift is not None
            root_shifts[readout.columns] = readout.root_shift or 0
            for member, weight in readout.weights.items():
                solution = member.solutions[number]
                coefficients = summed.setdefault(member, np.zeros((len(solution.coefficients), n_columns)))
                coefficients[:, readout.columns] = weight * solution.coefficients @ readout.matrix
                intercepts[readout.columns] += weight * solution.intercepts @ readout.matrix

        linear: dict[Chain, Floats] = {}
        curved: dict[Anchors, Curved] = {}
        for member, coefficients in summed.items():
            view, length = member.kernel.view, member.kernel.length
            if member.anchors is None or length is None:
                unscaled = view.gains[:, None] * coefficients
                linear[view.chain] = linear.get(view.chain, 0) + unscaled
                intercepts -= view.centres @ unscaled
            else:
                if member.anchors not in curved:
                    curved[member.anchors] = Curved(view.scaled_chain(), member.anchors, {})
                curved[member.anchors].coefficients[length] = coefficients
        return cls(linear, list(curved.values()), intercepts, is_root, root_shifts)

    def predict(self, views: Views) -> Floats:
        terms = [views[chain] @ coefficients for chain, coefficients in self.linear.items()]
        for part in self.curved:
            squares = part.anchors.square_distances(views[part.chain])
            terms += [matern(squares, length) @ coefficients for length, coefficients in part.coefficients.items()]
        total = np.sum(terms, axis=0) + self.intercepts
        # A root below zero keeps its sign, so that a lower spectrum never reads as a higher content.
        outputs: Floats = np.where(self.is_root, total * abs(total), total) - self.root_shifts
        return outputs

    def export(self, graph: GraphBuilder) -> str:
        terms = [graph.node("MatMul", graph.view(chain), coefficients) for chain, coefficients in self.linear.items()]
        for part in self.curved:
            distances = graph.node("Sqrt", part.anchors.export(graph, graph.view(part.chain)))
            for length, coefficients in part.coefficients.items():
                falling = graph.node("Mul", distances, -np.sqrt(3 / length))
                kernel = graph.node("Mul", graph.node("Exp", falling), graph.node("Sub", 1.0, falling))
                terms.append(graph.node("MatMul", kernel, coefficients * length / 3))
        total = graph.node("Add", graph.node("Sum", *terms), self.intercepts)
        squared = graph.node("Mul", total, graph.node("Abs", total))
        return graph.node("Sub", graph.node("Where", self.is_root > 0, squared, total), self.root_shifts)
