"""A permutation test (Ojala and Garriga 2010): is a recipe better than the same recipe trained on shuffled labels?"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from herbscan.models.product import Product
from herbscan.models.spectra import Indices
from herbscan.training.compare.entries import Entry
from herbscan.training.compare.record import PermutationTest
from herbscan.training.compare.rounds import Round
from herbscan.training.compare.running import fit_and_answer, held_out
from herbscan.training.compare.targets import targets_of
from herbscan.training.learning.learner import Job
from herbscan.training.samples.data_set import DataSet


def shuffled_errors(
    entry: Entry,
    product: Product,
    data: DataSet,
    split: Callable[[DataSet], Sequence[Round]],
    count: int,
    job: Job,
    pool: Executor,
) -> dict[str, list[float]]:
    """By target. Splitting, outlier removal and tuning are all done again, since each looks at the labels."""
    learn = entry.recipe.learner()

    def once(number: int) -> dict[str, float]:
        donors = label_donors(data.groups, np.random.default_rng([job.seed, number]))
        shuffled = replace(data, contents=data.contents[donors], origins=data.origins[donors])
        rounds, own = split(shuffled), entry.view(shuffled)
        part, samples = job.part(1 / count / len(rounds)), held_out(rounds)
        outputs = np.vstack([fit_and_answer(learn, own, one, part)[1] for one in rounds])
        targets = filter(entry.learns, targets_of(product, shuffled))
        return {target.name: target.error(target.losses(outputs, samples), samples) for target in targets}

    errors = list(pool.map(once, range(count)))
    return {name: [one[name] for one in errors] for name in errors[0]}


def label_donors(groups: Indices, rng: np.random.Generator) -> Indices:
    """Whose labels each sample gets. A group takes all of its from one other, so that batches stay alike within."""
    order = np.lexsort((rng.random(len(groups)), groups))
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    donors = np.empty(len(groups), dtype=np.intp)
    for own, other in zip(members, rng.permutation(len(members)).tolist(), strict=True):
        donors[np.sort(own)] = np.resize(members[other], len(own))
    return donors


def judge(recipe: str, error: float, shuffled: Sequence[float]) -> PermutationTest:
    as_good = sum(other <= error for other in shuffled)
    return PermutationTest(
        recipe=recipe, error=error, shuffled_errors=shuffled, p_value=(as_good + 1) / (len(shuffled) + 1)
    )
