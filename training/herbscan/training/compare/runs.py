"""Fits one recipe in each round of a comparison, and gathers its outputs for the held-out samples."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import FusedGrid
from herbscan.models.language import _
from herbscan.models.spectra import Floats, Indices
from herbscan.training.compare.candidates import ComparedRecipe
from herbscan.training.compare.rounds import SplitRound
from herbscan.training.compare.targets import ComparisonTarget
from herbscan.training.learning.cross_validation import predict
from herbscan.training.learning.learner import Job, Learner, LossCurve, Model
from herbscan.training.samples.data_set import DataSet
from herbscan.training.validation.importance import parts_of, with_part_of

SHUFFLED_ROWS = 400  # for each part, over all rounds


@dataclass(frozen=True)
class HeldOutPredictions:
    """One recipe's held-out outputs over all rounds, with its timing, loss curves and permutation importance."""

    outputs: Floats  # a row for each of `held_out_samples(rounds)`
    seconds: float
    curves: list[LossCurve]
    importance: dict[str, dict[str, float]]  # by target, then by part


@dataclass(frozen=True)
class _RoundFit:
    outputs: Floats
    seconds: float
    curves: list[LossCurve]
    shuffled_samples: Indices
    shuffled_outputs: list[Floats]  # unshuffled first, then for each part


def held_out_samples(rounds: Sequence[SplitRound]) -> Indices:
    """Return the test samples of every round in turn. A sample may repeat."""
    return np.concatenate([np.flatnonzero(round_.test) for round_ in rounds])


class RecipeRun:
    """One recipe's fits, which start in `pool` at once. Importance is measured for `importance_targets`."""

    def __init__(
        self,
        candidate: ComparedRecipe,
        data: DataSet,
        rounds: Sequence[SplitRound],
        job: Job,
        pool: Executor,
        importance_targets: Sequence[ComparisonTarget] = (),
    ) -> None:
        learn, data, round_job = candidate.recipe.learner(), candidate.view(data), job.part(1 / len(rounds))
        self._importance_targets = [target for target in importance_targets if candidate.learns(target)]
        self._parts = list(_named_parts(data))
        shuffled_rows = ceil(SHUFFLED_ROWS / len(rounds)) if importance_targets else 0
        self._fits = [
            pool.submit(_fit, learn, data, round_, round_job, round_ is rounds[0], shuffled_rows) for round_ in rounds
        ]

    def result(self) -> HeldOutPredictions:
        """Wait for the fits, and join their outputs."""
        fits = [fit.result() for fit in self._fits]
        samples = np.concatenate([fit.shuffled_samples for fit in fits])
        by_part = [np.vstack(outputs) for outputs in zip(*(fit.shuffled_outputs for fit in fits), strict=True)]
        errors = {
            target.name: np.array([target.error(target.losses(outputs, samples), samples) for outputs in by_part])
            for target in self._importance_targets
        }
        return HeldOutPredictions(
            outputs=np.vstack([fit.outputs for fit in fits]),
            seconds=float(np.mean([fit.seconds for fit in fits])),
            curves=fits[0].curves,
            importance={
                name: dict(
                    sorted(zip(self._parts, (error[1:] - error[0]).tolist(), strict=True), key=lambda pair: -pair[1])
                )
                for name, error in errors.items()
            },
        )


def fit_and_predict(learn: Learner, data: DataSet, round_: SplitRound, job: Job) -> tuple[Sequence[Model], Floats]:
    """Train on a round's training samples, and return the models and their outputs for its test samples."""
    models = learn(data.take(round_.train), job)
    outputs = predict(models, data.means[round_.test])
    if not np.isfinite(outputs).all():
        raise HerbscanError(_("Some of its answers are not numbers."))
    return models, outputs


def _named_parts(data: DataSet) -> dict[str, slice]:
    """Return the parts of the grid that are shuffled for importance, by their descriptions."""
    if not isinstance(grid := data.grid, FusedGrid):
        return {grid.describe(part.start, part.stop - 1): part for part in parts_of(grid)}
    return {
        f"{table.grid.describe(part.start, part.stop - 1)} ({table.name})": slice(
            offset + part.start, offset + part.stop
        )
        for table, (offset, _stop) in zip(grid.tables, grid.spans, strict=True)
        for part in parts_of(table.grid)
    }


def _fit(
    learn: Learner, data: DataSet, round_: SplitRound, job: Job, is_watched: bool, shuffled_rows: int
) -> _RoundFit:
    started, curves = time.thread_time(), list[LossCurve]()
    if is_watched:
        job = replace(job, report_curve=curves.append, monitored=data.take(round_.test))
    models, outputs = fit_and_predict(learn, data, round_, job)
    seconds = time.thread_time() - started
    if not shuffled_rows:
        return _RoundFit(outputs, seconds, curves, np.empty(0, dtype=np.intp), [])
    # Permutation importance (Breiman 2001) on held-out samples, which are repeated if they are few.
    rng = np.random.default_rng(job.seed)
    samples = np.resize(rng.permutation(np.flatnonzero(round_.test)), shuffled_rows)
    spectra, donors = data.means[samples], data.means[rng.permutation(samples)]
    shuffled = [predict(models, with_part_of(donors, spectra, part)) for part in _named_parts(data).values()]
    return _RoundFit(outputs, seconds, curves, samples, [predict(models, spectra), *shuffled])
