"""Ways in which a goods-in day once ended in a wrong decision."""

from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from herbscan.appliance.lab import approvals, method_stages, method_use, reviewing, worklist
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import sign_lot
from herbscan.appliance.lab.products import method_for, products
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.validations import store_validation
from herbscan.appliance.qa import impact
from herbscan.appliance.qa.hplc.preview import enter_value, store_import
from herbscan.appliance.qa.hplc.sending import samples_to_send
from herbscan.appliance.qa.recompute import recompute_all
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.records.outcome import compare_origins
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.reports import issuing
from herbscan.appliance.reports.certificate import certificate_sheet
from herbscan.appliance.reports.sheets import result_sheet
from herbscan.appliance.results.lot_summary import lot_exceptions, missing_lines
from herbscan.models.answer import Answer, Status
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method
from herbscan.models.product import Named, Product
from herbscan.models.reasons import Cause, Reason
from herbscan.models.training_records.findings import Finding
from herbscan.models.training_records.specificity import MaterialRecord
from tests.appliance.goods_in import ANYONE, COCOA, any_goods_fixture, goods_fixture  # noqa: F401
from tests.appliance.loop_lab import Day
from tests.appliance.made_up import SAMPLES, TEA, validation, write_method
from tests.appliance.staff import PASSWORD, tamper


def printed_decision(lab, *which):
    subject = issuing.lot_subject(lab, *which)
    return certificate_sheet(lab, subject.lot)["decision"]["outcome"]


def test_a_corrected_hplc_value_ends_the_signature_and_shows_the_old_one(any_goods):
    lab, result = any_goods.lab, any_goods.scan("S", 2.7)
    enter_value(lab, result.id, "caffeine", "2.46")
    any_goods.sign(result)
    assert lab.result(result.id).signature.new == "fail"
    enter_value(lab, result.id, "caffeine", "3.46", "wrong dilution")
    [status] = result_statuses(lab, [corrected := lab.result(result.id)])
    assert (corrected.final.outcome, corrected.signed, corrected.flags) == ("pass", False, ["hplc", "confirm"])
    sheet = result_sheet(lab, status)
    assert not sheet["signed_by"]
    assert "corrected from caffeine 2.46 mg/g to caffeine 3.46 mg/g: wrong dilution" in sheet["history"][-1]
    assert [waiting.id for waiting in lab.queue().results] == [result.id]


def test_a_signature_is_broken_by_an_edit_of_its_hplc_values(goods):
    result = goods.scan("S", 2.7)
    enter_value(goods.lab, result.id, "caffeine", "2.46")
    goods.sign(result)
    tamper(goods.lab, "UPDATE assays SET contents = replace(contents, '2.46', '3.46')")
    with pytest.raises(HerbscanError, match="no longer the record that was signed"):
        reviewing.require_intact(goods.lab, [goods.lab.result(result.id)])


def test_a_lot_has_no_pass_while_containers_wait_and_one_by_nir_alone_once_they_are_done(goods):
    worklist.add_samples(goods.lab, [SampleDetails(f"C{number}", "L") for number in range(3)], "list")
    enter_value(goods.lab, goods.scan("C0").id, "caffeine", "4")
    assert (goods.lot("L").progress_text, printed_decision(goods.lab, "L")) == ("1 of 3", "incomplete")
    for name in "C1", "C2", "D":
        goods.scan(name, lot="M" * (name == "D"))
    assert printed_decision(goods.lab, "L") == printed_decision(goods.lab, "M") == "pass"


def test_lots_that_share_a_number_stay_apart(any_goods):
    goods, lab = any_goods, any_goods.lab
    goods.scan("A", lot="2401", supplier="East")
    goods.scan("B", 1, lot="2401", supplier="West")
    goods.scan("C", 9, product="cocoa", lot="2401", supplier="East")
    which = [("2401", "tea", "east"), ("2401", "tea", "West"), ("2401", "cocoa")]
    assert [goods.lot(*one).decision for one in which] == ["pass", "fail", "fail"]
    assert [issuing.issue(lab, issuing.lot_subject(lab, *one), "en").name for one in which[:2]] == ["R1-1", "R2-1"]
    with pytest.raises(HerbscanError, match="Several lots have the number 2401"):
        goods.lot("2401", "tea")
    goods.scan("whose", 1, lot="2401")
    assert goods.lot(*which[0]).decision == "incomplete"
    assert "whose" in missing_lines(goods.lot(*which[0]))[0]


