"""A delivery from its registration to its signature and its LIMS record."""

import json
from pathlib import Path

import pytest

from herbscan.appliance.audit.listing import read_trail
from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.lab import reviewing
from herbscan.appliance.lab.deliveries import correct_lot, register_lot, registered_lots, set_supplier, supplier_names
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import next_sample, sign_lot
from herbscan.appliance.lab.products import change_specification
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.lims import delivery
from herbscan.appliance.qa.hplc.preview import enter_value
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sampling_plan import SamplingPlan
from herbscan.appliance.results.lot_summary import lot_exceptions, missing_lines
from herbscan.models.common.errors import HerbscanError
from tests.appliance.goods_in import ANYONE, COCOA, any_goods_fixture, goods_fixture  # noqa: F401
from tests.appliance.made_up import SAMPLES
from tests.appliance.staff import PASSWORD

RELEASED, REJECTED = LotDisposition


def scan_lot(goods, *values, number="L", **registered):
    register_lot(goods.as_user("op"), number, "tea", registered.pop("containers", len(values)), **registered)
    for value in values:
        sample = next_sample(goods.lab, goods.lot(number, "tea", registered.get("supplier", "")))
        goods.scan(sample.sample_id, value, product="", lot=sample.lot, supplier=sample.supplier)
    return goods.lot(number, "tea", registered.get("supplier", ""))


@pytest.mark.parametrize(("plan", "sizes"), [("all", [1, 4, 20]), ("sqrt", [1, 3, 6]), ("５", [1, 4, 5])])
def test_the_size_of_a_plan(plan, sizes):
    assert [SamplingPlan.of(plan).size(containers) for containers in (1, 4, 20)] == sizes


def test_a_lot_is_incomplete_until_its_plan_is_met(any_goods):
    goods = any_goods
    change_specification(goods.lab, "tea", "Approved supplier", PASSWORD, plan=SamplingPlan.of("sqrt"))
    status = scan_lot(goods, 4.0, 4.1, 4.2, containers=9, supplier="East", declared_origin="N")
    assert (status.decision, status.progress_text, missing_lines(status)) == (
        "incomplete",
        "3 of 4",
        ["Containers still to scan: 1."],
    )
    last = goods.scan("X", 6.0, product="", lot="l")
    assert (last.product, last.supplier, last.declared_origin) == ("tea", "East", "N")
    status = goods.lot("L")
    [spread] = status.spreads
    assert (status.decision, spread.mean, spread.odd.id) == ("pass", pytest.approx(4.575), last.id)
    assert [one.text for one in lot_exceptions(status)] == ["the odd one out in caffeine"]


def test_ordinary_scatter_among_three_containers_has_no_odd_one_out(goods):
    [spread] = scan_lot(goods, 4.0, 4.2, 6.0).spreads
    assert spread.odd is None


def test_one_signature_releases_a_lot_and_any_change_ends_it(any_goods):
    goods, lab = any_goods, any_goods.lab
    seen = scan_lot(goods, 4, 4.1)
    first = seen.samples[0].result
    changes = [
        lambda: enter_value(lab, first.id, "caffeine", "4.2"),
        lambda: goods.scan("third", lot="L"),
        lambda: correct_lot(lab, seen.lot, "miscounted", containers=3),
        lambda: (reviewing.hold(lab, [first.id], "complaint"), reviewing.release(lab, [first.id], "settled")),
    ]
    for change in changes:
        signed = sign_lot(lab, goods.lot("L"), RELEASED, PASSWORD)
        assert (signed.signature.disposition, lab.queue().results) == ("released", [])
        change()
        assert goods.lot("L").signature is None
    with pytest.raises(HerbscanError, match="changed meanwhile"):
        sign_lot(lab, seen, RELEASED, PASSWORD)
    assert Backups(lab.database).verify().problems == []
    assert all(line.is_intact for line in read_trail(lab.database, TrailFilter()))


def test_only_a_registered_lot_is_signed_by_qa_who_scanned_none_of_it(goods):
    lab = goods.lab
    goods.scan("S", lot="loose")
    with pytest.raises(HerbscanError, match="not registered"):
        sign_lot(lab, goods.lot("loose"), RELEASED, PASSWORD)
    register_lot(lab, "own", "tea", 1)
    with goods.bench({"T": SAMPLES["good"]}) as bench:
        bench.measure("T", "", ANYONE, lot="own")
    with pytest.raises(HerbscanError, match="cannot also approve"):
        sign_lot(lab, goods.lot("own"), RELEASED, PASSWORD)
    with pytest.raises(HerbscanError, match="needs this role"):
        correct_lot(goods.as_user("op"), goods.lot("own").lot, "fewer", containers=1)
    assert sign_lot(goods.as_user("qa2"), goods.lot("own"), RELEASED, PASSWORD).signature.author == "qa2"


