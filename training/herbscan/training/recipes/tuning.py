"""Makes a learner of an algorithm and a search: for each target it picks a chain, then a setting, on inner folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Chain, apply_chain
from herbscan.training.learning.anchors import round_to_float32
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.candidates import Pretreatment, basic_pretreatments
from herbscan.training.recipes.heads import Composed, Fit, Head, HeadModel, Linear, TrainingRows
from herbscan.training.recipes.pretreatments import unit_scaling
from herbscan.training.recipes.searches import SEARCHES, Setting, Space
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.splits import assign_folds
from herbscan.training.samples.stratified import stratified_order

INNER_FOLDS = 5
SEARCH_ROWS = 500
SEARCH_ROWS_PER_ORIGIN = 5
MAX_ROWS = 4000  # a kernel grows with the square of its rows, and libsvm's time faster still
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
    """A way to fit contents and origins, with the space of its settings. Its `learn` is a learner.

    `final_classify` replaces `classify` in the last fit, at the setting that was found with `classify`.
    """

    regress: Fit
    classify: Fit
    space: Space
    scout: Scout
    final_classify: Fit | None = None
    most_rows: int = MAX_ROWS

    def learn(self, data: DataSet, job: Job, search: str = "grid") -> list[HeadModel]:
        targets = _targets(data, job.seed)
        return [self._learn_one(target, search, job.part(1 / len(targets))) for target in targets]

    def _learn_one(self, target: "_TuningTarget", search: str, job: Job) -> HeadModel:
        if not target.varies:
            job.advance(1)
            return HeadModel((), target.constant())
        pretreatments = _candidates(target.data)
        pretreatment = pretreatments[
            int(target.scout_losses(pretreatments, self.scout, job.part(SCOUTING_SHARE)).argmin())
        ]
        fit, validation = self.classify if target.is_origin else self.regress, target.validation(pretreatment)
        setting = SEARCHES[search](
            lambda candidate: validation.loss(fit, candidate), self.space, job.part(SEARCH_SHARE)
        )
        chain, rows = target.rows(pretreatment, self.most_rows)
        y = target.y[: self.most_rows]
        head = (
            (self.final_classify or fit)(rows, y, setting)
            if target.is_origin
            else target.rescaled(fit(rows, y, setting))
        )
        job.advance(1 - SCOUTING_SHARE - SEARCH_SHARE)
        return HeadModel(chain, head)


def best_pretreatment(data: DataSet, scout: Scout, job: Job) -> Pretreatment:
    """Return the pretreatment with the least geometric mean of the scout's losses over the targets."""
    pretreatments, targets = _candidates(data), [target for target in _targets(data, job.seed) if target.varies]
    losses = [target.scout_losses(pretreatments, scout, job.part(1 / len(targets))) for target in targets]
    if not targets:
        job.advance(1)
    return pretreatments[int(np.argmin(sum(np.log(loss + 1e-12) for loss in losses)))]


def inner_folds(data: DataSet, samples: Indices, seed: int) -> Indices:
    """Return the fold of each of `samples`, which may repeat. A lone group is split by sample."""
    subset = data.take(np.isin(np.arange(len(data)), samples))
    if len(np.unique(subset.groups)) == 1:
        subset = replace(subset, groups=np.arange(len(subset)))
    return assign_folds(subset, INNER_FOLDS, seed)[np.unique(samples, return_inverse=True)[1]]


def most_search_rows(data: DataSet) -> int:
    return max(SEARCH_ROWS, SEARCH_ROWS_PER_ORIGIN * data.n_origins)


def _candidates(data: DataSet) -> list[Pretreatment]:
    return [Pretreatment((), 0, True)] if data.is_prepared else basic_pretreatments(data.grid)


def classification_loss(scores: Floats, one_hot: Floats, near_miss_weight: float, margin_scale: float) -> float:
    """Count the mistakes, and in part the margins within about `margin_scale`, since counts of mistakes often tie."""
    margins = scores[one_hot > 0] - np.where(one_hot > 0, -np.inf, scores).max(axis=1)
    return float((margins <= 0).sum() + near_miss_weight * (1 - np.tanh(margins / margin_scale)).sum())


