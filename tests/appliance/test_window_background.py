"""What the window does when the lab is slow, refuses, or changes behind its back."""

import gc
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pypdfium2
from PySide6.QtCore import QEvent
from PySide6.QtGui import QHelpEvent, QPageSize
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QToolTip

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.qt.administration.trail_page import TrailPage
from herbscan.appliance.qt.bench.bench_page import BenchPage
from herbscan.appliance.qt.follow_up.page import FollowUpPage
from herbscan.appliance.qt.quality.reports_page import ReportsPage
from herbscan.appliance.qt.quality.search_page import SearchPage
from herbscan.appliance.qt.shell.settings_dialog import SettingsDialog
from herbscan.appliance.qt.widgets.printing import PrintPreview
from herbscan.appliance.qt.widgets.tables import ROWS_AT_ONCE, STRETCH, Table
from herbscan.appliance.qt.work.background_tasks import SLOW_READS
from herbscan.appliance.qt.work.worker import ignore
from tests.appliance.at_calibration import cells
from tests.appliance.at_quality import open_certificate, open_lot
from tests.appliance.loop_lab import day_fixture  # noqa: F401
from tests.appliance.staff import sql


def test_a_mistyped_method_leaves_the_settings_open_and_the_bench_connected(open_window, lab, tmp_path):
    window, operator = open_window("sim:", None)
    operator.settle()
    bench = window.session.bench
    window.header.settings.click()
    dialog = window.findChild(SettingsDialog)
    dialog.lab_name.setText("QC")
    dialog.method.setText(str(tmp_path / "absent.hsm"))
    dialog.save.click()
    operator.until(lambda: "absent.hsm" in dialog.problem.text())
    assert (window.session.bench, dialog.lab_name.text(), lab.settings().lab_name) == (bench, "QC", "")

    lab.save_settings(replace(lab.settings(), instrument="sim:?seed=7"))  # as another bench would
    dialog.method.clear()
    dialog.save.click()
    operator.settle()
    assert (window.session.bench, lab.settings().lab_name, lab.settings().instrument) == (bench, "QC", "sim:?seed=7")


def test_the_days_list_shows_what_hplc_found_meanwhile(day, open_window, replay):
    day.scan("S1", 4)
    window, operator = open_window(replay)
    operator.until(lambda: cells(window.bench.today.table, 0) == ["Pass"])
    operator.show_page(SearchPage)
    day.hplc({"S1": 1})
    operator.show_page(BenchPage)
    operator.until(lambda: cells(window.bench.today.table, 0) == ["Fail (HPLC)"])


def test_scan_can_be_pressed_while_another_bench_has_the_lab_locked(open_window, lab, replay):
    window, operator = open_window(replay)
    operator.settle()
    with closing(sqlite3.connect(lab.path, isolation_level=None)) as other_bench:
        other_bench.execute("BEGIN EXCLUSIVE")
        window.bench.sample.sample_id.setText("good")
        window.bench.scan_controls.scan.click()
        assert (window.session.phase, window.session.problem) == (Phase.READY, "")
    operator.until(lambda: window.bench.answer.headline.text() == "PASS")


def test_a_decision_is_stored_before_its_user_is_out_however_slow_the_charts(day, log_in, open_window, replay, lab):
    day.signed("S1")
    day.fail_check()
    window, operator = open_window(replay)
    page = operator.show_page(FollowUpPage)
    page.show_view(page.impact)
    operator.settle()
    chart_is_done = threading.Event()
    window.session.worker(SLOW_READS).run(chart_is_done.wait, ignore, ignore)
    try:
        page.impact.hold.click()
        window.login_controller.lock()
        operator.until(lambda: lab.access.user is None)
    finally:
        chart_is_done.set()
    assert sql(lab, "SELECT author FROM reviews WHERE action = 'hold'") == [("qa",)]


