"""The Calibrate page with a second instrument's table, and with tables of measurements."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from herbscan.appliance.bench.collecting import collect
from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.calibrate import jobs
from herbscan.appliance.calibrate.config_editor import ConfigEditor
from herbscan.appliance.calibrate.data import DataSources, read_calibration_data
from herbscan.appliance.calibrate.foreign import ForeignSources, available_materials, read_foreign_data
from herbscan.appliance.calibrate.lab_scans import LabScans
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.trainer import JobControl
from herbscan.appliance.lab.method_stages import lab_methods
from herbscan.appliance.qa.hplc.preview import preview_import, store_import
from herbscan.appliance.qt.calibrate.controller import EXPLORE, SUBMIT, TRAIN
from herbscan.appliance.qt.calibrate.explore_step import ExploreStep
from herbscan.appliance.qt.calibrate.foreign_step import ForeignStep
from herbscan.appliance.qt.calibrate.page import CalibratePage
from herbscan.appliance.qt.calibrate.scans_step import ScansStep
from herbscan.appliance.qt.calibrate.submit_step import SubmitStep
from herbscan.appliance.qt.calibrate.targets_step import TargetsStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from herbscan.appliance.qt.calibrate.validation_dialog import ValidationDialog
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.drivers.read_options import AS_FOUND
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.training import api
from tests.appliance.at_calibration import Analyst, cells, write_csv
from tests.training.tables import AXIS, band, made_up_table, pair, save, starch_pair

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def write_pair(folder, name, samples, seed, *, season=0.0, starch=0.0):
    """Spectra with the oil's values, and a second table of measurements, which alone shows season and starch."""
    first = (
        made_up_table(samples, scans=2, seed=seed).drop(columns=["site", "water"]).rename(columns={"oil": "oil (%)"})
    )
    first[AXIS] += starch * 0.01 * band(1230)
    minerals = np.random.default_rng(seed).normal([40 + 30 * season, 7 + 30 * starch, 300], [1, 1, 20], (samples, 3))
    second = pd.DataFrame(minerals, columns=["Zn", "Fe", "Ca"]).assign(sample_id=first.sample_id.unique())
    paths = folder / f"{name}.csv", folder / f"{name}-minerals.csv"
    for table, path in zip((first, second[["sample_id", "Zn", "Fe", "Ca"]]), paths, strict=True):
        table.to_csv(path, index=False)
    return paths


def at_calibrate(open_window, url="sim:", method=None):
    _, operator = open_window(url, method)
    operator.reach(Phase.READY)
    analyst = Analyst(operator)
    return analyst, analyst.open_page()


def test_a_fused_method_is_built_from_files_and_validated_with_its_foreign_material(lab, open_window, tmp_path):
    (nir, minerals), starch = write_pair(tmp_path, "nut", 30, 0), write_pair(tmp_path, "starch", 6, 9, starch=1)
    table = pd.read_csv(minerals)
    table.loc[3, "Fe"] = np.nan
    table[:-1].to_csv(minerals, index=False)
    analyst, page = at_calibrate(open_window)
    analyst.start("nut")
    analyst.pick(page.step(ScansStep).add_files.click, nir)
    analyst.pick(page.step(ScansStep).add_table.click, minerals)
    assert "Table 2 has 29 of these samples." in page.step(ScansStep).notes.toPlainText()
    assert (analyst.go_on(), analyst.go_on()) == ("", "")
    assert (cells(page.step(ExploreStep).table, 0)[0], page.step(ExploreStep).lines[0].mark) == ("S0-3", "fail")
    page.step(ExploreStep).exclude.click()
    analyst.answer("no iron value")
    assert analyst.go_on() == ""
    analyst.pick(page.step(ForeignStep).add_files.click, *starch)
    assert analyst.go_on() == ""
    analyst.choose(page.step(TrainStep).recipe, "PLS: quick and conventional")
    assert analyst.go_on() == ""
    assert cells(page.step(TrainStep).summary.table, 1) == ["28", "6"]
    assert analyst.go_on() == ""
    page.next.click()
    analyst.answer("two tables")
    analyst.wait()

    page.next.click()
    dialog = analyst.dialog(ValidationDialog)
    analyst.pick(dialog.scans.click, *write_pair(tmp_path, "new", 22, 1))
    analyst.pick(dialog.foreign.click, *write_pair(tmp_path, "starch", 4, 10, starch=1))
    analyst.answer()
    analyst.wait()
    assert page.step(SubmitStep).banner.headline.text() == "VALIDATION: PASSED"
    (submitted,) = lab_methods(lab)
    record = submitted.validations[0].record
    assert [grid.features for grid in table_grids(submitted.method.grid)] == [(), ("Zn", "Fe", "Ca")]
    assert (record.samples, [(one.name, one.named) for one in record.specificity]) == (22, [("starch", 4)])


