import threading
from dataclasses import replace

import numpy as np
import pytest

from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.qualification_run import record_outside_qualification
from herbscan.appliance.records.gate_findings import GateError
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.appliance.results.summary import summarise
from herbscan.drivers.asd.emulator import AsdEmulator
from herbscan.drivers.simulator.instrument import Simulator
from herbscan.drivers.simulator.standards import grey
from herbscan.drivers.spectrometer import InstrumentError
from herbscan.models.common.errors import HerbscanError
from herbscan.models.reasons import Cause
from tests.appliance.made_up import write_method, write_table
from tests.appliance.staff import all_results


def refusal(bench, person):
    before = len(all_results(bench.lab))
    with pytest.raises(GateError) as raised:
        bench.measure("S", "", person)
    assert len(all_results(bench.lab)) == before
    return raised.value.finding


def test_practice_has_no_gate_until_the_lab_asks_for_them(lab, connect, person):
    assert connect("sim:?fault=none").measure("S", "", person).row()["gates"] == "not_applied"
    lab.change_limits({"practice_gates": "on"})
    assert refusal(connect("sim:?fault=cold_lamp"), person).code == "lamp_cold"


def test_warm_up_outlasts_a_restart_but_not_a_night(real, clock, connect, person):
    assert refusal(connect(), person).action() == "Wait 30 min."
    clock.wait(minutes=20)
    assert refusal(connect(), person).action() == "Wait 10 min."
    clock.wait(minutes=10)
    left_on = connect()
    assert left_on.measure("S", "", person).answer
    clock.wait(hours=3)
    assert connect().measure("S", "", person).answer
    clock.wait(hours=14)
    assert refusal(left_on, person).code == "lamp_unknown"
    bench = connect()
    assert refusal(bench, person).action() == "Wait 30 min."
    bench.station.gates.record_lamp_on(45)
    assert bench.measure("S", "", person).answer


def test_a_check_that_runs_out_at_the_tile_prompt_blocks(real, clock, lab, connect, person):
    lab.change_limits({"warm_up_min": "0"})
    run_check((bench := connect()).station, person)
    clock.wait(hours=1)
    person.guide.prepare = lambda step: clock.wait(hours=0 if step.pack else 20)
    assert refusal(bench, person).code == "check_due"


def test_a_first_day_gives_marked_results_but_not_for_ever(real, clock, lab, connect, person):
    lab.change_limits({"warm_up_min": "0"})
    first = connect().measure("S", "", person)
    assert (first.row()["gates"], first.answer.status) == ("pending", "ok")
    clock.wait(days=15)
    bench = connect()
    assert refusal(bench, person).code == "never_qualified_late"
    record_outside_qualification(bench.station, "Service report 7")
    assert refusal(bench, person).code == "never_checked_late"
    run_check(bench.station, person)
    assert bench.measure("S", "", person).row()["gates"] == "passed"
    assert lab.result(first.id).row()["gates"] == "pending"


@pytest.fixture
def in_service(real, clock, lab, connect, person):
    lab.change_limits({"warm_up_min": "0"})
    bench = connect()
    record_outside_qualification(bench.station, "Service report 7")
    run_check(bench.station, person)
    return bench


@pytest.mark.parametrize(
    ("wait", "code"),
    [({"hours": 17}, "check_due"), ({"days": 366}, "qualification_due"), ({"days": -1}, "qualification_due")],
)
def test_checks_expire_and_a_clock_set_back_revives_none(in_service, clock, person, wait, code):
    clock.wait(**wait)
    assert refusal(in_service, person).code == code


def test_a_service_asks_for_everything_again(in_service, person):
    in_service.station.gates.record_service("New lamp")
    assert refusal(in_service, person).code == "serviced_since"
    record_outside_qualification(in_service.station, "Service report 8")
    assert refusal(in_service, person).code == "check_due"


def test_one_check_serves_every_method(in_service, connect, person, tmp_path):
    assert not connect(method=write_method(tmp_path / "b.hsm", repack_limit=1)).measure("S", "", person).interruption


def test_the_demo_method_charts_nothing_real_and_still_stores_scans(in_service, connect, person):
    bench = connect(method="demo")
    with pytest.raises(HerbscanError, match="simulated spectra"):
        run_check(bench.station, person)
    assert bench.measure("S", "", person).scans == 3


def test_a_sample_left_waiting_outlives_its_reference(clock, lab, measure, watcher):
    with pytest.raises(InstrumentError, match="more than 60 min old"):
        measure("S", url="sim:", guide=watcher(lambda *_: clock.wait(minutes=35)))
    assert (lab.result(1).scans, lab.result(1).answer) == (2, None)


def test_a_smear_on_the_tile_is_refused_though_its_level_holds(connect, person):
    connect().measure("S", "", person)
    aged = connect()
    aged.station.instrument.tile = lambda nm: (1 + 0.02 * (nm > 1100)) * np.exp(-30 / nm)
    assert aged.measure("S", "", person).answer
    smeared = connect()
    smeared.station.instrument.tile = lambda nm: 1 - 0.04 * np.exp(-(((nm - 1940) / 50) ** 2))
    with pytest.raises(InstrumentError, match=r"band near 19\d\d nm.*Clean the tile"):
        smeared.measure("S", "", person)
    smeared.station.gates.record_service("New tile")
    assert smeared.measure("S", "", person).answer


