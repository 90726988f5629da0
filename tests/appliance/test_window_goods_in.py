"""Products and deliveries at the real bench."""

import os
from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.lab.deliveries import register_lot, registered_lots
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.products import change_specification
from herbscan.appliance.lab.reviewing import hold
from herbscan.appliance.lab.worklist import add_samples
from herbscan.appliance.qt.bench.files_page import FilesPage
from herbscan.appliance.qt.instrument.instrument_page import InstrumentPage
from herbscan.appliance.qt.shell.settings_dialog import SettingsDialog
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.models.language import set_language
from herbscan.models.method_file import load_method
from tests.appliance.approved import approve_method
from tests.appliance.looking import english_in
from tests.appliance.made_up import MINT, SAMPLES, write_method, write_table
from tests.appliance.staff import all_results
from tests.appliance.test_shell import cells
from tests.appliance.test_window_review import answer
from tests.drivers.rigs import EMULATORS, hasty_url

GOOD, MINTY = SAMPLES["good"], (0.2, 9, 0, 5)
SCANS = dict.fromkeys(["7-01", "7-02", "A", "A1"], GOOD) | dict.fromkeys(["M", "8-01"], MINTY)


@pytest.fixture
def bench(lab, tea, open_window, tmp_path):
    """The window on tea, in a lab that also has mint."""
    for path in tea, write_method(tmp_path / "mint.hsm", MINT, distance_at=0):
        lab.store_method(load_method(path))
    window, operator = open_window(f"replay:{write_table(tmp_path / 'day.csv', SCANS)}")
    operator.until(window.bench.sample.identify.isVisible)
    return window.bench, operator


def read_barcode(operator, code):
    operator.qtbot.keyClicks(operator.window.focusWidget(), code)
    operator.press(Qt.Key.Key_Return)
    operator.settle()


def recorded(lab):
    return [(result.sample_id, result.product, result.lot, result.supplier) for result in all_results(lab)]


def test_the_practice_delivery_shows_a_pass_a_confirm_and_a_named_adulterant(open_window):
    window, operator = open_window("sim:", None)
    details = window.bench.sample.details
    operator.until(lambda: "Practice delivery" in window.bench.answer.explanation.text())
    assert not window.bench.sample.identify.isVisible()
    details.practise.click()
    assert [operator.scan_container() for _ in range(3)] == ["PASS", "CONFIRM BY HPLC", "FAIL"]
    assert "potato starch" in window.bench.answer.lines.rows[1].text.text()
    assert window.bench.answer.lines.rows[2].text.text() == "Not judged; declared Leishan (LS)"
    assert [window.bench.today.table.isColumnHidden(column) for column in (2, 3)] == [True, False]  # product, lot
    assert (window.bench.answer.shows_departure, details.progress.text()) == (True, "Lot PRACTICE-1, 3 of 3: Fail")
    operator.scan("S1")
    assert window.bench.answer.result.answer.suspect is None


def test_scan_alone_takes_the_next_container_in_practice(open_window):
    window, operator = open_window("sim:", None)
    sample = window.bench.sample
    operator.until(sample.details.practise.isVisible)
    sample.details.practise.click()
    operator.until(lambda: "PRACTICE" in sample.sample_id.placeholderText())
    operator.press(Qt.Key.Key_F5)
    operator.until(lambda: window.session.phase.is_measuring)
    assert (sample.sample_id.text(), window.session.problem) == ("PRACTICE-1-01", "")


def test_scan_alone_takes_no_container_of_a_real_delivery(lab, bench):
    page, operator = bench
    page.sample.details._on_registered(register_lot(lab, "7", operator.window.session.product, 2))
    operator.until(lambda: "7-01" in page.sample.sample_id.placeholderText())
    operator.press(Qt.Key.Key_F5)
    operator.settle()
    assert "Press ↓" in operator.window.session.problem
    assert not recorded(lab)


