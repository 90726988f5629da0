"""One sample on two instruments, for one result."""

import json
import threading
from contextlib import closing

import pytest

from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.backup.restoring import restore_lab
from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.bench.collecting import collect, write_set
from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.identification import identify
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.qualification_run import record_outside_qualification
from herbscan.appliance.bench.rejudging import rejudge
from herbscan.appliance.lab import reviewing
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.failed_checks import barred_results
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.method_use import allow_instrument
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lims.format import final_content
from herbscan.appliance.qa.recompute import recompute_all
from herbscan.appliance.qt.instrument.check_page import CheckPage
from herbscan.appliance.qt.instrument.instrument_page import InstrumentPage
from herbscan.appliance.records.gate_findings import GateError
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.results.summary import summarise
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import FusedGrid
from herbscan.models.grid import Grid
from herbscan.models.language import in_language
from herbscan.models.method_file import load_method
from tests.appliance.approved import approve_method
from tests.appliance.made_up import FUSED_GRID, MINT, write_method, write_table
from tests.appliance.staff import PASSWORD, all_results, tamper
from tests.support import run

VIS, NIR = "sim:?range=vis", "sim:?range=nir"
NIR_GRID = Grid(axis=(1200, 1300, 1400, 1500), unit="nm")


class Listener:
    def __init__(self):
        self.heard = []

    def prepare(self, prompt):
        self.heard.append(prompt.instruction)

    def progress(self, share, so_far):
        pass

    def stored(self, prompt, scan):
        pass


@pytest.fixture
def fused(tmp_path):
    return write_method(tmp_path / "fused.hsm", grid=FUSED_GRID)


@pytest.fixture
def pair(connect, fused):
    return lambda *urls: connect(urls or [VIS, NIR], fused)


@pytest.fixture
def replays(tmp_path):
    """Two tables of one name, whose good sample passes."""
    urls = []
    for folder, header, values in ("vis", (500, 600, 700), (4.0, 9, 5)), ("nir", (1200, 1300, 1400), (0, 0.2, 1)):
        (tmp_path / folder).mkdir()
        urls.append(f"replay:{write_table(tmp_path / folder / 'scans.csv', {'good': values}, header)}")
    return urls


def test_the_operator_is_led_through_each_instrument_and_each_has_its_own_reference(pair, lab):
    guide = Listener()
    result = pair().measure("S", "", BenchOperator(guide, threading.Event()))
    assert [line[:12] for line in guide.heard] == [f"Instrument {number}" for number in (1, 2, 1, 1, 1, 2, 2, 2)]
    assert guide.heard[5] == "Instrument 2: Fill the cup: pack 4 of 6"
    assert (result.instrument_serial, result.positions) == ("SIM-0-VIS + SIM-0-NIR", (0, 0, 0, 1, 1, 1))
    assert [(scans[0].axis[0], scans[0].axis[-1]) for scans in lab.counted_scans(result)] == [(400, 1098), (1100, 2498)]
    assert [entry.serial for entry in lab.entries(LogbookKind.WHITE)] == ["SIM-0-VIS", "SIM-0-NIR"]
    assert result.answer.status == "ok"


def test_signature_backup_lims_and_recompute_cover_both(lab, log_in, fused, replays, person, tmp_path):
    method_file = approve_method(lab, fused)
    log_in("op")
    with closing(Bench(lab, replays, method_file)) as bench:
        result = bench.measure("good", "", person)
    assert (result.outcome, result.answer.contents["caffeine"].value) == ("pass", pytest.approx(4))
    log_in("qa")
    reviewing.sign(lab, [result], PASSWORD, "Checked")
    assert final_content(lab.result(1))["instrument_model"] == "Replay + Replay"
    log_in("admin")
    Backups(lab.database).back_up(tmp_path / "b.hsbackup")
    with closing(Lab(restore_lab(tmp_path / "b.hsbackup", tmp_path / "restored").place)) as restored:
        restored.access.log_in("qa", PASSWORD)
        assert restored.result(1).instruments == result.instruments
        assert [again.is_identical for again in recompute_all(restored, [restored.result(1)])] == [True]
    tamper(lab, "UPDATE further_instruments SET instrument_serial = 'other'")
    assert not Backups(lab.database).verify().is_intact
    with pytest.raises(HerbscanError):
        reviewing.require_intact(lab, [lab.result(1)])


