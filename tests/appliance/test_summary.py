from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from herbscan.appliance.records.outcome import known_origin
from herbscan.appliance.records.rounding import domain_score_text, probability_text, round_estimate
from herbscan.appliance.results.summary import summarise
from herbscan.models.method_file import load_method
from herbscan.models.product import Content, Limit, Product
from herbscan.models.verdict import Estimate, judge
from tests.appliance.made_up import write_method

AT_LEAST = Limit(content="x", low=2.5)


@pytest.mark.parametrize(
    ("estimate", "limit", "shown"),
    [
        ((3.4321, 2.8321, 4.0321), AT_LEAST, "3.4 2.8 4.0"),
        ((3.0961, 2.4961, 3.6961), AT_LEAST, "3.096 2.496 3.696"),
        ((1.89, 1.29, 2.49), AT_LEAST, "1.89 1.29 2.49"),
        ((12345, 11745, 12945), None, "12300 11700 12900"),
        ((-0.01, -0.61, 0.59), None, "0.0 -0.6 0.6"),
        ((0.00123, 0.00113, 0.00133), None, "0.00123 0.00113 0.00133"),
    ],
)
def test_digits_follow_the_interval_and_the_limit(estimate, limit, shown):
    assert " ".join(f"{number:f}" for number in round_estimate(Estimate(*estimate), limit)) == shown


@given(st.floats(-1e-3, 1e-3), st.floats(1e-6, 1e3), st.sampled_from([-1, 1]))
def test_a_shown_interval_gives_the_verdict_that_was_given(past_limit, half_width, side):
    value = 2.5 + past_limit + side * half_width
    estimate = Estimate(value, value - half_width, value + half_width)
    shown = Estimate(*map(float, round_estimate(estimate, AT_LEAST)))
    assert judge(shown, AT_LEAST) == judge(estimate, AT_LEAST)


def test_rounding_claims_neither_certainty_nor_the_domain():
    assert (probability_text(0.9996), domain_score_text(1.001)) == ("> 99 %", "1.01")


@pytest.mark.parametrize(
    ("sample_id", "declared", "outcome", "agreement"),
    [
        ("good", "north", "pass", "consistent"),
        ("near", "南", "review", "inconsistent"),
        ("near", "Ｓ.", "review", "inconsistent"),
        ("weak", "Mars", "fail", "not_covered"),
        ("foreign", "N", "review", "inconclusive"),
        ("flat", "", "invalid", None),
    ],
)
def test_outcome_and_declared_origin(measure, sample_id, declared, outcome, agreement):
    summary = summarise(result := measure(sample_id, declared))
    assert (summary.outcome, result.agreement) == (outcome, agreement)
    is_answered = sample_id in ("good", "near", "weak")
    assert bool(summary.contents) == bool(summary.lines and "probability" in summary.lines.origin.text) == is_answered


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *((typed, "DJ") for typed in ("ＤＪ", "dj.", "De Jiang", "Dejiang (DJ)", "Dejiang, Guizhou", "贵州省德江县")),
        ("Puan", "PUA"),
        *((typed, None) for typed in ("Guizhou", "Dejiang / Leishan", "德江、雷山", "North Dejiang", "DJX", "-")),
    ],
)
def test_an_origin_is_found_as_labels_write_it(typed, name):
    origin = known_origin(load_method("demo").method, typed)
    assert (origin and origin.name) == name


def test_a_sum_that_differs_from_its_shown_parts_is_explained(measure, tmp_path):
    contents = (Content(name="a"), Content(name="b"), Content(name="both", parts=("a", "b")))
    result = measure("good", method=write_method(tmp_path / "sum.hsm", Product(name="p", contents=contents)))
    assert summarise(result).notes == ()
    uneven = {
        name: Estimate(value, value - 0.5, value + 0.5) for name, value in [("a", 1.04), ("b", 1.04), ("both", 2.08)]
    }
    (note,) = summarise(replace(result, answer=replace(result.answer, contents=uneven))).notes
    assert "before rounding" in note