def test_a_delivery_keeps_its_details_through_a_change_of_language_and_no_longer_than_its_plan(bench, lab):
    page, operator = bench
    operator.register("tea", "Acme", "7", 2, "N")
    page.sample.details.moisture.setText("9")
    assert (operator.scan_container(), page.sample.details.progress.text()) == ("PASS", "Container 2 of 2")
    operator.window.header.user.languages["zh"].trigger()
    operator.scan_container()
    operator.scan("A")
    assert recorded(lab) == [("7-01", "tea", "7", "Acme"), ("7-02", "tea", "7", "Acme"), ("A", "tea", "", "")]
    typed = [(result.declared_origin, result.sample.moisture_percent) for result in all_results(lab)]
    assert typed == [("N", 9), ("N", None), ("", None)]


def test_an_id_from_another_lot_is_a_rescan_until_the_operator_says_that_this_lot_has_its_own(bench, lab):
    page, operator = bench
    operator.register("tea", "Acme", "7", 2)
    operator.scan("A")
    operator.scan("A1")
    operator.register("tea", "Acme", "8", 3)
    read_barcode(operator, "A")
    assert page.sample.earlier.text() == "Scanned before, in lot 7 / Acme"
    page.sample.reason.show_value("Damp")
    operator.press(Qt.Key.Key_F5)
    operator.until(lambda: page.answer.result and page.answer.result.attempt == 2)
    operator.reach(Phase.READY)
    operator.window.session.service(DeliveryModel).take_up(registered_lots(lab)[0])
    read_barcode(operator, "A")
    page.sample.own_id.click()
    operator.scan("A")
    operator.scan("A1")
    scanned = [(result.sample_id, result.lot, result.attempt) for result in all_results(lab)]
    assert scanned[2:] == [("A", "7", 2), ("A", "8", 1), ("A1", "8", 1)]


def test_the_worklist_gives_a_shared_id_its_lot(bench, lab):
    page, operator = bench
    for number in "78":
        register_lot(lab, number, "tea", 1)
    add_samples(lab, [SampleDetails("A", number) for number in "78"], "sheet")
    today = operator.window.session.service(TodayModel)
    today.refresh()
    for waiting in 2, 1:
        operator.until(lambda waiting=waiting: len(today.worklist) == waiting)
        operator.settle()
        operator.scan_container()
    assert [(result.lot, result.attempt) for result in all_results(lab)] == [("7", 1), ("8", 1)]
    assert not page.sample.reason.isVisible()


def test_both_keys_may_come_before_the_next_containers_id_has_been_read(bench, lab):
    page, operator = bench
    operator.register("tea", "Acme", "7", 2)
    operator.window.session.sample_ended.emit(True)
    operator.press(Qt.Key.Key_Down)
    operator.press(Qt.Key.Key_F5)
    operator.until(lambda: page.answer.result)
    assert (recorded(lab), operator.window.session.problem) == ([("7-01", "tea", "7", "Acme")], "")


def test_a_barcode_reader_does_not_register_half_a_delivery(bench, lab, qtbot):
    page, operator = bench
    page.sample.details.register.click()
    dialog = QApplication.activeModalWidget()
    operator.until(dialog.isActiveWindow)
    dialog.lot.setFocus()
    qtbot.keyClicks(dialog.lot, "7")
    qtbot.keyClick(dialog.lot, Qt.Key.Key_Return)
    assert (dialog.declared.hasFocus(), dialog.problem.text()) == (True, "")
    dialog.save.click()
    assert ("Count the containers" in dialog.problem.text(), registered_lots(lab)) == (True, [])


def test_a_change_of_product_keeps_the_connection_and_the_reference(lab, open_window, tmp_path):
    lab.store_method(load_method(write_method(tmp_path / "mint.hsm", MINT)))
    window, operator = open_window("sim:")
    operator.scan("S1")
    station = window.session.bench.station
    operator.pick_product("mint")
    operator.scan("S1")
    assert ([result.product for result in all_results(lab)], window.session.bench.station) == (["tea", "mint"], station)
    assert (len(lab.entries(LogbookKind.WHITE)), window.bench.answer.details.text()[:4]) == (1, "Mint")