def test_the_same_id_under_another_product_is_another_sample(goods):
    goods.scan("1", product="cocoa", lot="K")
    goods.scan("2", lot="L")
    tea = goods.scan("1", 2.7, lot="L")
    assert (tea.counts, tea.attempts, goods.lot("L").decision) == (True, 1, "confirm")
    waiting = samples_to_send(goods.lab, date.min, simulated=False).samples
    assert ("1", "tea") in [(one.result.sample_id, one.result.product) for one in waiting]
    store_import(goods.lab, goods.sheet("sample_id,product,caffeine (mg/g),fat (%)\n1,tea,2.6,\n1,cocoa,,7\n"))
    assert (goods.lot("L").decision, goods.lot("K").decision) == ("pass", "fail")


def test_containers_of_the_wrong_origin_keep_a_lot_from_passing(goods):
    early = goods.scan("C0", found="S", lot="L")  # before the lot said where it is from
    register_lot(goods.lab, "L", "tea", 3, declared_origin="North")
    wrong, right = goods.scan("C1", found="S", lot="L"), goods.scan("C2", lot="L")
    assert (early.outcome, wrong.outcome, right.outcome) == ("pass", "review", "pass")
    enter_value(goods.lab, wrong.id, "caffeine", "4")
    status = goods.lot("L")
    assert [(one.result.id, one.outcome) for one in lot_exceptions(status)] == [
        (early.id, "review"),
        (wrong.id, "review"),
    ]
    with pytest.raises(HerbscanError, match="cannot be released"):
        sign_lot(goods.lab, status, LotDisposition.RELEASED, PASSWORD)


def test_an_origin_that_is_neither_of_two_close_ones_is_inconsistent(goods):
    method = goods.tea.method
    method = method.model_copy(update={"product": TEA.model_copy(update={"origins": (*TEA.origins, Named(name="E"))})})
    answer = Answer(3, Status.OK, False, (Reason(Cause.CLOSE_ORIGINS, {"first": "N", "second": "S"}),), origin="N")
    assert [compare_origins(method, name, answer) for name in "NSE"] == ["inconclusive", "inconclusive", "inconsistent"]


def test_another_methods_first_check_is_not_the_last_good_one(goods, tmp_path):
    day = Day(goods.lab, write_method(tmp_path / "tea.hsm"), tmp_path)
    day.check()
    before = goods.scan("S")
    day.method_file, tea = goods.cocoa, day.method_file
    day.check()
    day.method_file = tea
    assert impact.affected_ids(goods.lab, impact.find_failure(goods.lab, day.fail_check())) == [before.id]


def test_a_benchs_method_instrument_and_tolerances_are_its_own(tmp_path, monkeypatch):
    first, second = (
        load_method(write_method(tmp_path / "m.hsm", TEA.model_copy(update={"label": label}))) for label in "12"
    )

    def at(bench):
        monkeypatch.setenv("HERBSCAN_BENCH", bench)
        return closing(Lab(tmp_path / "lab"))

    for bench, method_file in ("east", first), ("west", second):
        with at(bench) as lab:
            approvals.submit(lab, method_file)
            method_use.use(lab, method_file.sha256)
    with at("west") as lab:
        lab.save_settings(replace(lab.settings(), instrument="nano:COM3", instrument_name="Nano 2", lab_name="QC"))
        lab.change_limits({"warm_up_min": "5"})
        assert (method_for(lab, "tea").sha256, lab.limits().warm_up_min) == (second.sha256, 5)
    with at("east") as lab:
        assert (method_for(lab, "tea").sha256, lab.limits().warm_up_min) == (first.sha256, 30)
        assert (lab.settings().instrument, lab.settings().instrument_name, lab.settings().lab_name) == (
            "sim:",
            "",
            "QC",
        )


def test_a_new_version_ends_the_old_and_a_rollback_ends_the_new_whatever_is_in_use(any_goods):
    goods, lab, old = any_goods, any_goods.lab, any_goods.tea
    method_use.use(lab, old.sha256)
    new = goods.approved(TEA, label="Tea 2")
    assert goods.scan("A", product="").method_sha256 == new.sha256
    for attempt in lambda: method_use.use(lab, old.sha256), lambda: goods.scan("B", method_file=old):
        with pytest.raises(HerbscanError, match="not approved, or has been retired"):
            attempt()
    method_use.use(lab, goods.cocoa.sha256)
    approvals.roll_back(lab, old.sha256, "reads high", PASSWORD)
    assert method_stages.find_method(lab, new.sha256).stage == "retired"
    assert [product.method_key for product in products(lab)] == [goods.cocoa.sha256, old.sha256]


