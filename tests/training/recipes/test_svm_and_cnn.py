"""What both recipes promise as learners."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from herbscan.training.learning.learner import Job
from herbscan.training.recipes import cnn, svm
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN
from tests.training.recipes.made_up import answers, mixtures, relative_errors

pytestmark = pytest.mark.filterwarnings("ignore:Solver terminated early", "ignore:The number of unique classes")


@pytest.fixture(params=["svm", "cnn"])
def answer(request):
    learn, tolerance = (svm.learn, 1e-6) if request.param == "svm" else (partial(cnn.learn, epochs=6), 1e-4)
    return lambda data, new=None, job=None: answers(learn(data, job or Job()), (new or data).means, tolerance)


@pytest.mark.parametrize(
    "shape", [{}, {"n_origins": 2}, {"n_samples": 30, "n_scans": 2}, {"n_points": 15}, {"features": True}], ids=str
)
def test_new_samples_get_their_contents_and_origin(answer, shape):
    new = mixtures(**shape, seed=1)
    predicted = answer(mixtures(**shape), new)
    assert (relative_errors(predicted, new) < 0.4).all()
    assert (predicted[:, 2:].argmax(axis=1) == new.origins).all()


def test_gaps_are_left_out_and_not_read_as_numbers(answer):
    data, new = mixtures(72), mixtures(seed=1)
    data.contents[::2, 0] = data.contents[1::4, 1] = np.nan
    data.origins[:20] = UNKNOWN_ORIGIN
    predicted = answer(data, new)
    assert (relative_errors(predicted, new) < 0.4).all()
    assert (predicted[:, 2:].argmax(axis=1) == new.origins).all()


def test_contents_or_origins_alone(answer):
    data = mixtures(12)
    assert answer(data.only_contents()).shape == (12, 2)
    assert answer(data.only_origins()).shape == (12, 3)


def test_an_absent_origin_never_wins_and_a_lone_sample_is_no_obstacle(answer):
    whole = mixtures(n_origins=4)
    data = whole.take((whole.origins % 2 == 0) | (np.arange(48) == 3)).only_origins()
    found = answer(data, whole).argmax(axis=1)
    assert 1 not in found
    assert (found[::2] == whole.origins[::2]).all()


def test_a_fold_with_nothing_to_learn_still_answers(answer):
    data = replace(mixtures(12), contents=np.full((12, 2), [7.0, np.nan]), origins=np.full(12, 2))
    predicted = answer(data)
    assert predicted[:, 0] == pytest.approx(7)
    assert (predicted[:, 2:].argmax(axis=1) == 2).all()
    assert answer(replace(data, origins=np.full(12, UNKNOWN_ORIGIN))).shape == (12, 5)


@pytest.mark.parametrize(("n_samples", "n_points"), [(1, 30), (2, 30), (9, 1), (9, 3), (9, 16)])
def test_the_smallest_tables_train_even_as_one_group(answer, n_samples, n_points):
    data = replace(mixtures(n_samples, n_points), groups=np.zeros(n_samples, dtype=int))
    assert answer(data).shape == (n_samples, 5)


def test_a_seed_gives_the_same_model_on_parallel_threads(answer):
    data, state = mixtures(15), torch.get_rng_state()
    alone = answer(data)
    assert torch.equal(torch.get_rng_state(), state)
    with ThreadPoolExecutor(3) as pool:
        first, other, second = pool.map(lambda seed: answer(data, job=Job(seed)), [0, 1, 0])
    assert np.array_equal(first, alone)
    assert np.array_equal(second, alone)
    assert not np.array_equal(other, alone)


def test_progress_comes_in_small_shares_that_add_up_to_one(answer):
    shares, data = [], mixtures(20)
    data.contents[:5, 0] = np.nan
    answer(data, job=Job(advance=shares.append))
    assert sum(shares) == pytest.approx(1)
    assert max(shares) < 0.1
