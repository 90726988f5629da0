import csv
from datetime import date

import pytest

from herbscan.appliance.lab import reviewing
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.follow_ups import follow_ups
from herbscan.appliance.lab.search import days_ago
from herbscan.appliance.qa.hplc.preview import preview_import, store_import
from herbscan.appliance.qa.hplc.sending import DRAWN_BELOW, samples_to_send, write_request
from herbscan.appliance.records.assay import Amount
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import in_language
from herbscan.models.product import Content, Limit, Product
from tests.appliance.loop_lab import Day, any_day_fixture, day_fixture  # noqa: F401
from tests.appliance.made_up import TEA, write_method
from tests.appliance.staff import PASSWORD, sql

SUMS = Product(
    name="sums",
    basis="dried",
    contents=(
        Content(name="GA", label_zh="天麻素", unit="mg/g", floor=0),
        Content(name="HA", unit="mg/g", floor=0),
        Content(name="GA+HA", unit="mg/g", parts=("GA", "HA")),
    ),
    limits=(Limit(content="GA+HA", low=2.9),),
)


@pytest.fixture
def sums(lab, tmp_path):
    day = Day(lab, write_method(tmp_path / "sums.hsm", SUMS), tmp_path)
    day.scan("A", 1.5, moisture_percent=10)
    day.scan("B", 1.5)
    return day


@pytest.fixture
def no_draw(monkeypatch):
    monkeypatch.setattr("herbscan.appliance.qa.hplc.sending.DRAWN_BELOW", "0")


def waiting(lab, since=date.min, simulated=False):
    return {own.result.sample_id: own.why for own in samples_to_send(lab, since, simulated=simulated).samples}


def test_exceptions_wait_until_hplc_decides_them(any_day, no_draw):
    day = any_day
    for name, value in {"good": 4, "near": 2.7, "weak": 1}.items():
        day.scan(name, value, lot="L")
    day.scan("foreign", distance=5)
    day.scan("practice", 1, simulated=True, lot="L")
    assert waiting(day.lab) == {"near": "confirm", "weak": "fail", "foreign": "review"}
    assert waiting(day.lab, simulated=True) == {"practice": "fail"}
    assert day.lot("L").decision == "fail"
    day.hplc({"near": 2.5, "weak": 2.6, "foreign": "<LOQ"})
    assert waiting(day.lab) == {"foreign": "undecided"}
    samples = day.lot("L").samples
    assert [(own.result.outcome, own.result.final.by) for own in samples] == [
        ("pass", "nir"),
        ("confirm", "hplc"),
        ("fail", "hplc"),
    ]
    assert day.lot("L").decision == "pass"


def test_a_fixed_share_of_passes_is_drawn_and_stays_drawn(any_day, clock, monkeypatch):
    assert int(DRAWN_BELOW, 16) / 16**8 == pytest.approx(0.05)
    monkeypatch.setattr("herbscan.appliance.qa.hplc.sending.DRAWN_BELOW", "80000000")  # half, so that few scans show it
    day = any_day.as_user("op")
    for number in range(20):
        day.scan(f"S{number}")
    first = waiting(day.lab)
    assert 4 <= len(first) <= 16
    assert set(first.values()) == {"random"}
    chosen = day.lab.attempts(next(iter(first)), simulated=False)[0]
    reviewing.amend(day.lab, chosen.id, {"sample_id": "other"}, "to get away")
    assert waiting(day.lab).keys() == first.keys() - {chosen.sample_id} | {"other"}
    clock.wait(days=91)
    assert waiting(day.lab, days_ago()) == {}


def test_a_fail_that_qa_set_aside_is_still_sent(day, log_in, no_draw):
    day.as_user("op").scan("S", 1)
    again = day.scan("S", 4, reason="cup")
    reviewing.choose_attempt(day.as_user("qa").lab, again, "bad cup", PASSWORD)
    assert waiting(day.lab) == {"S": "fail"}
    day.hplc({"S": 3.9})
    assert waiting(day.lab) == {}