def test_a_lots_barcode_gives_its_product_and_a_shared_number_is_not_guessed(bench, lab):
    page, operator = bench
    for product, number in ("mint", "8"), ("tea", "7"), ("mint", "7"):
        register_lot(lab, number, product, 1, supplier=product.title())
    read_barcode(operator, "7")
    assert "Several lots" in operator.window.session.problem
    read_barcode(operator, "8")
    operator.run_page()
    assert recorded(lab) == [("8-01", "mint", "8", "Mint")]
    page.refresh()
    operator.until(lambda: cells(page.today.waiting, 3) == ["Mint", "Tea"])
    page.today.waiting.select_row(1)
    assert (operator.scan_container(), recorded(lab)[1]) == ("PASS", ("7-01", "tea", "7", "Tea"))


def test_a_listed_sample_of_another_lot_does_not_join_the_delivery_in_hand(bench, lab, tmp_path):
    page, operator = bench
    (tmp_path / "list.csv").write_text("sample_id,product,lot,supplier\nM,mint,9,Apex\nA,mint,9,Apex\n")
    page.today.import_file(tmp_path / "list.csv")
    operator.register("tea", "Acme", "7", 5)
    operator.qtbot.keyClicks(page.sample.sample_id, "A")  # the start of A1, and listed as mint
    operator.settle()
    operator.scan("1")
    operator.scan("M")
    assert recorded(lab) == [("A1", "tea", "7", "Acme"), ("M", "mint", "9", "Apex")]


def test_a_typed_lot_gives_the_product_unless_the_operator_has_picked_one(bench, lab):
    page, operator = bench
    register_lot(lab, "8", "mint", 3, supplier="Apex")
    operator.pick_product("tea")
    for sample_id in "A", "M":
        page.sample.details.lot.setText("8")
        operator.scan(sample_id)
    assert recorded(lab) == [("A", "tea", "8", ""), ("M", "mint", "8", "Apex")]


def test_what_is_this_lists_the_matches_and_gives_no_result(bench, lab):
    page, operator = bench
    read_barcode(operator, "M")
    page.sample.identify.click()
    operator.until(lambda: page.matches and page.matches.isVisible())
    assert (cells(page.matches.table, 0), cells(page.matches.table, 1)) == (
        ["Mint", "tea"],
        ["Matches", "Does not match"],
    )
    assert all_results(lab) == []
    page.matches.use.click()
    operator.run_page()
    assert (recorded(lab), page.answer.isVisible()) == ([("M", "mint", "", "")], True)


def test_what_is_this_names_a_foreign_material_that_is_no_product(open_window):
    window, operator = open_window("sim:?sample=dahlia", None)
    operator.reach(Phase.READY)
    window.session.identify("?")
    operator.finish()
    assert (window.bench.matches.banner.headline.text(), window.bench.matches.use.isVisible()) == ("NO MATCH", False)
    assert "dahlia" in window.bench.matches.banner.explanation.text()


def test_a_failed_identity_names_its_like_and_is_judged_again(bench):
    page, operator = bench
    operator.scan("M")
    operator.until(lambda: page.answer.alike.text() == "It looks like: Mint.")
    page.rejudge.click()
    answer(operator, reason="The label says mint")
    operator.until(lambda: cells(page.today.table, 2) == ["Mint", "tea"] and page.answer.result.product == "mint")
    assert (cells(page.today.table, 0)[1], page.answer.alike.isVisible()) == ("Needs review (not counted)", False)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_no_decision_is_cut_off_however_far_down_the_list(open_window, monkeypatch, language):
    monkeypatch.setenv("HERBSCAN_LANGUAGE", language)
    set_language(language)
    window, operator = open_window("sim:?origin=LS", None)
    window.bench.sample.declared.setEditText("DJ")
    operator.scan("S1" * 40)
    table, today = window.bench.today.table, window.session.service(TodayModel)
    operator.until(lambda: today.results)
    (mismatch,) = today.results
    assert "LS ≠ DJ" in mismatch.cells[0]
    table.show_rows([("Pass", *mismatch.cells[1:])] * 299 + [mismatch.cells], [Outcome.PASS] * 300)
    needed = table.fontMetrics().horizontalAdvance(mismatch.cells[0]) + 24
    operator.until(lambda: needed <= table.columnWidth(0) < table.viewport().width())