def test_a_sample_under_the_wrong_method_blocks_no_hplc_sheet_and_is_sent_nowhere(goods, tmp_path):
    goods.approved(Product(name="mint"), Instrument("Bench", "A"))
    goods.scan("near", 2.7)
    stray = goods.scan("stray", product="mint", distance=5)
    [status] = result_statuses(goods.lab, [stray])
    assert (stray.outcome, "HPLC" in status.summary().explanation) == ("review", False)
    assert [one.result.sample_id for one in samples_to_send(goods.lab, date.min, simulated=False).samples] == ["near"]
    preview = goods.sheet("sample_id,caffeine (mg/g)\nnear,2.6\nstray,3\n")
    assert ([line.status for line in preview.lines], preview.errors) == (["new", "refused"], [])
    assert store_import(goods.lab, preview) == 1


def test_a_replayed_export_is_an_exception_that_a_failed_check_reaches(any_goods, tmp_path):
    goods, lab = any_goods, any_goods.lab
    day, goods.serial = Day(lab, write_method(tmp_path / "tea.hsm"), tmp_path), None
    day.check()
    earlier = [goods.scan(name) for name in "AB"]
    assert earlier[0].flags == ["ungated"]
    with pytest.raises(HerbscanError, match="no part of a batch"):
        reviewing.sign(lab, earlier, PASSWORD)
    failure, replayed = day.fail_check(), goods.scan("C")
    assert impact.affected_ids(lab, impact.find_failure(lab, failure)) == [result.id for result in (*earlier, replayed)]
    with pytest.raises(HerbscanError, match="failed instrument check touches"):
        goods.sign(replayed)


def test_a_sample_id_that_is_used_again_lends_no_pass_to_another_lot(goods):
    goods.scan("1", lot="L")
    goods.scan("1", 2.7, lot="M", rescan_reason="the next delivery")
    assert (goods.lot("L").decision, goods.lot("M").decision) == ("pass", "review")


def test_what_an_earlier_release_signed_keeps_its_decision_until_it_changes(goods, tmp_path):
    lab, result = goods.lab, goods.scan("S", found="S", declared="N")
    with lab.database.transaction(writes=True) as connection:
        signed = {"new": "pass", "record_sha256": reviewing.record_hashes(connection, {result.id: None})[result.id]}
        reviewing.add_review(connection, result, ReviewAction.SIGN, lab.access.user, "", **signed)
    kept = lab.result(result.id)
    assert (result.outcome, kept.final.outcome, kept.flags, kept.signed) == ("review", "pass", ["mismatch"], True)
    reviewing.require_intact(lab, [kept])
    enter_value(lab, result.id, "caffeine", "4")
    assert (lab.result(result.id).final.outcome, lab.result(result.id).signed) == ("review", False)


def test_hplc_of_one_delivery_clears_no_other_that_has_the_same_sample_id(goods):
    first = goods.scan("1", 2.7, lot="L")
    enter_value(goods.lab, first.id, "caffeine", "3")
    second = goods.scan("1", 2.6, lot="M", rescan_reason="the next delivery")
    assert [goods.lab.result(one.id).final.outcome for one in (first, second)] == ["pass", "confirm"]
    reviewing.choose_attempt(goods.lab, second.id, "another lot", PASSWORD)
    assert goods.lot("M").decision == "confirm"


def test_hplc_passes_no_attempt_whose_scans_were_invalid(goods):
    goods.as_user("op")
    with goods.bench({"S": SAMPLES["flat"]}) as bench:
        invalid = bench.measure("S", "", ANYONE, product="tea")
    foreign = goods.scan("S", distance=5, rescan_reason="no answer")
    enter_value(goods.lab, foreign.id, "caffeine", "4")
    assert [goods.lab.result(one.id).row()["decision"] for one in (invalid, foreign)] == [None, "review"]
    assert "no_verdict" in foreign.flags


