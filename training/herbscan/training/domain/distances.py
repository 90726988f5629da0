"""How far a spectrum lies from the training samples, and from each origin.

In each of a few views the spectra are whitened by the variation within origins, so that differences of the kind that
repacking and batches cause count for little. There the distance from the training set is that to the nearest scan and
to the nearest origin's mean. The distance from an origin is measured where that origin's scans all fall on one point:
among the outputs of a kernel interpolation of one-hot labels (the null space of Bodesheim et al. 2013), and among
the linear discriminants. An unknown origin falls between those points even when its spectrum looks ordinary.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from herbscan.models.grid import Grid
from herbscan.models.samples import sample_means
from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, ColumnScaling, SavitzkyGolay, StandardNormalVariate, Views, apply_chain
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.kernel_maths import Anchors, Principal, as_stored
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.heads import HeadModel, Linear
from herbscan.training.recipes.pretreatments import smoothing_filter
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.splits import rows_by_priority

MOST_ROWS = 1000
MOST_WHITENED = 32
NEAR_SHRINKAGE = 1e-2  # each of the total variance within origins
DISCRIMINANT_SHRINKAGE = 1e-4
SHIFT_SHRINKAGE = 1e-3
SHIFT_VIEW = 3
KERNEL_RIDGE = 1e-3
DISCRIMINANT_WEIGHT = 0.3
TINY = 1e-9  # far above the rounding of a square distance, which a logarithm would magnify


@dataclass(frozen=True)
class Space:
    """One view. Its anchors are training scans and then each origin's mean."""

    chain: Chain
    anchors: Anchors
    n_scans: int
    weights: Floats  # (2, 1), on the square distances to the nearest scan and the nearest mean

    def nearness(self, squares: Floats) -> Floats:
        return np.minimum.reduceat(squares, [0, self.n_scans], axis=1) @ self.weights

    def export_nearness(self, graph: GraphBuilder, squares: str) -> str:
        bounds = (0, self.n_scans, len(self.anchors.points))
        parts = [graph.node("Slice", squares, [start], [stop], [1]) for start, stop in pairwise(bounds)]
        nearest = graph.node("Concat", *(graph.node("ReduceMin", part, [1]) for part in parts), axis=1)
        return graph.node("MatMul", nearest, self.weights)


@dataclass(frozen=True)
class OriginMap:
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
class Gauges:
    """Of the instrument's noise, and of a shift of its axis."""

    noise_chain: Chain
    shift: HeadModel

    @classmethod
    def fit(cls, grid: Grid, views: Views) -> Self:
        if not grid.is_spectral:  # neither gauge means anything, and neither gets a limit
            return cls((), HeadModel((), Linear(np.zeros((len(grid.axis), 1)), np.zeros(1))))
        # A fourth-order difference leaves of a band next to nothing, and of noise nearly all.
        jitter = SavitzkyGolay(derivative=0, taps=(1, -4, 6, -4, 1))
        chain = _views(grid)[SHIFT_VIEW][0]
        return cls((jitter,), _shift_gauge((*chain, ColumnScaling.fit(views[chain])), views))

    def predict(self, views: Views) -> tuple[Floats, Floats]:
        return np.linalg.norm(views[self.noise_chain], axis=1), abs(self.shift.predict(views))

    def export(self, graph: GraphBuilder) -> tuple[str, str]:
        noise = graph.node("Sqrt", graph.node("ReduceSumSquare", graph.view(self.noise_chain), [1]))
        return noise, graph.node("Abs", self.shift.export(graph))


@dataclass(frozen=True)
class Distances:
    """Gives the columns that `models.method.Domain` describes."""

    spaces: list[Space]
    origin_maps: dict[int, OriginMap]  # by the number of their space
    gauges: Gauges

    def predict(self, views: Views) -> Floats:
        squares = [space.anchors.square_distances(views[space.chain]) for space in self.spaces]
        # A plain mean, so that a gross fault in one view is not outvoted by the others.
        nearness = np.mean([space.nearness(own) for space, own in zip(self.spaces, squares, strict=True)], axis=0)
        noise, shift = self.gauges.predict(views)
        columns = [np.sqrt(nearness), noise]
        if logs := [
            origins.log_squares(views[self.spaces[number].chain], squares[number])
            for number, origins in self.origin_maps.items()
        ]:
            columns.append(np.exp(np.mean(logs, axis=0) / 2))
        return np.column_stack([*columns, shift])

    def export(self, graph: GraphBuilder) -> str:
        squares = [space.anchors.export(graph, graph.view(space.chain)) for space in self.spaces]
        nearness = [space.export_nearness(graph, own) for space, own in zip(self.spaces, squares, strict=True)]
        noise, shift = self.gauges.export(graph)
        columns = [graph.node("Sqrt", graph.node("Mul", graph.node("Sum", *nearness), 1 / len(nearness))), noise]
        if logs := [
            origins.export(graph, graph.view(self.spaces[number].chain), squares[number])
            for number, origins in self.origin_maps.items()
        ]:
            columns.append(graph.node("Exp", graph.node("Mul", graph.node("Sum", *logs), 0.5 / len(logs))))
        return graph.node("Concat", *columns, shift, axis=1)


