"""How far a spectrum lies from the training samples, and from each origin.

In each of a few views the spectra are whitened by the variation within origins, so that differences of the kind that
repacking and batches cause count for little. There the distance from the training set is that to the nearest scan and
to the nearest origin's mean. The distance from an origin is measured where that origin's scans all fall on one point:
among the outputs of a kernel interpolation of one-hot labels (the null space of Bodesheim et al. 2013), and among
the linear discriminants. An unknown origin falls between those points even when its spectrum looks ordinary.
"""

from dataclasses import dataclass

import numpy as np

from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, ColumnScaling, SavitzkyGolay, StandardNormalVariate, Views
from herbscan.training.data_set import DataSet
from herbscan.training.graph_builder import GraphBuilder
from herbscan.training.kernel_maths import as_stored, export_square_distances, square_distances
from herbscan.training.learner import Job
from herbscan.training.recipes.pretreatments import smoothing_filter
from herbscan.training.splits import rows_by_priority

MOST_ROWS = 1000
MOST_WHITENED = 32
FEWEST_POINTS = 30
NEAR_SHRINKAGE = 1e-2  # each of the total variance within origins
DISCRIMINANT_SHRINKAGE = 1e-4
KERNEL_RIDGE = 1e-3
DISCRIMINANT_WEIGHT = 0.3
TINY = 1e-12


@dataclass(frozen=True)
class Space:
    """One view. Whitening shortens a spectrum along a few directions, and is folded into the anchors."""

    chain: Chain
    shortening: Floats  # a whitened spectrum's square length is its own, less that of its product with this
    anchors: Floats  # training scans, then each origin's mean
    anchor_squares: Floats
    n_scans: int
    typical_squares: tuple[float, float]  # to the nearest other sample, and to the nearest mean

    def squares(self, views: Views) -> Floats:
        x = views[self.chain]
        lost = x @ self.shortening
        own = (np.vecdot(x, x) - np.vecdot(lost, lost))[:, None]
        squares: Floats = np.maximum(own + self.anchor_squares - 2 * x @ self.anchors.T, 0)
        return squares

    def export_squares(self, graph: GraphBuilder) -> str:
        x = graph.view(self.chain)
        lost = graph.node("ReduceSumSquare", graph.node("MatMul", x, graph.compact(self.shortening)), [1])
        own = graph.node("Sub", graph.node("ReduceSumSquare", x, [1]), lost)
        cross = graph.node("Gemm", x, graph.compact(self.anchors.T), self.anchor_squares, alpha=-2.0)
        return graph.node("Max", graph.node("Add", cross, own), 0.0)

    def nearness(self, squares: Floats) -> Floats:
        to_scan, to_mean = squares[:, : self.n_scans].min(axis=1), squares[:, self.n_scans :].min(axis=1)
        nearness: Floats = (to_scan / self.typical_squares[0] + to_mean / self.typical_squares[1]) / 2
        return nearness

    def export_nearness(self, graph: GraphBuilder, squares: str) -> str:
        parts = [graph.node("Slice", squares, [start], [stop], [1]) for start, stop in self._parts]
        nearest = graph.node("Concat", *(graph.node("ReduceMin", part, [1]) for part in parts), axis=1)
        return graph.node("MatMul", nearest, 0.5 / np.array(self.typical_squares)[:, None])

    @property
    def _parts(self) -> tuple[tuple[int, int], ...]:
        return (0, self.n_scans), (self.n_scans, len(self.anchors))


@dataclass(frozen=True)
class OriginMap:
    rate: float
    coefficients: Floats  # (anchors, origins)
    discriminants: Floats
    centres: Floats

    def log_squares(self, x: Floats, squares: Floats) -> Floats:
        corners = np.eye(self.coefficients.shape[1])
        by_kernel = square_distances(np.exp(-self.rate * squares) @ self.coefficients, corners)
        by_line = square_distances(x @ self.discriminants, self.centres)
        logs: Floats = (1 - DISCRIMINANT_WEIGHT) * np.log(by_kernel + TINY)
        return logs + DISCRIMINANT_WEIGHT * np.log(by_line + TINY)

    def export(self, graph: GraphBuilder, x: str, squares: str) -> str:
        outputs = graph.node("MatMul", graph.node("Exp", graph.node("Mul", squares, -self.rate)), self.coefficients)
        by_kernel = export_square_distances(graph, outputs, np.eye(self.coefficients.shape[1]))
        by_line = export_square_distances(graph, graph.node("MatMul", x, self.discriminants), self.centres)
        logs = [
            graph.node("Mul", graph.node("Log", graph.node("Add", part, TINY)), weight)
            for part, weight in ((by_kernel, 1 - DISCRIMINANT_WEIGHT), (by_line, DISCRIMINANT_WEIGHT))
        ]
        return graph.node("Add", *logs)


@dataclass(frozen=True)
class Distances:
    """Gives the columns that `models.method.Domain` describes."""

    spaces: list[Space]
    origin_maps: dict[int, OriginMap]  # by the number of their space
    noise_chain: Chain

    def predict(self, views: Views) -> Floats:
        squares = [space.squares(views) for space in self.spaces]
        # A plain mean, so that a gross fault in one view is not outvoted by the others.
        nearness = np.mean([space.nearness(own) for space, own in zip(self.spaces, squares, strict=True)], axis=0)
        columns = [np.sqrt(nearness), np.linalg.norm(views[self.noise_chain], axis=1)]
        if logs := [
            origins.log_squares(views[self.spaces[number].chain], squares[number])
            for number, origins in self.origin_maps.items()
        ]:
            columns.append(np.exp(np.mean(logs, axis=0) / 2))
        return np.column_stack(columns)

    def export(self, graph: GraphBuilder) -> str:
        squares = [space.export_squares(graph) for space in self.spaces]
        nearness = [space.export_nearness(graph, own) for space, own in zip(self.spaces, squares, strict=True)]
        columns = [
            graph.node("Sqrt", graph.node("Mul", graph.node("Sum", *nearness), 1 / len(nearness))),
            graph.node("Sqrt", graph.node("ReduceSumSquare", graph.view(self.noise_chain), [1])),
        ]
        if logs := [
            origins.export(graph, graph.view(self.spaces[number].chain), squares[number])
            for number, origins in self.origin_maps.items()
        ]:
            columns.append(graph.node("Exp", graph.node("Mul", graph.node("Sum", *logs), 0.5 / len(logs))))
        return graph.node("Concat", *columns, axis=1)


