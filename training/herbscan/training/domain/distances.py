"""How far a spectrum lies from the training samples, and from each origin.

In each of a few views the spectra are whitened by the variation within origins, so that differences of the kind that
repacking and batches cause count for little. There the distance from the training set is that to the nearest scan and
to the nearest origin's mean. The distance from an origin is measured where that origin's scans all fall on one point:
among the outputs of a kernel interpolation of one-hot labels (the null space of Bodesheim et al. 2013), and among
the linear discriminants. An unknown origin falls between those points even when its spectrum looks ordinary.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from herbscan.models.distance_bound import DistanceBound
from herbscan.models.samples import sample_means
from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, ColumnScaling, Views
from herbscan.training.domain.contract import DomainModel, DomainTest
from herbscan.training.domain.instrument_faults import NoiseAndShift
from herbscan.training.domain.pretreatments import pretreatments
from herbscan.training.learning.anchors import Anchors, round_to_float32
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.learner import Job
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.pca import Pca
from herbscan.training.samples.stratified import stratified_order

MAX_ROWS = 1000
MAX_WHITENED = 32
NEAR_SHRINKAGE = 1e-2  # each of the total variance within origins
DISCRIMINANT_SHRINKAGE = 1e-4
KERNEL_RIDGE = 1e-3
DISCRIMINANT_WEIGHT = 0.3
TINY = 1e-9  # far above the rounding of a square distance, which a logarithm would magnify


@dataclass(frozen=True)
class WhitenedSpace:
    """One pretreatment of the spectra, whitened. Its anchors are training scans and then each origin's mean."""

    chain: Chain
    anchors: Anchors
    n_scans: int
    weights: Floats  # (2, 1), on the square distances to the nearest scan and the nearest mean

    def square_distance(self, squares: Floats) -> Floats:
        return np.minimum.reduceat(squares, [0, self.n_scans], axis=1) @ self.weights

    def export_square_distance(self, graph: GraphBuilder, squares: str) -> str:
        bounds = (0, self.n_scans, len(self.anchors.points))
        parts = [graph.node("Slice", squares, [start], [stop], [1]) for start, stop in pairwise(bounds)]
        nearest = graph.node("Concat", *(graph.node("ReduceMin", part, [1]) for part in parts), axis=1)
        return graph.node("MatMul", nearest, self.weights)

    def bound(self, n_spaces: int) -> DistanceBound:
        """Return the bound that this space sets on a distance that is averaged over `n_spaces`."""
        scans, means = np.split(self.anchors.points, [self.n_scans])
        assert self.anchors.whitening is not None
        return DistanceBound(
            chain=self.chain,
            whitening=self.anchors.whitening.tolist(),
            centres=means.tolist(),
            radius=np.sqrt(Anchors(means, self.anchors.whitening).square_distances(scans).min(axis=1).max()),
            scan_weight=self.weights[0, 0],
            centre_weight=self.weights[1, 0],
            n_spaces=n_spaces,
        )


@dataclass(frozen=True)
class OriginMap:
    """Maps spectra to where each origin's scans fall on one point, and measures the distances there."""

    rate: float
    coefficients: Floats  # (anchors, origins)
    discriminants: Floats
    centres: Anchors

    @property
    def _corners(self) -> Anchors:
        return Anchors(np.eye(self.coefficients.shape[1]))

    def log_squares(self, x: Floats, squares: Floats) -> Floats:
        by_kernel = self._corners.square_distances(np.exp(-self.rate * squares) @ self.coefficients)
        by_line = self.centres.square_distances(x @ self.discriminants)
        logs: Floats = (1 - DISCRIMINANT_WEIGHT) * np.log(by_kernel + TINY)
        return logs + DISCRIMINANT_WEIGHT * np.log(by_line + TINY)

    def export(self, graph: GraphBuilder, x: str, squares: str) -> str:
        outputs = graph.node("MatMul", graph.node("Exp", graph.node("Mul", squares, -self.rate)), self.coefficients)
        by_kernel = self._corners.export(graph, outputs)
        by_line = self.centres.export(graph, graph.node("MatMul", x, self.discriminants))
        logs = [
            graph.node("Mul", graph.node("Log", graph.node("Add", part, TINY)), weight)
            for part, weight in ((by_kernel, 1 - DISCRIMINANT_WEIGHT), (by_line, DISCRIMINANT_WEIGHT))
        ]
        return graph.node("Add", *logs)


