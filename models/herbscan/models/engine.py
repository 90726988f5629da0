"""From spectra on a method's grid to numbers: chains, ONNX, intervals, probabilities and the domain score."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from herbscan.models.authenticity import AuthenticityOutputs, AuthenticityScores, score_authenticity
from herbscan.models.by_scans import ByScans, each_at_share, single_scan_share
from herbscan.models.derivation import correct_slope_and_bias
from herbscan.models.domain import DomainOutputs
from herbscan.models.graph import Graph, GraphRunner
from herbscan.models.method import Method
from herbscan.models.product import Product
from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Views

RANGE_MARGIN = 0.15  # of the calibrated range, and at least the typical half-width


@dataclass(frozen=True)
class Predictions:
    """Every number that a method computes, before anything is withheld.

    One row a sample. The columns of `values`, `low`, `high` and `range_score` are the product's contents.

    Each score is a statistic over its limit, so that above 1 is outside.
    """

    values: Floats
    low: Floats
    high: Floats
    probabilities: Floats  # of each origin, if it is one of them
    known_origin: Floats  # the probability that it is
    distance_score: Floats
    noise_score: Floats
    shift_score: Floats
    origin_score: Floats
    range_score: Floats
    authenticity: AuthenticityScores

    @property
    def origin_probabilities(self) -> Floats:
        """The probabilities as reported, of which none is above that of a known origin.

        The two doubts fall on the same samples, so their product would count one doubt twice.
        """
        highest = self.probabilities.max(axis=1, initial=1e-300)
        probabilities: Floats = self.probabilities * np.minimum(self.known_origin / highest, 1)[:, None]
        return probabilities

    @cached_property
    def spectral_score(self) -> Floats:
        further = self.noise_score, self.shift_score, self.authenticity.novelty_score, self.authenticity.foreign_score
        over_limit = _if_over_limit(np.array(further)).max(axis=0)
        score: Floats = np.maximum(np.maximum(self.distance_score, self.origin_score), over_limit)
        return score

    @cached_property
    def domain_score(self) -> Floats:
        score: Floats = np.maximum(self.spectral_score, _if_over_limit(self.range_score).max(axis=1, initial=0))
        return score

    def side_by_side(self, method: Method) -> Floats:
        """Return the numbers as one matrix, as the known answers store them."""
        scores = [self.distance_score, self.noise_score, self.shift_score, self.origin_score]
        if method.authenticity:
            scores += self.known_origin, self.authenticity.novelty_score, self.authenticity.foreign_score
        return np.column_stack([self.values, self.low, self.high, self.probabilities, *scores])


def _if_over_limit(score: Floats) -> Floats:
    """Zero a score that is within its limit, where it says nothing about how familiar a sample is."""
    return np.where(score <= 1, 0, score)


def floors(product: Product) -> Floats:
    """Return the least value that each content may take."""
    return np.array([-inf if content.floor is None else content.floor for content in product.contents])


def with_sums(product: Product, measured: Floats) -> Floats:
    """Return every content from the measured ones. Each sum is that of its parts as they are shown."""
    is_measured = [not content.parts for content in product.contents]
    column_of = {content.name: column for column, content in enumerate(product.contents)}
    contents = np.empty((len(measured), len(product.contents)))
    contents[:, is_measured] = np.maximum(measured, floors(product)[is_measured])
    for column, content in enumerate(product.contents):
        if content.parts:
            contents[:, column] = contents.take([column_of[name] for name in content.parts], axis=1).sum(axis=1)
    return contents


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True, initial=-inf))
    probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def interval_growth(distance_over_typical: Floats, widening: float) -> Floats:
    """Return the factor on any part of an interval that has no `ErrorScale`. It grows far from the training set."""
    return np.maximum(distance_over_typical, 1) ** widening


def split_outputs(product: Product, outputs: Floats) -> tuple[Floats, Floats, DomainOutputs]:
    """Split the columns of a method's graphs into measured contents, origin scores and domain outputs."""
    n_measured = len(product.measured)
    n_modelled = n_measured + len(product.origins)
    domain = DomainOutputs.from_columns(outputs[:, n_modelled:])
    return outputs[:, :n_measured], outputs[:, n_measured:n_modelled], domain


def _range_score(method: Method, values: Floats, typical_half_widths: Floats) -> Floats:
    """Return how far each usable content lies beyond its calibrated range, over the margin that is allowed."""
    ranges = [(content.usable, content.lowest, content.highest) for content in method.contents.values()]
    usable, lowest, highest = np.array(ranges).reshape(-1, 3).T
    margins = np.maximum(typical_half_widths, RANGE_MARGIN * (highest - lowest))
    return np.where(usable, np.maximum(lowest - values, values - highest) / margins, 0)