def test_values_stay_with_the_id_when_a_result_turns_out_to_be_another_sample(day, no_draw):
    number = day.scan("S", 2.7)
    day.hplc({"S": 3})
    reviewing.amend(day.lab, number, {"sample_id": "T"}, "typo")
    assert waiting(day.lab) == {"T": "confirm"}


def test_an_attempt_with_another_method_judges_the_values_by_its_own_limits(day, tmp_path):
    day.scan("S", 2.7)
    day.hplc({"S": 2.8})
    stricter = TEA.model_copy(update={"limits": (Limit(content="caffeine", low=3),)})
    for product in stricter, SUMS:
        Day(day.lab, write_method(tmp_path / "other.hsm", product), tmp_path).scan("S", 2.7)
    attempts = day.lab.attempts("S", simulated=False)
    assert [own.assay and own.assay.verdict for own in follow_ups(day.lab, attempts)] == ["pass", "fail", None]


def test_the_request_is_blind_and_comes_back_filled_in(sums, tmp_path):
    write_request(samples_to_send(sums.lab, date.min, simulated=False).samples, path := tmp_path / "out.csv")
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["A", "", "false", "", ""]
    rows[1][3:] = "2", "1"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    seen = preview_import(sums.lab, path, simulated=False)
    assert (seen.errors, [(line.status, line.verdict) for line in seen.lines]) == (
        [],
        [("new", "pass"), ("blank", None)],
    )


@pytest.mark.parametrize(
    ("cell", "amount", "verdict"),
    [
        ("0", Amount(0, 0), "fail"),
        ("", None, None),
        ("未测", None, None),
        ("<LOQ", Amount(0, None), None),
        ("未检出", Amount(0, None), None),
        ("<0.005", Amount(0, 0.05), "fail"),
        ("＜LOQ (0.005)", Amount(0, 0.05), "fail"),
        ("<0.3", Amount(0, 3), None),
        ("0.25", Amount(2.5, 2.5), "pass"),
        ("0.2499", Amount(2.499, 2.499), "fail"),
    ],
)
def test_zero_blank_and_below_loq_stay_apart(day, cell, amount, verdict):
    day.scan("S")
    day.scan("T")
    line = day.preview(f"sample_id,caffeine (%)\nS,{cell}\nT,0.4\n").lines[0]
    assert ((line.contents or {}).get("caffeine"), line.verdict) == (amount, verdict)


def test_a_pass_does_not_outlive_an_hplc_value_below_the_loq(day):
    day.scan("S", lot="L")
    day.hplc({"S": "<LOQ"})
    assert day.lot("L").decision == "confirm"


@pytest.mark.parametrize(
    ("columns", "cells", "decision"),
    [
        ("GA", "0.1", "confirm"),
        ("GA", "<LOQ", "confirm"),
        ("GA", "0.5", "pass"),
        ("GA (mg/g DW),HA", "0.1,3", "pass"),
        ("GA (mg/g DW),HA", "0.1,2", "fail"),
    ],
)
def test_a_pass_on_a_sum_does_not_outlive_an_hplc_value_that_undercuts_a_part(sums, no_draw, columns, cells, decision):
    sums.scan("S", 3, lot="L")  # each part lies between 2.5 and 3.5
    assert sums.lot("L").decision == "pass"
    store_import(sums.lab, sums.preview(f"sample_id,{columns} (mg/g DW)\nS,{cells}\n"))
    assert sums.lot("L").decision == decision
    assert waiting(sums.lab).get("S") == ("undecided" if decision == "confirm" else None)


def test_unit_and_basis_are_never_guessed(sums):
    text = "样品编号,天麻素,HA\nA,0.2,0.09\nB,0.2,0.05\n"
    with pytest.raises(HerbscanError, match=r"unit of its values.*dried basis or as is"):
        store_import(sums.lab, sums.preview(text))
    assert "Check the unit" in sums.preview(text, unit="mg/g", basis="dried").warnings[0]
    seen = sums.preview(text, unit="%", basis="dried")
    assert [(line.contents["GA+HA"].value, line.verdict) for line in seen.lines] == [(2.9, "pass"), (2.5, "fail")]
    with pytest.raises(HerbscanError, match="is in %, not in mg/g"):
        sums.preview("sample_id,GA (%)\nA,0.2\n", unit="mg/g")


