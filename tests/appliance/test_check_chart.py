from statistics import fmean, stdev

import pytest

from herbscan.appliance.bench.chart_rules import ChartRules, corrected_rules
from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.bench.control_chart import signal_of
from herbscan.appliance.records.checks import ChartSignal
from herbscan.appliance.records.gate_findings import GateError
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.models.common.errors import HerbscanError
from tests.appliance.made_up import write_table
from tests.benchmarks.charts import NOMINAL, false_alarm_rate, median_checks_to_alarm

BASELINE = [3.0, 3.1, 2.9, 3.05, 2.95]


@pytest.mark.parametrize(
    ("sds", "signal"),
    [
        ([3.0], ChartSignal.WARNING),
        ([-3.01], ChartSignal.ACTION),
        ([2.1, 0, 2.1], ChartSignal.TWO_OF_THREE),
        ([-2.1, -2.1], ChartSignal.TWO_OF_THREE),
        ([-2.1, 2.1], ChartSignal.WARNING),
        ([2.1, 0, 0, 2.1], ChartSignal.WARNING),
        ([0.1] * 8, ChartSignal.NONE),
        ([-0.1] * 9, ChartSignal.RUN),
        ([0.1] * 4 + [-0.1] + [0.1] * 8, ChartSignal.NONE),
    ],
)
def test_the_alarm_rules(sds, signal):
    assert signal_of(sds, InstrumentLimits()) == signal


@pytest.mark.parametrize(("checks", "action_sd"), [(12, 4.01), (20, 3.53), (30, 3.33), (60, 3.16)])
def test_the_action_line_is_students_prediction_limit(checks, action_sd):
    assert corrected_rules(NOMINAL, checks).action_sd == pytest.approx(action_sd, abs=0.011)


@pytest.mark.parametrize("checks", [5, 100])
@pytest.mark.parametrize("nominal", [ChartRules(1, 1.01, 5), ChartRules(9, 10, 100)])
def test_the_most_extreme_settings_still_give_rules(nominal, checks):
    rules = corrected_rules(nominal, checks)
    assert nominal.warning_sd <= rules.warning_sd <= rules.action_sd <= 100
    assert rules.run_checks >= nominal.run_checks


def test_a_sound_instrument_raises_false_alarms_at_the_nominal_rate():
    known = false_alarm_rate(NOMINAL, None)  # as on the HPLC drift chart, which has no baseline
    assert known == pytest.approx(0.006, abs=0.0005)
    assert false_alarm_rate(NOMINAL, 12) > 3 * known
    for checks in 5, 12:  # a little under it, since a run is a whole number and the rules overlap
        assert 0.6 * known < false_alarm_rate(corrected_rules(NOMINAL, checks), checks) <= known


def test_the_corrected_chart_still_catches_a_shift():
    assert median_checks_to_alarm(corrected_rules(NOMINAL, 12), 12, shift_sd=3) <= 2


@pytest.fixture
def folder(lab, clock, connect, tmp_path):
    lab.change_limits({"baseline_checks": "5", "qualification_days": "0"})
    (tmp_path / "exports").mkdir()
    write_table(tmp_path / "exports" / "samples.csv")
    return connect(f"folder:{tmp_path / 'exports'}?settle_s=0.01&wait_s=0")


@pytest.fixture
def check(folder, clock, person, tmp_path):
    def check(value, **wait):
        clock.wait(**wait or {"days": 1})
        write_table(tmp_path / "exports" / f"{value}.csv", {"CHECK": (value, 9, 0, 0.2)})
        return run_check(folder.station, person)

    return check


def test_a_baseline_takes_one_check_a_day_and_then_stands_still(check):
    assert [check(value).in_baseline for value in BASELINE[:4]] == [True] * 4
    assert not check(3.3, hours=1).in_baseline
    assert not check(BASELINE[4]).points["caffeine"].frozen
    for value in 3.12, 3.13:
        point = check(value).points["caffeine"]
        assert (point.frozen, point.signal) == (True, ChartSignal.NONE)
        assert point.action_sd == pytest.approx(7.25, abs=0.011)  # t(0.99865; 4) * sqrt(1 + 1/5)
        assert (point.centre, point.sd) == pytest.approx((fmean(BASELINE), stdev(BASELINE)))


def test_a_gross_error_raises_an_alarm_before_there_is_a_baseline(check):
    check(3.0)
    wrong = check(4.0)
    assert (wrong.state, wrong.in_baseline) == ("alarm", False)


def test_an_alarm_needs_a_cause_and_then_a_good_check(check, folder, person):
    for value in BASELINE:
        check(value)
    assert check(3.6).alarms == {"caffeine": ChartSignal.ACTION}
    assert check(3.01, minutes=5).state == "in_control"
    with pytest.raises(GateError, match="alarm for caffeine"):
        folder.measure("good", "", person)
    with pytest.raises(HerbscanError, match="would hide it"):
        folder.station.gates.start_baseline("Start again")
    folder.station.gates.resolve_alarm("Dust on the window")
    with pytest.raises(GateError, match="check is due"):
        folder.measure("good", "", person)
    check(3.02, minutes=5)
    assert "In control" in folder.measure("good", "", person).row()["gate_notes"]

    folder.station.gates.start_baseline("New jar")
    assert (check(7.0).state, len(folder.station.gates.chart().checks)) == ("in_control", 1)


def test_simulated_exports_stay_off_a_real_chart(folder, person, tmp_path):
    rows = [f"CHECK,true,3.0{pack},9,0,0.2" for pack in range(3)]
    (tmp_path / "exports" / "c.csv").write_text("\n".join(["sample_id,simulated,1000,1100,1200,1300", *rows, ""]))
    with pytest.raises(HerbscanError, match="cannot vouch"):
        run_check(folder.station, person)
    assert folder.station.gates.chart().checks == []


def test_a_replayed_check_is_charted_once(connect, person, tmp_path):
    bench = connect(f"replay:{write_table(tmp_path / 'c.csv', {'CHECK': (3, 9, 0, 0.2)})}")
    run_check(bench.station, person)
    with pytest.raises(HerbscanError, match="every digit"):
        run_check(bench.station, person)
