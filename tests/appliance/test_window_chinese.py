"""A Chinese reader walks through the real window and meets no English."""

import pytest
from PySide6.QtWidgets import QDialogButtonBox

from herbscan.appliance.qt.bench.files_page import FilesPage
from herbscan.appliance.qt.instrument.check_page import CheckPage
from herbscan.appliance.qt.instrument.instrument_page import InstrumentPage
from herbscan.appliance.qt.instrument.limits_dialog import LimitsDialog
from herbscan.appliance.qt.instrument.qualification_page import QualificationPage
from herbscan.appliance.qt.shell.translator import translate_qt
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.models.language import set_language
from tests.appliance.looking import english_in


@pytest.fixture
def chinese(qapp, monkeypatch):
    monkeypatch.setenv("HERBSCAN_LANGUAGE", "zh")
    set_language("zh")
    translate_qt()
    yield
    set_language("en")
    translate_qt()


def test_the_search_finds_english_where_there_is_some(open_window):
    _, operator = open_window("sim:", None)
    english = english_in(operator.show_page(CheckPage))
    assert {"BASELINE", "Time", "New baseline…", "No checks yet"} <= set(english)


def test_checks_and_their_dialogs_have_no_english(chinese, open_window, lab):
    lab.change_limits({"practice_gates": "on", "warm_up_min": "0"})
    window, operator = open_window("sim:", None)
    qualification = operator.show_page(QualificationPage)
    operator.run_page()
    operator.until(qualification.figures.topLevelItemCount)
    check = operator.show_page(CheckPage)
    operator.run_page()
    operator.until(check.table.topLevelItemCount)
    instrument = operator.show_page(InstrumentPage)
    for opener in qualification.outside, check.new_baseline, instrument.service, instrument.limits:
        opener.click()
    limits = window.findChild(LimitsDialog)
    limits.fields["warm_up_min"].setText("很快")
    limits.accept()
    assert limits.problem.text().startswith("“光源点亮后的预热时间")
    assert limits.buttons.button(QDialogButtonBox.StandardButton.Cancel).text().startswith("取消")
    assert len(window.findChildren(Dialog)) == 4
    assert [text for page in (qualification, check, instrument) for text in english_in(page)] == []


def test_a_refused_file_is_explained_in_chinese(chinese, open_window, tmp_path):
    (path := tmp_path / "光谱.csv").write_text("sample_id,400,402\n")
    _, operator = open_window("sim:", None)
    page = operator.show_page(FilesPage)
    page.open([path])
    operator.until(page.problems.toPlainText)
    assert "光谱.csv" in page.problems.toPlainText()
    assert english_in(page.problems) == []