@pytest.mark.parametrize(
    ("urls", "message"),
    [
        ([NIR, VIS], r"wrong order for this method \(500–600 nm, then 1200–1300 nm\). Swap"),
        (["sim:"], "takes: 2 .* connected: 1. Give --instrument once for each"),
        ([VIS, VIS + "&seed=1"], "does not fit this method"),
        (["sim:", "sim:?origin=DJ"], "1 and 2 are the same one"),
    ],
)
def test_wrong_instruments_are_refused_before_anything_is_stored(pair, lab, person, urls, message):
    with pytest.raises(HerbscanError, match=message):
        pair(*urls).measure("S", "", person)
    assert (all_results(lab), lab.entries(LogbookKind.WHITE)) == ([], [])


def test_swapped_folders_are_refused_before_anything_is_stored(pair, lab, person, replays, tmp_path):
    folders = [f"folder:{tmp_path / name}?settle_s=0.01&wait_s=0" for name in ("nir", "vis")]
    with pytest.raises(HerbscanError, match="wrong order"):
        pair(*folders).measure("good", "", person)
    assert all_results(lab) == []
    assert pair(*folders[::-1]).measure("good", "", person).outcome == "pass"


def test_an_instrument_that_usually_scans_once_is_not_called_short_of_scans(connect, person, replays, tmp_path):
    vis, nir = FUSED_GRID.tables
    grid = FusedGrid.joining([vis, nir.model_copy(update={"usual_scans": 1})])
    (tmp_path / "nir" / "scans.csv").write_text("sample_id,1200,1300,1400\ngood,0,0.2,1\n")
    result = connect(replays, write_method(tmp_path / "once.hsm", grid=grid)).measure("good", "", person)
    assert (result.outcome, result.flags, summarise(result).cautions) == ("pass", [], ())


def test_a_fault_in_the_second_keeps_every_scan_and_gives_no_answer(pair, lab, person):
    bench = pair(VIS, NIR + "&fault=disconnect")
    with pytest.raises(HerbscanError, match="Instrument 2: The instrument stopped answering"):
        bench.measure("S", "", person)
    [result] = all_results(lab)
    assert (result.answer, result.positions, result.planned_scans) == (None, (0, 0, 0, 1), 6)
    with in_language("zh"):
        assert result.interruption_text().isascii() is False
        assert "stopped" not in result.interruption_text()
    assert [station.needs_reference for station in bench.stations] == [False, True]
    assert bench.measure("S", "", person, rescan_reason="cable").answer.status == "ok"


def test_an_odd_pack_is_repeated_on_its_own_instrument(pair, lab):
    guide = Listener()
    result = pair(VIS, NIR + "&fault=odd_pack").measure("S", "", BenchOperator(guide, threading.Event()))
    assert guide.heard[-1].startswith("Instrument 2: Pack 5 differs")
    assert (result.replaced, result.positions[-1], result.answer.status) == ({5: 7}, 1, "ok")
    assert [again.is_identical for again in recompute_all(lab, [result])] == [True]


def test_a_broken_scan_on_one_instrument_makes_the_whole_sample_invalid(pair, person, replays, tmp_path):
    write_table(
        tmp_path / "nir" / "scans.csv", {"good": (0, float("nan"), 1), "other": (0, 0.2, 1)}, (1200, 1300, 1400)
    )
    answer = pair(*replays).measure("good", "", person).answer
    assert (answer.status, answer.contents) == ("invalid", {})
    assert "can 4" in answer.reason()
    assert "instrument 2" in answer.reason()


