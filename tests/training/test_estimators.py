import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.utils.estimator_checks import parametrize_with_checks

from herbscan.training.estimators import AutoClassifier, AutoRegressor
from tests.training.tables import AXIS, made_up_table


@parametrize_with_checks([AutoRegressor(), AutoClassifier()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_on_spectra_the_regressor_is_as_good_as_pls():
    known, new = made_up_table(), made_up_table(seed=1)
    x, new_x, targets = known[AXIS].to_numpy(), new[AXIS].to_numpy(), ["oil", "water"]
    ours, theirs = (
        root_mean_squared_error(new[targets], model.fit(x, known[targets]).predict(new_x))
        for model in (AutoRegressor(), PLSRegression(5))
    )
    assert ours < 1.1 * theirs


def test_probabilities_are_sure_of_real_classes_and_not_of_random_ones():
    known, new = made_up_table(), made_up_table(seed=1)
    x, new_x = known[AXIS].to_numpy(), new[AXIS].to_numpy()
    assert log_loss(new.site, AutoClassifier().fit(x, known.site).predict_proba(new_x)) < 0.2
    shuffled = np.random.default_rng(0).permutation(known.site)
    assert AutoClassifier().fit(x, shuffled).predict_proba(new_x).max(axis=1).mean() < 0.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [2, 3, 12])
@pytest.mark.parametrize("columns", [1, 2, 30, 300])
@pytest.mark.parametrize("constant", ["nothing", "x", "y"])
def test_tiny_and_constant_inputs_give_sane_answers(rows, columns, constant):
    rng = np.random.default_rng(0)
    x = np.ones((rows, columns)) if constant == "x" else rng.normal(size=(rows, columns))
    y = np.full(rows, 0.3) if constant == "y" else rng.uniform(1, 2, rows)
    found = AutoRegressor().fit(x, y).predict(x)
    assert np.all(abs(found - y.mean()) <= np.ptp(y) + 1e-9)
    if constant != "y":
        assert np.allclose(AutoClassifier().fit(x, np.arange(rows) % 2).predict_proba(x).sum(axis=1), 1)


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="one group"):
        AutoRegressor().fit(np.eye(5), np.arange(5), groups=["a"] * 5)
