"""Gaussian naive Bayes, for origins."""

from dataclasses import dataclass

import numpy as np
from sklearn.naive_bayes import GaussianNB

from herbscan.models.spectra import Floats
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.recipes.heads import Linear, Rows, among_present
from herbscan.training.recipes.searches import Setting
from herbscan.training.recipes.tuning import Algorithm, Scout

LEAST_VARIANCE = 1e-12


@dataclass(frozen=True)
class Bayes:
    """Its scores are the log-likelihoods' gaps below the best, on a log scale.

    Neighbouring points repeat each other, so the gaps run into thousands and the plain probabilities are all 0 or 1.
    """

    of_squares: Floats
    of_values: Linear

    def decide(self, x: Floats) -> Floats:
        logs = x**2 @ self.of_squares + self.of_values.decide(x)
        scores: Floats = -np.log(1 + logs.max(axis=1, keepdims=True) - logs)
        return scores

    def export(self, graph: GraphBuilder, x: str) -> str:
        of_squares = graph.node("MatMul", graph.node("Mul", x, x), self.of_squares)
        logs = graph.node("Add", of_squares, self.of_values.export(graph, x))
        gaps = graph.node("Sub", graph.node("ReduceMax", logs, [1]), logs)
        return graph.node("Neg", graph.node("Log", graph.node("Add", gaps, 1.0)))


@among_present
def classify(rows: Rows, one_hot: Floats, setting: Setting) -> Bayes:
    bayes = GaussianNB(**setting).fit(rows.x, one_hot.argmax(axis=1))
    means, variances = bayes.theta_, np.maximum(bayes.var_, LEAST_VARIANCE)
    constants = np.log(bayes.class_prior_) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
    return Bayes(-0.5 / variances.T, Linear((means / variances).T, constants))


SCOUT = Scout(classify, classify, [{"var_smoothing": 1e-4}])
learn = Algorithm(classify, classify, {"var_smoothing": (1e-6, 1e-4, 1e-3, 1e-2, 0.1, 1.0)}, SCOUT).learn
