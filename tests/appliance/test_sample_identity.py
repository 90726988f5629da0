"""A sample ID that several lots use."""

import pytest

from herbscan.appliance.calibrate.lab_scans import available_scans
from herbscan.appliance.lab import reviewing, worklist
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.indexing import misindexed
from herbscan.appliance.lab.search import days_ago
from herbscan.appliance.qa.hplc.preview import enter_value, store_import
from herbscan.appliance.qa.hplc.sending import samples_to_send, write_request
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.reports import issuing
from herbscan.models.common.errors import HerbscanError
from tests.appliance.goods_in import any_goods_fixture, goods_fixture  # noqa: F401

GOOD, NEAR, WEAK = 4, 2.7, 1


def register(goods, *numbers, **more):
    for number in numbers:
        register_lot(goods.lab, number, "tea", 1, **more)


def decisions(goods, *numbers):
    assert not list(misindexed(goods.lab.database, lambda: None))
    return [goods.lot(number).decision for number in numbers]


def test_each_registered_lot_has_its_own_container_1(any_goods):
    goods = any_goods
    register(goods, "L", "M", "N")
    scanned = [goods.scan("1", value, lot=lot) for lot, value in zip("LMN", [WEAK, GOOD, NEAR], strict=True)]
    assert [(result.attempts, result.flags) for result in scanned] == [(1, ["fail"]), (1, []), (1, ["confirm"])]
    with pytest.raises(HerbscanError, match="Rescan or mistake"):
        goods.scan("1", lot="l")
    assert goods.scan("1", lot="L", rescan_reason="Damp").counted_id == scanned[0].id
    assert decisions(goods, *"LMN") == ["fail", "pass", "confirm"]
    with pytest.raises(HerbscanError, match="Several lots have a sample 1: L, N, M"):
        issuing.sample_subject(goods.lab, "1")


def test_two_suppliers_lots_with_one_number_have_their_own_ids(goods):
    for supplier, value in ("Hill", WEAK), ("Dale", GOOD):
        register(goods, "L", supplier=supplier)
        goods.scan("1", value, lot="L", supplier=supplier)
    assert [goods.lot("L", "tea", supplier).decision for supplier in ("Hill", "Dale")] == ["fail", "pass"]


@pytest.mark.parametrize(("first", "second"), [("L", ""), ("L", "Lx"), ("", "L"), ("Lx", "L"), ("Lx", "Ly")])
def test_no_rescan_escapes_a_fail_by_a_mistyped_or_dropped_lot(goods, first, second):
    register(goods, "L")
    failed = goods.scan("1", WEAK, lot=first)
    with pytest.raises(HerbscanError, match="Rescan or mistake"):
        goods.scan("1", lot=second)
    assert goods.scan("1", lot=second, rescan_reason="Damp").counted_id == failed.id


def test_what_is_said_to_be_a_rescan_is_one_even_under_another_registered_lot(goods):
    register(goods, "L", "M")
    failed = goods.scan("1", WEAK, lot="L")
    rescan = goods.scan("1", lot="M", rescan_reason="Damp")
    assert (rescan.counted_id, decisions(goods, *"LM")) == (failed.id, ["fail", "fail"])


@pytest.mark.parametrize("lot", ["", "Lx"])
def test_a_rescan_that_could_be_of_either_lot_is_refused(goods, lot):
    register(goods, "L", "M")
    goods.scan("1", WEAK, lot="L")
    goods.scan("1", lot="M")
    with pytest.raises(HerbscanError, match=r"Several lots have a sample 1: L, M\. Name its lot"):
        goods.scan("1", lot=lot, rescan_reason="Damp")


def test_a_fail_in_an_unregistered_lot_frees_its_id_once_that_lot_is_registered(goods):
    goods.scan("1", WEAK, lot="old")
    register(goods, "L")
    with pytest.raises(HerbscanError, match=r"It is of the lot old\. To use its ID in another lot, register both"):
        goods.scan("1", lot="L")
    register(goods, "old")
    goods.scan("1", lot="L")
    assert goods.scan("1", lot="old", rescan_reason="Damp").attempts == 2
    assert decisions(goods, "old", "L") == ["fail", "pass"]


