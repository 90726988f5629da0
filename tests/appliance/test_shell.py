"""Logging in, locking, languages and the lab's own pages, in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from herbscan.appliance.bench.flow import Phase
from herbscan.appliance.lab.policy import read_policy, set_backup_folder
from herbscan.appliance.lab.reviewing import sign
from herbscan.appliance.lab.roles import Role
from herbscan.appliance.lab.users import Users
from herbscan.appliance.qt.administration.backup_page import BackupPage
from herbscan.appliance.qt.administration.trail_page import TrailPage
from herbscan.appliance.qt.administration.user_dialogs import AddDialog, ChangeDialog, PasswordDialog
from herbscan.appliance.qt.administration.users_page import UsersPage
from herbscan.models.common.errors import HerbscanError
from tests.appliance.staff import PASSWORD, sql, tamper


def submit(operator, *lines):
    for line in lines:
        operator.window.focusWidget().setText(line)
        operator.press(Qt.Key.Key_Return)


def enter(operator, name):
    operator.window.login_controller.screen.name.setFocus()
    submit(operator, name, PASSWORD)
    operator.until(lambda: operator.window.login_controller.screen is None and operator.window.building.is_done)


def lock(operator):
    operator.qtbot.keyClick(operator.window, Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)


def titles(window):
    return {page_spec.title for page_spec in window.page_stack.page_specs}


def cells(table, column):
    return [table.topLevelItem(row).text(column) for row in range(table.topLevelItemCount())]


def test_nothing_works_before_the_login_and_each_role_sees_its_own_pages(log_in, open_window, lab):
    window, operator = open_window("sim:", None)
    operator.reach(Phase.READY)  # the lamp warms up meanwhile
    operator.press(Qt.Key.Key_F5)
    submit(operator, "op", "a wrong guess")
    operator.until(window.login_controller.screen.problem.isVisible)
    assert (window.login_controller.screen.password.text(), window.session.phase) == ("", Phase.READY)
    enter(operator, "op")
    assert not titles(window) & {"Review", "Users", "Backup", "Audit trail"}
    assert (window.header.settings.isVisible(), window.focusWidget()) == (False, window.bench.sample.sample_id)
    operator.scan("S1")
    assert (lab.result(1).operator, window.session.problem) == ("op", "")
    lock(operator)
    enter(operator, "qa")
    assert titles(window) & {"Review", "Users", "Backup"} == {"Review", "Backup"}
    operator.until(lambda: window.bench.answer.result)


def test_a_sample_goes_on_through_a_change_of_user_and_language(log_in, open_window, lab):
    log_in("qa")
    Users(lab.database, lab.access).set_own_language("zh")
    log_in("op")
    window, operator = open_window("sim:", None)
    operator.reach(Phase.READY)
    window.bench.sample.details.lot.setText("L7")
    operator.begin("S1")
    while window.bench.spectrum.scans_shown < 1:
        operator.reach(Phase.WAITING)
        if window.bench.spectrum.scans_shown < 1:
            operator.press(Qt.Key.Key_F5)
    operator.reach(Phase.WAITING)
    lock(operator)
    operator.press(Qt.Key.Key_Escape)
    enter(operator, "qa")
    sample = window.bench.sample
    assert (sample.sample_id.text(), sample.details.lot.text(), window.bench.spectrum.scans_shown) == ("S1", "L7", 1)
    assert window.header.tabs.checkedButton().text() == "检测台"
    assert (window.isActiveWindow(), window.bench.bar.language.currentData()) == (True, "zh")
    operator.finish()
    with pytest.raises(HerbscanError, match="qa"):
        sign(lab, [lab.result(1)], PASSWORD)
    assert not lab.result(1).signed
    assert (lab.result(1).scans, window.session.problem) == (3, "")


def test_a_switch_of_language_keeps_what_is_typed_and_every_page_and_is_remembered(open_window, lab):
    window, operator = open_window("sim:", None)
    operator.scan("S1")
    sample = window.bench.sample
    sample.sample_id.setText("007")
    sample.details.supplier.setText("云南")
    sample.declared.setCurrentIndex(2)
    for page_spec in window.page_stack.page_specs:
        window.show_page(page_spec.page_class)
    window.header.user.languages["zh"].trigger()
    operator.settle()
    sample = window.bench.sample
    assert (sample.sample_id.text(), sample.details.supplier.text(), sample.declared.currentIndex()) == (
        "007",
        "云南",
        2,
    )
    assert (type(window.page), window.bench.answer.result.sample_id) == (page_spec.page_class, "S1")
    assert read_policy(lab.database).language == "zh"
    window.show_page(type(window.bench))
    operator.run_page()  # the old pages are gone, and nothing may still call them
    assert (lab.result(2).supplier, window.session.problem) == ("云南", "")


def test_a_change_of_user_leaves_no_widget_of_the_old_pages(log_in, open_window):
    log_in("op")
    window, operator = open_window("sim:", None)
    operator.settle()
    before = len(QApplication.allWidgets())
    for name in "qa", "op":
        for page_spec in window.page_stack.page_specs:
            operator.show_page(page_spec.page_class)
        operator.show_page(type(window.bench))
        lock(operator)
        enter(operator, name)
    operator.until(lambda: len(QApplication.allWidgets()) <= before)


def test_an_idle_window_locks_closes_its_dialogs_and_logs_out(clock, log_in, open_window, lab, qtbot):
    log_in("op")
    window, operator = open_window("sim:", None)
    operator.reach(Phase.READY)
    window.bench.sample.sample_id.setText("half typed")
    clock.wait(minutes=14)
    qtbot.keyClick(window.windowHandle(), Qt.Key.Key_Shift)
    clock.wait(minutes=14)
    window.on_clock_tick()
    assert window.login_controller.screen is None
    window.header.user.change_password.trigger()
    clock.wait(minutes=1)
    window.on_clock_tick()
    assert not window.bench.isVisible()
    assert not [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    operator.until(lambda: sql(lab, "SELECT subject FROM events WHERE kind = 'idle_lock'") == [("op",)])
    assert (lab.access.user, window.login_controller.screen.name.text()) == (None, "op")
    enter(operator, "op")
    assert window.bench.sample.sample_id.text() == "half typed"


def test_a_lab_gets_its_accounts_in_the_window(open_window, lab, qtbot):
    def add(name, again=PASSWORD):
        window.page.new.click()
        dialog = [box for box in window.findChildren(AddDialog) if box.isVisible()][-1]
        for field, text in (dialog.name, name), (dialog.new, PASSWORD), (dialog.again, again):
            field.setText(text)
        dialog.full_name.setText(f"<b>{name}</b> & co")
        dialog.save.click()
        return dialog

    window, operator = open_window("sim:", None)
    operator.show_page(UsersPage)
    mistyped = add("manager", "something else")
    assert "differ" in mistyped.problem.text()
    mistyped.reject()
    add("manager")
    operator.until(lambda: "manager" in window.header.user.toolTip())
    add("technician")
    operator.until(lambda: cells(window.page.table, 1) == ["<b>manager</b> & co", "<b>technician</b> & co"])
    window.page.table.select_row(1)
    window.page.change.click()
    dialog = window.findChild(ChangeDialog)
    dialog.role.setCurrentText("QA")
    dialog.save.click()
    operator.until(lambda: cells(window.page.table, 2)[1:] == ["QA"])
    window.header.user.change_user.trigger()
    submit(operator, "technician", PASSWORD)
    operator.until(lambda: window.login_controller.screen.wants_new_password)
    submit(operator, "her own password", "her own password")
    operator.until(lambda: window.login_controller.screen is None)
    assert (lab.access.user.role, "Users" in titles(window), window.page) == (Role.QA, False, window.bench)
    window.header.user.change_password.trigger()
    dialog = window.findChild(PasswordDialog)
    for field, text in (dialog.old, "her own password"), (dialog.new, PASSWORD), (dialog.again, PASSWORD):
        field.setText(text)
    with qtbot.waitSignal(dialog.accepted):
        dialog.save.click()
    assert lab.access.log_in("technician", PASSWORD)


def test_the_backup_page_chooses_a_folder_and_shows_the_age(open_window, tmp_path):
    (folder := tmp_path / "备份").mkdir()
    window, operator = open_window("sim:", None)
    page = operator.show_page(BackupPage)
    operator.until(lambda: page.banner.headline.text() == "BACKUP DUE")
    page.choose.click()
    page.findChild(QFileDialog).fileSelected.emit(str(folder))
    operator.until(lambda: page.banner.headline.text() == "BACKED UP")
    assert page.banner.explanation.text() == "The last good backup is 0 min old."
    assert ("own disk" in page.cautions.text(), len(list(folder.iterdir()))) == (True, 1)
    assert not window.header.backup.isVisible()


@pytest.mark.parametrize(("name", "is_told"), [("qa", True), ("op", False)])
def test_a_daily_backup_that_fails_is_told_to_those_who_can_mend_it(log_in, open_window, lab, tmp_path, name, is_told):
    (folder := tmp_path / "drive").mkdir()
    log_in("admin")
    set_backup_folder(lab.database, lab.access, folder)
    folder.rmdir()
    log_in(name)
    window, operator = open_window("sim:", None)
    window.backup_scheduler.run_now()
    operator.until(lambda: not window.backup_scheduler.is_busy)
    assert window.header.backup.text().startswith("BACKUP FAILED") == is_told


def test_the_trail_page_filters_and_verifies(open_window, lab, measure):
    measure("good")
    measure("weak")
    _, operator = open_window("sim:", None)
    page = operator.show_page(TrailPage)
    submit(operator, "weak")
    operator.until(lambda: set(cells(page.table, 4)) == {"weak"})
    page.verify.click()
    operator.until(lambda: page.verdict.text().startswith("Intact"))
    tamper(lab, "DELETE FROM endings WHERE result_id = 1")
    page.verify.click()
    operator.until(lambda: page.detail.toPlainText().startswith("Removed: endings 1 (sample good)"))


def test_the_warning_about_backups_is_wholly_in_chinese(log_in, open_window, lab, measure):
    log_in("qa")
    measure("good")
    Users(lab.database, lab.access).set_own_language("zh")
    log_in("qa")
    window, operator = open_window("sim:", None)
    window.backup_scheduler.run_now()
    operator.until(window.header.backup.text)
    assert "Backup" not in window.header.backup.text()
