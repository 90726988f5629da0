"""The tuned PLS model that every method is compared with in its validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herbscan.training.learning.learner import Job, Model
from herbscan.training.recipes import Recipe, pls
from herbscan.training.recipes.heads import HeadModel
from herbscan.training.recipes.preparation import prepared_data
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.stratified import stratified_order

BASELINE = Recipe("pls")
SCREENING_SAMPLES = 400


def learn_baseline(data: DataSet, job: Job) -> Sequence[Model]:
    """Fit the `pls` recipe. A large set chooses each chain on a part, and the number of factors on all samples."""
    if len(data) <= 2 * SCREENING_SAMPLES or data.is_fused:
        return BASELINE.learner()(data, job)
    is_screened = np.zeros(len(data), dtype=bool)
    is_screened[stratified_order(data.origins, job.seed)[:SCREENING_SAMPLES]] = True
    screened = pls.learn(data.take(is_screened), job.part(0.5))

    targets = [replace(data.only_contents(), contents=column[:, None]) for column in data.contents.T]
    targets += [data.only_origins()] if data.n_origins else []
    models = []
    for chosen, target in zip(screened, targets, strict=True):
        (model,) = pls.learn(prepared_data(chosen.chain, target), job.part(0.5 / len(targets)))
        models.append(HeadModel((*chosen.chain, *model.chain), model.head))
    return models
