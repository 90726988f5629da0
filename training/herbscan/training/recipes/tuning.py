"""Makes a learner of an algorithm and a search: for each target it picks a chain, then a setting, on inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, apply_chain
from herbscan.training.learning.kernel_maths import as_stored
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.heads import Fit, Head, HeadModel, Linear, Rows, Then
from herbscan.training.recipes.pretreatments import unit_scaling
from herbscan.training.recipes.searches import SEARCHES, Setting, Space
from herbscan.training.recipes.views import Look, plain_looks
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.splits import assign_folds, rows_by_priority

INNER_FOLDS = 5
SEARCH_ROWS = 500
SEARCH_ROWS_PER_ORIGIN = 5
MOST_ROWS = 4000  # a kernel grows with the square of its rows, and libsvm's time faster still
NEAR_MISS_WEIGHT = 0.25
SCOUTING_SHARE, SEARCH_SHARE = 0.2, 0.7


@dataclass(frozen=True)
class Scout:
    """A quick learner that ranks chains as a slow one would. Each chain counts at the best of these settings."""

    regress: Fit
    classify: Fit
    settings: Sequence[Setting]


@dataclass(frozen=True)
class Algorithm:
    """`finish` takes over from `classify` for the last fit, at the setting that was found with `classify`."""

    regress: Fit
    classify: Fit
    space: Space
    scout: Scout
    finish: Fit | None = None
    most_rows: int = MOST_ROWS

    def learn(self, data: DataSet, job: Job, search: str = "grid") -> list[HeadModel]:
        targets = _targets(data, job.seed)
        return [self._learn_one(target, search, job.part(1 / len(targets))) for target in targets]

    def _learn_one(self, target: "_Target", search: str, job: Job) -> HeadModel:
        if not target.varies:
            job.advance(1)
            return HeadModel((), target.constant())
        looks = _looks(target.data)
        look = looks[int(target.scouted(looks, self.scout, job.part(SCOUTING_SHARE)).argmin())]
        fit, trial = self.classify if target.is_origin else self.regress, target.trial(look)
        setting = SEARCHES[search](lambda tried: trial.loss(fit, tried), self.space, job.part(SEARCH_SHARE))
        chain, rows = target.rows(look, self.most_rows)
        y = target.y[: self.most_rows]
        head = (self.finish or fit)(rows, y, setting) if target.is_origin else target.rescaled(fit(rows, y, setting))
        job.advance(1 - SCOUTING_SHARE - SEARCH_SHARE)
        return HeadModel(chain, head)


def best_look(data: DataSet, scout: Scout, job: Job) -> Look:
    """The one that suits all the targets best together."""
    looks, targets = _looks(data), [target for target in _targets(data, job.seed) if target.varies]
    losses = [target.scouted(looks, scout, job.part(1 / len(targets))) for target in targets]
    if not targets:
        job.advance(1)
    return looks[int(np.argmin(sum(np.log(loss + 1e-12) for loss in losses)))]


def inner_folds(data: DataSet, samples: Indices, seed: int) -> Indices:
    """The fold of each of `samples`, which may repeat. Within a lone group, only a sample's scans stay together."""
    subset = data.take(np.isin(np.arange(len(data)), samples))
    if len(np.unique(subset.groups)) == 1:
        subset = replace(subset, groups=np.arange(len(subset)))
    return assign_folds(subset, INNER_FOLDS, seed)[np.unique(samples, return_inverse=True)[1]]


def most_search_rows(data: DataSet) -> int:
    return max(SEARCH_ROWS, SEARCH_ROWS_PER_ORIGIN * data.n_origins)


def _looks(data: DataSet) -> list[Look]:
    return [Look((), 0, True)] if data.is_prepared else plain_looks(data.grid)


def _varies(y: Floats) -> bool:
    return bool((y != y[:1]).any())


@dataclass(frozen=True)
class _Trial:
    """For each inner fold: the rows seen and their targets, then those held out and theirs."""

    folds: list[tuple[Rows, Floats, Floats, Floats]]
    is_origin: bool

    def loss(self, fit: Fit, setting: Setting) -> float:
        return sum(self._loss(fit(rows, y, setting).decide(x), truth) for rows, y, x, truth in self.folds)

    def _loss(self, found: Floats, truth: Floats) -> float:
        """For origins it counts mistakes, and near misses in part, since mistakes often tie."""
        if not self.is_origin:
            return float(((found - truth) ** 2).sum())
        lead = found[truth > 0] - np.where(truth > 0, -np.inf, found).max(axis=1)
        return float((lead <= 0).sum() + NEAR_MISS_WEIGHT * (1 - np.tanh(lead / (found.std() or 1))).sum())


@dataclass(frozen=True, eq=False)
class _Target:
    """A standardised content or one-hot origins, for the training rows that have a value, the most needed first."""

    data: DataSet
    numbers: Indices  # of those rows
    y: Floats
    seed: int
    centre_and_spread: tuple[float, float] | None = None

    @property
    def is_origin(self) -> bool:
        return self.centre_and_spread is None

    @property
    def varies(self) -> bool:
        return _varies(self.y)

    def rescaled(self, head: Head) -> Head:
        centre, spread = self.centre_and_spread or (0, 1)
        return Then(head, Linear(np.full((1, 1), spread), np.full(1, centre)))

    def constant(self) -> Head:
        values = self.y.sum(axis=0) / max(len(self.y), 1)
        head = Linear(np.zeros((len(self.data.grid.axis), len(values))), values)
        return head if self.is_origin else self.rescaled(head)

    def rows(self, look: Look, most_rows: int) -> tuple[Chain, Rows]:
        (spectra, sample_of_row), used = self.data.training_rows(), self.numbers[:most_rows]
        x = apply_chain(look.chain, spectra[used])
        scaling, groups = unit_scaling(x, look.power), self.data.groups[sample_of_row[used]]
        return (*look.chain, scaling), Rows(as_stored(scaling.apply(x)), groups, self.seed)

    def trial(self, look: Look) -> _Trial:
        most_rows = most_search_rows(self.data)
        rows, y = self.rows(look, most_rows)[1], self.y[:most_rows]
        folds = inner_folds(self.data, self.data.training_rows()[1][self.numbers[:most_rows]], self.seed)
        # Where the rows seen are all alike, every setting gives the same answer.
        splits = [held for held in folds == np.unique(folds)[:, None] if _varies(y[~held])]
        return _Trial([(rows.take(~held), y[~held], rows.x[held], y[held]) for held in splits], self.is_origin)

    def scouted(self, looks: Sequence[Look], scout: Scout, job: Job) -> Floats:
        fit, losses = scout.classify if self.is_origin else scout.regress, np.zeros(len(looks))
        for number, look in enumerate(looks):
            if len(looks) > 1:
                trial = self.trial(look)
                losses[number] = min(trial.loss(fit, setting) for setting in scout.settings)
            job.advance(1 / len(looks))
        return losses


def _targets(data: DataSet, seed: int) -> list[_Target]:
    sample_of_row = data.training_rows()[1]
    order = rows_by_priority(data.origins[sample_of_row], seed)

    def target(values: Floats, centre_and_spread: tuple[float, float] | None = None) -> _Target:
        known = order[~np.isnan(values[sample_of_row[order], 0])]
        return _Target(data, known, values[sample_of_row[known]], seed, centre_and_spread)

    standard, centres, spreads = data.standard_contents()
    targets = [target(standard[:, [n]], (centres[n], spreads[n])) for n in range(data.n_contents)]
    return [*targets, target(data.one_hot_origins)] if data.n_origins else targets
