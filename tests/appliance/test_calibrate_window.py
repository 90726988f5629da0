"""The Calibrate page in the real window, with the real `herbscan-train` behind it."""

import tempfile
from contextlib import closing

import pypdfium2
import pytest
from PySide6.QtCore import Qt

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.lab.approvals import approve
from herbscan.appliance.lab.issued import reports_of
from herbscan.appliance.lab.method_stages import Stage, lab_methods
from herbscan.appliance.lab.users import Users
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.calibrate.controller import EXPLORE, SUBMIT, TARGETS, TRAIN
from herbscan.appliance.qt.calibrate.explore_step import ExploreStep
from herbscan.appliance.qt.calibrate.scans_step import ScansStep
from herbscan.appliance.qt.calibrate.submit_step import SubmitStep
from herbscan.appliance.qt.calibrate.targets_step import TargetsStep
from herbscan.appliance.qt.calibrate.train_step import TrainStep
from herbscan.appliance.qt.quality.products_page import ProductsPage
from herbscan.drivers.simulator.instrument import true_composition
from herbscan.drivers.simulator.options import SimulatorOptions
from herbscan.drivers.simulator.study import CONTENTS
from herbscan.models.product import Limit
from tests.appliance.at_calibration import PATIENCE_MS, Analyst, cells, write_csv, write_tea
from tests.appliance.staff import PASSWORD


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def text_of(pdf):
    with closing(pypdfium2.PdfDocument(pdf)) as pages:
        return " ".join(" ".join(page.get_textpage().get_text_bounded() for page in pages).split())


def hplc_of(sample_id):
    return dict(zip(CONTENTS, true_composition(SimulatorOptions(), sample_id)[1].contents_mg_g[0], strict=True))


def with_tea(open_window, tmp_path, config=None):
    _, operator = open_window("sim:", None)
    operator.reach(Phase.READY)
    analyst, (scans, sheet) = Analyst(operator), write_tea(tmp_path)
    page = analyst.open_page()
    if config:
        analyst.pick(page.start_view.from_file.click, config)
    else:
        assert "no name" in analyst.start("")
        analyst.start("tea")
    analyst.pick(page.step(ScansStep).add_files.click, scans)
    analyst.pick(page.step(ScansStep).choose_sheet.click, sheet)
    analyst.go_on()
    return analyst, page


def test_an_empty_lab_gets_a_method_of_its_own_and_a_first_report(log_in, open_window, lab, tmp_path, scratch):
    window, operator = open_window("sim:", None)
    analyst, ids = Analyst(operator), [f"{number:03}" for number in range(1, 25)]
    analyst.log_in("op")
    assert "Calibrate" not in {listing.title for listing in window.page_stack.page_specs}
    operator.reach(Phase.READY)
    window.bench.today.collect.click()
    analyst.answer("秋 2030")
    for sample_id in ids:
        operator.scan(sample_id)
    operator.until(lambda: len(cells(window.bench.collection.table, 0)) == len(ids))
    window.bench.collection.stop.click()
    operator.reach(Phase.READY)

    analyst.log_in("qa")
    page = analyst.open_page()
    page.start_view.from_preset.click()
    analyst.wait()
    page.step(ScansStep).lab_scans.topLevelItem(0).setCheckState(0, Qt.CheckState.Checked)
    rows = [[name, hplc_of(name)["GA"] / 10, hplc_of(name)["HA"] / 10] for name in ["999", *ids[:0:-1]]]
    analyst.pick(
        page.step(ScansStep).choose_sheet.click,
        write_csv(tmp_path / "液相.csv", [["样品编号", "天麻素 (%)", "HA (%)"], *rows]),
    )
    assert page.step(ScansStep).banner.headline.text() == "23 OF 24 MATCHED"
    assert "999" in page.step(ScansStep).notes.toPlainText()
    assert analyst.go_on() == ""
    fields = page.step(TargetsStep).contents.fields
    assert [name for name, own in fields.items() if own.used.isChecked()] == ["GA", "HA", "GA+HA"]
    analyst.type(fields["GA+HA"].low, "2,8")
    assert analyst.go_on() == ""
    assert dict(zip(cells(page.step(ExploreStep).table, 0), cells(page.step(ExploreStep).table, 2), strict=True))[
        "001"
    ].endswith("value")
    page.step(ExploreStep).choose("001")
    page.step(ExploreStep).exclude.click()
    analyst.answer("vial broke, no HPLC")
    assert analyst.go_on() == ""
    assert analyst.go_on() == ""
    analyst.choose(page.step(TrainStep).recipe, "PLS: quick and conventional")
    assert analyst.go_on() == ""
    assert cells(page.step(TrainStep).summary.table, 1) == ["23", "23", "23", "–"]
    assert "SIMULATED" in page.step(TrainStep).banner.explanation.text()
    page.step(TrainStep).turn.click()
    analyst.wait()
    assert "vial broke, no HPLC" in text_of(page.step(TrainStep).pdf.pdf)
    assert analyst.go_on() == ""
    assert page.step(SubmitStep).against.text() == "The bench uses no other method for this product."
    page.next.click()
    analyst.answer("our first")
    analyst.wait()
    assert (page.step(SubmitStep).banner.headline.text(), page.next.text()) == ("SUBMITTED", "Validate…")
    methods = window.show_page(ProductsPage).methods
    operator.until(methods.approve.isVisible)
    assert not methods.approve.isEnabled()

    analyst.log_in("qa2")
    assert analyst.open_page().controller.state.draft is None
    approve(lab, lab_methods(lab)[0].sha256, PASSWORD, reason="for practice")
    methods = window.show_page(ProductsPage).methods
    operator.until(methods.use.isVisible)
    methods.use.click()
    (own,) = lab_methods(lab)
    assert [(step.stage, step.author) for step in own.stage_changes] == [(Stage.DRAFT, "qa"), (Stage.APPROVED, "qa2")]
    assert (own.method.simulated, own.method.product.limits) == (True, (Limit(content="GA+HA", low=2.8),))

    operator.show_page(BenchPage)
    operator.scan("NEW-1")
    result = lab.result(1)
    assert (result.method_sha256, result.draft) == (own.sha256, False)
    found = result.answer.contents["GA+HA"]
    assert found.low < hplc_of("NEW-1")["GA"] + hplc_of("NEW-1")["HA"] < found.high
    operator.until(window.bench.bar.save.isEnabled)
    analyst.pick(window.bench.bar.save.click, tmp_path / "first.pdf")
    operator.until((tmp_path / "first.pdf").exists)
    report = text_of((tmp_path / "first.pdf").read_bytes())
    assert all(part in report for part in ("NEW-1", "SIMULATED", own.sha256[:12]))
    assert (len(reports_of(lab, [1])[1]), list(scratch.iterdir()), window.session.problem) == (1, [], "")