def learn(data: DataSet, job: Job) -> list[Distances]:
    rows, sample_of_row = data.training_rows()
    kept = np.sort(rows_by_priority(data.origins[sample_of_row], job.seed)[:MOST_ROWS])
    views, samples = Views(rows[kept]), sample_of_row[kept]
    spaces, origin_maps = [], {}
    chosen = [
        ((*cut, *chain), power, tells_origins)
        for cut, table in data.tables()
        for chain, power, tells_origins in _views(table.grid)
    ]
    for number, (chain, power, tells_origins) in enumerate(chosen):
        scaled = (*chain, ColumnScaling.fit(views[chain], power=power))
        x = scaled[-1].apply(views[chain])
        means, within = _within_origins(x, data.origins[samples])
        anchors = Anchors(
            as_stored(np.vstack([x, means])), as_stored(within.shortening(NEAR_SHRINKAGE)[:, :MOST_WHITENED])
        )
        squares = anchors.square_distances(x)
        spaces.append(Space(scaled, anchors, len(x), _typical_weights(squares, samples)))
        if data.n_origins and tells_origins:
            origin_maps[number] = _origin_map(x, squares, within, data.one_hot_origins[samples])
        job.advance(1 / len(chosen))
    return [Distances(spaces, origin_maps, Gauges.fit(data.grid, views))]


def _shift_gauge(chain: Chain, views: Views) -> HeadModel:
    """Reads a shift of the axis, in points, by generalised least squares on what a shift does to the mean spectrum."""
    mean = views[()].mean(axis=0)
    before, after = apply_chain(chain, mean + np.outer([-0.5, 0.5], np.gradient(mean)))
    shortening, pattern = Principal(views[chain]).shortening(SHIFT_SHRINKAGE), after - before
    weights = pattern - shortening @ (pattern @ shortening)
    return HeadModel(chain, Linear(weights[:, None] / (weights @ pattern or 1), np.zeros(1)))


def _views(grid: Grid) -> list[tuple[Chain, float, bool]]:
    """Each view's chain, its power of column scaling, and whether it helps to tell origins apart."""
    if not grid.is_spectral:
        return [((), 1, True)]
    snv, n_points = StandardNormalVariate(), len(grid.axis)
    level, slope, curve = (
        smoothing_filter(n_points, 0, 0.025),
        smoothing_filter(n_points, 1, 0.015),
        smoothing_filter(n_points, 2, 0.025),
    )
    return [
        ((level,), 0, False),
        ((slope,), 0, True),
        ((snv, level), 1, True),
        ((snv, slope), 1, True),
        ((snv, curve), 0, True),
    ]


def _within_origins(x: Floats, origins: Indices) -> tuple[Floats, Principal]:
    """Each origin's mean, and how the rows vary about their own. Unlabelled rows count as one origin."""
    own = np.unique(origins, return_inverse=True)[1]
    means = sample_means(x, own)
    return means, Principal(x - means[own])


def _typical_weights(squares: Floats, samples: Indices) -> Floats:
    """Weights that give an ordinary training scan a nearness of about 1."""
    to_scans, to_means = np.split(squares, [len(samples)], axis=1)
    to_others = np.where(samples[:, None] == samples, np.inf, to_scans)
    typical = np.array([[np.median(part.min(axis=1))] for part in (to_others, to_means)])
    # An origin of one sample sits on its own mean, which says nothing of how near a new sample will be.
    weights: Floats = 0.5 / (np.maximum(typical, typical[0] / 2) + 1e-6 * squares.mean() + 1e-100)
    return weights


def _origin_map(x: Floats, squares: Floats, within: Principal, one_hot: Floats) -> OriginMap:
    labelled = np.flatnonzero(~np.isnan(one_hot[:, 0]))
    coefficients = np.zeros((squares.shape[1], one_hot.shape[1]))
    x, one_hot, squares = x[labelled], one_hot[labelled], squares[np.ix_(labelled, labelled)]
    rate = 1 / (float(squares.mean()) or 1)
    coefficients[labelled] = np.linalg.solve(np.exp(-rate * squares) + KERNEL_RIDGE * np.eye(len(x)), one_hot)

    counts = one_hot.sum(axis=0)
    means = one_hot.T @ x / np.maximum(counts, 1)[:, None]
    spread = means[counts > 0] - means[counts > 0].mean(axis=0)
    shortening = within.shortening(DISCRIMINANT_SHRINKAGE)
    whitened = spread - spread @ shortening @ shortening.T
    sizes, mixes = np.linalg.eigh(whitened @ spread.T)
    real = sizes > 1e-9 * abs(sizes[-1])
    discriminants = whitened.T @ mixes * np.where(real, 1 / np.sqrt(np.where(real, sizes, 1)), 0)
    discriminants /= np.sqrt(np.mean((x @ discriminants) ** 2)) or 1
    return OriginMap(rate, coefficients, discriminants, Anchors(as_stored(means @ discriminants)))