def interpret(method: Method, outputs: Floats, scans: Indices, authenticity: AuthenticityScores) -> Predictions:
    """Turn the columns of a method's graphs into values, intervals, probabilities and domain scores."""
    share = single_scan_share(scans, method.usual_scans)

    def at_scans(figure: ByScans) -> Floats:
        return figure.at_share(share)

    limits = method.domain_limits
    measured, scores, domain = split_outputs(method.product, outputs)
    values = trained_values = with_sums(method.product, measured)
    if method.lines:
        values = with_sums(method.product, correct_slope_and_bias(method.lines, method.product, measured))
    relative_distances = domain.distance / at_scans(limits.typical_distance)
    if method.transfer:  # its correction moves spectra nearer, which makes them no easier
        relative_distances = np.maximum(relative_distances, 1)
    growth = interval_growth(relative_distances, method.widening)
    typical = each_at_share((content.half_width for content in method.contents.values()), share)
    half_widths = np.empty_like(values)
    for column, content in enumerate(method.contents.values()):
        factors = growth
        if scale := content.error_scale:
            factors = scale.factors(trained_values[:, column], relative_distances)
            if scale.half_width != content.half_width:  # widened since it was trained
                trained_part = np.minimum(at_scans(scale.half_width) / typical[:, column], 1) ** 2
                factors = np.sqrt(trained_part * factors**2 + (1 - trained_part) * growth**2)
        half_widths[:, column] = factors
    half_widths *= typical

    if method.origin:
        scores = scores * method.origin.probability_scales(scans, method.usual_scans)[:, None]
    probabilities = softmax(scores)
    untested, known_origin = np.zeros(len(outputs)), np.ones(len(outputs))
    nearest = domain.nearest_origin(probabilities, limits.origin_scales)
    if unknown := limits.unknown_origin:
        known_origin = 1 / (1 + np.minimum(nearest / at_scans(unknown.even_odds), 1e3) ** unknown.steepness)
    return Predictions(
        values=values,
        low=np.maximum(values - half_widths, floors(method.product)),
        high=values + half_widths,
        probabilities=probabilities,
        known_origin=known_origin,
        distance_score=domain.distance / at_scans(method.distance_limit),
        noise_score=domain.noise / at_scans(limits.noise) if limits.noise else untested,
        shift_score=domain.shift / at_scans(limits.shift) if limits.shift else untested,
        origin_score=nearest / at_scans(limits.origin) if limits.origin else untested,
        range_score=_range_score(method, values, typical),
        authenticity=authenticity,
    )


class Engine:
    """Runs a method's graphs."""

    def __init__(self, method: Method, graphs: Mapping[str, bytes]) -> None:
        self._method = method
        with ThreadPoolExecutor() as pool:  # onnxruntime prepares a graph outside the interpreter
            loading = {graph.file: pool.submit(GraphRunner, graph, graphs[graph.file]) for graph in method.graphs}
        self._runners = {file: runner.result() for file, runner in loading.items()}

    def predict(self, means: Floats, scans: Indices) -> Predictions:
        """Compute the numbers of each sample, from its mean spectrum and the count of scans in that mean."""
        method = self._method
        if method.transfer:
            views = Views(method.transfer.domain_spectra(means))
            model_outputs = method.transfer.model_outputs(means, self.model_outputs)
        else:
            views = Views(means)
            model_outputs = self._run(method.models, views)
        outputs = np.hstack([model_outputs, self._run([method.domain.graph], views)])
        if tests := method.authenticity:
            measured = AuthenticityOutputs.from_columns(tests, self._run(tests.graphs, views))
            scores = score_authenticity(tests, measured, scans, method.usual_scans)
        else:
            scores = AuthenticityScores.untested(len(means))
        return interpret(method, outputs, scans, scores)

    def model_outputs(self, spectra: Floats) -> Floats:
        """Run the content and origin models as trained, with no transfer, slope or bias."""
        return self._run(self._method.models, Views(spectra))

    def domain_outputs(self, spectra: Floats) -> Floats:
        return self._run([self._method.domain.graph], Views(spectra))

    def authenticity_outputs(self, spectra: Floats) -> Floats:
        return self._run(self._method.authenticity.graphs if self._method.authenticity else (), Views(spectra))

    def _run(self, graphs: Iterable[Graph], views: Views) -> Floats:
        outputs = [self._runners[graph.file].run(views) for graph in graphs]
        return np.concatenate(outputs, axis=1) if outputs else np.empty((len(views[()]), 0))