@pytest.mark.parametrize(
    "text",
    [
        'sample_id,"GA (mg/g, as is)"\nA,1.8\nB,1.8\n',
        "sample_id,GA (mg/g),basis\nA,1.8,as is\nB,1.8,湿基\n",
    ],
)
def test_another_basis_is_converted_with_the_samples_moisture(sums, text):
    first, second = sums.preview(text).lines
    assert (first.contents["GA"].value, second.status) == (2.0, "refused")


def test_a_sum_with_a_part_below_the_loq_is_a_range(sums):
    lines = sums.preview("sample_id,GA (mg/g DW),HA (mg/g DW)\nA,3,<LOQ\nB,2,<0.1\n").lines
    assert [(line.contents["GA+HA"].text(), line.verdict) for line in lines] == [("≥ 3", "pass"), ("2–2.1", "fail")]


def test_rows_that_match_no_real_sample_are_named(day):
    day.scan("007")
    day.scan("ab-1")
    day.scan("P", simulated=True)
    lines = day.preview("sample_id,caffeine (mg/g)\n7,3\nAB-1,3\nP,3\nnone,3\n007,-1\n").lines
    assert [line.status for line in lines] == ["unmatched", "new", "unmatched", "unmatched", "refused"]
    assert ("007" in lines[0].note, "simulated" in lines[2].note) == (True, True)
    with pytest.raises(HerbscanError, match="marked as simulated"):
        day.preview("sample_id,caffeine (mg/g),simulated\n007,3,true\n")


def test_row_numbers_are_not_taken_for_ids(day):
    day.scan("1")
    day.scan("2")
    with pytest.raises(HerbscanError, match="row numbers"):
        day.preview("No.,caffeine (mg/g)\n1,3.1\n2,2.2\n")
    assert day.hplc({"1": 3.1, "2": 2.2}) == 2


def test_a_repeat_adds_nothing_and_a_correction_needs_a_reason(day):
    day.scan("S", 2.7, lot="L")
    stale = day.preview("sample_id,caffeine (mg/g)\nS,2.9\n")
    assert (day.hplc({"S": 2.4}), day.hplc({"S": 2.4})) == (1, 0)
    with pytest.raises(HerbscanError, match="changed meanwhile"):
        store_import(day.lab, stale)
    with pytest.raises(HerbscanError, match="Give a reason"):
        day.hplc({"S": 2.6})
    day.hplc({"S": 2.6}, "wrong dilution")
    [sample] = day.lot("L").samples
    assert (sample.result.final.outcome, sample.assay.reason) == ("pass", "wrong dilution")


def test_a_pass_that_hplc_fails_goes_on_hold_until_that_is_corrected(day):
    number = day.scan("S")
    with in_language("zh"):
        day.hplc({"S": 2.4})
    assert day.lab.result(number).hold.reason == "HPLC failed this sample, and HPLC decides"
    day.hplc({"S": 4.2}, "digits swapped")
    assert not day.lab.result(number).held


def test_values_that_overturn_a_pass_are_never_stored_without_its_hold(day):
    number = day.scan("S")
    sql(day.lab, "CREATE TRIGGER disk_full BEFORE INSERT ON reviews BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    with pytest.raises(HerbscanError, match="disk full"):
        day.hplc({"S": 2.0})
    sql(day.lab, "DROP TRIGGER disk_full")
    day.hplc({"S": 2.0})
    assert day.lab.result(number).held


def test_an_operator_cannot_import(day, log_in):
    day.as_user("op").scan("S")
    with pytest.raises(AccessError):
        day.hplc({"S": 3})
