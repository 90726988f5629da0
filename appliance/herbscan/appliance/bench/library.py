"""Trying one sample against every product, and finding the products that can be taken for each other."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.products import (
    LabProduct,
    described_method,
    method_member,
    product_method_file,
    products,
    spellings_of,
)
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.rounding import domain_score_text
from herbscan.models.answer import Answer, IdentityStatus
from herbscan.models.domain import DomainOutputs
from herbscan.models.graph import GraphRunner
from herbscan.models.grid import Grid, GridError
from herbscan.models.kept_samples import kept_samples, spectra_on
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.product import Named
from herbscan.models.samples import sample_means
from herbscan.models.spectra import Floats, Indices, Spectra
from herbscan.models.steps import Views

NEAREST_REFUSALS = 2  # of the products that must refuse a sample, so many are run, since they may say what it is
MAX_TRIED = 30  # samples of one material, in the library report


class ProductMatch(NamedTuple):
    """What one product's method says of a sample. It has no `answer` if it lay too far off to be worth running."""

    product: LabProduct
    answer: Answer | None

    @property
    def identity(self) -> IdentityStatus:
        return (self.answer and self.answer.identity) or IdentityStatus.UNSURE

    @property
    def is_match(self) -> bool:
        return self.identity == IdentityStatus.MATCH

    def rank(self) -> float:
        """Return the key that sorts matches by their distance, ahead of all that do not match."""
        return (self.answer.domain_score or 0) if self.answer and self.is_match else np.inf

    def cells(self) -> tuple[str, str, str]:
        """Return the product, what its method says, and the domain score."""
        answer = self.answer
        is_named = answer and self.identity == IdentityStatus.MISMATCH
        finding = answer.reason() if answer and is_named else _("Matches") if self.is_match else _("Does not match")
        score = domain_score_text(answer.domain_score) if answer and answer.domain_score is not None else "–"
        return self.product.title(), finding, score

    def row(self) -> dict[str, object]:
        answer = self.answer
        return {
            "product": self.product.name,
            "identity": self.identity.value,
            "domain_score": answer and answer.domain_score,
            "suspect": answer and answer.suspect,
            "suspect_percent": answer and answer.suspect_percent,
        }


class Confusion(NamedTuple):
    """A product or a foreign material, of whose `tried` samples another product's method has `accepted` some.

    A foreign material has the key of the method that keeps its samples.
    """

    product: LabProduct
    taken_for: LabProduct
    accepted: int
    tried: int
    is_foreign: bool


class _Samples(NamedTuple):
    """Some samples of one material."""

    material: Named
    is_foreign: bool
    scans: Spectra
    sample_of_scan: Indices


class _DistanceTest:
    """A method's own distance test, without its other models. Over 1, the method is sure to refuse the sample.

    Where the method's bound already shows that, the score is an estimate and no graph is loaded.
    """

    def __init__(self, lab: Lab, product: LabProduct) -> None:
        self._lab, self.product, self.method = lab, product, described_method(lab, product)

    def scores(self, views: Views, scans: Indices) -> Floats:
        method = self.method
        if method.transfer:
            views = Views(method.transfer.domain_spectra(views[()]))
        limits = method.distance_limit.at(scans, method.usual_scans)
        if bound := method.domain.bound:
            estimates: Floats = bound.in_own_space(views) / limits
            if estimates.min() * bound.least_share > 1:
                return estimates
        scores: Floats = DomainOutputs.from_columns(self._runner.run(views)).distance / limits
        return np.where(np.isnan(scores), np.inf, scores)

    @cached_property
    def _runner(self) -> GraphRunner:
        graph = self.method.domain.graph
        return GraphRunner(graph, method_member(self._lab, self.product, graph.file))


