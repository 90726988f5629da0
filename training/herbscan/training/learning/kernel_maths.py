"""Distances between spectra, in numpy and in ONNX."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.training.learning.graph_builder import GraphBuilder

NEGLIGIBLE_SHARE = 1e-12


def as_stored(values: Floats) -> Floats:
    """Rounded to float32, as `GraphBuilder.compact` keeps them. A model that learns from these exports exactly."""
    return values.astype(np.float32).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Anchors:
    """Points to measure from. For export, both arrays must be `as_stored`.

    With a `shortening` the space is partly whitened: a vector's square length is its own, less that of its product
    with the shortening.
    """

    points: Floats
    shortening: Floats | None = None

    @cached_property
    def _whitened(self) -> tuple[Floats, Floats]:
        points = self.points
        folded = points if self.shortening is None else points - points @ self.shortening @ self.shortening.T
        return folded, np.vecdot(points, folded)

    def square_distances(self, rows: Floats) -> Floats:
        folded, point_squares = self._whitened
        row_squares = np.vecdot(rows, rows)
        if self.shortening is not None:
            lost = rows @ self.shortening
            row_squares -= np.vecdot(lost, lost)
        squares: Floats = rows @ folded.T
        squares *= -2
        squares += row_squares[:, None]
        squares += point_squares
        return np.abs(squares, out=squares)  # rounding can leave a zero just below it

    def export(self, graph: GraphBuilder, rows: str) -> str:
        folded, row_squares = graph.compact(self.points.T), graph.node("ReduceSumSquare", rows, [1])
        if self.shortening is not None:
            shortening = graph.compact(self.shortening)
            # onnxruntime works out what rests on constants alone once, when it loads the graph.
            lost = graph.node("MatMul", shortening, graph.node("Gemm", shortening, folded, transA=1))
            folded = graph.node("Sub", folded, lost)
            lost_squares = graph.node("ReduceSumSquare", graph.node("MatMul", rows, shortening), [1])
            row_squares = graph.node("Sub", row_squares, lost_squares)
        cross = graph.node("Gemm", rows, folded, self._whitened[1], alpha=-2.0)
        return graph.node("Abs", graph.node("Add", cross, row_squares))


class Principal:
    """The principal directions of centred rows, largest first, with their shares of the variance."""

    def __init__(self, rows: Floats) -> None:
        wide = len(rows) < rows.shape[1]
        squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
        real = squares > NEGLIGIBLE_SHARE * squares[-1]
        self.squares, vectors = squares[real][::-1], vectors[:, real][:, ::-1]
        self.directions: Floats = rows.T @ vectors / np.sqrt(self.squares) if wide else vectors

    def shortening(self, shrinkage: float) -> Floats:
        """Whitens the directions whose share is well above `shrinkage`, and leaves those well below it alone."""
        shares = self.squares / self.squares.sum()
        shortening: Floats = self.directions * np.sqrt(shares / (shares + shrinkage))
        return shortening[:, shares > shrinkage / 30]