def test_a_lot_can_be_rejected_before_it_is_complete(goods):
    status = scan_lot(goods, 1.0, containers=20)
    with pytest.raises(HerbscanError, match="reason is empty"):
        sign_lot(goods.lab, status, REJECTED, PASSWORD)
    assert sign_lot(goods.lab, status, REJECTED, PASSWORD, "too weak").row()["disposition"] == "rejected"


def test_two_suppliers_lots_with_one_number_get_different_ids(goods):
    east, west = (scan_lot(goods, 4, supplier=name) for name in ("East", "West"))
    assert [status.samples[0].result.sample_id for status in (east, west)] == ["L-01", "L-02"]
    assert [lot.supplier for lot in registered_lots(goods.lab)] == ["West", "East"]
    with pytest.raises(HerbscanError, match="Name the product and the supplier"):
        goods.scan("S", lot="L")
    with pytest.raises(HerbscanError, match="registered already"):
        register_lot(goods.lab, "l", "tea", 1, supplier="EAST")
    set_supplier(goods.lab, "west", active=False)
    with pytest.raises(HerbscanError, match="off the list"):
        register_lot(goods.lab, "M", "tea", 1, supplier="West")
    assert supplier_names(goods.lab) == ["East"]


@pytest.mark.parametrize(
    ("scanned", "accept", "decided", "after_hplc"),
    [
        ({"found": "S", "declared": "N"}, True, "pass", "pass"),
        ({"found": "S", "declared": "N"}, False, "fail", "fail"),
        ({"distance": 5}, True, "confirm", "pass"),
    ],
)
def test_qa_decides_a_review_and_the_contents_must_still_pass(goods, scanned, accept, decided, after_hplc):
    lab, result = goods.lab, goods.scan("S", **scanned)
    with pytest.raises(HerbscanError, match="Only QA may amend"):
        reviewing.amend(goods.as_user("op"), result.id, {"sample_id": "other"}, "typo")
    reviewing.decide_review(goods.as_user("qa"), result, accept=accept, reason="TLC", password=PASSWORD)
    [status] = result_statuses(lab, [lab.result(result.id)])
    assert (status.result.final, status.result.signed, status.summary().outcome) == ((decided, "qa"), True, decided)
    enter_value(lab, result.id, "caffeine", "4")
    assert [found.id for found in lab.search(Search(outcome=Outcome(after_hplc)))] == [result.id]


def test_qas_rejection_is_not_called_the_prediction(goods):
    lab, result = goods.lab, goods.scan("S", found="S", declared="N")
    reviewing.decide_review(lab, result, accept=False, reason="TLC", password=PASSWORD)
    enter_value(lab, result.id, "caffeine", "4")
    [status] = result_statuses(lab, [lab.result(result.id)])
    assert status.summary().lines.contents.detail.endswith("the prediction, which gave: Needs review.")


def test_the_lims_is_told_of_a_release_and_of_its_end(any_goods, tmp_path):
    goods, lab = any_goods, any_goods.lab
    (share := tmp_path / "share").mkdir()
    delivery.set_destination(lab, share, "json", simulated=False)

    def lots_sent():
        paths = [path for path in delivery.send(lab, simulated=False).paths if path.parent.name == "lots"]
        return [record for path in paths for record in json.loads(path.read_bytes())["records"]]

    status = scan_lot(goods, 4, 5, supplier="East")
    assert lots_sent() == []
    sign_lot(lab, status, RELEASED, PASSWORD)
    [record] = lots_sent()
    assert [record[name] for name in ("status", "disposition", "decision", "scanned")] == [
        "final",
        "released",
        "pass",
        2,
    ]
    assert (record["values"][0]["mean"], lots_sent()) == (pytest.approx(4.5), [])
    enter_value(lab, status.samples[0].result.id, "caffeine", "2")
    assert [(one["status"], one["revision"], one["decision"]) for one in lots_sent()] == [("held", 2, None)]
    delivery.set_destination(lab, share, "csv", simulated=False)
    sign_lot(lab, goods.lot("L"), REJECTED, PASSWORD, "HPLC")
    table = delivery.send(lab, simulated=False).paths[-1].read_text("utf-8-sig").splitlines()
    row = dict(zip(*(line.split(",") for line in table), strict=True))
    assert (row["record_id"], row["disposition"]) == (record["lot_uid"] + "-r3", "rejected")
    manual = (Path(__file__).parents[2] / "docs/lab-format.md").read_text("utf-8")
    assert [name for name in row if f"`{name}`" not in manual] == []
