"""Distances between spectra, in numpy and in ONNX."""

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.training.graph_builder import GraphBuilder


def as_stored(values: Floats) -> Floats:
    """Rounded to float32, as `GraphBuilder.compact` keeps them. A model that learns from these exports exactly."""
    return values.astype(np.float32).astype(np.float64)


def square_distances(rows: Floats, anchors: Floats) -> Floats:
    squares: Floats = rows @ anchors.T
    squares *= -2
    squares += np.vecdot(rows, rows)[:, None]
    squares += np.vecdot(anchors, anchors)
    return np.maximum(squares, 0, out=squares)


def export_square_distances(graph: GraphBuilder, rows: str, anchors: Floats) -> str:
    cross = graph.node("Gemm", rows, graph.compact(anchors.T), np.vecdot(anchors, anchors), alpha=-2.0)
    return graph.node("Max", graph.node("Add", cross, graph.node("ReduceSumSquare", rows, [1])), 0.0)
