"""From a study to a method file: train, validate, calibrate, export."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import cast

import numpy as np

from herbscan.models.common.errors import HerbscanError
from herbscan.models.derivation import Ancestor
from herbscan.models.engine import with_sums
from herbscan.models.language import _
from herbscan.models.method import Domain, Method, NeighbourRule
from herbscan.models.method_file import pack_method
from herbscan.models.spectra import Floats, Indices
from herbscan.models.training_records.config import MIN_GROUPS
from herbscan.models.training_records.validation import ValidationRecord
from herbscan.training.authenticity.training import AuthenticityRun
from herbscan.training.calibration import Calibration, calibrate, reference_contents
from herbscan.training.domain import distances, knn
from herbscan.training.domain.contract import DomainModel
from herbscan.training.domain.normal import describe_normal, repack_limit
from herbscan.training.learning.cross_validation import CrossValidation, HeldOutPredictions, predict
from herbscan.training.learning.export import export
from herbscan.training.learning.workers import worker_pool
from herbscan.training.reading.keeping import samples_to_keep
from herbscan.training.reading.study import Study
from herbscan.training.reading.targets import MIN_TO_FIT
from herbscan.training.recipes import Recipe
from herbscan.training.recipes.baseline import BASELINE, learn_baseline
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.duplicates import find_duplicates, group_duplicates
from herbscan.training.samples.foreign_set import ForeignSet
from herbscan.training.samples.replicates import find_replicates, one_of_each
from herbscan.training.samples.splits import assign_folds
from herbscan.training.validation.importance import importance
from herbscan.training.validation.internal import CrossValidationOutputs, validate_training

KNOWN_ANSWERS = 3
BASELINE_SHARE, DOMAIN_SHARE, FINISHING_SHARE = 0.05, 0.05, 0.1  # of the progress; the rest is the recipes'


@dataclass(frozen=True)
class Fitted:
    """A trained method, its validation and its file's bytes."""

    content: bytes  # of the method file
    method: Method
    validation: ValidationRecord


def fit(
    study: Study,
    recipe: Recipe,
    origin_recipe: Recipe | None = None,
    *,
    neighbours: NeighbourRule | None = None,
    seed: int = 0,
    ancestors: Sequence[Ancestor] = (),
    advance: Callable[[float], None] = lambda share: None,
) -> Fitted:
    """Train, validate and pack a method.

    The same study, recipes and seed give the same bytes. `advance` is told each further share of the work.

    With `neighbours`, that rule is the domain in place of the usual distances.
    """
    twins, replicates = find_duplicates(study.data), find_replicates(study.data, study.ids)
    study = replace(study, data=group_duplicates(study.data, [*twins, *replicates]))
    data, product, origin_recipe = study.data, study.product, origin_recipe or recipe
    recipe = recipe.for_contents
    tasks = _tasks(data, recipe, origin_recipe)
    folds = assign_folds(
        data,
        min((task_recipe.validation_folds for task_recipe, _targets in tasks), default=recipe.validation_folds),
        seed,
    )
    _require_balance(study, folds)
    learners = [(task_recipe.learner(), targets) for task_recipe, targets in tasks]
    learn_domain = partial(knn.learn, neighbours) if neighbours else distances.learn
    baseline_share = BASELINE_SHARE if any(task_recipe != BASELINE for task_recipe, _targets in tasks) else 0
    foreign = study.foreign or ForeignSet.empty(len(data.grid.axis))
    left = 1 - baseline_share - DOMAIN_SHARE - FINISHING_SHARE
    authenticity_share = left if not tasks else left / 2 if len(foreign) else DOMAIN_SHARE
    task_share = (left - authenticity_share) / max(len(tasks), 1)

    with worker_pool(seed, advance) as (pool, job):
        runs = [CrossValidation(learn, targets, folds, job.part(task_share), pool) for learn, targets in learners]
        domain_run = CrossValidation(learn_domain, data, folds, job.part(DOMAIN_SHARE), pool)
        authenticity = AuthenticityRun(
            data, _update_numbers(study.ids, ancestors), foreign, folds, job.part(authenticity_share), pool
        )
        baseline_runs = runs
        if baseline_share:
            part = job.part(baseline_share)
            baseline_runs = [CrossValidation(learn_baseline, data, folds, part, pool, fit_final=False)]
        normal = pool.submit(describe_normal, data)

        models = [model for run in runs for model in run.models()]
        files = {f"model{number}.onnx": model for number, model in enumerate(models)}
        files["domain.onnx"] = domain_model = cast(DomainModel, domain_run.models()[0])
        files |= authenticity.models()
        exports = [pool.submit(export, model, file, data.scans) for file, model in files.items()]

        def shown_outputs(spectra: Floats) -> Floats:
            measured, scores = np.split(predict(models, spectra), [data.n_contents], axis=1)
            return np.hstack([with_sums(product, measured), scores])

        stretches = importance(shown_outputs, data, seed) if models else (np.empty(0), np.empty((0, 0)))
        held_out = reduce(HeldOutPredictions.concatenate, (run.held_out() for run in (*runs, domain_run)))
        pls_outputs = np.hstack([np.empty((len(data), 0)), *(run.held_out().of_means for run in baseline_runs)])
        graphs, contents = zip(*(future.result() for future in exports), strict=True)

        method = Method(
            version=study.config.version,
            product=product,
            content_recipe=recipe.name if data.n_contents else None,
            origin_recipe=origin_recipe.name if data.n_origins else None,
            simulated=study.simulated,
            grid=data.grid,
            usual_scans=data.usual_scans,
            models=graphs[: len(models)],
            domain=Domain(
                graph=graphs[len(models)],
                normal=normal.result(),
                repack_limit=None if data.is_fused else repack_limit(data),
                neighbours=neighbours,
                bound=domain_model.bound,
            ),
            authenticity=authenticity.record(graphs[len(models) + 1 :]),
            ancestors=ancestors,
            **vars(_calibration(study, held_out, replicates)),
        )
        validation = validate_training(
            study,
            method,
            CrossValidationOutputs(
                folds,
                seed,
                twins,
                replicates,
                held_out,
                authenticity.held_out,
                authenticity.specificity,
                models,
                pls_outputs,
                *stretches,
            ),
        )
        known = data.means[np.linspace(0, len(data) - 1, KNOWN_ANSWERS).astype(int)]
        kept = samples_to_keep(study).members()
        content = pack_method(
            method, dict(zip(files, contents, strict=True)), validation.model_dump_json(), known, kept
        )
    advance(FINISHING_SHARE)
    return Fitted(content, method, validation)


