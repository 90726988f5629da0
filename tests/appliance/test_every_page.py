"""A walk through every page and QA's dialogs, in a lab that has had a day's work."""

from operator import attrgetter

import pytest
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import sign_lot
from herbscan.appliance.lab.users import Users
from herbscan.appliance.qa.hplc.preview import enter_value
from herbscan.appliance.qt.shell.pages import PAGES
from herbscan.appliance.qt.shell.translator import translate_qt
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.window import BenchWindow
from herbscan.appliance.reports.issuing import issue, lot_subject
from herbscan.models.language import set_language
from tests.appliance.at_window import Operator
from tests.appliance.goods_in import goods_fixture  # noqa: F401
from tests.appliance.looking import cut_off_in, words_in
from tests.appliance.staff import PASSWORD

# What each page leads to, by the buttons that open it.
OPENERS = {
    "Lots": ["suppliers", "view.details", "view.reject_lot", "view.open_result"],
    "Review": ["view.amend", "view.rejudge", "view.hold", "view.hplc", "sign_clean"],
    "Follow-up": ["hplc.type_value"],
    "Search": ["open_result"],
    "Products": ["change", "methods.validate", "methods.retire", "open_library"],
    "Users": ["new"],
}
PROPER_NAMES = {"herbscan", "Excel", "Ctrl", "Esc", "Nano", "replay"}
TYPED = {"cocoa", "fat", "caffeine", "Test", "admin", "Made", "Bench"}  # by the lab's staff and its instrument


@pytest.fixture
def worked(goods):
    lab = goods.as_user("qa")
    register_lot(lab, "2401", "cocoa", 1, supplier="乙")
    register_lot(lab, "2402", "tea", 4, supplier="昭通天麻合作社", declared_origin="N")
    goods.scan("C1", lot="2401", product="cocoa")
    sign_lot(lab, goods.lot("2401"), LotDisposition.RELEASED, PASSWORD)
    issue(lab, lot_subject(lab, "2401"), "zh")
    for sample_id, value, found in ("T1", 2.7, "N"), ("T2", 4, "S"), ("T3", 4, "N"), ("T4", 2.6, "N"):
        result = goods.scan(sample_id, value, lot="2402", declared="N", found=found)
    enter_value(lab, result.id, "caffeine", "2.8")
    yield goods
    set_language("en")
    translate_qt()


def screens(operator):
    """Yields the title of each page, and the window or the dialog once all is shown."""
    window = operator.window
    for page_spec in window.page_stack.page_specs:
        page = operator.show_page(page_spec.page_class)
        for opener in None, *OPENERS.get(page_spec.title, ()):
            if opener and (button := attrgetter(opener)(page)).isVisible():
                assert button.isEnabled(), opener
                button.click()
            for _round in range(2):
                operator.settle()
                operator.qtbot.wait(1)
            yield page_spec.title, (dialog := QApplication.activeModalWidget()) or window
            if dialog:
                dialog.reject()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_nothing_is_cut_off_on_a_small_screen_and_a_chinese_reader_meets_no_english(worked, qtbot, replay, language):
    seen, cut_off, words = set(), set(), set()
    for user in "qa", "admin":
        Users(worked.lab.database, worked.as_user(user).access).set_own_language(language)
        qtbot.addWidget(window := BenchWindow(worked.as_user(user), replay, worked.tea))
        window.resize(1366, 730)
        with qtbot.waitActive(window):
            window.show()
        for title, screen in screens(Operator(qtbot, window)):
            seen.add(title)
            cut_off |= {(title, text) for text in cut_off_in(screen)}
            words |= words_in(screen)
        window.close()
    assert (seen, cut_off) == ({page_spec.title for page_spec in PAGES}, set())
    if language == "zh":
        assert sorted(words - PROPER_NAMES - TYPED) == []
    else:
        assert {"typed", "Certificate", "Unlock"} <= words


def test_the_search_finds_what_is_cut_off(qtbot):
    qtbot.addWidget(root := QWidget())
    for text, width in ("Fail, by HPLC", 20), ("Pass", 200):
        QLabel(text, root).setFixedWidth(width)
    table = Table({"": 30}, "Results")
    table.setParent(root)
    table.show_rows([["Needs review"]])
    root.show()
    assert cut_off_in(root) == ["Fail, by HPLC", "Needs review"]