def test_a_method_that_accepted_a_foreign_material_gives_review_until_it_has_refused_as_many(goods):
    lab, tea = goods.lab, goods.tea

    def validated(material, samples, *accepted):
        tested = MaterialRecord(name=material, samples=samples, named=0, accepted_ids=accepted, is_computed=False)
        record = validation(tea, 30, *["foreign_accepted"] * bool(accepted))
        findings = tuple(finding.model_copy(update={"contents": ()}) for finding in record.findings)
        store_validation(lab, tea, record.model_copy(update={"specificity": (tested,), "findings": findings}))

    validated("willow", 5, "W1")
    good, near, weak = (goods.scan(name, value) for name, value in [("good", 4), ("near", 2.7), ("weak", 1)])
    enter_value(lab, near.id, "caffeine", "3")
    assert [lab.result(one.id).final.outcome for one in (good, near, weak)] == ["review", "review", "fail"]
    identity = result_statuses(lab, [good])[0].summary().lines.identity
    assert (identity.mark, "accepted willow" in identity.text) == ("review", True)
    assert next(recompute_all(lab, [good])).agrees
    reviewing.decide_review(lab, good, accept=True, reason="TLC", password=PASSWORD)
    assert lab.result(good.id).final == ("pass", "qa")
    found = []
    for number, tested in enumerate([("oak", 9), ("willow", 1), ("willow", 5)]):
        validated(*tested)
        found.append((goods.scan(f"S{number}").outcome, method_stages.find_method(lab, tea.sha256).is_validated))
    assert found == [("review", False), ("review", False), ("pass", True)]


def test_a_failed_validation_holds_the_unsigned_passes_that_came_before_it(any_goods):
    goods, lab = any_goods, any_goods.lab
    register_lot(lab, "L", "tea", 1)
    passed, signed, assayed = goods.scan("passed", lot="L"), goods.scan("signed"), goods.scan("assayed")
    goods.scan("weak", 1)
    goods.scan("other method", product="cocoa")
    goods.sign(signed)
    enter_value(lab, assayed.id, "caffeine", "4")
    assert store_validation(lab, goods.tea, validation(goods.tea, 30)).held_ids == ()
    assert store_validation(lab, goods.tea, validation(goods.tea, 30, "false_passes")).held_ids == (passed.id,)
    assert (goods.lot("L").decision, lab.queue().results[0].flags) == ("review", ["held"])
    with pytest.raises(HerbscanError, match="on hold"):
        goods.sign(passed)
    reviewing.release(lab, [passed.id], "Far above the limit")
    assert goods.lot("L").decision == "pass"


def test_a_method_that_failed_on_origins_vouches_for_no_declared_one(goods):
    record = validation(goods.tea, 30).model_copy(update={"findings": (Finding(kind="origin_worse", message=""),)})
    store_validation(goods.lab, goods.tea, record)
    plain, declared = goods.scan("A", lot="L"), goods.scan("B", declared="N")
    assert (plain.outcome, declared.outcome, declared.agreement) == ("pass", "review", "inconclusive")
    register_lot(goods.lab, "L", "tea", 1, declared_origin="N")
    assert goods.lot("L").decision == "review"


def test_with_no_accounts_a_method_keeps_to_its_first_instrument(goods, tmp_path):
    def scan(serial):
        goods.serial = serial
        with goods.bench({"S": SAMPLES["good"]}, goods.tea) as bench:
            return bench.measure("S", "", ANYONE).outcome

    with closing(Lab(tmp_path / "no accounts")) as goods.lab:
        assert [scan(serial) for serial in ("A", "A", None)] == ["pass"] * 3
        with pytest.raises(HerbscanError, match="belongs to Bench A, and can be wrong on Bench B"):
            scan("B")
        method_use.allow_instrument(goods.lab, goods.tea.sha256, Instrument("Bench", "B"), "validated there")
        assert [scan(serial) for serial in "BA"] == ["pass"] * 2


@pytest.mark.parametrize("first_value", [4, 1])
def test_a_rescan_that_is_unlike_the_product_counts_until_qa_has_decided_it(goods, first_value):
    first = goods.scan("S", first_value, lot="L")
    enter_value(goods.lab, first.id, "caffeine", "4")
    assert goods.lot("L").decision == "pass"
    unlike = goods.scan("S", distance=5, rescan_reason="from the bottom of the drum")
    assert (unlike.counts, goods.lot("L").decision) == (True, "review")
    reviewing.decide_review(goods.lab, unlike, accept=True, reason="TLC", password=PASSWORD)
    assert (goods.lab.result(first.id).counts, goods.lot("L").decision) == (True, "pass")