def is_spectral(data: DataSet) -> bool:
    return not data.grid.features and len(data.grid.axis) >= FEWEST_POINTS


def learn(data: DataSet, job: Job) -> list[Distances]:
    rows, sample_of_row = data.training_rows()
    kept = np.sort(rows_by_priority(data.origins[sample_of_row], job.seed)[:MOST_ROWS])
    views, samples = Views(rows[kept]), sample_of_row[kept]
    spaces, origin_maps = [], {}
    chosen = _views(data)
    for number, (chain, power, tells_origins) in enumerate(chosen):
        scaled = (*chain, ColumnScaling.fit(views[chain], power=power))
        x = scaled[-1].apply(views[chain])
        within = _WithinOrigins(x, data.origins[samples])
        spaces.append(_space(scaled, x, within, samples))
        if data.n_origins and tells_origins:
            origin_maps[number] = _origin_map(spaces[-1], views, within, data.one_hot_origins[samples])
        job.advance(1 / len(chosen))
    # A fourth-order difference leaves of a band next to nothing, and of noise nearly all.
    jitter = SavitzkyGolay(derivative=0, taps=(1, -4, 6, -4, 1))
    return [Distances(spaces, origin_maps, (jitter,) if is_spectral(data) else spaces[0].chain)]


def _views(data: DataSet) -> list[tuple[Chain, float, bool]]:
    """Each view's chain, its power of column scaling, and whether it helps to tell origins apart."""
    if not is_spectral(data):
        return [((), 1, True)]
    snv, n_points = StandardNormalVariate(), len(data.grid.axis)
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


class _WithinOrigins:
    """The principal directions of the rows about their own origin's mean. Unlabelled rows count as one origin."""

    def __init__(self, x: Floats, origins: Indices) -> None:
        own = np.unique(origins, return_inverse=True)[1]
        members = own[:, None] == np.arange(own.max() + 1)
        self.means = members.T @ x / members.sum(axis=0)[:, None]
        residuals = x - self.means[own]
        if not residuals.any():  # every origin has one scan
            residuals = x
        wide = len(x) < x.shape[1]
        squares, vectors = np.linalg.eigh(residuals @ residuals.T if wide else residuals.T @ residuals)
        real = squares > TINY * squares[-1]
        squares, vectors = squares[real][::-1], vectors[:, real][:, ::-1]
        self.directions = residuals.T @ vectors / np.sqrt(squares) if wide else vectors
        self._shares = squares / squares.sum()

    def shortening(self, shrinkage: float) -> Floats:
        shortening: Floats = self.directions * np.sqrt(self._shares / (self._shares + shrinkage))
        return shortening


def _space(chain: Chain, x: Floats, within: _WithinOrigins, samples: Indices) -> Space:
    shortening = as_stored(within.shortening(NEAR_SHRINKAGE)[:, :MOST_WHITENED])
    points = np.vstack([x, within.means])
    anchors = as_stored(points - points @ shortening @ shortening.T)
    own = np.vecdot(points, anchors)
    squares = np.maximum(own[: len(x), None] + own - 2 * x @ anchors.T, 0)
    to_others = np.where(samples[:, None] == samples, np.inf, squares[:, : len(x)]).min(axis=1)
    floor = 1e-6 * squares.mean() + 1e-300
    typical = [max(float(np.median(nearest)), floor) for nearest in (to_others, squares[:, len(x) :].min(axis=1))]
    return Space(chain, shortening, anchors, own, len(x), (typical[0], typical[1]))


def _origin_map(space: Space, views: Views, within: _WithinOrigins, one_hot: Floats) -> OriginMap:
    labelled = np.flatnonzero(~np.isnan(one_hot[:, 0]))
    x, one_hot = views[space.chain][labelled], one_hot[labelled]
    squares = space.squares(views)[np.ix_(labelled, labelled)]
    rate = 1 / (float(squares.mean()) or 1)
    coefficients = np.zeros((len(space.anchors), one_hot.shape[1]))
    coefficients[labelled] = np.linalg.solve(np.exp(-rate * squares) + KERNEL_RIDGE * np.eye(len(x)), one_hot)

    counts = one_hot.sum(axis=0)
    means = one_hot.T @ x / np.maximum(counts, 1)[:, None]
    spread = means[counts > 0] - means[counts > 0].mean(axis=0)
    shortening = within.shortening(DISCRIMINANT_SHRINKAGE)
    whitened = spread - spread @ shortening @ shortening.T
    sizes, mixes = np.linalg.eigh(whitened @ spread.T)
    real = sizes > 1e-9 * sizes[-1]
    discriminants = whitened.T @ mixes * np.where(real, 1 / np.sqrt(np.where(real, sizes, 1)), 0)
    discriminants /= np.sqrt(np.mean(((x - one_hot @ means) @ discriminants) ** 2)) + np.sqrt(TINY * rate**-1)
    return OriginMap(rate, coefficients, discriminants, as_stored(means @ discriminants))
