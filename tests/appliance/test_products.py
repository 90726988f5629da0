"""Many products on one bench: their methods, limits and evidence, and the answers that a manager asks for."""

import csv
import os
from contextlib import closing, suppress
from datetime import date

import pytest

from herbscan.appliance.audit.listing import read_trail
from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.bench import drift
from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.rejudging import rejudge
from herbscan.appliance.bench.worklist_folder import set_worklist_folder, take_worklists
from herbscan.appliance.lab import approvals, method_stages, method_use, worklist
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.products import change_specification
from herbscan.appliance.lab.search import Search, SortKey, SortOrder
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.lab.validations import store_validation
from herbscan.appliance.qa.hplc.preview import enter_value
from herbscan.appliance.qa.recompute import recompute_all
from herbscan.appliance.qa.result_export import write_results
from herbscan.appliance.qa.trends import trend
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method
from herbscan.models.product import Content
from tests.appliance.approved import approve_method
from tests.appliance.goods_in import ANYONE, COCOA, any_goods_fixture, goods_fixture  # noqa: F401
from tests.appliance.loop_lab import Day
from tests.appliance.made_up import SAMPLES, TEA, validation, write_method
from tests.appliance.staff import PASSWORD


def test_a_change_of_product_needs_no_new_reference_and_no_new_check(lab, real, person, tmp_path):
    lab.change_limits({"warm_up_min": "0", "qualification_days": "0", "set_up_days": "0"})
    for product in TEA, COCOA:
        approvals.submit(lab, method_file := load_method(write_method(tmp_path / "m.hsm", product)))
        method_use.use(lab, method_file.sha256)
    with closing(Bench(lab, "sim:")) as bench:
        run_check(bench.station, person)
        results = [bench.measure("S", "", person, product=name) for name in ("茶", "cocoa")]
        assert [(result.product, result.row()["gates"] != "blocked") for result in results] == [
            ("tea", True),
            ("cocoa", True),
        ]
        bench.select_product("tea")
        assert run_check(bench.station, person).method_sha256 == method_file.sha256
    assert (len(lab.entries(LogbookKind.WHITE)), len(lab.entries(LogbookKind.CONNECTED))) == (1, 1)


def test_new_limits_judge_later_scans_only(any_goods):
    goods, lab, before = any_goods, any_goods.lab, any_goods.scan("A")
    with pytest.raises(HerbscanError, match="password is wrong"):
        change_specification(lab, "tea", "New edition", "guess", limits={"caffeine": (5, None)})
    for limits, refusal in ({"fat": (1, 2)}, "no content fat"), ({"caffeine": (3, 2)}, "no range"):
        with pytest.raises(HerbscanError, match=refusal):
            change_specification(lab, "tea", "New edition", PASSWORD, limits=limits)
    change_specification(lab, "tea", "New edition", PASSWORD, limits={"caffeine": (5, None)})
    after = goods.scan("B")
    enter_value(lab, after.id, "caffeine", "4.5")
    results = lab.results_by_id([before.id, after.id])
    assert [(one.final.outcome, one.specification_version) for one in results] == [("pass", None), ("fail", 1)]
    assert after.method_sha256 == before.method_sha256
    assert all(again.agrees for again in recompute_all(lab, results))
    [line] = read_trail(lab.database, TrailFilter(table="specifications"))
    assert "≥ 5 mg/g" in line.details


def test_limits_are_never_read_in_another_unit(goods):
    change_specification(goods.lab, "tea", "New edition", PASSWORD, limits={"caffeine": (3, None)})
    goods.approved(TEA, contents=(Content(name="caffeine", unit="%"),))
    with pytest.raises(HerbscanError, match="does not give in that unit"):
        goods.scan("S")


def test_a_method_gives_no_answer_on_another_instrument(any_goods):
    goods, lab = any_goods, any_goods.lab
    goods.scan("on A")
    goods.serial = "B"
    with pytest.raises(HerbscanError, match="not approved for Bench B"):
        goods.scan("on B")
    second = goods.approved(TEA, Instrument("Bench", "B"), label="For B")
    assert goods.scan("on B").method_sha256 == second.sha256
    goods.serial = "A"
    assert goods.scan("on A again").method_sha256 == goods.tea.sha256
    with pytest.raises(HerbscanError, match="several instruments"):
        goods.approved(TEA, label="For which?")
    goods.scan("cocoa on A", product="cocoa")
    approvals.approve(lab, goods.cocoa.sha256, PASSWORD, reason="Compared", instrument=Instrument("Bench", "B"))
    goods.serial = "B"
    assert goods.scan("cocoa on B", product="cocoa").outcome == "pass"


