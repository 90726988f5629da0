"""Choosing the instrument, the method and the name that reports carry."""

from dataclasses import replace

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from herbscan.appliance.lab.records import SIMULATOR_URL
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import button, label
from herbscan.models.method_file import DEMO


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Settings")
        self.setMinimumWidth(680)
        self.instrument = QLineEdit(session.settings.instrument)
        self.method = QLineEdit(placeholderText="Unchanged")
        self.lab_name = QLineEdit(session.settings.lab_name)
        self.lab_address = QPlainTextEdit(tabChangesFocus=True)
        self.lab_address.setPlainText(session.settings.lab_address)
        self.lab_address.setFixedHeight(76)
        self.lab_address.setSizePolicy(self.lab_name.sizePolicy())

        simulator, replay, demo, browse = map(button, ("Simulator", "Replay a file…", "Demo", "Method file…"))
        simulator.clicked.connect(lambda: self.instrument.setText(SIMULATOR_URL))
        replay.clicked.connect(lambda: self._browse(self.instrument, "replay:", "Tables (*.csv *.gz);;All files (*)"))
        demo.clicked.connect(lambda: self.method.setText(DEMO))
        browse.clicked.connect(lambda: self._browse(self.method, "", "Methods (*.hsm);;All files (*)"))
        for narrow, wide in (simulator, replay), (demo, browse):
            narrow.setMinimumWidth(100)
            wide.setMinimumWidth(130)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        for action in buttons.buttons():
            action.setIcon(QIcon())
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._save)

        folder = QLineEdit(str(session.lab.folder.absolute()), readOnly=True)

        form = QFormLayout(self)
        form.setContentsMargins(20, 20, 20, 16)
        form.setSpacing(10)
        form.addRow("Instrument", _row(self.instrument, simulator, replay))
        form.addRow("Method", _row(self.method, demo, browse))
        form.addRow("Lab name", self.lab_name)
        form.addRow("Address", self.lab_address)
        form.addRow("", label("The name and address head each report.", "note"))
        form.addRow("Records", folder)
        form.addRow(buttons)

    def _browse(self, field: QLineEdit, prefix: str, kinds: str) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a file", filter=kinds)[0]:
            field.setText(prefix + path)

    def _save(self) -> None:
        before = self._session.settings
        chosen = replace(
            before,
            instrument=self.instrument.text().strip() or before.instrument,
            lab_name=self.lab_name.text(),
            lab_address=self.lab_address.toPlainText().strip(),
        )
        self._session.choose(chosen, self.method.text().strip())


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
