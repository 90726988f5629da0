"""QA's and the manager's pages, at the real window."""

import json
from unittest.mock import patch

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from typer.testing import CliRunner

from herbscan.appliance.cli import app
from herbscan.appliance.lab import method_use
from herbscan.appliance.lab.deliveries import correct_lot, register_lot, supplier_names
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import lot_status, sign_lot
from herbscan.appliance.lab.products import other_benches, specifications_of
from herbscan.appliance.lims import delivery
from herbscan.appliance.qt.administration.trail_page import TrailPage
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.follow_up.page import FollowUpPage
from herbscan.appliance.qt.quality.lots_page import LotsPage
from herbscan.appliance.qt.quality.products_page import ProductsPage
from herbscan.appliance.qt.quality.review_page import ReviewPage
from herbscan.appliance.qt.quality.search_page import SearchPage
from herbscan.appliance.qt.quality.trends_page import TrendsPage
from herbscan.appliance.qt.widgets.printing import PrintPreview
from herbscan.appliance.qt.window import BenchWindow
from herbscan.models.method_file import DEMO_PATH
from tests.appliance.at_quality import issue_certificate, open_first_found, open_lot, pick
from tests.appliance.at_window import Operator
from tests.appliance.goods_in import goods_fixture  # noqa: F401
from tests.appliance.staff import PASSWORD
from tests.appliance.test_issuing import text
from tests.appliance.test_shell import cells
from tests.appliance.test_window_review import answer


@pytest.fixture
def qa(goods, qtbot, replay):
    window = BenchWindow(goods.as_user("qa"), replay, goods.tea)
    window.resize(1366, 730)
    qtbot.addWidget(window)
    with qtbot.waitActive(window):
        window.show()
    yield Operator(qtbot, window)
    window.close()


@pytest.fixture
def delivered(goods):
    """Two lots with one number: tea that passes with an odd container, and cocoa that lacks one."""
    register_lot(goods.as_user("qa"), "2401", "tea", 3, supplier="East")
    register_lot(goods.lab, "2401", "cocoa", 2, supplier="West")
    for sample_id, value in ("T1", 4.0), ("T2", 4.2), ("T3", 7.0):
        goods.scan(sample_id, value, lot="2401")
    goods.scan("C1", 9, product="cocoa", lot="2401")


def test_one_lot_is_released_after_its_exceptions_and_its_namesake_is_rejected(goods, delivered, qa, tmp_path):
    (folder := tmp_path / "lims").mkdir()
    delivery.set_destination(goods.lab, folder, "json", simulated=False)
    page = open_lot(qa, "2401", "tea")
    view = page.view
    assert [cells(view.spreads, column)[0] for column in (2, 3, 6)] == ["≥ 2.5", "5.07", "T3"]
    assert cells(view.containers, 1) == ["T1", "T2", "T3"]
    view.release_lot.click()
    exceptions = QApplication.activeModalWidget().exceptions.toPlainText()
    assert "T3  ·  Pass  ·  caffeine 7.0 mg/g (6.5 – 7.5)  ·  the odd one out in caffeine" in exceptions
    answer(qa, password=PASSWORD)
    qa.settle()
    assert view.banner.headline.text() == "LOT RELEASED"
    assert [goods.lab.result(number).signed for number in (1, 2, 3, 4)] == [True, True, True, False]
    assert "LOT RELEASED" in text(issue_certificate(qa, page))
    assert page.isAncestorOf(qa.window.focusWidget())
    assert ["released" in json.dumps(json.loads(path.read_bytes())) for path in folder.glob("lots/*.json")] == [True]

    open_lot(qa, "2401", "cocoa")
    assert (view.banner.headline.text(), view.release_lot.isEnabled()) == ("LOT DECISION: INCOMPLETE", False)
    assert "Failed: C1. Containers still to scan: 1." in view.banner.explanation.text()
    view.reject_lot.click()
    answer(qa, password=PASSWORD, note="too fat")
    qa.until(lambda: view.banner.headline.text() == "LOT REJECTED")


