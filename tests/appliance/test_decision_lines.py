"""The four lines under a decision, for every kind of answer."""

from dataclasses import replace
from itertools import product

import pytest

from herbscan.appliance.lab.review_records import Review, ReviewAction
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.records.assay import Amount, Assay
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.runs import with_run
from herbscan.appliance.results.summary import summarise
from herbscan.models.answer import Answer, IdentityStatus, Status
from herbscan.models.authenticity import Authenticity, ForeignMaterial
from herbscan.models.reasons import Cause, Reason
from herbscan.models.verdict import Estimate, Verdict, judge_all

STARCH = ForeignMaterial(name="starch", label="potato starch", detection_limit_percent=3.2)
THYME = ForeignMaterial(name="thyme")
TWIN = ForeignMaterial(name="twin", is_distinguished=False, detection_limit_percent=40)
VALUES = dict.fromkeys(("where", "times", "shift", "content", "range"), "x")
GRAVITY = [Outcome.PASS, Outcome.CONFIRM, Outcome.REVIEW, Outcome.FAIL]
UNSURE = [Cause.UNLIKE_PRODUCT, Cause.NOVEL, Cause.NO_KNOWN_ORIGIN, Cause.TOO_WET, Cause.NOISY, Cause.UNUSUAL_RUN]


def challenged(result, *materials):
    authenticity = Authenticity.model_construct(materials=materials)
    return replace(result, method=result.method.model_copy(update={"authenticity": authenticity}))


def refusal(cause, identity=IdentityStatus.UNSURE, **found):
    return Answer(3, Status.OUT_OF_DOMAIN, False, (Reason(cause, VALUES),), 2.0, identity=identity, **found)


def mismatch(suspect, percent):
    cause = Cause.OTHER_MATERIAL if percent == 100 else Cause.ADULTERATED
    return refusal(cause, IdentityStatus.MISMATCH, suspect=suspect, suspect_percent=percent)


def answers(good, method):
    limits = method.product.limits
    close = Reason(Cause.CLOSE_ORIGINS, {"first": "N", "second": "S", "first_percent": "60", "second_percent": "40"})
    for value, reasons in product((4.0, 2.7, 1.0, None), ((), (close,))):
        contents = {"caffeine": Estimate(value, value - 0.5, value + 0.5)} if value else {}
        yield replace(good, contents=contents, reasons=reasons, limits=limits, verdict=judge_all(contents, limits))
    yield from map(refusal, UNSURE)
    yield refusal(Cause.UNLIKE, None)
    yield refusal(Cause.BEYOND_RANGE, IdentityStatus.MATCH)
    for material in method.foreign_materials:
        yield from (mismatch(material.name, percent) for percent in (12, 100))


def results(good):
    """Every kind of answer, from every kind of method, with every kind of declared origin."""
    for materials, limits in product([(), (STARCH,), (STARCH, THYME, TWIN)], [good.method.product.limits, ()]):
        method = challenged(good, *materials).method
        method = method.model_copy(update={"product": method.product.model_copy(update={"limits": limits})})
        for answer, declared in product(answers(good.answer, method), ("", "N", "S", "Mars")):
            yield replace(good, method=method, answer=answer, sample=replace(good.sample, declared_origin=declared))


def marks(summary):
    lines = [line.mark for line in summary.lines if line.mark]
    return lines + [Outcome(line.verdict) for line in summary.contents if line.verdict]


def test_the_decision_is_that_of_the_gravest_line(measure):
    seen = set()
    for result in results(measure("good")):
        summary = summarise(result)
        gravest = max(marks(summary), key=GRAVITY.index, default=Outcome.PASS)
        assert gravest == (summary.outcome if summary.outcome.decision else Outcome.PASS), summary
        assert summary.explanation
        assert result.method.foreign_materials or "never challenged" in summary.lines.purity.detail
        seen.add(summary.outcome)
    assert seen == {*GRAVITY, Outcome.MEASURED, Outcome.RECOGNISED}


def test_no_adverse_line_is_under_a_green_banner_after_hplc_or_an_earlier_signature(lab, measure):
    (status,) = result_statuses(lab, [good := measure("good")])
    blank = dict.fromkeys(Review._fields) | {"action": ReviewAction.SIGN}
    banners = set()
    for result, verdict, is_signed in product(results(good), (None, *Verdict), (False, True)):
        if verdict and not result.method.product.limits:
            continue  # HPLC has no verdict without a limit
        reviews = (Review(**blank | {"new": result.answer.verdict or "unknown"}),) * is_signed
        assay = verdict and Assay(1, good.started_at, 1, "", {"caffeine": Amount(3, 3)}, "dried", verdict, "", None, "")
        summary = status._replace(result=replace(result, reviews=reviews, assay=assay)).summary()
        if summary.outcome == Outcome.PASS:
            assert summary.is_muted == bool(set(marks(summary)) - {Outcome.PASS}), summary
            assert is_signed or not summary.is_muted
            banners.add(summary.is_muted)
    assert banners == {False, True}


@pytest.mark.parametrize(
    ("answer", "identity", "purity"),
    [
        (mismatch("starch", 12.3), "Not pure tea", "Holds about 12 % potato starch"),
        (mismatch("thyme", 100), "This is thyme, not tea", "Not judged"),
    ],
)
def test_what_was_found_is_named(measure, answer, identity, purity):
    summary = summarise(replace(challenged(measure("good"), STARCH, THYME), answer=answer))
    assert (summary.lines.identity.text, summary.lines.purity.text) == (identity, purity)
    assert summary.explanation == "Set the sample aside and tell QA."


def test_purity_and_identity_claim_only_what_was_tested(measure):
    good = measure("good")
    lines = summarise(good).lines
    assert (lines.identity.mark, lines.purity.mark, lines.purity.text) == (None, None, "Not established")
    assert lines.origin.detail == "Chosen among N, S."

    lines = summarise(challenged(good, STARCH)).lines
    assert (lines.identity.mark, lines.purity.mark) == ("pass", "pass")
    assert lines.purity.detail == "Estimated detection limits: potato starch 4\N{NO-BREAK SPACE}%."

    lines = summarise(challenged(good, STARCH, THYME, TWIN)).lines
    assert (lines.identity.mark, lines.purity.mark) == (None, None)
    assert lines.identity.text == "Resembles tea, which this method cannot tell from twin"
    assert lines.purity.detail.endswith("Could be missed if mixed in: thyme, twin.")


def test_the_fourth_sample_that_is_unusual_in_the_same_way_is_told_of_the_run(lab, measure):
    def explanation(sample_id):
        result = measure(sample_id, url="sim:?sample=wet", method="demo")
        assert lab.result(result.id).answer.reasons[0].cause == Cause.TOO_WET
        return with_run(lab, result, summarise(result)).explanation

    said = [explanation(f"S{number}") for number in range(4)]
    assert ["Dry it" in text for text in said] == [True, True, True, False]
    assert "a new season or another instrument" in said[3]
