"""The tests of identity and purity, from training to the answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from herbscan.models.answer import IdentityStatus, Status
from herbscan.models.decision import Decision, decide
from herbscan.models.derivation import Ancestor
from herbscan.models.method_file import unpack_method
from herbscan.models.predictor import Predictor
from herbscan.models.product import Named
from herbscan.models.reasons import Cause
from herbscan.models.spectra import Spectra
from herbscan.models.steps import Views
from herbscan.training.authenticity.mahalanobis import SHRINKAGES, Mahalanobis
from herbscan.training.fit import fit
from herbscan.training.recipes import Recipe
from herbscan.training.samples.foreign_set import ForeignSet
from tests.training.studies import study_of
from tests.training.tables import AXIS, band, made_up_table

GOOD = made_up_table(200, seed=1)[AXIS].to_numpy()


def material(count, seed, centre_nm):
    rng = np.random.default_rng(seed)
    return 0.4 + np.outer(rng.normal(0.6, 0.04, count), band(centre_nm)) + rng.normal(0, 0.002, (count, len(AXIS)))


def foreign_set(**spectra):
    scans = np.vstack(list(spectra.values()))
    materials = np.repeat(np.arange(len(spectra)), [len(rows) for rows in spectra.values()])
    names = tuple(Named(name=name, label_zh="外来物") for name in spectra)
    return ForeignSet(names, scans, np.arange(len(scans)), materials, tuple(f"F{row}" for row in range(len(scans))))


def train(folder, foreign=None, **columns):
    return fit(replace(study_of(folder, made_up_table(90), **columns), foreign=foreign), Recipe("pls"))


def answers(fitted, values):
    predictor = Predictor(unpack_method(fitted.content, "method"))
    return predictor.predict(Spectra(AXIS.astype(float), values), np.arange(len(values)))


def share(found, test):
    return np.mean([test(answer) for answer in found])


@pytest.fixture(scope="module")
def blind(tmp_path_factory):
    return train(tmp_path_factory.mktemp("blind"))


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    return train(tmp_path_factory.mktemp("told"), foreign_set(starch=material(5, 1, 1250), chalk=material(5, 2, 1100)))


def test_held_out_figures_are_those_of_a_fit_without_the_block():
    rng = np.random.default_rng(0)
    rows, blocks = (
        rng.normal(size=(14, 20)) * np.logspace(0, -2, 20),
        np.array([0, 0, 1, 1, 1, 2, 3, 3, 4, 5, 5, 6, 6, 6]),
    )
    pattern, space = rng.normal(size=20), Mahalanobis((), Views(rows))
    leave_out = space.leaving_out(blocks)
    distances = leave_out.square_distances()
    responses = leave_out.responses(space.solve(pattern[None])[:, 0] @ space.centred.T)
    for column, shrinkage in enumerate(SHRINKAGES[:3]):
        ridge = shrinkage * np.sum(space.centred**2) * np.eye(20)
        for block in range(7):
            kept, held = rows[blocks != block], rows[blocks == block] - rows[blocks != block].mean(axis=0)
            inverse = np.linalg.inv(np.cov(kept.T, bias=True) * len(kept) + ridge)
            products = len(kept) * held @ inverse @ held.T
            assert distances.of_rows[blocks == block, column] == pytest.approx(np.diag(products), rel=1e-4)
            assert distances.of_block_means[block, column] == pytest.approx(products.mean(), rel=1e-4)
            if shrinkage > 1e-5:  # beyond that the loadings' rounding to float32 shows
                assert responses[column, blocks == block] == pytest.approx(held @ inverse @ pattern, rel=1e-2)


def test_the_blind_test_refuses_a_small_adulterant_and_few_good_samples(blind):
    assert share(answers(blind, GOOD), lambda answer: answer.identity == IdentityStatus.MATCH) > 0.92
    mixed = answers(blind, 0.95 * GOOD + 0.05 * material(200, 3, 1250))
    assert share(mixed, lambda answer: answer.status == Status.OUT_OF_DOMAIN and answer.identity == "unsure") > 0.95
    assert Cause.NOVEL in {reason.cause for answer in mixed for reason in answer.reasons}
    assert {decide(blind.method, answer) for answer in mixed if answer.status != Status.OK} == {Decision.REVIEW}


def test_a_method_with_no_limits_passes_nothing_until_it_has_been_challenged(blind, told):
    assert {decide(blind.method, answer) for answer in answers(blind, GOOD)} <= {None, Decision.REVIEW}
    assert share(answers(told, GOOD), lambda answer: decide(told.method, answer) == Decision.PASS) > 0.9


@pytest.mark.parametrize(("name", "centre_nm"), [("starch", 1250), ("chalk", 1100)])
def test_an_adulterant_is_named_with_about_its_share(told, name, centre_nm):
    mixed = answers(told, 0.88 * GOOD + 0.12 * material(200, 4, centre_nm))
    named = [answer for answer in mixed if answer.suspect == name]
    assert len(named) > 0.9 * len(mixed)
    assert np.median([answer.suspect_percent for answer in named]) == pytest.approx(12, abs=1.5)
    assert {decide(told.method, answer) for answer in named} == {Decision.FAIL}
    assert f"% {name}." in named[0].reason("en")
    assert "外来物" in named[0].reason("zh")
    assert not named[0].contents


def test_a_substitute_is_called_by_its_name(told):
    found = answers(told, material(20, 5, 1250))
    assert {(answer.identity, answer.suspect, answer.suspect_percent) for answer in found} == {
        ("mismatch", "starch", 100)
    }
    assert found[0].reason().startswith("This is starch, not herb.")


def test_a_departure_that_no_material_accounts_for_is_not_named(told):
    found = answers(told, GOOD + 0.02 * band(1250) + 0.1 * np.sin(AXIS / 12))
    assert {(answer.identity, answer.suspect) for answer in found} == {("unsure", None)}


def test_specificity_is_measured_on_held_out_samples(told):
    starch = told.validation.specificity[0]
    assert (starch.name, starch.samples, starch.rejected, starch.named) == ("starch", 5, 5, 5)
    assert starch.curve[0].caught < starch.curve[0].mixtures
    assert 2 <= starch.detection_limit_percent <= 5
    assert told.method.foreign_material("starch").detection_limit_percent == starch.detection_limit_percent


def test_a_material_that_is_like_the_product_costs_few_good_samples_and_earns_no_pass(tmp_path, blind):
    good = []
    for seed in 7, 8, 9:  # one draw of twelve twins costs from 1 to 6 % of the good samples
        twin = made_up_table(12, seed=seed)[AXIS].to_numpy()
        fitted = train(tmp_path, foreign_set(twin=twin, starch=material(5, 1, 1250)))
        assert [material.is_distinguished for material in fitted.method.foreign_materials] == [False, True]
        good += answers(fitted, GOOD)
    blind_share, told_share = (share(own, lambda one: one.status == Status.OK) for own in (answers(blind, GOOD), good))
    assert told_share > max(0.88, blind_share - 0.05)
    assert share(good, lambda answer: answer.suspect is not None) < 0.02
    assert Decision.PASS not in {decide(fitted.method, answer) for answer in good}


def test_an_origin_that_was_never_seen_is_rarely_given_with_confidence(tmp_path):
    fitted = train(tmp_path, origin="site")
    known, between = made_up_table(60, seed=2), made_up_table(60, seed=2)
    between[AXIS] += 0.008 * (band(1300) - band(1050))
    sure = [
        share(
            answers(fitted, table[table.site == "N"][AXIS].to_numpy()),
            lambda answer: (answer.origin_probability or 0) >= 0.95,
        )
        for table in (known, between)
    ]
    assert sure[0] > 0.5
    assert sure[1] < 0.1


def test_a_few_samples_from_an_update_admit_their_season(tmp_path):
    def noisier(count, seed):
        table = made_up_table(count, seed=seed)
        table[AXIS] += np.random.default_rng(seed).normal(0, 0.003, (count, len(AXIS)))
        return table

    added, season = noisier(5, 3), noisier(100, 4)[AXIS].to_numpy()
    study = study_of(tmp_path, pd.concat([made_up_table(90), added]))
    update = Ancestor(sha256="0" * 64, version="0", change="update", sample_ids=added.sample_id.tolist())

    def novel_share(ancestors):
        engine = unpack_method(fit(study, Recipe("pls"), ancestors=ancestors).content, "method").engine
        return np.mean(engine.predict(season, np.ones(100, dtype=int)).authenticity.novelty_score > 1)

    assert novel_share(()) > 0.6
    assert novel_share((update,)) < 0.25
