"""From a study to a method file: train, validate, calibrate, export."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from herbscan.models.engine import with_sums
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method import Domain, Method, NeighbourRule
from herbscan.models.method_file import pack_method
from herbscan.models.spectra import Floats, Indices
from herbscan.training.calibration import calibrate, reference_contents
from herbscan.training.domain import distances, knn
from herbscan.training.domain.normal import describe_normal, repack_limit
from herbscan.training.learning.cross_validation import CrossValidation, HeldOut, predict
from herbscan.training.learning.export import export
from herbscan.training.learning.learner import Learner
from herbscan.training.learning.workers import workers
from herbscan.training.reading.study import FEWEST_GROUPS, Study
from herbscan.training.recipes import RECIPES, Recipe
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.splits import assign_folds
from herbscan.training.samples.twins import find_twins, join_twins
from herbscan.training.validation.importance import importance
from herbscan.training.validation.of_training import Evidence, validate_training
from herbscan.training.validation.record import Validation

KNOWN_ANSWERS = 3
FEWEST_TO_FIT = 5
BASELINE = RECIPES["pls"]


@dataclass(frozen=True)
class Fitted:
    content: bytes  # of the method file
    method: Method
    validation: Validation


def fit(
    study: Study,
    recipe: Recipe,
    origin_recipe: Recipe | None = None,
    *,
    neighbours: NeighbourRule | None = None,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Fitted:
    """The same study, recipes and seed give the same bytes. `advance` is told each further share of the work.

    With `neighbours`, that rule is the domain in place of the usual distances.
    """
    twins = _twins(study.data)
    study = replace(study, data=join_twins(study.data, twins))
    data, product, origin_recipe = study.data, study.product, origin_recipe or recipe
    recipe = recipe.for_contents
    tasks = (
        [(recipe, data)]
        if origin_recipe == recipe
        else [(recipe, data.only_contents()), (origin_recipe, data.only_origins())]
    )
    tasks = [(way, targets) for way, targets in tasks if targets.n_contents + targets.n_origins]
    folds = assign_folds(
        data, min((way.validation_folds for way, _targets in tasks), default=recipe.validation_folds), seed
    )
    _require_balance(study, folds)
    learners = [(way.learner(), targets) for way, targets in tasks]

    with workers(seed, advance) as (pool, job):
        runs = [CrossValidation(learn, targets, folds, job.part(0.8 / len(tasks)), pool) for learn, targets in learners]
        domain_run = CrossValidation(_domain_learner(neighbours), data, folds, job.part(0.05 if tasks else 0.9), pool)
        baseline_runs = runs
        if any(way != BASELINE for way, _targets in tasks):
            baseline_runs = [CrossValidation(BASELINE.learner(), data, folds, job.part(0.05), pool, keep=False)]
        normal = pool.submit(describe_normal, data)

        models = [model for run in runs for model in run.models()]
        files = {f"model{number}.onnx": model for number, model in enumerate(models)}
        files["domain.onnx"] = domain_run.models()[0]
        exports = [pool.submit(export, model, file, data.scans) for file, model in files.items()]

        def shown_outputs(spectra: Floats) -> Floats:
            measured, scores = np.split(predict(models, spectra), [data.n_contents], axis=1)
            return np.hstack([with_sums(product, measured), scores])

        stretches = importance(shown_outputs, data, seed) if models else (np.empty(0), np.empty((0, 0)))
        held_out = reduce(HeldOut.beside, (run.held_out() for run in (*runs, domain_run)))
        pls_outputs = np.hstack([np.empty((len(data), 0)), *(run.held_out().of_means for run in baseline_runs)])
        graphs, contents = zip(*(future.result() for future in exports), strict=True)

        method = Method(
            version=study.version,
            product=product,
            content_recipe=recipe.name if data.n_contents else None,
            origin_recipe=origin_recipe.name if data.n_origins else None,
            simulated=study.simulated,
            grid=data.grid,
            usual_scans=data.usual_scans,
            models=graphs[:-1],
            domain=Domain(
                graph=graphs[-1],
                normal=normal.result(),
                repack_limit=None if data.is_fused else repack_limit(data),
                neighbours=neighbours,
            ),
            **vars(calibrate(product, data, held_out, np.ones(len(data), dtype=bool))),
        )
        validation = validate_training(study, method, Evidence(folds, seed, twins, held_out, pls_outputs, *stretches))
        known = data.means[np.linspace(0, len(data) - 1, KNOWN_ANSWERS).astype(int)]
        content = pack_method(method, dict(zip(files, contents, strict=True)), validation.model_dump_json(), known)
    return Fitted(content, method, validation)


def _twins(data: DataSet) -> list[list[int]]:
    """A spectrum that two samples share in just one fused table is a leak too."""
    spectral = [table for _cut, table in data.tables() if data.is_fused and table.grid.is_spectral]
    found = dict.fromkeys(tuple(samples) for table in (data, *spectral) for samples in find_twins(table))
    return list(map(list, found))


def _domain_learner(neighbours: NeighbourRule | None) -> Learner:
    if neighbours is None:
        return distances.learn
    return partial(knn.learn, neighbours)


def _require_balance(study: Study, folds: Indices) -> None:
    """Whichever fold is held out, the rest must hold enough to learn each target from."""
    data = study.data
    if folds.max() + 1 < FEWEST_GROUPS:
        raise HerbscanError(
            _(
                "Nearly all samples or groups share spectra with each other, so none can be held out to validate on. "
                "Remove the copies."
            )
        )
    names = [content.name for content in study.product.contents]
    known = dict(zip(names, ~np.isnan(reference_contents(study.product, data.contents).T), strict=True))
    if data.n_origins:
        known[study.origin_column or "origin"] = data.origins >= 0
    if len(data) - np.bincount(folds).max() < FEWEST_TO_FIT:
        raise HerbscanError(
            _(
                "Nearly all samples lie in one group, so they cannot be validated on the others. "
                "Add samples from other groups, or train without --group."
            )
        )
    for name, has_value in known.items():
        if has_value.sum() - np.bincount(folds[has_value]).max() < FEWEST_TO_FIT:
            raise HerbscanError(
                _(
                    "Nearly all samples with a value for {name} lie in one group, so it cannot be validated on the "
                    "others. Add samples from other groups, or train without --group.",
                    name=name,
                )
            )