def test_a_fused_method_is_updated_from_the_labs_results_when_the_bench_page_says_so(
    lab, connect, person, open_window, tmp_path
):
    (nir, minerals), method = write_pair(tmp_path, "nut", 30, 0), tmp_path / "nut.hsm"
    api.fit(nir, method, fuse=[minerals], contents="oil", recipe="pls")
    season = write_pair(tmp_path, "season", 7, 2, season=1)
    urls, values = [f"replay:{path}" for path in season], pd.read_csv(season[0]).groupby("sample_id")["oil (%)"].first()
    bench = connect(urls, method)
    assert {bench.measure(name, "", person).answer.status for name in values.index} == {"out_of_domain"}
    sheet = write_csv(tmp_path / "hplc.csv", [["sample_id", "oil (%)"], *values[:5].items()])
    store_import(lab, preview_import(lab, sheet, simulated=False))

    window, operator = open_window(urls, method)
    notice, analyst = window.page_stack.update_notice, Analyst(operator)
    operator.until(notice.update_now.isVisible)
    notice.update_now.click()
    analyst.page = page = window.page
    analyst.wait()
    assert (type(page), page.problem.toPlainText(), page.controller.step) == (CalibratePage, "", TRAIN)
    assert notice.isHidden()
    assert cells(page.step(TrainStep).summary.table, 1)[0] == "35"
    for number in EXPLORE, SUBMIT:
        page.step_buttons[number].click()
        analyst.wait()
    assert (cells(page.step(SubmitStep).errors, 2), page.problem.toPlainText()) == (["5", "30"], "")
    analyst.pick(page.step(ScansStep).add_files.click, write_pair(tmp_path, "more", 4, 3)[0])
    assert "more instruments than others" in page.problem.toPlainText()


def test_collected_sets_and_files_join_table_by_table(lab, person, tmp_path):
    def collect_pair(name, tables):
        save(tmp_path, tables, name)
        with closing(
            Bench(lab, [f"replay:{tmp_path}/{name}{end}.csv" for end in ("nir", "uv")], any_method=True)
        ) as bench:
            for sample_id in tables[0].sample_id.unique():
                collect(bench, name, SampleDetails(sample_id), person)

    collect_pair("spring", pair(6, 0))
    collect_pair("starch", starch_pair(9))
    save(tmp_path, pair(14, 1))
    nir, uv = tmp_path / "nir.csv", tmp_path / "uv.csv"
    sources = DataSources((LabScans("spring", simulated=False),), (nir,), further=((uv,),))
    state = CalibrationState(sources, ConfigEditor(name="nut"), recipe="pls")
    state.last_data = read_calibration_data(lab, sources)
    (starch,) = (material for material in available_materials(lab) if material.named.name == "starch")
    state.foreign_sources = ForeignSources((starch,), ((nir,),))
    state.last_foreign = read_foreign_data(lab, state.foreign_sources, AS_FOUND)
    with pytest.raises(HerbscanError, match=r"same instruments as the product: nir\.csv\."):
        state.training_request()

    state.foreign_sources = ForeignSources((starch,))
    state.last_foreign = read_foreign_data(lab, state.foreign_sources, AS_FOUND)
    draft = jobs.train(state.training_request(), JobControl())
    assert table_grids(draft.method_file.method.grid)[1].axis[0] == 200
    assert (draft.validation.samples, draft.validation.specificity[0].rejected) == (20, 8)


def test_a_table_of_measurements_is_built_into_a_method_which_is_validated_and_updated(
    connect, person, open_window, tmp_path
):
    def write_roots(name, samples, seed):
        minerals = np.random.default_rng(seed).normal([40, 7, 300], [5, 1, 20], (samples, 3))
        rows = [[f"{name}{number}", 0.1 * row[0] + row[1], *row] for number, row in enumerate(minerals)]
        return write_csv(tmp_path / f"{name}.csv", [["sample_id", "age", "Zn (mg/kg)", "Fe (mg/kg)", "Ca"], *rows])

    analyst, page = at_calibrate(open_window)
    analyst.start("ginseng")
    analyst.pick(page.step(ScansStep).add_files.click, write_roots("A", 30, 0))
    assert "measurements, not spectra" in page.step(ScansStep).banner.explanation.text()
    analyst.go_on()
    fields = page.step(TargetsStep).contents.fields
    assert not any(field.used.isChecked() for field in fields.values())
    fields["age"].used.click()
    assert analyst.go_on() == ""
    assert "Zn (mg/kg), Fe (mg/kg), Ca" in page.step(ExploreStep).overview.toPlainText()
    page.step_buttons[TRAIN].click()
    analyst.choose(page.step(TrainStep).recipe, "PLS: quick and conventional")
    assert analyst.go_on() == ""
    (old := tmp_path / "old.hsm").write_bytes(page.controller.state.draft.method_file.content)
    assert api.validate(old, write_roots("B", 20, 1))["contents"]["age"]["statistics"]["rmsep"] < 0.01
    analyst.window.close()

    connect(url := f"replay:{tmp_path / 'B.csv'}", old).measure("B0", "", person)
    analyst, page = at_calibrate(open_window, url, old)
    page.controller.discard()
    analyst.wait()
    page.start_view.update_chosen.click()
    analyst.wait()
    analyst.pick(page.step(ScansStep).add_files.click, tmp_path / "B.csv")
    assert [analyst.go_on() for _step in range(5)] == [""] * 5
    assert cells(page.step(TrainStep).summary.table, 1)[0] == "50"