def test_each_has_its_own_gates_and_check_chart(real, clock, pair, lab, person):
    bench = pair()
    first, second = bench.stations
    first.gates.record_lamp_on(60)
    with pytest.raises(GateError, match="Instrument 2: The lamp is warming up"):
        bench.measure("S", "", person)
    second.gates.record_lamp_on(60)
    for station in bench.stations:
        record_outside_qualification(station, "Service report 7")
    run_check(first, person)
    assert bench.measure("A", "", person).row()["gates"] == "pending"
    run_check(second, person)
    result = bench.measure("B", "", person)
    assert (result.row()["gates"], len(second.gates.chart().checks)) == ("passed", 1)

    second.logbook.add(LogbookKind.QUALIFICATION, passed=False)
    with pytest.raises(GateError, match="Instrument 2: The qualification"):
        bench.measure("C", "", person)
    with lab.database.transaction() as connection:
        assert result.id in barred_results(connection, [result])


def test_a_method_keeps_to_its_two_instruments_and_their_order(real, clock, pair, lab, person):
    lab.change_limits({"warm_up_min": "0"}, "test")
    first, second = "sim:?seed=1", "sim:?seed=2"  # their ranges do not tell them apart
    assert pair(first, second).measure("A", "", person).answer.status == "ok"
    with pytest.raises(HerbscanError, match="wrong order"):
        pair(second, first).measure("B", "", person)
    with pytest.raises(HerbscanError, match="can be wrong on herbscan simulator SIM-3"):
        pair(first, "sim:?seed=3").measure("B", "", person)
    assert len(all_results(lab)) == 1


def test_the_first_of_a_pair_cannot_become_the_second_beside_a_spare(real, clock, pair, lab, person):
    lab.change_limits({"warm_up_min": "0"}, "test")
    result = pair("sim:?seed=1", "sim:?seed=2").measure("A", "", person)
    allow_instrument(lab, result.method_sha256, Instrument("herbscan simulator", "SIM-3"), "A spare")
    with pytest.raises(HerbscanError, match="wrong order"):
        pair("sim:?seed=3", "sim:?seed=1").measure("B", "", person)
    assert pair("sim:?seed=1", "sim:?seed=3").measure("B", "", person).answer.status == "ok"


def test_scans_in_the_wrong_order_are_not_judged_again_under_another_pair(
    real, clock, pair, connect, lab, person, tmp_path
):
    lab.change_limits({"warm_up_min": "0"}, "test")
    urls = ["sim:?seed=1", "sim:?seed=2"]
    connect(urls, write_method(tmp_path / "mint.hsm", MINT, FUSED_GRID)).measure("A", "", person)
    as_tea = pair(*urls[::-1]).measure("B", "", person)
    with pytest.raises(HerbscanError, match="wrong order"):
        rejudge(lab, as_tea.id, "mint", "wrong product")


def test_a_product_of_one_instrument_needs_no_reconnecting(pair, lab, person, tmp_path):
    lab.store_method(load_method(write_method(tmp_path / "mint.hsm", MINT, NIR_GRID)))
    bench = pair()
    lab.store_method(bench.method_file)
    results = [bench.measure(name, "", person, product=name) for name in ("tea", "mint")]
    assert [result.instrument_serial for result in results] == ["SIM-0-VIS + SIM-0-NIR", "SIM-0-NIR"]
    assert len(lab.entries(LogbookKind.WHITE)) == 2
    assert {match.product.name for match in identify(bench, "?", person) if match.is_match} == {"tea", "mint"}
    with pytest.raises(HerbscanError, match="takes: 1; that scanned the sample: 2"):
        rejudge(lab, results[0].id, "mint", "wrong product")