def _calibration(study: Study, held_out: HeldOutPredictions, replicates: list[list[int]]) -> Calibration:
    """Calibrate on every sample. Whether a target beats chance is judged with replicates counted once."""
    product, data = study.product, study.data
    calibration = calibrate(product, data, held_out, np.ones(len(data), dtype=bool))
    if not replicates:
        return calibration
    n_known = np.isfinite(data.contents).sum(axis=1) + (data.origins >= 0)
    best_known_first = (sorted(samples, key=lambda sample: -n_known[sample]) for samples in replicates)
    once = calibrate(product, data, held_out, one_of_each(len(data), best_known_first))
    contents = {
        name: content.model_copy(update={"usable": content.usable and once.contents[name].usable})
        for name, content in calibration.contents.items()
    }
    origin = calibration.origin
    if origin and once.origin:
        origin = origin.model_copy(update={"usable": origin.usable and once.origin.usable})
    return replace(calibration, contents=contents, origin=origin)


def stand_in_note(study: Study, recipe: Recipe) -> list[str]:
    """Return a note if another recipe learns the contents in place of the one that was asked for."""
    if not study.data.n_contents or recipe.for_contents.family == recipe.family:
        return []
    return [
        _(
            "{recipe} only tells origins apart, so {other} learns the contents.",
            recipe=recipe.family,
            other=recipe.for_contents.name,
        )
    ]


def _update_numbers(ids: Sequence[str], ancestors: Sequence[Ancestor]) -> Indices:
    """Return, for each sample, which of the method's updates added it, or 0."""
    numbers = {name: number for number, ancestor in enumerate(ancestors, 1) for name in ancestor.sample_ids}
    return np.array([numbers.get(name, 0) for name in ids], dtype=np.intp)


def _tasks(data: DataSet, for_contents: Recipe, for_origin: Recipe) -> list[tuple[Recipe, DataSet]]:
    """Pair each recipe with the targets that it learns. An identity method has none."""
    tasks = [(for_contents, data)]
    if for_origin != for_contents:
        tasks = [(for_contents, data.only_contents()), (for_origin, data.only_origins())]
    return [(recipe, targets) for recipe, targets in tasks if targets.n_contents + targets.n_origins]


def _require_balance(study: Study, folds: Indices) -> None:
    """Refuse folds that leave too few samples to learn a target from."""
    data = study.data
    if folds.max() + 1 < MIN_GROUPS:
        raise HerbscanError(
            _(
                "Nearly all samples or groups share spectra or replicates with each other, so none can be held out to "
                "validate on. Remove the copies, or give --group none."
            )
        )
    names = [content.name for content in study.product.contents]
    known = dict(zip(names, ~np.isnan(reference_contents(study.product, data.contents).T), strict=True))
    if data.n_origins:
        known[study.config.origin_column or "origin"] = data.origins >= 0
    if len(data) - np.bincount(folds).max() < MIN_TO_FIT:
        raise HerbscanError(
            _(
                "Nearly all samples lie in one group, so they cannot be validated on the others. "
                "Add samples from other groups, or give --group none."
            )
        )
    for name, has_value in known.items():
        if has_value.sum() - np.bincount(folds[has_value]).max() < MIN_TO_FIT:
            raise HerbscanError(
                _(
                    "Nearly all samples with a value for {name} lie in one group, so it cannot be validated on the "
                    "others. Add samples from other groups, or give --group none.",
                    name=name,
                )
            )
