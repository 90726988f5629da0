"""The product as the authenticity tests see it: its covariance in each pretreatment, and its held-out samples."""

from dataclasses import dataclass

import numpy as np

from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.models.steps import Chain, ColumnScaling, StandardNormalVariate, Views
from herbscan.training.authenticity.mahalanobis import LeaveOut, Mahalanobis
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.recipes.pretreatments import smoothing_filter
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.stratified import stratified_order

MAX_SCANS = 1200
MIN_SAMPLES = 30  # that are kept, however many scans each has
LEVEL_WINDOW, SLOPE_WINDOW = 0.03, 0.04  # as shares of the axis; in narrower ones noise hides an adulterant
LOTS_FOR_HALF_WEIGHT = 14


@dataclass(frozen=True)
class ProductModel:
    """`by_sample` and `by_lot` have an entry for each of `spaces`. Without lots, `by_lot` is `by_sample`."""

    data: DataSet
    updates: Indices  # for each sample, the update that added it, or 0
    spaces: list[Mahalanobis]
    by_sample: list[LeaveOut]
    by_lot: list[LeaveOut]
    lot_weight: float

    def deviations(self, views: Views) -> list[Floats]:
        return [views[space.chain] - space.mean for space in self.spaces]

    def export_deviations(self, graph: GraphBuilder) -> list[str]:
        return [graph.node("Sub", graph.view(space.chain), space.mean) for space in self.spaces]

    def lengths(self, deviations: list[Floats]) -> Floats:
        """Return the Mahalanobis lengths of deviations, with a column for each pretreatment and shrinkage."""
        return np.sqrt(
            np.hstack([space.square_lengths(part) for space, part in zip(self.spaces, deviations, strict=True)])
        )

    def export_lengths(self, graph: GraphBuilder, deviations: list[str]) -> str:
        squares = [
            space.export_square_lengths(graph, part) for space, part in zip(self.spaces, deviations, strict=True)
        ]
        return graph.node("Sqrt", graph.node("Concat", *squares, axis=1))


def fit_product_model(data: DataSet, updates: Indices, seed: int) -> ProductModel:
    """Fit every pretreatment, and hold out each sample and each lot.

    Leaving out one of a few lots removes much of what the model knows, and so overstates how far a new lot lies. The
    held-out lots therefore count for more the more of them there are.
    """
    if not (is_kept := _enough_samples(data, updates, seed)).all():
        data, updates = data.take(is_kept), updates[is_kept]
    views = Views(data.scans)
    spaces = [Mahalanobis(chain, views) for chain in _chains(data, views)]
    by_sample = [space.leaving_out(data.sample_of_scan) for space in spaces]
    lots = np.unique(data.groups, return_inverse=True)[1]
    if (n_lots := lots.max() + 1) in (1, len(data)):
        return ProductModel(data, updates, spaces, by_sample, by_sample, 0)
    by_lot = [space.leaving_out(lots[data.sample_of_scan]) for space in spaces]
    return ProductModel(data, updates, spaces, by_sample, by_lot, (n_lots - 1) / (n_lots - 1 + LOTS_FOR_HALF_WEIGHT))


def _enough_samples(data: DataSet, updates: Indices, seed: int) -> Mask:
    """Mark enough samples for a covariance, some from every update. Holding out a block costs its size cubed."""
    order = stratified_order(data.origins + (data.n_origins + 1) * updates, seed)
    is_kept = np.zeros(len(data), dtype=bool)
    is_kept[order[np.cumsum(np.bincount(data.sample_of_scan)[order]) <= MAX_SCANS]] = True
    is_kept[order[:MIN_SAMPLES]] = True
    return is_kept


def _chains(data: DataSet, views: Views) -> list[Chain]:
    """Return the smoothed spectrum, its slope and its autoscaled slope, with and without SNV, for each fused table."""
    chains: list[Chain] = []
    for cut, table in data.tables():
        if not table.grid.is_spectral:
            chains.append((*cut, ColumnScaling.fit(views[cut])))
            continue
        n_points = len(table.grid.axis)
        for start in cut, (*cut, StandardNormalVariate()):
            level, slope = (
                (*start, smoothing_filter(n_points, 0, LEVEL_WINDOW)),
                (*start, smoothing_filter(n_points, 1, SLOPE_WINDOW)),
            )
            chains += [level, slope, (*slope, ColumnScaling.fit(views[slope]))]
    return chains