def test_an_instrument_that_does_not_connect_stops_only_its_own_products(
    real, clock, pair, lab, person, tmp_path, open_window
):
    lab.change_limits({"warm_up_min": "0"}, "test")
    lab.store_method(load_method(mint := write_method(tmp_path / "mint.hsm", MINT, NIR_GRID)))
    bench = pair()
    lab.store_method(bench.method_file)
    for name in "tea", "mint":
        bench.measure("A", "", person, product=name)
    gone = f"replay:{tmp_path / 'gone.csv'}"
    for urls, product in ([gone, NIR], "tea"), (["sim:", gone], "mint"):  # the second fits, but is not mint's own
        with closing(Bench(lab, urls, bench.method_file, any_method=True, may_lack=True)) as lacking:
            with pytest.raises(HerbscanError, match=r"gone\.csv"):
                lacking.measure("B", "", person, product=product)
            with pytest.raises(HerbscanError, match=r"gone\.csv"):
                identify(lacking, "?", person)

    window, operator = open_window([gone, NIR], mint)
    operator.until(lambda: window.session.bench)
    assert "gone.csv" in window.session.warning
    assert operator.show_page(InstrumentPage).title.text() == "Not connected"
    operator.show_page(CheckPage)
    operator.show_page(type(window.bench))
    operator.scan("B")
    assert [result.instrument_serial for result in all_results(lab) if result.sample_id == "B"] == ["SIM-0-NIR"]


def test_collected_scans_train_a_fused_method_that_the_commands_use(lab, person, tmp_path):
    for number in range(16):
        origin = ("DJ", "LS")[number % 2]
        urls = [f"{url}&origin={origin}" for url in (VIS, NIR)]
        with closing(Bench(lab, urls[::-1] if number == 5 else urls, any_method=True)) as bench:
            collect(bench, "spring", SampleDetails(f"C{number}", declared_origin=origin), person)
    with (
        closing(Bench(lab, VIS, any_method=True)) as bench,
        pytest.raises(HerbscanError, match="is scanned on SIM-0-VIS"),
    ):
        collect(bench, "spring", SampleDetails("alone"), person)
    vis, nir = write_set(lab, "spring", tmp_path / "set.csv").paths
    method = tmp_path / "pair.hsm"
    run("herbscan-train", "fit", vis, "--fuse", nir, "--origin", "origin", "--recipe", "pls", "-o", method)
    common = "--lab", tmp_path / "other", "--method", method
    both = "--instrument", VIS + "&origin=LS", "--instrument", NIR + "&origin=LS"
    row = json.loads(run("herbscan", "scan", "S", *common, *both, "--json").stdout)
    assert (row["instrument_serial"], row["complete"]) == ("SIM-0-VIS + SIM-0-NIR", True)
    assert "connected: 3" in run("herbscan", "scan", "T", *common, *both, "--instrument", "sim:", expect=1).stderr


def test_the_window_adds_an_instrument_and_leads_through_both(open_window, lab, fused):
    window, operator = open_window(VIS, fused)
    operator.until(lambda: "connected: 1" in window.session.problem)
    steps = window.bench.next_steps
    assert (steps.current, steps.action.isVisible(), steps.action.text()) == (0, True, "Connect  (F5)")
    page = window.show_page(InstrumentPage)
    page.add_instrument.click()
    page.connection.range.setCurrentIndex(page.connection.range.findData("nir"))
    page.connection.name.setText("Bench NIR")
    page.connection.use.click()
    operator.until(lambda: window.session.bench)
    assert lab.settings().instruments == [(VIS, ""), (NIR, "Bench NIR")]
    window.session.reconnect([VIS + "&scan_s=0", NIR + "&scan_s=0"])

    page = operator.show_page(CheckPage)
    page.instrument.activated.emit(1)
    operator.run_page()
    assert [entry.serial for entry in lab.entries(LogbookKind.CHECK)] == ["SIM-0-NIR"]

    operator.show_page(type(window.bench))
    assert [line[:12] for line in operator.scan("S")] == [f"Instrument {number}" for number in (1, 1, 2, 2, 2)]
    operator.settle()
    assert (window.bench.spectrum.scans_shown, window.bench.answer.result.instruments[1].name) == (6, "Bench NIR")