def test_a_pages_refusal_goes_with_the_page_but_the_instruments_stays(open_window):
    window, operator = open_window("sim:?fault=dead_lamp")
    page = operator.show_page(TrailPage)
    page.until.setText("no such day")
    page.until.returnPressed.emit()
    operator.until(lambda: "year-month-day" in window.header.problem.text())
    operator.show_page(BenchPage)
    assert not window.header.problem.isVisible()
    operator.scan("S1")
    operator.show_page(ReportsPage)
    assert "lamp" in window.header.problem.text()


def test_the_trail_reads_a_day_as_the_search_does(open_window, measure):
    measure("good")
    window, operator = open_window("sim:")
    page = operator.show_page(TrailPage)
    for typed, finds, is_refused in ("2001/2/3", False, False), ("2999年1月2日", True, False), ("3/2/2001", True, True):
        page.until.setText(typed)
        page.until.returnPressed.emit()
        operator.settle()
        assert (bool(cells(page.table, 0)), "year-month-day" in window.session.problem) == (finds, is_refused)


def test_a_list_is_saved_with_its_suffix_and_the_lock_closes_the_asking(day, log_in, open_window, replay, tmp_path):
    day.signed("weak", 1)
    window, operator = open_window(replay)
    view = operator.show_page(FollowUpPage).hplc
    operator.settle()
    view.save_list.click()
    dialog = window.findChild(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "to send"))
    dialog.accept()
    operator.until((tmp_path / "to send.xlsx").exists)
    operator.settle()
    view.save_list.click()
    window.login_controller.lock()
    assert not [box for box in window.findChildren(QFileDialog) if box.isVisible()]


def test_the_chosen_pages_reach_the_paper_as_they_are_in_the_pdf(open_window, measure, tmp_path):
    measure("good", lot="L1"), measure("weak", lot="L1")
    window, operator = open_window("sim:")
    shown = open_certificate(operator, open_lot(operator, "L1"), sample_pages=True).pdf_view
    assert shown.pages == 3
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "paper.pdf"))
    printer.setFromTo(2, 3)
    printer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    PrintPreview(window, window.session, "L1", shown.pdf).print_on(printer)
    operator.settle()

    def blurred(pixels):
        return pixels[:1680, :1180].reshape(168, 10, 118, 10).mean(axis=(1, 3))

    def pictures(pdf):
        with closing(pypdfium2.PdfDocument(pdf)) as pages:
            return [blurred(sheet.render(2, grayscale=True).to_numpy()) for sheet in pages]

    stored, printed = pictures(shown.pdf), pictures(tmp_path / "paper.pdf")
    differences = [[abs(image - other).mean() for other in stored] for image in printed]
    assert [row.index(min(row)) for row in differences] == [1, 2]
    assert max(map(min, differences)) < 1.5  # of 255


def test_a_long_table_fills_by_itself_and_any_row_can_be_chosen_at_once(qtbot):
    qtbot.addWidget(table := Table({"Sample": STRETCH}, "Samples"))
    rows = [(f"<b>{number}</b>",) for number in range(3 * ROWS_AT_ONCE + 1)]
    table.show()
    table.show_rows(rows)
    spot = table.visualItemRect(table.topLevelItem(0)).center()
    QApplication.sendEvent(table.viewport(), QHelpEvent(QEvent.Type.ToolTip, spot, table.mapToGlobal(spot)))
    assert "&lt;b&gt;0" in QToolTip.text()
    table.select_row(ROWS_AT_ONCE + 7)
    assert table.selected_rows() == [ROWS_AT_ONCE + 7]
    qtbot.waitUntil(lambda: cells(table, 0) == [text for (text,) in rows])


def test_garbage_is_freed_on_the_gui_thread_only(open_window):
    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            freed_on.add(threading.current_thread())

    freed_on = set()
    _window, operator = open_window("sim:", None)
    worker = threading.Thread(target=lambda: all(Cycle() for _ in range(2 * gc.get_threshold()[0])))
    worker.start()
    worker.join()
    operator.until(lambda: freed_on)
    assert freed_on == {threading.main_thread()}
