"""Keeping a method up with the seasons, in the lab and at the Calibrate page."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from herbscan.appliance.api import predict
from herbscan.appliance.bench.collecting import collect
from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.calibrate import jobs
from herbscan.appliance.calibrate.base_method import read_base_method
from herbscan.appliance.calibrate.config_editor import ConfigEditor
from herbscan.appliance.calibrate.data import DataSources, read_calibration_data
from herbscan.appliance.calibrate.foreign import ForeignSources, available_materials, read_foreign_data
from herbscan.appliance.calibrate.saved_work import SavedWork, choices_json
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.trainer import JobControl
from herbscan.appliance.calibrate.update_advice import most_typical, update_advice
from herbscan.appliance.calibrate.validating import ValidationFiles, validate_in_lab
from herbscan.appliance.lab import approvals, method_stages
from herbscan.appliance.qa.hplc.preview import preview_import, store_import
from herbscan.appliance.qt.calibrate.controller import EXPLORE, FOREIGN, SUBMIT, TRAIN
from herbscan.appliance.qt.calibrate.explore_step import ExploreStep
from herbscan.appliance.qt.calibrate.foreign_step import ForeignStep
from herbscan.appliance.qt.calibrate.submit_step import SubmitStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.drivers.files import read_table
from herbscan.drivers.read_options import AS_FOUND
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method, unpack_method
from herbscan.training import api
from tests.appliance.at_calibration import Analyst, cells, write_csv
from tests.training.tables import AXIS, band, foreign_table, made_up_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def nuts(samples, seed, season=0.0):
    table = made_up_table(samples, scans=2, seed=seed).drop(columns=["site", "water"])
    table[AXIS] += season * np.outer(np.random.default_rng(seed).normal(1, 0.2, samples).repeat(2), band(1125))
    return table.rename(columns={"oil": "oil (%)"})


def saved(table, path):
    table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def nut(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nut")
    (folder / "nut.toml").write_text(
        'contents = [{ name = "oil", unit = "%" }]\nlimits = [{ content = "oil", low = 3 }]'
    )
    api.fit(nuts(40, 0), folder / "nut.hsm", config=folder / "nut.toml", recipe="pls")
    return folder / "nut.hsm"


@pytest.fixture
def scan_all(connect, person, nut, tmp_path):
    def scan_all(table, lot=""):
        bench = connect(f"replay:{saved(table, tmp_path / 'day.csv')}", nut)
        return [bench.measure(name, "", person, lot=lot) for name in table["sample_id"].unique()]

    return scan_all


def import_hplc(lab, table, results, tmp_path, bias=0):
    values = table.groupby("sample_id")["oil (%)"].first() + bias
    rows = [["sample_id", "oil (%)"], *([result.sample_id, values[result.sample_id]] for result in results)]
    store_import(lab, preview_import(lab, write_csv(tmp_path / "hplc.csv", rows), simulated=False))


def test_good_samples_and_one_odd_lot_call_for_no_update(lab, scan_all):
    scan_all(nuts(8, 1))
    assert {result.answer.status for result in scan_all(nuts(8, 2, season=0.05), lot="L1")} == {"out_of_domain"}
    assert update_advice(lab) == []


def test_samples_that_the_method_refuses_do_not_validate_it(lab, nut, tmp_path):
    season = nuts(24, 2, season=0.05)
    predicted = [row["oil"] for row in predict(nut, season, all_values=True)]
    season["oil (%)"] = np.repeat(predicted + np.tile([0.05, -0.05], 12), 2)  # so no test of the errors fails
    approvals.submit(lab, method_file := load_method(nut))
    files = ValidationFiles([saved(season, tmp_path / "season.csv")])
    stored = validate_in_lab(lab, method_file.sha256, files, JobControl())
    assert (stored.record.flagged_share, stored.grade) == (1, "too_few")


def test_drift_calls_for_an_update(lab, scan_all, tmp_path):
    results = scan_all(table := nuts(8, 1))
    import_hplc(lab, table, results[:3], tmp_path, bias=1.5)
    (advice,) = update_advice(lab)
    assert ("drifted" in advice.text(), advice.is_ready, len(advice.to_send)) == (True, False, 2)


def test_the_samples_to_send_are_typical_of_each_cluster():
    points = np.r_[np.linspace(0, 1, 9), np.linspace(10, 11, 9), 16][:, None]
    assert sorted(points[most_typical(points, [], 2), 0] // 10) == [0, 1]
    assert 10 <= points[most_typical(points, [4], 1)[0], 0] <= 11


def test_the_operator_is_told_at_the_bench_once_refusals_build_up(log_in, nut, open_window, tmp_path):
    log_in("op")
    season = nuts(8, 2, season=0.05)
    window, operator = open_window(f"replay:{saved(season, tmp_path / 'season.csv')}", nut)
    notice, ids = window.page_stack.update_notice, season["sample_id"].unique()
    operator.reach(Phase.READY)
    for number, sample_id in enumerate(ids):
        operator.until(lambda: window.session.is_idle)
        assert notice.isHidden() or number >= 5
        operator.scan(sample_id)
    operator.until(notice.isVisible)
    assert (ids[0] in notice.text.text(), notice.text.text().endswith("Tell QA.")) == (True, True)


def test_a_refused_season_is_noticed_sent_to_hplc_and_learnt(lab, nut, scan_all, open_window, tmp_path):
    scan_all(season := nuts(14, 2, season=0.05))
    window, operator = open_window(f"replay:{tmp_path / 'day.csv'}", nut)
    operator.reach(Phase.READY)
    analyst = Analyst(operator)
    page = analyst.open_page()
    notice = window.page_stack.update_notice
    operator.until(notice.isVisible)
    to_send = notice.advice.to_send
    assert notice.advice.refused == notice.advice.recent > 10
    assert "new season" in notice.text.text()
    assert not notice.update_now.isVisible()
    analyst.pick(notice.save_sheet.click, tmp_path / "send.xlsx")
    operator.until((tmp_path / "send.xlsx").exists)
    assert read_table(tmp_path / "send.xlsx").ids == [result.sample_id for result in to_send]
    assert len(to_send) == 5

    import_hplc(lab, season, to_send, tmp_path)
    window.session.notify_logged()
    operator.until(notice.update_now.isVisible)
    notice.update_now.click()
    analyst.wait()
    assert (page.problem.toPlainText(), page.controller.step) == ("", TRAIN)
    assert cells(page.step(TrainStep).summary.table, 1)[0] == "45"
    page.step_buttons[EXPLORE].click()
    analyst.wait()
    assert sorted(cells(page.step(ExploreStep).table, 0)) == sorted(result.sample_id for result in to_send)
    page.step_buttons[SUBMIT].click()
    analyst.wait()
    step = page.step(SubmitStep)
    assert (cells(step.errors, 1), cells(step.errors, 2)) == (["New samples", "Earlier samples"], ["5", "40"])
    trial = page.controller.state.comparison.trial
    assert (trial.tried, len(trial.changed) >= 6) == (9, True)
    analyst.pick(step.hand_over.click, tmp_path / "bare.hsm")
    operator.until((tmp_path / "bare.hsm").exists)
    assert not load_method(tmp_path / "bare.hsm").has_samples

    page.next.click()
    analyst.answer("new season")
    analyst.wait()
    new = method_stages.lab_methods(lab)[0].method
    assert (new.version, new.product, update_advice(lab)) == ("2", load_method(nut).method.product, [])
    operator.until(notice.isHidden)
    window.close()
    assert [path for path in (lab.folder / "calibrate").rglob("*") if path.is_file()] == []


def test_a_method_is_challenged_with_a_set_and_a_file_and_the_draft_outlasts_the_window(
    lab, nut, connect, person, open_window, tmp_path
):
    lab.store_method(load_method(nut))
    husk = foreign_table("husk", 1080, seed=4).drop(columns="material")
    bench = connect(url := f"replay:{saved(husk, tmp_path / 'day.csv')}", nut)
    for name in husk["sample_id"]:
        collect(bench, "壳, v1.2", SampleDetails(name), person)
    window, operator = open_window(url, nut)
    operator.reach(Phase.READY)
    analyst = Analyst(operator)
    page = analyst.open_page()
    page.start_view.update_chosen.click()
    analyst.wait()
    assert (analyst.go_on(), analyst.go_on(), page.controller.step) == ("", "", FOREIGN)
    step = page.step(ForeignStep)
    step.in_lab.topLevelItem(cells(step.in_lab, 0).index("壳, v1.2")).setCheckState(0, Qt.CheckState.Checked)
    analyst.pick(step.add_files.click, saved(foreign_table("shell", 1240), tmp_path / "bought.csv"))
    assert dict(zip(cells(step.materials, 0), cells(step.materials, 1), strict=True)) == {"shell": "6", "壳, v1.2": "6"}
    assert (analyst.go_on(), analyst.go_on()) == ("", "")
    table = page.step(TrainStep).summary.materials
    assert (table.isVisible(), cells(table, 0), cells(table, 1)) == (True, ["壳, v1.2", "shell"], ["6 / 6"] * 2)
    trained = page.controller.state.draft.method_file.sha256
    window.close()

    window, operator = open_window(url, nut)
    operator.reach(Phase.READY)
    analyst = Analyst(operator)
    page = analyst.open_page()
    assert (page.controller.step, page.controller.state.draft.method_file.sha256) == (TRAIN, trained)
    page.leave.click()
    analyst.answer()
    assert page.start_view.isVisible()
    window.close()
    assert not SavedWork(lab, "").load().is_started


def test_another_product_gives_its_results_or_else_its_methods_samples(lab, nut, scan_all):
    def samples():
        material = next(material for material in available_materials(lab) if material.named.name == "nut")
        return read_foreign_data(lab, ForeignSources((material,)), AS_FOUND).samples

    scan_all(nuts(2, 1))
    assert samples() == {"nut": 20}
    scan_all(nuts(4, 2, season=0.05))
    recognised = sum(result.answer.identity == "match" for result in scan_all(nuts(6, 3)))
    assert recognised <= samples()["nut"] <= recognised + 2


def test_a_method_with_no_samples_is_not_replaced_without_them_by_accident(lab, nut, tmp_path):
    lab.store_method(bare := unpack_method(load_method(nut).without_samples(), "bare"))
    base, sources = read_base_method(lab, bare.sha256), DataSources(files=(saved(nuts(12, 1), tmp_path / "new.csv"),))
    state = CalibrationState(
        sources, ConfigEditor(base.config), base=base, last_data=read_calibration_data(lab, sources)
    )
    with pytest.raises(HerbscanError, match="trained on 40 samples, and 40 of them are not"):
        state.training_request()
    state.is_afresh = True
    assert state.training_request().config.version == "2"


def test_saved_work_is_its_users_own_and_a_changed_file_voids_its_draft(lab, tmp_path):
    sources = DataSources(files=(saved(nuts(12, 1), tmp_path / "new.csv"),))
    editor = ConfigEditor(name="核桃", limits={"oil": ("3", "")})
    state = CalibrationState(sources, editor, {"S1-0": "wet"}, "pls", last_data=read_calibration_data(lab, sources))
    SavedWork(lab, "qa").save(choices_json(state), jobs.train(state.training_request(), JobControl()))
    assert not SavedWork(lab, "qa2").load().is_started
    restored = (work := SavedWork(lab, "qa")).load()
    assert (restored.sources, restored.editor, restored.excluded) == (sources, editor, {"S1-0": "wet"})
    restored.last_data = read_calibration_data(lab, sources)
    assert work.load_draft(restored).validation.samples == 11
    saved(nuts(12, 2), tmp_path / "new.csv")
    restored.last_data = read_calibration_data(lab, sources)
    assert work.load_draft(restored) is None
    next((lab.folder / "calibrate").rglob("choices.json")).write_text("{")
    with pytest.raises(HerbscanError, match="cannot be read back"):
        work.load()