@pytest.fixture
def doubtful(goods):
    goods.scan("odd", 4, found="S", declared="N", lot="L"), goods.scan("near", 2.7, lot="L")


def test_a_lot_that_only_samples_name_is_settled_registered_and_released(goods, doubtful, qa):
    review = qa.show_page(ReviewPage).view
    qa.until(lambda: review.accept_sample.isVisible() and review.accept_sample.isEnabled())
    assert (review.result.sample_id, review.sign.isVisible()) == ("odd", False)
    review.accept_sample.click()
    answer(qa, password=PASSWORD, note="The papers show the origin")
    assert goods.lab.result(1).final == ("pass", "qa")

    hplc = qa.show_page(FollowUpPage).hplc
    qa.settle()
    hplc.waiting.select_row(cells(hplc.waiting, 0).index("near"))
    hplc.type_value.click()
    answer(qa, value="2.9")
    assert goods.lab.result(2).final == ("pass", "hplc")

    view = open_lot(qa, "L").view
    assert (view.banner.headline.text(), view.release_lot.isEnabled()) == ("LOT DECISION: PASS", False)
    view.details.click()
    QApplication.activeModalWidget().containers.setValue(2)
    answer(qa)
    qa.until(view.release_lot.isEnabled)


def test_a_search_is_sorted_exported_and_leads_to_another_product(goods, delivered, qa, tmp_path):
    page = qa.show_page(SearchPage)
    pick(qa, page.product, "tea")
    page.sort_by(6), qa.settle()
    assert cells(page.table, 6) == ["caffeine 4.0 mg/g", "caffeine 4.2 mg/g", "caffeine 7.0 mg/g"]
    page.sort_by(6), qa.settle()
    assert (cells(page.table, 1), set(cells(page.table, 4))) == (["T3", "T2", "T1"], {"East"})
    page.export_to(tmp_path / "out.xlsx"), qa.settle()
    assert sorted(row[5] for row in list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1:]) == [
        "T1",
        "T2",
        "T3",
    ]

    pick(qa, page.product, "cocoa")
    view = open_first_found(qa)
    view.rejudge.click()
    answer(qa, reason="The label says tea")
    qa.until(lambda: view.result and (view.result.product, view.result.rejudges) == ("tea", 4))


def test_trends_show_a_content_and_the_share_failed_by_supplier(goods, delivered, qa):
    page = qa.show_page(TrendsPage)
    qa.settle()
    assert [cells(page.table, column) for column in (0, 2, 4)] == [["●  East"], ["3"], ["5.07"]]
    assert sorted(page.plot.listDataItems()[0].getData()[1]) == pytest.approx([4, 4.2, 7])
    pick(qa, page.product, "cocoa")
    assert page.measure.currentText() == "fat (%)"
    pick(qa, page.measure, "Share failed")
    assert list(page.plot.listDataItems()[0].getData()[1]) == [100]


def test_limits_and_the_plan_change_as_a_signed_version_that_the_trail_shows(goods, delivered, qa):
    page = qa.show_page(ProductsPage)
    qa.settle()
    assert (page.title.text(), cells(page.methods.table, 5)) == ("tea", ["this bench"])
    page.change.click()
    dialog = QApplication.activeModalWidget()
    dialog.bounds["caffeine"][0].setText("three")
    dialog.save.click()
    assert "is no number" in dialog.problem.text()
    dialog.bounds["caffeine"][0].setText("3")
    dialog.plan.setCurrentIndex(1)
    answer(qa, password=PASSWORD, note="New monograph")
    qa.until(lambda: page.specification.text() == "Limits: caffeine ≥ 3 mg/g. Sampling: √n + 1 containers.")
    assert specifications_of(goods.lab, "tea")[-1].author_name == "Test QA"

    page.open_library.click()
    qa.until(page.library.bar.print.isEnabled)
    assert [cell.split()[0] for cell in cells(page.library.table, 2)] == ["tea", "cocoa"]
    page.library.bar.print.click()
    qa.until(lambda: qa.window.findChild(PrintPreview))
    preview = qa.window.findChild(PrintPreview)
    assert "MATERIALS THAT CAN BE MISTAKEN: 2" in text(preview.view.pdf)
    preview.close()

    trail = qa.show_page(TrailPage)
    qa.settle()
    assert "Scan" in cells(trail.table, 3)
    trail.changes_only.click(), qa.settle()
    assert ("Scan" in cells(trail.table, 3), "New monograph" in cells(trail.table, 5)[0]) == (False, True)