class ProductLibrary:
    """Every product's method. Only those whose distance test a sample passes, and the next nearest, are run whole."""

    def __init__(self, lab: Lab, members: Iterable[LabProduct]) -> None:
        self._lab, self.products = lab, list(members)
        self._predictors: dict[str, Predictor] = {}
        self._tests: defaultdict[Grid, list[_DistanceTest]] = defaultdict(list)
        for product in self.products:
            test = _DistanceTest(lab, product)
            self._tests[test.method.grid].append(test)

    def identify(self, scans: Spectra) -> list[ProductMatch]:
        """Try one sample's scans against every product that fits their axis, and list the best first."""
        scored = self._distance_scores(scans, np.zeros(len(scans), np.intp))
        ranked = sorted(((float(scores[0]), product) for product, scores in scored), key=lambda pair: pair[0])
        runs = sum(score <= 1 for score, _product in ranked) + NEAREST_REFUSALS
        matches = [
            ProductMatch(product, self._predictor(product).predict_sample(scans) if place < runs else None)
            for place, (_score, product) in enumerate(ranked)
        ]
        return sorted(matches, key=ProductMatch.rank)

    def confusions(self) -> list[Confusion]:
        """Try each method's kept samples, of its product and of foreign materials, and list those that pass."""
        found = []
        for product in self.products:
            for samples in _kept(product_method_file(self._lab, product)):
                material = product._replace(named=samples.material) if samples.is_foreign else product
                tried = int(samples.sample_of_scan[-1]) + 1
                found += [
                    Confusion(material, other, accepted, tried, samples.is_foreign)
                    for other, accepted in self._accepted(samples).most_common()
                    if accepted
                ]
        return found

    def _accepted(self, samples: _Samples) -> Counter[LabProduct]:
        """Count the samples that each product accepts, other than the one that they are."""
        accepted: Counter[LabProduct] = Counter()
        for product, scores in self._distance_scores(samples.scans, samples.sample_of_scan):
            is_itself = product.name == samples.material.name or (
                samples.is_foreign and spellings_of(product.named) & spellings_of(samples.material)
            )
            if not is_itself and np.any(scores <= 1):
                answers = self._predictor(product).predict(samples.scans, samples.sample_of_scan)
                accepted[product] = sum(answer.identity == IdentityStatus.MATCH for answer in answers)
        return accepted

    def _distance_scores(self, scans: Spectra, sample_of_scan: Indices) -> Iterator[tuple[LabProduct, Floats]]:
        counts = np.bincount(sample_of_scan)
        for grid, tests in self._tests.items():
            try:
                views = Views(np.nan_to_num(sample_means(grid.project(scans), sample_of_scan)))
            except GridError:
                continue
            yield from ((test.product, test.scores(views, counts)) for test in tests)

    def _predictor(self, product: LabProduct) -> Predictor:
        if product.name not in self._predictors:
            self._predictors[product.name] = Predictor(product_method_file(self._lab, product))
        return self._predictors[product.name]


def product_library(lab: Lab, instrument: Instrument | None = None) -> ProductLibrary:
    """Return the library of the products as they are now. It is built again whenever one is added or changed."""
    return _library(lab, tuple(products(lab, instrument)))


def _kept(method_file: MethodFile) -> Iterator[_Samples]:
    """Yield samples of a method's product and of each foreign material. One that keeps none has its known answers."""
    method = method_file.method
    if not method_file.has_samples:
        spectra = np.array([method.domain.normal.mean, *(known.spectrum for known in method.known_answers)])
        yield _spread_over(method, method.product, list(spectra[:, None]))
        return
    kept = kept_samples(method_file)
    yield _spread_over(method, method.product, _split(kept.scans, [sample.scans for sample in kept.listing.product]))
    foreign = _split(kept.foreign_scans, [sample.scans for sample in kept.listing.foreign])
    for material in method.foreign_materials:
        pairs = zip(kept.listing.foreign, foreign, strict=True)
        yield _spread_over(method, material, [scans for sample, scans in pairs if sample.material == material.name])


def _split(scans: Floats, counts: list[int]) -> list[Floats]:
    return np.split(scans, np.cumsum(counts, dtype=int))[:-1]


def _spread_over(method: Method, material: Named, samples: list[Floats]) -> _Samples:
    """Choose samples evenly from first to last, so that every season and origin has its share."""
    chosen = [samples[place] for place in np.linspace(0, len(samples) - 1, min(len(samples), MAX_TRIED), dtype=int)]
    return _Samples(
        Named(name=material.name, label=material.label, label_zh=material.label_zh),
        material is not method.product,
        spectra_on(method.grid, np.vstack(chosen), simulated=method.simulated),
        np.repeat(np.arange(len(chosen)), [len(scans) for scans in chosen]),
    )


@lru_cache(maxsize=1)
def _library(lab: Lab, members: tuple[LabProduct, ...]) -> ProductLibrary:
    return ProductLibrary(lab, members)