@dataclass(frozen=True)
class Distances:
    """The `DomainTest` that gives `distance` and `origin_distances`."""

    spaces: list[WhitenedSpace]
    origin_maps: dict[int, OriginMap]  # by the number of their space

    def predict(self, views: Views) -> dict[str, Floats]:
        squares = [space.anchors.square_distances(views[space.chain]) for space in self.spaces]
        # A plain mean, so that a gross fault in one view is not outvoted by the others.
        square_distance = np.mean(
            [space.square_distance(part) for space, part in zip(self.spaces, squares, strict=True)], axis=0
        )
        outputs = {"distance": np.sqrt(square_distance)}
        if logs := [
            origins.log_squares(views[self.spaces[number].chain], squares[number])
            for number, origins in self.origin_maps.items()
        ]:
            outputs["origin_distances"] = np.exp(np.mean(logs, axis=0) / 2)
        return outputs

    def export(self, graph: GraphBuilder) -> dict[str, str]:
        squares = [space.anchors.export(graph, graph.view(space.chain)) for space in self.spaces]
        square_distance = [
            space.export_square_distance(graph, part) for space, part in zip(self.spaces, squares, strict=True)
        ]
        outputs = {
            "distance": graph.node(
                "Sqrt", graph.node("Mul", graph.node("Sum", *square_distance), 1 / len(square_distance))
            )
        }
        if logs := [
            origins.export(graph, graph.view(self.spaces[number].chain), squares[number])
            for number, origins in self.origin_maps.items()
        ]:
            outputs["origin_distances"] = graph.node(
                "Exp", graph.node("Mul", graph.node("Sum", *logs), 0.5 / len(logs))
            )
        return outputs


def learn(data: DataSet, job: Job) -> list[DomainModel]:
    """Fit the default domain."""
    rows, sample_of_row = data.training_rows()
    kept = np.sort(stratified_order(data.origins[sample_of_row], job.seed)[:MAX_ROWS])
    views, samples = Views(rows[kept]), sample_of_row[kept]
    spaces, origin_maps = [], {}
    chosen = [
        ((*cut, *chain), power, separates_origins)
        for cut, table in data.tables()
        for chain, power, separates_origins in pretreatments(table.grid)
    ]
    for number, (chain, power, separates_origins) in enumerate(chosen):
        scaled = (*chain, ColumnScaling.fit(views[chain], power=power))
        x = scaled[-1].apply(views[chain])
        means, within = _within_origins(x, data.origins[samples])
        anchors = Anchors(
            round_to_float32(np.vstack([x, means])),
            round_to_float32(within.whitening(NEAR_SHRINKAGE)[:, :MAX_WHITENED]),
        )
        squares = anchors.square_distances(x)
        spaces.append(WhitenedSpace(scaled, anchors, len(x), _typical_weights(squares, samples)))
        if data.n_origins and separates_origins:
            origin_maps[number] = _origin_map(x, squares, within, data.one_hot_origins[samples])
        job.advance(1 / len(chosen))
    tests: list[DomainTest] = [Distances(spaces, origin_maps), NoiseAndShift.fit(data.grid, views)]
    return [DomainModel(tests, spaces[-1].bound(len(spaces)))]


def _within_origins(x: Floats, origins: Indices) -> tuple[Floats, Pca]:
    """Return each origin's mean, and how the rows vary about their own. Unlabelled rows count as one origin."""
    group_of_row = np.unique(origins, return_inverse=True)[1]
    means = sample_means(x, group_of_row)
    return means, Pca(x - means[group_of_row])


def _typical_weights(squares: Floats, samples: Indices) -> Floats:
    """Return weights that give an ordinary training scan a square distance of about 1."""
    to_scans, to_means = np.split(squares, [len(samples)], axis=1)
    to_others = np.where(samples[:, None] == samples, np.inf, to_scans)
    typical = np.array([[np.median(part.min(axis=1))] for part in (to_others, to_means)])
    # An origin of one sample sits on its own mean, which says nothing of how near a new sample will be.
    weights: Floats = 0.5 / (np.maximum(typical, typical[0] / 2) + 1e-6 * squares.mean() + 1e-100)
    return weights


def _origin_map(x: Floats, squares: Floats, within: Pca, one_hot: Floats) -> OriginMap:
    labelled = np.flatnonzero(~np.isnan(one_hot[:, 0]))
    coefficients = np.zeros((squares.shape[1], one_hot.shape[1]))
    x, one_hot, squares = x[labelled], one_hot[labelled], squares[np.ix_(labelled, labelled)]
    rate = 1 / (float(squares.mean()) or 1)
    coefficients[labelled] = np.linalg.solve(np.exp(-rate * squares) + KERNEL_RIDGE * np.eye(len(x)), one_hot)

    counts = one_hot.sum(axis=0)
    means = one_hot.T @ x / np.maximum(counts, 1)[:, None]
    spread = means[counts > 0] - means[counts > 0].mean(axis=0)
    whitening = within.whitening(DISCRIMINANT_SHRINKAGE)
    whitened = spread - spread @ whitening @ whitening.T
    sizes, mixes = np.linalg.eigh(whitened @ spread.T)
    real = sizes > 1e-9 * abs(sizes[-1])
    discriminants = whitened.T @ mixes * np.where(real, 1 / np.sqrt(np.where(real, sizes, 1)), 0)
    discriminants /= np.sqrt(np.mean((x @ discriminants) ** 2)) or 1
    return OriginMap(rate, coefficients, discriminants, Anchors(round_to_float32(means @ discriminants)))