@pytest.fixture
def strict(tmp_path):
    return write_method(tmp_path / "strict.hsm", repack_limit=0.02)


def test_an_odd_pack_is_offered_again_and_stays_on_record(lab, measure, watcher, strict):
    guide = watcher()
    result = measure("S", url="sim:?fault=odd_pack", method=strict, guide=guide)
    assert (guide.prepared, result.replaced, result.answer.scans) == ([0, 1, 2, 3, 4], {2: 4}, 3)
    at_1000_nm = [result.method.grid.project(scan)[0, 0] for scan in lab.scans(1)]
    assert result.answer.contents["caffeine"].value == pytest.approx(np.mean(np.delete(at_1000_nm, 1)))
    assert "Scan 2" in summarise(result).cautions[0]


def test_an_odd_pack_that_is_not_repeated_is_invalid(connect, watcher, strict):
    cancelled = threading.Event()
    guide = watcher(lambda step, _: step.pack == 3 and cancelled.set())
    result = connect("sim:?fault=odd_pack", strict).measure("S", "", BenchOperator(guide, cancelled))
    assert (result.scans, result.answer.reasons[0].cause, result.answer.contents) == (3, Cause.ODD_PACK, {})


def test_nobody_scans_until_the_packs_agree(measure, strict, monkeypatch):
    scan, offsets = Simulator.scan, iter([0, 0.3, 0, 0.3])

    def shifted(self, progress):
        taken = scan(self, progress)
        return replace(taken, values=taken.values + next(offsets))

    monkeypatch.setattr(Simulator, "scan", shifted)
    result = measure("S", url="sim:", method=strict)
    assert (result.scans, result.answer.status, result.answer.reasons[0].values["scan"]) == (4, "invalid", "4")


def test_a_repeated_buffer_is_no_replicate(lab, measure, monkeypatch):
    scan, buffer = Simulator.scan, {}
    monkeypatch.setattr(Simulator, "scan", lambda self, progress: buffer.setdefault("scan", scan(self, progress)))
    with pytest.raises(InstrumentError, match="repeated buffer"):
        measure("S", url="sim:")
    assert (lab.result(1).scans, lab.result(1).answer) == (2, None)


def test_a_folder_needs_no_warm_up_and_gives_each_scan_once(lab, connect, person, tmp_path):
    (exports := tmp_path / "exports").mkdir()
    write_table(exports / "day.csv", {"S": (4.0, 9, 0, 0.2), "CHECK": (3.0, 9, 0, 0.2)})
    url = f"folder:{exports}?settle_s=0.01&wait_s=0"
    assert connect(url).measure("S", "", person).row()["gates"] == "pending"
    assert run_check(connect(url).station, person).points["caffeine"].value == pytest.approx(3)
    for again in lambda bench: bench.measure("S", "", person), lambda bench: run_check(bench.station, person):
        with pytest.raises(InstrumentError, match="No new scan"):
            again(connect(url))


def test_limits_keep_their_history_and_change_whole_or_not_at_all(lab):
    lab.change_limits({"warm_up_min": "45.0", "reference_min": "30"}, "Cold room")
    with pytest.raises(HerbscanError, match="repacks"):
        lab.change_limits({"warm_up_min": "10", "repacks": "1.5"})
    assert [change[1:] for change in lab.limit_changes()] == [("warm_up_min", "30", "45", "Cold room")]
    assert lab.limits().warm_up_min == 45


@pytest.mark.parametrize(
    ("name", "typed", "cure"),
    [
        ("warmup_min", "5", "Did you mean warm_up_min"),
        ("warm_up_min", "nan", "from 0 to 600"),
        ("wavelength_bands", "1261,5", "point for decimals"),
        ("wavelength_bands", "1261,1681", "point for decimals"),  # one band or two?
        ("wavelength_bands", "1_261", "from 200 to 25000"),
        ("warm_up_min", "601", "from 0 to 600"),
        ("repacks", "1.5", "whole number"),
        ("repacks", "6", "from 0 to 5"),
        ("practice_gates", "1", "on or off"),
        ("grey_serial", "A\nB", "line break"),
        ("grey_percent", "80; 40", "needs 4"),
        ("grey_expiry", "1/2/2030", "YYYY-MM-DD"),
        ("warning_sd", "3", "not below action_sd"),
    ],
)
def test_an_unusable_limit_names_its_cure(lab, name, typed, cure):
    with pytest.raises(HerbscanError, match=cure):
        lab.change_limits({name: typed})


def test_a_stored_list_with_grouped_digits_still_reads():
    assert InstrumentLimits.from_stored({"wavelength_bands": "1_261.8; 1681.4"}).bands_nm() == [1261.8, 1681.4]


def test_a_recorded_service_lets_a_new_and_darker_tile_in(connect, person):
    with AsdEmulator() as emulator:
        bench = connect(emulator.url)
        bench.station.renew_reference(person)
        bench.station.expire_reference()
        emulator.scene.tile = grey(0.7)
        with pytest.raises(InstrumentError, match=r"darker.*record a service"):
            bench.station.renew_reference(person)
        bench.station.gates.record_service("new tile")
        bench.station.renew_reference(person)
        assert bench.station.reference