def test_a_pass_that_is_on_hold_says_so_in_the_list(bench, lab):
    page, operator = bench
    operator.scan("A")
    hold(lab, [1], "The seal was broken")
    page.refresh()
    operator.until(lambda: cells(page.today.table, 0) == ["Pass: on hold"])


def test_files_are_judged_by_the_chosen_products_limits_and_exported(bench, lab, tmp_path):
    _page, operator = bench
    change_specification(lab, "tea", "Tighter", "", limits={"caffeine": (6, None)})
    files = operator.show_page(FilesPage)
    files.open([write_table(tmp_path / "in.csv", {"=007": GOOD, "M": MINTY})])
    operator.until(files.export.isEnabled)
    files.export_to(tmp_path / "out.xlsx")
    operator.settle()
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [row[:3] for row in sheet.values][1:] == [("=007", "tea", "fail"), ("M", "tea", "review")]
    assert sheet["A2"].data_type == "s"
    files.product.setCurrentIndex(files.product.findData("mint"))
    files.product.activated.emit(files.product.currentIndex())
    operator.until(lambda: cells(files.table, 0) == ["Needs review", "Pass"])
    assert (files.answer.details.text(), operator.window.session.product) == ("Mint", "tea")


def test_worklists_are_picked_up_from_the_folder_and_a_bad_one_is_named(bench, tmp_path):
    page, operator = bench
    window = operator.window
    (folder := tmp_path / "lims").mkdir()
    window.header.settings.click()
    window.findChild(SettingsDialog).worklists.setText(str(folder))
    answer(operator)
    for name, product in ("good.csv", "mint"), ("bad.csv", "sage"):
        (folder / name).write_text(f"sample_id,product\nM,{product}\n")
        os.utime(folder / name, (0, 0))
    window.on_clock_tick()
    operator.until(lambda: cells(page.today.waiting, 1) == ["Mint"])
    assert "bad.csv" in window.header.warning.text()


def test_the_instrument_gets_the_benchs_own_name(open_window):
    window, operator = open_window("sim:")
    connection = operator.show_page(InstrumentPage).connection
    connection.name.setText("Goods-in 2")
    connection.use.click()
    operator.show_page(type(window.bench))
    operator.scan("S1")
    assert window.bench.answer.result.instruments[0].name == "Goods-in 2"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_cap_prompts_fit_and_the_button_says_what_it_takes(open_window, monkeypatch, language):
    monkeypatch.setenv("HERBSCAN_LANGUAGE", language)
    set_language(language)
    with EMULATORS["asd-no-shutter"]() as emulator:
        window, operator = open_window(hasty_url(emulator))
        controls, buttons = window.bench.scan_controls, []
        operator.reach(Phase.READY)
        station = window.session.bench.station
        station.identity = replace(station.identity, needs_person=True)  # as the real one does
        operator.begin("S1")
        for _step in range(3):
            operator.reach(Phase.WAITING)
            buttons.append(controls.scan.text())
            assert controls.prompt.heightForWidth(controls.prompt.width()) <= controls.prompt.height()
            operator.press(Qt.Key.Key_F5)
        operator.finish()
        window.close()
    assert buttons[0] == buttons[2] != buttons[1]


def test_the_new_screens_have_no_english(bench):
    _page, operator = bench
    operator.window.header.user.languages["zh"].trigger()
    page = operator.window.bench
    operator.register("tea", "甲", "7", 2)
    operator.scan("M")
    operator.until(page.answer.alike.text)
    page.sample.sample_id.setText("M")
    page.sample.identify.click()
    operator.until(lambda: page.matches)
    page.open_result(1)
    operator.until(page.rejudge.isVisible)
    page.rejudge.click()
    page.sample.details.leave.click()
    page.sample.details.register.click()
    operator.settle()
    assert english_in(page) == []


def test_a_new_bench_starts_on_an_approved_product_and_not_on_the_demo(lab, log_in, tea, replay, open_window):
    approve_method(lab, tea)
    log_in("op")
    window, operator = open_window(replay, None)
    operator.scan("good")
    assert (window.bench.answer.headline.text(), window.bench.sample.details.product.count()) == ("PASS", 1)
