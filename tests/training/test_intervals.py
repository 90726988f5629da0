import numpy as np
import pytest

from herbscan.models.authenticity import AuthenticityScores
from herbscan.models.by_scans import ByScans
from herbscan.models.engine import interpret
from herbscan.training.fit import fit
from herbscan.training.learning.intervals import HeldOutErrors, fit_error_scale
from herbscan.training.recipes import Recipe
from tests.training.studies import feature_table, study_of


def drawn(n, seed, sd=lambda values, distances: 1, lots=None, lot_sd=0):
    rng = np.random.default_rng(seed)
    values, distances, samples = rng.uniform(1, 10, n), rng.lognormal(0, 0.4, n), np.arange(n)
    groups = samples % (lots or n)
    errors = rng.normal(size=n) * sd(values, distances) + rng.normal(0, lot_sd, n)[groups]
    return HeldOutErrors(values, errors, distances, samples, groups)


def half_widths(trained, new):
    scale = fit_error_scale(trained, trained)
    return scale.half_width.usual * scale.factors(new.values, new.relative_distances)


@pytest.mark.parametrize(
    "sd",
    [
        lambda values, _: 1 + values,
        lambda _, distances: distances,
        lambda values, distances: distances / values**0.5,
        lambda values, _: 1 + (values - 5.5) ** 2 / 20,
    ],
)
def test_each_fifth_of_the_values_and_of_the_distances_is_covered(sd):
    new = drawn(20_000, 1, sd)
    is_covered = abs(new.errors) <= half_widths(drawn(600, 0, sd), new)
    for key in new.values, new.relative_distances:
        fifths = is_covered[np.argsort(key)].reshape(5, -1).mean(axis=1)
        assert np.all((fifths > 0.91) & (fifths < 0.99))


def test_errors_with_a_heavy_tail_are_still_covered():
    def sometimes_large(values, _):
        return np.where(np.arange(len(values)) % 10, 1, 12)

    new = drawn(20_000, 1, sometimes_large)
    assert np.mean(abs(new.errors) <= half_widths(drawn(2000, 0, sometimes_large), new)) > 0.93


def test_a_mistyped_reference_hardly_widens_the_interval():
    clean, mistyped = drawn(100, 0), drawn(100, 0)
    mistyped.errors[0] = 20
    assert np.median(half_widths(mistyped, clean) / half_widths(clean, clean)) < 1.15


def test_twenty_samples_rarely_give_an_interval_that_is_too_narrow():
    new = drawn(2000, 1000)
    coverage = [np.mean(abs(new.errors) <= half_widths(drawn(20, seed), new)) for seed in range(100)]
    assert np.quantile(coverage, 0.1) > 0.94


def test_a_bias_seen_in_three_lots_covers_new_lots():
    new = drawn(2000, 1000, lot_sd=2)
    coverage = [np.mean(abs(new.errors) <= half_widths(drawn(150, seed, lots=3, lot_sd=2), new)) for seed in range(100)]
    assert np.mean(coverage) > 0.91


def test_flawless_answers_still_give_a_positive_width():
    flawless = drawn(30, 0, lambda *_: 0)
    assert np.all(half_widths(flawless, flawless) > 0)


def test_a_methods_width_grows_with_the_content_but_what_a_transfer_adds_does_not(tmp_path):
    table = feature_table(300)
    table["age"] += np.random.default_rng(1).normal(size=300) * 0.2 * np.exp(0.5 * (table.length - 10))
    method = fit(study_of(tmp_path, table, contents=["age"]), Recipe("pls")).method
    trained, distance = method.contents["age"], method.domain_limits.typical_distance.usual
    widened = trained.model_copy(
        update={"half_width": ByScans(single=2 * trained.half_width.single, usual=2 * trained.half_width.usual)}
    )

    def low_and_high_widths(content):
        changed = method.model_copy(update={"contents": {"age": content}})
        outputs = np.array([[17, distance, 0, 0], [23, distance, 0, 0]])
        found = interpret(changed, outputs, np.ones(2, dtype=int), AuthenticityScores.untested(2))
        return (found.high - found.values)[:, 0]

    before, after = low_and_high_widths(trained), low_and_high_widths(widened)
    assert before[1] > 2 * before[0]
    assert after**2 - before**2 == pytest.approx(3 * trained.half_width.usual**2)
