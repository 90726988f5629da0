"""An analyst at the Calibrate page, and simulated samples for them to work on."""

import csv

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit

from herbscan.appliance.qt.calibrate.page import CalibratePage
from tests.appliance.staff import PASSWORD

PATIENCE_MS = 180_000
AXIS = np.arange(1000, 1400, 10)


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream).writerows(rows)
    return path


def tea_spectrum(caffeine, is_north, rng):
    bands = np.exp(-(((AXIS[:, None] - [1100, 1200, 1300]) / 30) ** 2))
    return (0.5 + bands @ [0.05 * caffeine, 0.4, 0.2 * is_north] + rng.normal(0, 0.002, len(AXIS))).round(5)


def write_tea(folder, ids=tuple(f"T{number:02}" for number in range(24)), simulated="false"):
    """Made-up scans, and a sheet in another order that gives caffeine in %."""
    rng = np.random.default_rng(0)
    truth = [(name, rng.uniform(1, 6), number % 2, f"L{number // 4}") for number, name in enumerate(ids)]
    scans = [[name, simulated, *tea_spectrum(own, north, rng)] for name, own, north, _lot in truth for _ in range(2)]
    values = [[name, f"{own / 10:.4f}", "SN"[north], lot] for name, own, north, lot in reversed(truth)]
    return (
        write_csv(folder / f"扫描 {simulated}.csv", [["sample_id", "simulated", *AXIS], *scans]),
        write_csv(folder / "hplc.csv", [["sample_id", "caffeine (%)", "origin", "lot"], *values]),
    )


def cells(table, column):
    return [table.topLevelItem(row).text(column) for row in range(table.topLevelItemCount())]


class Analyst:
    def __init__(self, operator):
        self.operator, self.window, self.qtbot = operator, operator.window, operator.qtbot

    def open_page(self):
        self.page = self.window.show_page(CalibratePage)
        self.wait()
        return self.page

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.page.controller.tasks, timeout=PATIENCE_MS)

    def start(self, product):
        self.page.start_view.name.setText(product)
        self.page.start_view.start.click()
        self.wait()
        return self.page.problem.toPlainText()

    def go_on(self):
        assert self.page.next.isEnabled()
        self.page.next.click()
        self.wait()
        return self.page.problem.toPlainText()

    def dialog(self, kind=QDialog):
        return [each for each in self.window.findChildren(kind) if each.isVisible()][-1]

    def answer(self, *texts):
        dialog, ended = self.dialog(), []
        for field, text in zip(dialog.findChildren(QLineEdit), texts, strict=False):
            field.setText(text)
        dialog.accepted.connect(lambda: ended.append(True))
        dialog.save.click()
        self.operator.until(ended.__len__)
        self.window.activateWindow()
        self.operator.until(self.window.isActiveWindow)

    def pick(self, ask, *paths):
        """Answer each of the file dialogs that open in turn."""
        ask()
        for path in paths:
            self.operator.until(lambda: any(each.isVisible() for each in self.window.findChildren(QFileDialog)))
            dialog = self.dialog(QFileDialog)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()
        self.wait()

    def choose(self, choice, text):
        choice.setCurrentIndex(row := choice.findText(text))
        assert row >= 0
        choice.activated.emit(row)
        self.wait()

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)

    def log_in(self, name):
        if self.window.login_controller.screen is None:
            self.window.login_controller.lock()
        screen = self.window.login_controller.screen
        screen.name.setText(name)
        screen.password.setText(PASSWORD)
        screen.enter.click()
        self.operator.until(lambda: self.window.login_controller.screen is None)