def test_an_approval_that_names_no_instrument_is_for_the_labs_only_one(goods):
    mint = COCOA.model_copy(update={"name": "mint"})
    unnamed, basil = goods.approved(mint), goods.approved(mint, name="basil")  # before any was connected
    assert goods.scan("S", product="basil").outcome == "pass"
    for method_file in basil, goods.approved(mint, name="sage"):
        assert method_stages.find_method(goods.lab, method_file.sha256).instruments == (Instrument("Bench", "A"),)
    for goods.serial in "BA":
        with pytest.raises(HerbscanError, match=rf"not approved for Bench {goods.serial}.*--serial"):
            goods.scan("S", product="mint")
    goods.serial = "B"
    with pytest.raises(HerbscanError, match="not approved for Bench B"):
        goods.scan("T", product="basil")
    with pytest.raises(HerbscanError, match=r"Name the instrument .* Bench A, Bench B"):
        goods.approved(mint, name="thyme")
    approvals.approve(goods.lab, unnamed.sha256, PASSWORD, reason="Trained on it", instrument=Instrument("Bench", "B"))
    assert goods.scan("S", product="mint").outcome == "pass"


@pytest.mark.parametrize(("used_on", "answers_on"), [("B", "B"), ("AB", "")])
def test_a_method_from_before_approvals_named_instruments_keeps_the_only_one_it_was_used_on(
    goods, tmp_path, used_on, answers_on
):
    path = write_method(tmp_path / "mint.hsm", COCOA.model_copy(update={"name": "mint"}))
    approve_method(goods.as_user("op"), path)
    for serial in used_on:
        Day(goods.lab, path, tmp_path).scan(serial, serial=serial)
    answered = ""
    for goods.serial in "AB":
        with goods.bench({"S": SAMPLES["good"]}):  # connecting enters it in the logbook
            pass
    for goods.serial in "AB":
        with suppress(AccessError):
            answered += goods.scan(f"on {goods.serial}", product="mint").instrument_serial
    assert answered == answers_on


def test_scans_are_judged_again_under_the_right_product_and_both_stay(any_goods):
    goods, lab = any_goods, any_goods.lab
    register_lot(lab, "L", "cocoa", 1, supplier="East")
    wrong = goods.scan("S", 1.0, lot="L")
    with pytest.raises(HerbscanError, match="Only QA"):
        rejudge(goods.as_user("op"), wrong.id, "cocoa", "wrong product")
    right, wrong = rejudge(goods.as_user("qa"), wrong.id, "cocoa", "wrong product"), lab.result(wrong.id)
    assert (right.outcome, right.supplier, right.operator, right.flags) == ("pass", "East", "op", ["rejudged"])
    assert (wrong.outcome, wrong.counts, wrong.rejudged_as, right.rejudges) == ("fail", False, right.id, wrong.id)
    assert (goods.lot("L", "cocoa").decision, goods.lot("L", "tea").decision) == ("pass", "incomplete")
    assert next(recompute_all(lab, [right])).agrees
    assert Backups(lab.database).verify().problems == []
    with pytest.raises(HerbscanError, match="cannot be judged again"):
        rejudge(lab, wrong.id, "cocoa", "twice")


def test_a_drift_alarm_gives_confirm_in_place_of_pass_until_its_cause_is_recorded(goods):
    lab = goods.lab
    enter_value(lab, goods.scan("A", 5).id, "caffeine", "3")
    during = goods.scan("B")
    assert (during.outcome, [reason.cause for reason in during.answer.reasons]) == ("confirm", ["drift_alarm"])
    assert (goods.scan("weak", 1).outcome, goods.scan("C", product="cocoa").outcome) == ("fail", "pass")
    drift.record_cause(lab, drift.recent_charts(lab, simulated=False)[0], "HPLC column")
    assert (goods.scan("D").outcome, lab.result(during.id).outcome) == ("pass", "confirm")
    assert next(recompute_all(lab, [during])).agrees