def test_mistakes_are_shown_where_they_can_be_mended_and_cancel_leaves_nothing(open_window, lab, tmp_path, scratch):
    analyst, page = with_tea(open_window, tmp_path)
    analyst.type(page.step(TargetsStep).contents.fields["caffeine"].low, "0.25 %")
    page.step_buttons[TRAIN].click()
    assert (page.controller.step, "'0.25 %' of caffeine" in page.problem.toPlainText()) == (TARGETS, True)
    analyst.type(page.step(TargetsStep).contents.fields["caffeine"].low, "0.25")
    assert (page.step(TargetsStep).origin.currentText(), page.step(TargetsStep).group.currentText()) == (
        "origin",
        "lot",
    )
    page.step_buttons[TRAIN].click()
    with analyst.qtbot.waitSignal(page.controller.progressed, timeout=PATIENCE_MS):
        page.next.click()
    assert (list(scratch.iterdir()) != [], page.step_buttons[EXPLORE].isEnabled()) == (True, False)
    page.cancel.click()
    analyst.wait()
    assert (list(scratch.iterdir()), page.controller.state.draft, lab_methods(lab)) == ([], None, [])
    assert (page.problem.isVisible(), page.next.text(), page.step_buttons[SUBMIT].isEnabled()) == (
        False,
        "Train",
        False,
    )

    page.next.click()
    analyst.operator.until(lambda: list(scratch.iterdir()))
    analyst.window.close()
    assert list(scratch.iterdir()) == []


def test_a_training_goes_on_behind_the_lock_and_stays_its_users_own(log_in, open_window, lab, tmp_path):
    log_in("qa2")
    Users(lab.database, lab.access).set_own_language("zh")
    log_in("qa")
    (mine := tmp_path / "mine.toml").write_text('name = "tea"\ncontents = [{ name = "caffeine", unit = "mg/g" }]')
    analyst, page = with_tea(open_window, tmp_path, mine)
    page.step_buttons[TRAIN].click()
    analyst.choose(page.step(TrainStep).recipe, "PLS: quick and conventional")
    assert "caffeine (mg/g)" in page.step(TrainStep).facts.toPlainText()
    controller = page.controller
    page.next.click()
    analyst.log_in("qa2")
    assert (analyst.open_page().start_view.start.text(), analyst.page.controller.state.data) == ("开始新产品", None)
    analyst.qtbot.waitUntil(lambda: not controller.tasks, timeout=PATIENCE_MS)
    analyst.log_in("qa")
    page = analyst.open_page()
    assert cells(page.step(TrainStep).summary.table, 0) == [
        "caffeine (mg/g)",
        "Origin (share right)",
        "Identity and purity",
    ]
    assert page.step(TrainStep).summary.findings.toPlainText().isascii()


def test_the_next_version_starts_from_the_method_in_use_with_its_limits(open_window, replay, measure, tmp_path):
    measure("good")
    _, operator = open_window(replay)
    operator.reach(Phase.READY)
    analyst, (scans, sheet) = Analyst(operator), write_tea(tmp_path)
    page = analyst.open_page()
    assert "has a method for Tea already" in analyst.start("Tea")
    page.start_view.update_chosen.click()
    analyst.wait()
    assert "keeps no training samples" in page.step(ScansStep).originals.text()
    analyst.pick(page.step(ScansStep).add_files.click, scans)
    analyst.pick(page.step(ScansStep).choose_sheet.click, sheet)
    analyst.go_on()
    caffeine = page.step(TargetsStep).contents.fields["caffeine"]
    assert (caffeine.unit.text(), caffeine.low.text(), page.step(TargetsStep).version.placeholderText()) == (
        "mg/g",
        "2.5",
        "2",
    )
    caffeine.used.click()
    assert "has a limit but is not trained" in analyst.go_on()


def test_without_the_trainer_the_page_says_how_to_get_it(open_window, monkeypatch):
    monkeypatch.setattr("herbscan.appliance.calibrate.trainer.PROGRAM", "herbscan-train-absent")
    _, operator = open_window("sim:", None)
    assert "pip install '.[train]'" in Analyst(operator).open_page().problem.toPlainText()
