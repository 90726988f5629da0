from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.ensemble import RandomForestClassifier

from herbscan.drivers.simulator.table import simulate_table
from herbscan.models.grid import Grid
from herbscan.models.steps import Views, apply_chain
from herbscan.training.learning.learner import Job
from herbscan.training.reading.fusion import join_tables
from herbscan.training.recipes import find_recipe, preparation
from herbscan.training.recipes.preparation import Preparation
from herbscan.training.recipes.pretreatments import fixed_chain
from herbscan.training.samples.stratified import stratified_order
from tests.training.recipes.made_up import mixtures

DATA = mixtures(30, 100).only_origins()


def shown(data, **variants):
    """What a learner is handed."""
    seen = []
    Preparation(**variants).wrap(lambda prepared, job: seen.append(prepared) or [])(data, Job())
    return seen[0]


def assert_same_but_for_centre_and_gain(found, expected):
    expected = expected - expected.mean(axis=0)
    np.testing.assert_allclose(found, expected / expected.std(), atol=1e-7)


def scatter_corrected(x):
    lines = [np.polyfit(x.mean(axis=0), row, 1) for row in x]
    return np.array([(row - offset) / gain for row, (gain, offset) in zip(x, lines, strict=True)])


@pytest.mark.parametrize(
    ("chain", "treat"),
    [
        ("raw", lambda x: x),
        ("normalised", zscore),
        ("snv", lambda x: zscore(x, axis=1)),
        ("msc", scatter_corrected),
        ("d1", lambda x: savgol_filter(x, 21, 2, 1)[:, 10:-10]),
        ("d2", lambda x: savgol_filter(x, 21, 2, 2)[:, 10:-10]),
        ("published", lambda x: zscore(savgol_filter(x, 21, 2, 2)[:, 10:-10])),
    ],
)
def test_each_fixed_chain_is_what_its_name_says(chain, treat):
    assert_same_but_for_centre_and_gain(shown(DATA, chain=chain).scans, treat(DATA.scans))


@pytest.mark.parametrize("learner", ["pls", "svm", "knn"])
def test_no_learner_normalises_raw_spectra_behind_the_users_back(learner):
    (model,) = find_recipe(f"{learner}:chain=raw").learner()(DATA, Job())
    inner = next(iter(model.model.vectors)) if learner == "svm" else model.model.chain
    x = apply_chain(inner, Views(DATA.scans)[model.chain])
    assert_same_but_for_centre_and_gain(x / x.std(), DATA.scans)


def test_augmentation_gives_eight_rows_for_each_that_stay_with_their_sample(monkeypatch):
    data = mixtures(100)
    rows, samples = shown(data, augment="yes").training_rows()
    assert samples.tolist() == np.arange(100).repeat(8).tolist()
    assert 0.01 < np.std(rows - data.scans[samples]) < 0.1
    monkeypatch.setattr(preparation, "MAX_AUGMENTED_ROWS", 350)
    assert len(shown(data, augment="yes").scans) == 300


@pytest.mark.parametrize("select", ["forest", "forest-weighted"])
def test_fusion_joins_what_a_forest_keeps_of_each_table(select):
    tables = [mixtures(30, n_points, seed=seed).only_origins() for seed, n_points in enumerate((400, 300))]
    tables[1] = replace(tables[1], scans=1000 * tables[1].scans)
    fused = shown(join_tables(tables, "ab"), chain="normalised", select=select)
    blocks = []
    for table in tables:
        order = stratified_order(table.origins, 0)
        x = zscore(table.scans)
        importances = RandomForestClassifier(random_state=0).fit(x[order], table.origins[order]).feature_importances_
        kept = importances > 0
        assert 0 < kept.sum() < len(kept)
        blocks.append(x[:, kept] * (importances[kept] if select == "forest-weighted" else 1))
    assert_same_but_for_centre_and_gain(fused.scans, np.hstack(blocks))


def test_without_selection_each_table_counts_the_same_whatever_its_size_and_unit():
    small = mixtures(30, 40)
    fused = shown(join_tables([mixtures(30, 400), replace(small, scans=1e4 * small.scans)], "ab"), chain="raw")
    variances = fused.scans.var(axis=0)
    assert variances[:400].sum() == pytest.approx(variances[400:].sum())


def test_tables_with_unlike_numbers_of_scans_keep_their_means():
    tables = [mixtures(12, 40, n_scans=3), mixtures(12, 50, n_scans=2, seed=1)]
    joined = join_tables(tables, "ab")
    assert [table.usual_scans for table in joined.grid.tables] == [3, 2]
    assert len(joined.scans) == 36
    np.testing.assert_allclose(joined.means, np.hstack([table.means for table in tables]))


def test_the_joined_chain_finds_the_simulated_detectors_join():
    spectra = simulate_table(12).spectra
    (step,), _power = fixed_chain("joined", spectra.values, Grid.of(spectra))
    assert spectra.axis[step.point] == 1100