def test_approval_needs_a_passed_validation_and_a_failed_one_withholds_passes(any_goods):
    goods, lab, draft = any_goods, any_goods.lab, any_goods.submitted(TEA, label="Tea 2")
    with pytest.raises(HerbscanError, match="no validation of this method"):
        store_validation(lab, draft, validation(goods.tea, 30))
    assert store_validation(lab, draft, validation(draft, 3)).grade == "too_few"
    with pytest.raises(HerbscanError, match="no passed validation"):
        approvals.approve(goods.as_user("qa"), draft.sha256, PASSWORD, "a comment is no reason")
    assert store_validation(lab, draft, validation(draft, 30)).grade == "passed"
    approvals.approve(lab, draft.sha256, PASSWORD)
    outcomes = []
    for number, found in enumerate([(30, "biased"), (3,), (30,)]):
        store_validation(lab, draft, validation(draft, *found))
        outcomes.append(goods.scan(f"S{number}").outcome)
    assert outcomes == ["confirm", "confirm", "pass"]


def test_a_search_by_product_is_sorted_and_exported_and_gives_a_trend(any_goods, tmp_path):
    goods, lab = any_goods, any_goods.lab
    for name, value, supplier in ("A", 5, "East"), ("B", 1, "West"), ("C", 2.7, "east"):
        last = goods.scan(name, value, supplier=supplier)
    goods.scan("D", 3, product="cocoa", supplier="East")
    enter_value(lab, last.id, "caffeine", "2.4")
    by_value = Search(product="tea", order=SortOrder(SortKey.VALUE, descending=True))
    assert [result.sample_id for result in lab.search(by_value, offset=1)] == ["C", "B"]
    assert [one.sample_id for one in lab.search(Search(product="tea", supplier="East", outcome=Outcome.FAIL))] == ["C"]
    assert write_results(lab, Search(supplier="East"), tmp_path / "out.csv") == 3
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [
        (row["product"], row["decision"], row["caffeine_hplc"], row["fat"][:1], row["fat_unit"]) for row in rows
    ] == [
        ("tea", "pass", "", "", ""),
        ("tea", "fail", "2.4", "", ""),
        ("cocoa", "pass", "", "3", "%"),
    ]
    found = trend(lab, "tea", date.min, simulated=False)
    assert ([point.value for point in found.by_supplier["East"]], found.limit.low) == (pytest.approx([5, 2.4]), 2.5)
    assert [month[1:] for month in (*found.failed_shares("East"), *found.failed_shares())] == [(1, 2), (2, 3)]
    changes = {line.table for line in read_trail(lab.database, TrailFilter(changes_only=True))}
    assert "assays" in changes
    assert not changes & {"scans", "events", "results"}


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [("4,9,6", "no HPLC value"), ("nan", "no HPLC value"), ("-1", "cannot be"), ("2000", "cannot be")],
)
def test_a_typed_hplc_value_is_checked(goods, typed, refusal):
    with pytest.raises(HerbscanError, match=refusal):
        enter_value(goods.lab, goods.scan("S").id, "caffeine", typed)


def test_a_lims_drops_worklists_into_a_folder_and_they_give_the_product(goods, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    set_worklist_folder(lab := goods.lab, inbox)
    for name, text in {"a.csv": "S1,cocoa,L", "b.csv": "S2,coffee,L", "still-written.csv": "S3,tea,L"}.items():
        (inbox / name).write_text(f"sample_id,product,lot\n{text}\n")
        os.utime(inbox / name, None if "still" in name else (0, 0))
    lab.access.log_out()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("herbscan.appliance.bench.worklist_folder.SETTLED_S", 3600)
        assert [(one.name, one.samples, "coffee" in one.refusal) for one in take_worklists(lab)] == [
            ("a.csv", 1, False),
            ("b.csv", 0, True),
        ]
    assert sorted(path.name for path in inbox.iterdir()) == ["done", "refused", "still-written.csv"]
    assert (goods.scan("S1", product="").product, worklist.pending(lab)) == ("cocoa", [])