def varies(y: Floats) -> bool:
    """Return whether the rows of `y` are not all equal."""
    return bool((y != y[:1]).any())


@dataclass(frozen=True)
class _InnerValidation:
    """Scores a setting on inner folds. Each holds its training rows and targets, then the held-out ones."""

    folds: list[tuple[TrainingRows, Floats, Floats, Floats]]
    is_origin: bool

    def loss(self, fit: Fit, setting: Setting) -> float:
        return sum(self._loss(fit(rows, y, setting).apply(x), truth) for rows, y, x, truth in self.folds)

    def _loss(self, predicted: Floats, truth: Floats) -> float:
        if self.is_origin:
            return classification_loss(predicted, truth, NEAR_MISS_WEIGHT, predicted.std() or 1)
        return float(((predicted - truth) ** 2).sum())


@dataclass(frozen=True, eq=False)
class _TuningTarget:
    """A standardised content or one-hot origins, for the training rows that have a value, in stratified order."""

    data: DataSet
    row_indices: Indices  # of those rows
    y: Floats
    seed: int
    centre_and_spread: tuple[float, float] | None = None

    @property
    def is_origin(self) -> bool:
        return self.centre_and_spread is None

    @property
    def varies(self) -> bool:
        return varies(self.y)

    def rescaled(self, head: Head) -> Head:
        """Return `head` with its output in the content's own units."""
        centre, spread = self.centre_and_spread or (0, 1)
        return Composed(head, Linear(np.full((1, 1), spread), np.full(1, centre)))

    def constant(self) -> Head:
        """Return a head that always predicts the mean."""
        values = self.y.sum(axis=0) / max(len(self.y), 1)
        head = Linear(np.zeros((len(self.data.grid.axis), len(values))), values)
        return head if self.is_origin else self.rescaled(head)

    def rows(self, pretreatment: Pretreatment, most_rows: int) -> tuple[Chain, TrainingRows]:
        """Return the fitted chain, and the first `most_rows` rows after it."""
        (spectra, sample_of_row), used = self.data.training_rows(), self.row_indices[:most_rows]
        x = apply_chain(pretreatment.chain, spectra[used])
        scaling, groups = unit_scaling(x, pretreatment.power), self.data.groups[sample_of_row[used]]
        return (*pretreatment.chain, scaling), TrainingRows(round_to_float32(scaling.apply(x)), groups, self.seed)

    def validation(self, pretreatment: Pretreatment) -> _InnerValidation:
        most_rows = most_search_rows(self.data)
        rows, y = self.rows(pretreatment, most_rows)[1], self.y[:most_rows]
        folds = inner_folds(self.data, self.data.training_rows()[1][self.row_indices[:most_rows]], self.seed)
        # Where the training targets are all equal, every setting gives the same answer.
        splits = [held for held in folds == np.unique(folds)[:, None] if varies(y[~held])]
        return _InnerValidation(
            [(rows.take(~held), y[~held], rows.x[held], y[held]) for held in splits], self.is_origin
        )

    def scout_losses(self, pretreatments: Sequence[Pretreatment], scout: Scout, job: Job) -> Floats:
        """Return the scout's least loss on each pretreatment."""
        fit, losses = scout.classify if self.is_origin else scout.regress, np.zeros(len(pretreatments))
        for index, pretreatment in enumerate(pretreatments):
            if len(pretreatments) > 1:
                validation = self.validation(pretreatment)
                losses[index] = min(validation.loss(fit, setting) for setting in scout.settings)
            job.advance(1 / len(pretreatments))
        return losses


def _targets(data: DataSet, seed: int) -> list[_TuningTarget]:
    sample_of_row = data.training_rows()[1]
    order = stratified_order(data.origins[sample_of_row], seed)

    def target(values: Floats, centre_and_spread: tuple[float, float] | None = None) -> _TuningTarget:
        known = order[~np.isnan(values[sample_of_row[order], 0])]
        return _TuningTarget(data, known, values[sample_of_row[known]], seed, centre_and_spread)

    standard, centres, spreads = data.standardised_contents()
    targets = [target(standard[:, [n]], (centres[n], spreads[n])) for n in range(data.n_contents)]
    return [*targets, target(data.one_hot_origins)] if data.n_origins else targets
