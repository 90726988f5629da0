"""The fitted `auto` model, with its members merged into as few matrix products as possible."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, Views
from herbscan.training.learning.anchors import Anchors
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.recipes.auto.blending import MemberWeights
from herbscan.training.recipes.auto.members import Member, matern


@dataclass(frozen=True)
class Readout:
    """One target's member weights, and the affine map from their blend to the model's output `columns`."""

    weights: MemberWeights
    columns: slice
    matrix: Floats
    offsets: Floats
    root_shift: float | None = None


@dataclass(frozen=True)
class KernelModel:
    """The Matérn members that share a pretreatment and anchors, and so their distances."""

    chain: Chain
    anchors: Anchors
    coefficients: dict[float, Floats]  # by the kernel's squared length scale


@dataclass(frozen=True)
class Blend:
    """The weighted sum of all members. Linear members on one chain are merged into one matrix.

    A column that `is_root` was learnt as a square root (see `ScaledTarget`), and is squared at the end.
    """

    linear: dict[Chain, Floats]
    kernel_models: Sequence[KernelModel]
    intercepts: Floats
    is_root: Floats
    root_shifts: Floats

    @classmethod
    def of(cls, readouts: Mapping[int, Readout], n_columns: int) -> Self:
        """Merge the weighted members of every target's readout."""
        intercepts, is_root, root_shifts = np.zeros((3, n_columns))
        summed: dict[Member, Floats] = {}
        for index, readout in readouts.items():
            intercepts[readout.columns] = readout.offsets
            is_root[readout.columns] = readout.root_shift is not None
            root_shifts[readout.columns] = readout.root_shift or 0
            for member, weight in readout.weights.items():
                solution = member.solutions[index]
                coefficients = summed.setdefault(member, np.zeros((len(solution.coefficients), n_columns)))
                coefficients[:, readout.columns] = weight * solution.coefficients @ readout.matrix
                intercepts[readout.columns] += weight * solution.intercepts @ readout.matrix

        linear: dict[Chain, Floats] = {}
        kernel_models: dict[Anchors, KernelModel] = {}
        for member, coefficients in summed.items():
            preprocessing, square_scale = member.kernel.preprocessing, member.kernel.square_scale
            if member.anchors is None or square_scale is None:
                unscaled = preprocessing.gains[:, None] * coefficients
                linear[preprocessing.chain] = linear.get(preprocessing.chain, 0) + unscaled
                intercepts -= preprocessing.centres @ unscaled
            else:
                if member.anchors not in kernel_models:
                    kernel_models[member.anchors] = KernelModel(preprocessing.scaled_chain(), member.anchors, {})
                kernel_models[member.anchors].coefficients[square_scale] = coefficients
        return cls(linear, list(kernel_models.values()), intercepts, is_root, root_shifts)

    def predict(self, views: Views) -> Floats:
        terms = [views[chain] @ coefficients for chain, coefficients in self.linear.items()]
        for kernel_model in self.kernel_models:
            squares = kernel_model.anchors.square_distances(views[kernel_model.chain])
            terms += [
                matern(squares, square_scale) @ coefficients
                for square_scale, coefficients in kernel_model.coefficients.items()
            ]
        total = np.sum(terms, axis=0) + self.intercepts
        # A root below zero keeps its sign, so that a lower spectrum never reads as a higher content.
        outputs: Floats = np.where(self.is_root, total * abs(total), total) - self.root_shifts
        return outputs

    def export(self, graph: GraphBuilder) -> str:
        terms = [graph.node("MatMul", graph.view(chain), coefficients) for chain, coefficients in self.linear.items()]
        # Kernels of one length scale go side by side. A graph with fewer nodes loads and answers one scan sooner.
        by_scale: defaultdict[float, dict[str, Floats]] = defaultdict(dict)
        for kernel_model in self.kernel_models:
            squares = kernel_model.anchors.export(graph, graph.view(kernel_model.chain))
            for square_scale, coefficients in kernel_model.coefficients.items():
                by_scale[square_scale][squares] = coefficients * square_scale / 3
        for square_scale, parts in by_scale.items():
            distances = graph.node("Sqrt", graph.node("Concat", *parts, axis=1))
            exponent = graph.node("Mul", distances, -np.sqrt(3 / square_scale))
            kernel = graph.node("Mul", graph.node("Exp", exponent), graph.node("Sub", 1.0, exponent))
            terms.append(graph.node("MatMul", kernel, np.vstack(list(parts.values()))))
        total = graph.node("Add", graph.node("Sum", *terms), self.intercepts)
        squared = graph.node("Mul", total, graph.node("Abs", total))
        return graph.node("Sub", graph.node("Where", self.is_root > 0, squared, total), self.root_shifts)
