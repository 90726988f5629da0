"""The default `svm`: autoscaled spectra, settings from the screened search, and one model for all targets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, ColumnScaling, Views, apply_chain
from herbscan.training.learning.anchors import Anchors, round_to_float32
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.pretreatments import candidate_chains
from herbscan.training.recipes.svm.machines import Machine, Regressor
from herbscan.training.recipes.svm.search import SvmSetting, SvmTarget, mean_square_distances, screened_search
from herbscan.training.recipes.tuning import MAX_ROWS, inner_folds, most_search_rows
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.stratified import stratified_order

FINAL_ITERATION_FACTOR = 10
SEARCH_SHARE = 0.8
UNTUNED = SvmSetting(chain=(), gamma=0.1, cost=10)


@dataclass(frozen=True)
class TargetMachine:
    """One target's machine, and the indices of its support vectors among those stored for its chain."""

    machine: Machine
    chain: Chain
    gamma: float
    support_indices: Indices


@dataclass(frozen=True)
class SvmModel:
    """The machines of all targets.

    Those on the same chain share their vectors, which are stored as float32. All arithmetic is in float64.
    """

    vectors: dict[Chain, Floats]
    members: Sequence[TargetMachine]

    def predict(self, views: Views) -> Floats:
        distances = {chain: mean_square_distances(views[chain], vectors) for chain, vectors in self.vectors.items()}
        return np.hstack(
            [
                member.machine.apply(np.exp(-member.gamma * distances[member.chain][:, member.support_indices]))
                for member in self.members
            ]
        )

    def export(self, graph: GraphBuilder) -> str:
        squares = {chain: Anchors(vectors).export(graph, graph.view(chain)) for chain, vectors in self.vectors.items()}
        outputs = []
        for member in self.members:
            to_support = graph.node("Gather", squares[member.chain], member.support_indices, axis=1)
            factor = -member.gamma / self.vectors[member.chain].shape[1]
            outputs.append(member.machine.export(graph, graph.node("Exp", graph.node("Mul", to_support, factor))))
        return graph.node("Concat", *outputs, axis=1)


def learn(data: DataSet, job: Job) -> list[SvmModel]:
    rows, sample_of_row = data.training_rows()
    standard, centres, spreads = data.standardised_contents()
    targets = [SvmTarget(column[sample_of_row, None], is_origin=False) for column in standard.T]
    targets += [SvmTarget(data.one_hot_origins[sample_of_row], is_origin=True)] if data.n_origins else []
    if not targets:
        job.advance(1)
        return []

    order = stratified_order(data.origins[sample_of_row], job.seed)
    known = [order[~np.isnan(target.values[order, 0])][:MAX_ROWS] for target in targets]
    settings = _tune(data, targets, known, job.part(SEARCH_SHARE))

    vectors: dict[Chain, Floats] = {}
    members: dict[int, TargetMachine] = {}
    for chain in dict.fromkeys(setting.chain for setting in settings):
        indices = [index for index, setting in enumerate(settings) if setting.chain == chain]
        pool = np.unique(np.concatenate([order[:1], *(known[index] for index in indices)]))
        x = apply_chain(chain, rows[pool])
        scaling = ColumnScaling.fit(x, power=_scaling_power(data))
        x = round_to_float32(scaling.apply(x))
        fitted = {}
        for index in indices:
            indices_in_pool = np.searchsorted(pool, known[index] if len(known[index]) else order[:1])
            machine = _fit(x[indices_in_pool], targets[index].take(known[index]), settings[index])
            if index < data.n_contents and isinstance(machine, Regressor):
                machine = machine.rescaled(centres[index], spreads[index])
            fitted[index] = machine, indices_in_pool[machine.support]
            job.advance((1 - SEARCH_SHARE) / len(targets))
        stored = np.unique(np.concatenate([support for _, support in fitted.values()]))
        vectors[(*chain, scaling)] = x[stored]
        for index, (machine, support) in fitted.items():
            members[index] = TargetMachine(
                machine, (*chain, scaling), settings[index].gamma, np.searchsorted(stored, support)
            )
    return [SvmModel(vectors, [members[index] for index in sorted(members)])]


def _tune(data: DataSet, targets: Sequence[SvmTarget], known: Sequence[Indices], job: Job) -> list[SvmSetting]:
    """Choose each target's setting. Targets with the same gaps are searched together, and share their kernels."""
    rows, sample_of_row = data.training_rows()
    most_rows = most_search_rows(data)
    by_rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, target in enumerate(targets):
        if target.take(known[index]).varies:
            by_rows[tuple(known[index][:most_rows])].append(index)

    settings = [UNTUNED] * len(targets)
    for row_indices, indices in by_rows.items():
        used = np.array(row_indices)
        folds = inner_folds(data, sample_of_row[used], job.seed)
        taken = [targets[index].take(used) for index in indices]
        chains, part = candidate_chains(data), job.part(1 / len(by_rows))
        best = screened_search(rows[used], folds, chains, taken, part, _scaling_power(data))
        for index, setting in zip(indices, best, strict=True):
            settings[index] = setting
    if not by_rows:
        job.advance(1)
    return settings


def _scaling_power(data: DataSet) -> float:
    return 0 if data.is_prepared else 1


def _fit(x: Floats, target: SvmTarget, setting: SvmSetting) -> Machine:
    if not target.varies:
        return Regressor.constant(target.values.sum(axis=0) / max(len(target.values), 1))
    kernel = mean_square_distances(x, x)
    kernel *= -setting.gamma
    return target.fit(np.exp(kernel, out=kernel), setting, FINAL_ITERATION_FACTOR)