def test_an_amended_lot_moves_a_sample_but_only_qa_parts_a_rescan_from_its_first_attempt(goods):
    register(goods, "L", "M", "N")
    misplaced = goods.scan("1", lot="L")
    reviewing.amend(goods.as_user("op"), misplaced.id, {"lot": "M"}, "Wrong lot")
    failed = goods.scan("1", WEAK, lot="L")
    rescan = goods.scan("1", lot="L", rescan_reason="Damp")
    reviewing.amend(goods.as_user("op"), rescan.id, {"lot": "N"}, "Wrong lot")
    assert (goods.lab.result(rescan.id).counted_id, decisions(goods, *"LMN")) == (failed.id, ["fail", "pass", "fail"])
    for lot in "LN":
        reviewing.amend(goods.as_user("qa"), rescan.id, {"lot": lot}, "Checked")
    assert decisions(goods, *"LMN") == ["fail", "pass", "pass"]


def test_hplc_values_stay_with_their_id_when_ids_are_swapped_after_the_lot_was_registered(goods):
    first, second = goods.scan("a", lot="L"), goods.scan("b", lot="L")
    enter_value(goods.lab, first.id, "caffeine", "1")
    register(goods, "L")
    for result, sample_id in (first, "b"), (second, "a"):
        reviewing.amend(goods.lab, result.id, {"sample_id": sample_id}, "Swapped")
    assert goods.lab.result(second.id).final.outcome == "fail"


def test_hplc_rows_go_by_their_lot_and_are_refused_without_one(any_goods, tmp_path):
    goods = any_goods
    register(goods, "L", "M", "N")
    for lot in "LM":
        goods.scan("1", NEAR, lot=lot)
    for text in "sample_id,caffeine (mg/g)\n1,3\n", "sample_id,lot,caffeine (mg/g)\n1,N,3\n":
        with pytest.raises(HerbscanError, match=r"has this ID in L, M\. Say which is meant, in columns lot and"):
            store_import(goods.lab, goods.sheet(text))
    write_request(samples_to_send(goods.lab, days_ago(), simulated=False).samples, request := tmp_path / "request.csv")
    header, *rows = request.read_text(encoding="utf-8-sig").splitlines()
    previewed = goods.sheet("\n".join([header, rows[0] + "3", rows[1] + "2"]))
    assert [line.note for line in previewed.lines] == ["Lot L.", "Lot M."]
    store_import(goods.lab, previewed)
    assert decisions(goods, *"LM") == ["pass", "fail"]
    [source] = available_scans(goods.lab)
    [table] = source.write(goods.lab, tmp_path / "scans.csv", known_ids=(), notes=[])
    assert {line.split(",")[0] for line in table.read_text("utf-8-sig").splitlines()[1:]} == {"1 (L)", "1 (M)"}


def test_hplc_of_a_lot_that_is_not_scanned_yet_clears_no_other(goods):
    register(goods, "L", "M")
    goods.scan("1", NEAR, lot="L")
    assert [line.status for line in goods.sheet("sample_id,lot,caffeine (mg/g)\n1,M,3\n").lines] == ["refused"]


def test_the_worklist_holds_an_id_for_each_registered_lot(goods):
    listed = [SampleDetails("1", lot) for lot in "LM"]
    with pytest.raises(HerbscanError, match="1 is listed for two lots"):
        worklist.add_samples(goods.lab, listed, "sheet")
    register(goods, "L", "M")
    worklist.add_samples(goods.lab, listed, "sheet")
    with pytest.raises(HerbscanError, match="The worklist has 1 in several lots: L, M"):
        goods.scan("1")
    goods.scan("1", WEAK, lot="L")
    assert (worklist.pending(goods.lab), goods.lot("M").waiting) == (listed[1:], ["1"])
    with pytest.raises(HerbscanError, match="Rescan or mistake"):
        goods.scan("1")
    goods.scan("1", lot="M")
    assert (worklist.pending(goods.lab), decisions(goods, *"LM")) == ([], ["fail", "pass"])


def test_an_operator_cannot_move_a_fail_to_another_lot_by_naming_its_supplier(goods):
    register(goods, "L")
    failed = goods.scan("1", WEAK, lot="L")
    register_lot(goods.as_user("op"), "L", "tea", 1, supplier="Hill")
    with pytest.raises(HerbscanError, match="Only QA may amend"):
        reviewing.amend(goods.lab, failed.id, {"supplier": "Hill"}, "Left out")