def test_another_benchs_choice_of_method_is_known(goods, monkeypatch):
    monkeypatch.setenv("HERBSCAN_BENCH", "cellar")
    method_use.use(goods.lab, goods.cocoa.sha256)
    monkeypatch.delenv("HERBSCAN_BENCH")
    assert other_benches(goods.lab) == {goods.cocoa.sha256: ["cellar"]}


def test_a_validation_is_stored_and_shown_whatever_it_finds(qa, tmp_path):
    assert (
        CliRunner()
        .invoke(app, ["simulate", "-o", str(tmp_path / "new.csv"), "--samples", "4", "--seed", "1"])
        .exit_code
        == 0
    )
    page = qa.show_page(ProductsPage)
    page.submit_file(DEMO_PATH)
    qa.until(lambda: page.methods.chosen and page.methods.chosen.method.simulated and page.methods.chosen.stage)
    page.methods.validate.click()
    QApplication.activeModalWidget().use_scans([(tmp_path / "new.csv",)])
    answer(qa)
    qa.until(lambda: "Validation on 4 new samples" in page.methods.evidence.toPlainText() or qa.window.session.problem)
    (validation,) = page.methods.chosen.submission.validations
    assert cells(page.methods.table, 3)[0] == validation.grade.label != "Passed"


def test_a_supplier_is_taken_off_the_list_and_put_back(goods, delivered, qa):
    page = qa.show_page(LotsPage)
    page.suppliers.click()
    qa.settle()
    QApplication.activeModalWidget().names.item(0).setCheckState(Qt.CheckState.Unchecked)
    answer(qa)
    assert supplier_names(goods.lab) == ["West"]
    page.suppliers.click()
    answer(qa, new="east")
    assert supplier_names(goods.lab) == ["East", "West"]


def test_an_old_lot_that_is_unfinished_stays_listed_for_qa_and_at_the_bench(goods, qa):
    lab = goods.as_user("qa")
    old = {number: register_lot(lab, number, "tea", 1) for number in ("unscanned", "scanned", "corrected", "rejected")}
    goods.scan("T1", lot="scanned")
    for lot in old["corrected"], old["rejected"], *(register_lot(lab, str(number), "tea", 1) for number in range(50)):
        with patch.object(lab.access, "confirm", return_value=lab.access.user):  # 52 passwords take seconds
            sign_lot(lab, lot_status(lab, lot), LotDisposition.REJECTED, PASSWORD, "Damp")
    correct_lot(lab, old["corrected"], "Miscounted", containers=2)

    page = qa.show_page(LotsPage)
    qa.settle()
    assert [listed.lot.number for listed in page.lots[:4]] == ["corrected", "scanned", "unscanned", "49"]
    assert (len(page.lots), cells(page.table, 1)[1]) == (53, "Pass\nNot signed")
    page.table.scrollToBottom()
    qa.until(lambda: cells(page.table, 1)[-1] == "Lot rejected\n0 of 1")
    waiting = qa.show_page(BenchPage).today.waiting
    qa.until(lambda: cells(waiting, 2) == ["corrected", "unscanned"])


def test_the_logo_is_set_and_removed_with_the_rest_of_the_letterhead(goods, qa, tmp_path):
    qa.window.header.grab().save(str(path := tmp_path / "logo.png"))
    qa.window.header.settings.click()
    answer(qa, logo=str(path))
    assert goods.lab.logo() == path.read_bytes()
    qa.window.header.settings.click()
    QApplication.activeModalWidget().no_logo.click()
    answer(qa)
    assert goods.lab.logo() == b""
